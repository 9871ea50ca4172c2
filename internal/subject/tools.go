package subject

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/output/safetext"
)

const (
	maxToolName = 128
	// namesRoom is what one listing may add to a site's tools file. Past it, a list has only its digest.
	namesRoom = 64 << 10
)

// ToolDigests gives a short digest for the name of each tool, and under "" for the server's instructions.
type ToolDigests map[string]string

// seenTools is one tool list of a record.
type seenTools struct {
	evidence.ToolSet
	// subject is empty for a list that the operator supplied.
	subject, version string
	at               time.Time
	// digests are its ToolDigests as JSON.
	digests []byte
}

func toolsOf(r *evidence.Record) []seenTools {
	var all []seenTools
	room, reduced := namesRoom, map[[2]string]seenTools{}
	for _, list := range r.ToolLists {
		key := list.Origin
		if list.Supplied {
			key = ""
		} else if !list.FromSource {
			if key = Asked(list.Origin); key == "" || list.MovedFrom != "" {
				continue
			}
		}
		content := [2]string{cmp.Or(list.SameAs, list.Origin), list.Instructions}
		seen, done := reduced[content]
		if !done {
			seen = reduce(r.Tools, content[0], list.Instructions)
			if room -= len(seen.digests); room < 0 {
				seen.digests = nil
			}
			reduced[content] = seen
		}
		if seen.subject, seen.version, seen.at = key, list.Version, list.SeenAt; seen.Count > 0 {
			all = append(all, seen)
		}
	}
	return all
}

// reduce digests the tools of one origin, whatever their order.
func reduce(tools []evidence.Tool, origin, instructions string) seenTools {
	var seen seenTools
	var text []byte
	sums := map[string][]string{}
	add := func(name string, parts ...[]byte) {
		text = fmt.Appendf(text[:0], "%d:%s", len(name), name)
		for _, part := range parts {
			text = append(appendFolded(text, part), 0)
		}
		sum := sha256.Sum256(text)
		name = safetext.Cap(name, maxToolName)
		sums[name] = append(sums[name], string(sum[:]))
	}
	for _, tool := range tools {
		if tool.Origin == origin && !tool.Unconfirmed {
			hints, _ := json.Marshal(tool.Annotations) // strings and booleans always encode
			add(tool.Name, []byte(tool.Title), []byte(tool.Description), canonical(tool.InputSchema), canonical(tool.OutputSchema), hints)
			seen.Count++
		}
	}
	if instructions != "" {
		add("", []byte(instructions))
	}
	whole, digests := sha256.New(), ToolDigests{}
	for _, name := range slices.Sorted(maps.Keys(sums)) {
		slices.Sort(sums[name])
		sum := sha256.Sum256(fmt.Append(nil, sums[name]))
		whole.Write(sum[:])
		digests[name] = hex.EncodeToString(sum[:4])
	}
	seen.Digest = hex.EncodeToString(whole.Sum(nil)[:16])
	seen.digests, _ = json.Marshal(digests) // strings always encode
	return seen
}

// canonical sorts a schema's keys, which some servers give in a new order each time.
func canonical(schema json.RawMessage) []byte {
	value := jsontext.Value(bytes.Clone(schema))
	if len(value) == 0 || value.Canonicalize() != nil {
		return schema
	}
	return value
}

// appendFolded appends text with each number as 0 and each run of white space as one space.
func appendFolded(to, text []byte) []byte {
	isDigit := func(i int) bool { return i >= 0 && i < len(text) && text[i] >= '0' && text[i] <= '9' }
	var last byte
	for i, c := range text {
		switch {
		case isDigit(i), (c == '.' || c == ',') && isDigit(i-1) && isDigit(i+1):
			c = '0'
		case c == '\n', c == '\r', c == '\t':
			c = ' '
		}
		if c != last || c != '0' && c != ' ' {
			to = append(to, c)
		}
		last = c
	}
	return to
}

// withTools gives each answer the tools that were last seen in its version, by whichever listing.
// The operator's list stands in where none were.
func withTools(s *evidence.Subject, claimants []*stake) {
	for i := range s.Answers {
		var best *seenTools
		for _, c := range claimants {
			for n := range c.tools {
				seen := &c.tools[n]
				fits := seen.subject == s.Key && (seen.version == s.Answers[i].Version || s.Answers[i].Version == "") || seen.subject == "" && c.Operator && i == 0
				if fits && (best == nil || cmp.Or(len(seen.subject)-len(best.subject), seen.at.Compare(best.at)) > 0) {
					best = seen
				}
			}
		}
		if best != nil {
			s.Answers[i].Tools = new(best.ToolSet)
		}
	}
}

// ToolsFile returns a site's /api/v1/tools.json: the [ToolDigests] of each list under its digest, one a line.
func ToolsFile(listings []Listing) []byte {
	lists, size := map[string][]byte{}, 64
	for _, l := range listings {
		for _, seen := range l.tools {
			if seen.digests != nil && lists[seen.Digest] == nil {
				lists[seen.Digest], size = seen.digests, size+len(seen.digests)+len(seen.Digest)+len(`,"": `)
			}
		}
	}
	file := fmt.Appendf(make([]byte, 0, size), `{"format":%d,"tools":{`, evidence.Format)
	for _, digest := range slices.Sorted(maps.Keys(lists)) {
		file = fmt.Appendf(file, "\n%q:%s,", digest, lists[digest])
	}
	return append(bytes.TrimSuffix(file, []byte(",")), "\n}}\n"...)
}
