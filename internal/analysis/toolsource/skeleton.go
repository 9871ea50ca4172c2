package toolsource

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/mcpassay/mcpassay/internal/analysis/toolsource/ir"
	"github.com/mcpassay/mcpassay/internal/analysis/toolsource/js"
	"github.com/mcpassay/mcpassay/internal/analysis/toolsource/python"
)

// longestEscape is how far appendSkeleton may look ahead.
const longestEscape = 128

// skeletonASCII gives what an ASCII character is in a skeleton, or -1. The letters that go are Python's string prefixes.
var skeletonASCII = func() (table [utf8.RuneSelf]int8) {
	for c := range rune(utf8.RuneSelf) {
		table[c] = int8(unicode.ToLower(c))
		if unicode.IsPunct(c) || unicode.IsSymbol(c) || strings.ContainsRune(" \t\r\nfFrRuU", c) {
			table[c] = -1
		}
	}
	return table
}()

// appendSkeleton appends what is left of text when its spelling in source is taken away: escapes, case, white space
// and ASCII punctuation. Invisible characters stay. It stops at the first character from end on, and says where.
func appendSkeleton(out []byte, text string, end int) ([]byte, int) {
	i := 0
	for i < end {
		if c := text[i]; c < utf8.RuneSelf && c != '\\' && c != '<' {
			if i++; skeletonASCII[c] >= 0 {
				out = append(out, byte(skeletonASCII[c]))
			}
			continue
		}
		r, size := utf8.DecodeRuneInString(text[i:])
		if r < utf8.RuneSelf {
			r, size = unspell(text[i:min(len(text), i+longestEscape)])
		}
		switch i += size; {
		case r < utf8.RuneSelf:
			if skeletonASCII[r] >= 0 {
				out = append(out, byte(skeletonASCII[r]))
			}
		case r != utf8.RuneError && r != '…' && !unicode.Is(unicode.Zs, r):
			out = utf8.AppendRune(out, unicode.ToLower(r))
		}
	}
	return out, i
}

// unspell decodes an escape or a spelling such as <U+200B>, or else gives the first byte.
// Backslashes in a row count as one, so that it does not matter how often a text was escaped.
func unspell(s string) (rune, int) {
	if digits, ok := strings.CutPrefix(s, "<U+"); ok {
		count := strings.IndexByte(digits, '>')
		if r, ok := ir.Hex(digits, count); ok {
			return r, len("<U+>") + count
		}
	}
	if len(s) > 1 && s[0] == '\\' && s[1] != '\\' {
		for _, escape := range []func(string) (string, int){ir.Escape, js.Escape, python.Escape} {
			if text, used := escape(s[1:]); used > 0 {
				r, _ := utf8.DecodeRuneInString(text)
				return r, 1 + used
			}
		}
	}
	return rune(s[0]), 1
}
