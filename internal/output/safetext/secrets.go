package safetext

import (
	"bytes"
	"fmt"
	"regexp"
)

const (
	// minToken is the length of the shortest keys that services issue, and tokenPiece what is left unbroken of one.
	minToken   = 20
	tokenPiece = 8
)

var password = regexp.MustCompile(`^://[^/\s"@:]*:[^/\s"@]+@`)

// BreakSecrets returns JSON that decodes like data, with \u escapes in whatever a secret scanner could take for
// a key, a private key's header or an address with a password. Scanners know hundreds of formats and add more, so
// this goes by shape alone. Data with nothing to break is returned as it is.
func BreakSecrets(data []byte) []byte {
	var out []byte
	copied, inString := 0, false
	escape := func(at int) {
		out, copied = fmt.Appendf(append(out, data[copied:at]...), `\u%04x`, data[at]), at+1
	}
	for i := 0; i < len(data); i++ {
		switch c := data[i]; {
		case c == '"':
			inString = !inString
		case !inString:
		case c == '\\':
			if i++; i < len(data) && data[i] == 'u' {
				i += 4
			}
		case c == ':' && bytes.HasPrefix(data[i:], []byte("://")) && password.Match(data[i:]),
			c == ' ' && bytes.HasSuffix(data[:i], []byte("PRIVATE")):
			escape(i)
		default:
			length, suspect := word(data[i:])
			for at := 1; suspect && at < length; at += tokenPiece {
				escape(i + at)
			}
			i += max(length-1, 0)
		}
	}
	if out == nil {
		return data
	}
	return append(out, data[copied:]...)
}

// word measures the run of a key's characters that text begins with. It is suspect when it is long, and
// is neither a bare hash or version nor made of ordinary words.
func word(text []byte) (length int, suspect bool) {
	unusual, part, longest, hash := 0, 0, 0, true
scan:
	for ; length < len(text); length++ {
		c := text[length]
		switch part++; {
		case c >= '0' && c <= '9', c >= 'A' && c <= 'Z':
			unusual++
		case c >= 'a' && c <= 'z':
		case c == '_', c == '-', c == '.', c == '+', c == '=':
			part = 0
		default:
			break scan
		}
		longest, hash = max(longest, part), hash && (c >= '0' && c <= '9' || c >= 'a' && c <= 'f' || c == '.')
	}
	return length, length >= minToken && !hash && (unusual >= 5 || longest >= minToken && length > minToken)
}
