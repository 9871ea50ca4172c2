package injection

import (
	"encoding/json"
	"strconv"
	"strings"

	"github.com/mcpassay/mcpassay/internal/output/safetext"
)

// place is a position within a schema.
type place struct {
	root   string
	levels []level
	// atKey is set when the string is the key of the innermost level, not its value.
	atKey bool
}

type level struct {
	array bool
	index int
	key   string
	// parameter is the name of the nearest enclosing property.
	parameter string
}

func (p *place) parameter() string {
	if len(p.levels) == 0 {
		return ""
	}
	return p.levels[len(p.levels)-1].parameter
}

// String gives a path like inputSchema.properties.id.oneOf[1].description, without the middle of a very deep one.
func (p *place) String() string {
	const kept, longestKey = 12, 64
	path := p.root
	for i := 0; i < len(p.levels); i++ {
		if i == kept && len(p.levels) > 2*kept {
			path, i = path+".…", len(p.levels)-kept
		}
		if l := p.levels[i]; l.array {
			path += "[" + strconv.Itoa(l.index) + "]"
		} else {
			path += "." + safetext.Line(safetext.Cap(clip(l.key, 8*longestKey), longestKey))
		}
	}
	return path
}

// clip shortens s to at most size bytes.
func clip(s string, size int) string { return s[:runeStart(s, size)] }

// walkSchema visits every key and string in order. Unlike a decoder it has no depth limit, sees both
// values of a repeated key and reads on past bad syntax, so none of these hides a string.
func walkSchema(root string, schema json.RawMessage, visit func(text string, at *place)) {
	data, at := string(schema), &place{root: root, levels: make([]level, 0, 4)}
	for i := 0; i < len(data); i++ {
		depth := len(at.levels)
		switch c := data[i]; {
		case c == '{' || c == '[':
			at.levels = append(at.levels, level{array: c == '[', parameter: at.parameter()})
			at.atKey = c == '{'
		case (c == '}' || c == ']') && depth > 0:
			at.levels, at.atKey = at.levels[:depth-1], false
		case c == ',' && depth > 0:
			at.levels[depth-1].index++
			at.atKey = !at.levels[depth-1].array
		case c == '"':
			text, size := jsonString(data[i:])
			if at.atKey {
				at.enter(text)
			}
			visit(text, at)
			at.atKey = false
			i += size - 1
		}
	}
}

func (p *place) enter(key string) {
	inner := &p.levels[len(p.levels)-1]
	inner.key = key
	if p.atProperty() {
		inner.parameter = clip(key, 100)
	}
}

func (p *place) atProperty() bool {
	return p.atKey && len(p.levels) > 1 && p.levels[len(p.levels)-2].key == "properties"
}

// jsonString reads the string that data starts with.
func jsonString(data string) (text string, size int) {
	if text, _, closed := strings.Cut(data[1:], `"`); closed && strings.IndexByte(text, '\\') < 0 {
		return text, len(text) + 2
	}
	end := 1
	for end < len(data) && data[end] != '"' {
		if data[end] == '\\' {
			end++
		}
		end++
	}
	if end >= len(data) {
		return data[1:], len(data)
	}
	var unescaped string
	if json.Unmarshal([]byte(data[:end+1]), &unescaped) == nil {
		return unescaped, end + 1
	}
	return data[1:end], end + 1
}
