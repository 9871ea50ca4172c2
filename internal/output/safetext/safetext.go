// Package safetext prepares outside text for display, so that it cannot steer a terminal or hide anything.
package safetext

import (
	"fmt"
	"net/url"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Line returns s as one line, with control and invisible characters spelled out like <U+001B>.
func Line(s string) string { return spell(s, " ") }

// Block is [Line] for text whose line breaks are kept.
func Block(s string) string { return spell(s, "\n") }

func spell(s, lineBreak string) string {
	if !strings.ContainsFunc(s, func(r rune) bool { return r < ' ' || r > '~' }) {
		return s
	}
	var b strings.Builder
	previous := ' '
	for _, r := range strings.ReplaceAll(s, "\r\n", "\n") {
		switch {
		case r == '\n':
			b.WriteString(lineBreak)
		case r == '\t':
			b.WriteByte(' ')
		case invisible(r) && !joins(previous, r):
			fmt.Fprintf(&b, "<U+%04X>", r)
		default:
			b.WriteRune(r)
		}
		previous = r
	}
	return b.String()
}

func invisible(r rune) bool {
	return r == 0xFFFE || r == 0xFFFF ||
		unicode.In(r, unicode.Cc, unicode.Cf, unicode.Zl, unicode.Zp, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point)
}

// joins reports whether r is a joiner or selector doing its job after an emoji or a non-ASCII letter.
func joins(previous, r rune) bool {
	switch r {
	case 0xFE0E, 0xFE0F:
		return !invisible(previous) && !unicode.IsSpace(previous) && !unicode.IsLetter(previous) || previous == 'ℹ'
	case 0x200C, 0x200D:
		return previous == 0xFE0F || previous > unicode.MaxLatin1 && !invisible(previous)
	}
	return false
}

// Cap shortens s to at most limit characters, ending in "…" when it cut any.
func Cap(s string, limit int) string {
	if len(s) <= limit || utf8.RuneCountInString(s) <= limit {
		return s
	}
	end := 0
	for range limit - 1 {
		_, size := utf8.DecodeRuneInString(s[end:])
		end += size
	}
	return s[:end] + "…"
}

// WebURL returns raw when it is an http or https address that is safe to link to, else "".
func WebURL(raw string) string {
	u, err := url.Parse(raw)
	if err != nil || u.Scheme != "https" && u.Scheme != "http" || u.Hostname() == "" || u.User != nil || strings.ContainsFunc(raw, invisible) {
		return ""
	}
	return raw
}
