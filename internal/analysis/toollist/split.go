package toollist

import (
	"encoding/json"
	"iter"
)

// These take JSON that is known to be valid. encoding/json would check it again at each level of a list,
// which costs several times as much as the rest of reading it.

// elements yields the values of an array, or the keys and values of an object in turn, and nothing for null.
func elements(value json.RawMessage) iter.Seq[json.RawMessage] {
	return func(yield func(json.RawMessage) bool) {
		start, end, level := -1, 0, 0
		for i := 0; i < len(value); i++ {
			c := value[i]
			if level == 1 && (c == ',' || c == ':' || c == '}' || c == ']') {
				if start >= 0 && !yield(value[start:end:end]) {
					return
				}
				start = -1
				continue
			}
			if isSpace(c) {
				continue
			}
			if level == 1 && start < 0 {
				start = i
			}
			switch c {
			case '"':
				i = stringEnd(value, i)
			case '{', '[':
				level++
			case '}', ']':
				level--
			}
			end = min(i+1, len(value))
		}
	}
}

// compact returns a copy of a value without the space between its tokens.
func compact(value json.RawMessage) json.RawMessage {
	out := make(json.RawMessage, 0, len(value))
	for i := 0; i < len(value); i++ {
		if c := value[i]; c == '"' {
			end := stringEnd(value, i)
			out, i = append(out, value[i:end+1]...), end
		} else if !isSpace(c) {
			out = append(out, c)
		}
	}
	return out
}

func isSpace(c byte) bool { return c == ' ' || c == '\n' || c == '\t' || c == '\r' }
