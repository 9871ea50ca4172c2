package eval

import (
	"encoding/json"
	"maps"
	"slices"
	"unicode/utf8"
)

// A jsonNode is a JSON value under construction.
type jsonNode struct {
	literal json.RawMessage
	items   []*jsonNode
	fields  map[string]*jsonNode
}

func (n *jsonNode) child(key string) *jsonNode {
	if n.fields == nil {
		n.fields = map[string]*jsonNode{}
	}
	if n.fields[key] == nil {
		n.fields[key] = &jsonNode{}
	}
	return n.fields[key]
}

func (n *jsonNode) add() *jsonNode {
	n.items = append(n.items, &jsonNode{})
	return n.items[len(n.items)-1]
}

func (n *jsonNode) appendTo(out []byte) []byte {
	switch {
	case n.literal != nil:
		return append(out, n.literal...)
	case n.items != nil:
		out = append(out, '[')
		for _, item := range n.items {
			out = append(item.appendTo(out), ',')
		}
		return append(out[:len(out)-1], ']')
	case n.fields == nil:
		return append(out, "{}"...)
	}
	out = append(out, '{')
	for _, key := range slices.Sorted(maps.Keys(n.fields)) {
		out = append(append(out, quote(key)...), ':')
		out = append(n.fields[key].appendTo(out), ',')
	}
	return append(out[:len(out)-1], '}')
}

func quote(s string) json.RawMessage {
	quoted, _ := json.Marshal(s)
	return quoted
}

// JSONSize returns the most that s takes inside a JSON string.
func JSONSize(s string) int {
	size := len(s)
	for _, r := range s {
		switch {
		case r == '"', r == '\\', r == '\n', r == '\t':
			size++
		case r < ' ', r == '<', r == '>', r == '&', r == '\u2028', r == '\u2029', r == utf8.RuneError:
			size += len(`\u0000`) - 1
		}
	}
	return size
}
