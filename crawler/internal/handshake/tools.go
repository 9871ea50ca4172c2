package handshake

import (
	"crypto/sha256"
	"encoding/json"
	"errors"

	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/analysis/toollist"
	"github.com/mcpassay/mcpassay/internal/facts"
)

const (
	maxPages = 100
	maxTools = 5000
)

var errNoToolList = errors.New("the result holds no tool list")

// toolList gathers the pages of tools/list.
type toolList struct {
	listed, cut bool
	tools       []evidence.Tool
	seen        map[[sha256.Size]byte]bool
}

// listTools returns what was read, and the failure that ended the reading, if any. Servers that declare
// no tools are asked too: some have them all the same, and some clients would show them to a model.
func (s *session) listTools(g greeting) (toolList, *failure) {
	params := statelessParams()
	if !g.stateless {
		params = requestParams{}
		// Some servers refuse the notification and list their tools regardless.
		if failed := s.notify("notifications/initialized"); failed.isOutage() {
			return toolList{}, failed
		}
	}
	list := toolList{seen: map[[sha256.Size]byte]bool{}}
	failed := list.read(s, params)
	switch {
	case list.listed:
	case failed.tooLarge:
		// There is a list, and it is we who stopped reading it.
		list.listed, list.cut = true, true
	case !g.hasTools && failed.outcome == facts.NotMCP:
		list.listed = true
	}
	return list, failed
}

func (l *toolList) read(s *session, params requestParams) *failure {
	followed := map[string]bool{}
	for range maxPages {
		// Before 2026-07-28 some servers end the list with an empty cursor, so it need not lead anywhere.
		mayHaveEnded := params.Meta == nil && string(params.Cursor) == `""`
		tools, cursor, failed := s.page(params)
		if failed != nil {
			l.cut = l.listed && (!mayHaveEnded || failed.rpcError == nil && failed.status/100 != 4 || failed.settles())
			return failed
		}
		l.listed = true
		added := l.add(tools)
		if l.cut || cursor == nil || mayHaveEnded && added == 0 {
			return nil
		}
		if followed[string(cursor)] {
			break
		}
		followed[string(cursor)], params.Cursor = true, cursor
	}
	l.cut = true
	return nil
}

// page returns one page of tools, and a nil cursor if it is the last.
func (s *session) page(params requestParams) ([]evidence.Tool, json.RawMessage, *failure) {
	result, failed := s.call("tools/list", params)
	if failed != nil {
		return nil, nil, failed
	}
	tools, err := toollist.ParseFirst(result, maxTools+1)
	if err != nil {
		return nil, nil, s.explain(errNoToolList)
	}
	cursor := asObject(result)["nextCursor"]
	if string(cursor) == "null" {
		cursor = nil
	}
	return tools, cursor, nil
}

// add returns how many of the tools were new. Two tools that share only a name are both kept.
func (l *toolList) add(tools []evidence.Tool) int {
	before := len(l.tools)
	for _, tool := range tools {
		encoded, _ := json.Marshal(tool) // its schemas have just been parsed
		key := sha256.Sum256(encoded)
		if l.seen[key] {
			continue
		}
		if l.cut = len(l.tools) == maxTools; l.cut {
			break
		}
		l.seen[key] = true
		l.tools = append(l.tools, tool)
	}
	l.cut = l.cut || len(tools) > maxTools // such a page was not read to its end
	return len(l.tools) - before
}
