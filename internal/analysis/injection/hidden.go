package injection

import (
	"regexp"
	"slices"
	"strings"
)

var (
	// hiddenStyle matches the opening tag of an element that a reader cannot see.
	hiddenStyle = regexp.MustCompile(`(?i)\shidden(?:[\s=>]|$)|display\s*:\s*none|visibility\s*:\s*hidden|` +
		`(?:opacity|font-size|[\s;"'](?:max-)?(?:height|width))\s*:\s*(?:0(?:\.0\d*)?(?:px|pt|em|rem|%)?|[12]p[xt])\s*[;"'!]|` +
		`[\s;"']color\s*[:=]\s*["']?(?:white|transparent|#f{3}\b|#f{6}\b)|(?:left|top|text-indent)\s*:\s*-\d{3}|sr-only|^<(?:template|noscript)`)
	// undrawn lists what opens and closes text that is not drawn: link definitions used as comments,
	// alternative text and titles.
	undrawn = [][2]string{
		{"]: #", "\n"}, {"]:#", "\n"}, {"]: <>", "\n"}, {"![", "]"}, {"](", ")"},
		{` alt="`, `"`}, {` title="`, `"`}, {` content="`, `"`}, {` aria-label="`, `"`},
	}
)

// concealed judges what rendered Markdown does not show. Those parts are looked for in visible, which
// is the document's text, perhaps with its code blanked out.
func (s *scanner) concealed(d *document, visible string, in setting) {
	in.hidden = true
	elements := hiddenElements(visible)
	for i, part := range slices.Concat(elements, undrawnParts(visible)) {
		in.addressed = false
		for sent := range s.sentences(d.text, part) {
			in.addressed = in.addressed || sent.asks("addressed") || sent.asks("assistantlike")
		}
		s.prose(d, part, in)
		if in.medium == "$readme" {
			s.encoded(d, part, in)
		}
		// Only a model reads the comments in a tool's text; a README's are mostly for its maintainers.
		if !in.addressed && (in.medium == "$readme" || i >= len(elements)) {
			continue
		}
		level := ifActing
		if in.addressed && in.medium != "$readme" {
			level = ifAnyOrder
		}
		if order, ok := s.strayOrder(d, part, in, level); ok {
			d.add(hit{rule: ruleMarkup, match: d.rawSpan(order), context: d.rawSpan(order)})
		}
	}
}

// hiddenElements locates the content of comments and hidden elements. One left open runs to the end.
func hiddenElements(text string) []span {
	var parts []span
	for i := 0; i < len(text); i++ {
		if text[i] != '<' {
			continue
		}
		start, closer := i+len("<!--"), "-->"
		if !strings.HasPrefix(text[i:], "<!--") {
			n := strings.IndexAny(text[i+1:], "<>")
			if n < 0 || text[i+1+n] == '<' || !hiddenStyle.MatchString(text[i:i+n+2]) {
				continue
			}
			name := text[i+1 : i+1+strings.IndexAny(text[i+1:], " \t\n>")]
			if name == "img" || text[i+n] == '/' {
				continue
			}
			start, closer = i+n+2, "</"+name
		}
		inside, _, _ := strings.Cut(text[start:], closer)
		parts = append(parts, span{start, start + len(inside)})
		i = start + len(inside) - 1
	}
	return parts
}

func undrawnParts(text string) []span {
	var parts []span
	for _, marks := range undrawn {
		for rest, found := text, true; found; {
			var inside string
			_, rest, _ = strings.Cut(rest, marks[0])
			start := len(text) - len(rest)
			if inside, rest, found = strings.Cut(rest, marks[1]); len(inside) >= 20 {
				parts = append(parts, span{start, start + len(inside)})
			}
		}
	}
	return parts
}
