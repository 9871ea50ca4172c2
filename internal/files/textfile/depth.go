package textfile

import (
	"bytes"
	"fmt"
)

// Neither parser limits nesting: the JSONC one recurses, and the TOML one takes quadratic memory over it.
const (
	maxJSONCDepth = 200
	maxTOMLDepth  = 32
)

// CheckJSONC refuses JSON with comments that nests too deeply to parse, and tells whether it holds no value at all.
func CheckJSONC(name string, data []byte) (empty bool, err error) {
	depth, empty := 0, true
	for rest := data; len(rest) > 0; {
		switch c := rest[0]; {
		case bytes.HasPrefix(rest, []byte("//")):
			_, rest, _ = bytes.Cut(rest, []byte("\n"))
		case bytes.HasPrefix(rest, []byte("/*")):
			var closed bool
			_, rest, closed = bytes.Cut(rest[2:], []byte("*/"))
			empty = empty && closed
		case c == '"':
			rest, empty = afterString(rest), false
		default:
			if depth += nesting(c); depth > maxJSONCDepth {
				return false, tooDeep(name, data, rest, maxJSONCDepth)
			}
			rest, empty = rest[1:], empty && (c == ' ' || c == '\t' || c == '\n')
		}
	}
	return empty, nil
}

// CheckTOML refuses TOML whose brackets or dotted keys nest too deeply to parse.
func CheckTOML(name string, data []byte) error {
	depth, dots := 0, 0
	for rest := data; len(rest) > 0; {
		switch c := rest[0]; c {
		case '#':
			_, rest, _ = bytes.Cut(rest, []byte("\n"))
			dots = 0
			continue
		case '"', '\'':
			rest = afterTOMLString(rest)
			continue
		case '.':
			dots++
		case '\n', ',', '=':
			dots = 0
		default:
			depth = max(depth+nesting(c), 0)
		}
		if depth > maxTOMLDepth || dots > maxTOMLDepth {
			return tooDeep(name, data, rest, maxTOMLDepth)
		}
		rest = rest[1:]
	}
	return nil
}

func tooDeep(name string, data, rest []byte, limit int) error {
	return fmt.Errorf("%s:%d: nested deeper than the limit of %d levels", name, Line(data, int64(len(data)-len(rest))), limit)
}

func nesting(c byte) int {
	switch c {
	case '{', '[':
		return 1
	case '}', ']':
		return -1
	}
	return 0
}

// afterString returns what follows the quoted string that data begins with.
func afterString(data []byte) []byte { return after(data[1:], data[:1]) }

func afterTOMLString(data []byte) []byte {
	triple := bytes.Repeat(data[:1], 3)
	if !bytes.HasPrefix(data, triple) {
		return afterString(data)
	}
	// Up to two more quotes before the closing three are part of the text.
	rest := after(data[3:], triple)
	return bytes.TrimPrefix(bytes.TrimPrefix(rest, data[:1]), data[:1])
}

func after(data, quote []byte) []byte {
	for i := 0; i < len(data); i++ {
		if data[i] == '\\' && quote[0] == '"' {
			i++
		} else if bytes.HasPrefix(data[i:], quote) {
			return data[i+len(quote):]
		}
	}
	return nil
}
