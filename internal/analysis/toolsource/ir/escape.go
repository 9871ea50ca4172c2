package ir

import (
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// Unescape decodes the backslash escapes that JavaScript and Python share. The function other decodes the rest:
// given the text after a backslash, it returns what that stands for and how many bytes it used.
func Unescape(s string, other func(rest string) (string, int)) string {
	var out strings.Builder
	for {
		before, rest, found := strings.Cut(s, `\`)
		out.WriteString(before)
		if !found || rest == "" {
			return out.String()
		}
		text, used := Escape(rest)
		if used == 0 {
			text, used = other(rest)
		}
		out.WriteString(text)
		s = rest[used:]
	}
}

// Escape decodes the shared escape that s, the text after a backslash, starts with. It uses no bytes of another.
func Escape(s string) (string, int) {
	if i := strings.IndexByte("ntrbfv\\'\"", s[0]); i >= 0 {
		return "\n\t\r\b\f\v\\'\""[i : i+1], 1
	}
	switch s[0] {
	case '\n':
		return "", 1
	case 'x':
		if r, ok := Hex(s[1:], 2); ok {
			return string(r), 3
		}
	case 'u':
		return utf16Escape(s)
	}
	octal := s[:min(len(s), 3)]
	octal = octal[:len(octal)-len(strings.TrimLeft(octal, "01234567"))]
	if n, err := strconv.ParseInt(octal, 8, 32); err == nil {
		return string(rune(n)), len(octal)
	}
	return "", 0
}

func utf16Escape(s string) (string, int) {
	high, ok := Hex(s[1:], 4)
	if !ok {
		return "", 0
	}
	if rest, follows := strings.CutPrefix(s[5:], `\u`); follows {
		low, _ := Hex(rest, 4)
		if r := utf16.DecodeRune(high, low); r != utf8.RuneError {
			return string(r), 11
		}
	}
	return string(high), 5
}

// Hex reads a code point from the first digits of s.
func Hex(s string, digits int) (rune, bool) {
	if digits < 0 || len(s) < digits {
		return 0, false
	}
	n, err := strconv.ParseUint(s[:digits], 16, 31)
	return rune(n), err == nil
}
