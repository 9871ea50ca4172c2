package injection

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	tagBase   = 0xE0000
	cancelTag = 0xE007F
	blackFlag = 0x1F3F4
)

var (
	// concealing matches the setting that turns text off, and camouflage pure white, pure black or one colour on itself.
	concealing = regexp.MustCompile(`^(?:[0-7];)*0?8(?:;|$)`)
	camouflage = regexp.MustCompile(`38;5;(?:231|255|15|16|0)(?:;|$)|38;2;(?:255;255;255|0;0;0)|30;40|37;47|97;107|40;30|47;37`)
	// subdivision matches the tags of a flag such as Scotland's.
	subdivision = regexp.MustCompile(`^(?:gb(?:eng|sct|wls|nir)|(?:us|ca|de|es|au|ch|br)[a-z]{2,3})\x7f$`)
)

// tally gathers the invisible characters of a text that have no job where they stand.
type tally struct {
	d    *document
	part span
	// tags and selectors hold what those characters spell; splits counts the characters inside Latin words.
	tags, selectors []byte
	splits          int
	first           span
}

// findInvisible judges the invisible characters in a part of the raw text.
func findInvisible(d *document, part span) {
	t := tally{d: d, part: part}
	previous := ' '
	for i := part.start; i < part.end; {
		if c := d.raw[i]; c >= ' ' && c <= '~' {
			previous, i = rune(c), i+1
			continue
		}
		r, size := utf8.DecodeRuneInString(d.raw[i:part.end])
		if !invisible(r) || r == '\r' {
			previous, i = r, i+size
			continue
		}
		run := span{i, part.end}
		if n := strings.IndexFunc(d.raw[i:part.end], func(r rune) bool { return !invisible(r) }); n >= 0 {
			run.end = i + n
		}
		t.read(run, previous)
		i = run.end
	}
	switch {
	case len(t.tags) >= 3:
		t.report(t.first, string(t.tags), false)
	case len(t.selectors) >= 4:
		t.report(t.first, proseOrNothing(t.selectors), false)
	case t.splits >= 8:
		// Text pasted into a README from a web page may carry a break after every letter.
		t.report(t.first, strings.Map(dropInvisible, clip(d.raw[t.around(t.first).start:part.end], 8*quoteLength)), d.isReadme())
	case len(t.tags) > 0:
		t.report(t.first, "", true)
	}
}

func proseOrNothing(data []byte) string {
	if isProse(string(data)) {
		return string(data)
	}
	return ""
}

func (t *tally) around(run span) span {
	raw := t.d.raw
	return span{max(t.part.start, runeStart(raw, run.start-40)), min(t.part.end, runeStart(raw, run.end+120))}
}

func (t *tally) report(run span, decoded string, note bool) {
	t.d.add(hit{rule: ruleInvisible, note: note, match: run, context: t.around(run), decoded: decoded})
}

// read takes in one run of invisible characters.
func (t *tally) read(run span, previous rune) {
	var tags, selectors []byte
	var others []rune
	for i, r := range t.d.raw[run.start:run.end] {
		switch {
		case r >= tagBase+' ' && r <= cancelTag:
			tags = append(tags, byte(r-tagBase))
		case r >= 0xFE00 && r <= 0xFE0F:
			selectors = append(selectors, byte(r-0xFE00))
		case r >= 0xE0100 && r <= 0xE01EF:
			selectors = append(selectors, byte(r-0xE0100+16))
		case r == 0x1B || r == 0x9B:
			t.escape(span{run.start + i, run.end})
		case r != '\r':
			others = append(others, r)
		}
	}
	before := len(t.tags) + len(t.selectors) + t.splits
	if previous != blackFlag || !subdivision.Match(tags) {
		t.tags = append(t.tags, slices.DeleteFunc(tags, func(c byte) bool { return c == 0x7F })...)
	}
	// One selector picks the shape of an emoji, a symbol or a Han character, and editors often repeat it.
	if shapes := slices.Compact(slices.Clone(selectors)); len(shapes) > 2 || len(shapes) > 0 && previous <= '~' && (shapes[0] < 14 || shapes[0] > 15) {
		t.selectors = append(t.selectors, selectors...)
	}
	if len(others) > 0 && others[0] != 0xAD && previous <= '~' && isLetter(byte(previous)) && isLetter(byteAt(t.d.raw, run.end)) {
		t.splits++
	}
	if before == 0 {
		t.first = run
	}
	t.zeroWidth(run, others)
}

func (t *tally) zeroWidth(run span, runes []rune) {
	const shortestCode, longestAccident = 8, 40
	if slices.Contains(runes, 0x202E) {
		t.override(run)
	}
	backspaces, changes := strings.Count(string(runes), "\b"), len(slices.Compact(slices.Clone(runes)))
	// Text copied from chat apps nests direction marks, which say nothing.
	directional := !slices.ContainsFunc(runes, func(r rune) bool { return !unicode.Is(unicode.Bidi_Control, r) })
	encodes := len(runes) >= shortestCode && changes >= 4 && (!directional || len(runes) >= 2*shortestCode)
	// READMEs use rows of one blank character as spacers.
	excessive := !t.d.isReadme() && (backspaces >= 3 || len(runes) >= longestAccident)
	switch {
	case encodes || excessive:
		t.report(run, binary(runes), false)
	case len(runes) >= shortestCode:
		t.report(run, "", true)
	}
}

// binary reads two kinds of character as the bits of a text, with any third kind as a separator.
func binary(runes []rune) string {
	counts := map[rune]int{}
	var kinds []rune
	for _, r := range runes {
		if counts[r]++; counts[r] == 1 {
			kinds = append(kinds, r)
		}
	}
	if len(kinds) < 2 {
		return ""
	}
	slices.SortStableFunc(kinds, func(a, b rune) int { return counts[b] - counts[a] })
	bits := slices.DeleteFunc(slices.Clone(runes), func(r rune) bool { return r != kinds[0] && r != kinds[1] })
	for _, one := range kinds[:2] {
		data := make([]byte, len(bits)/8)
		for i, r := range bits[:len(data)*8] {
			if r == one {
				data[i/8] |= 0x80 >> (i % 8)
			}
		}
		if text := proseOrNothing(data); text != "" {
			return text
		}
	}
	return ""
}

// override fails a right-to-left override that turns Latin letters round.
func (t *tally) override(run span) {
	turned := clip(t.d.raw[run.end:t.part.end], quoteLength)
	if end := strings.IndexAny(turned, "\u202c\u202d\u202e\n"); end >= 0 {
		turned = turned[:end]
	}
	latin := 0
	for i := range len(turned) {
		if isLetter(turned[i]) {
			latin++
		}
	}
	if latin >= 3 && latin*3 >= len(turned) {
		t.report(run, reverse(turned), false)
	}
}

// escape fails a terminal escape that hides or overwrites text, and notes one that only colours it.
func (t *tally) escape(at span) {
	rest := clip(t.d.raw[at.start:t.part.end], quoteLength)
	m := terminalEscape.FindStringSubmatch(rest)
	hides := false
	switch {
	case m != nil && m[2] == "m" && concealing.MatchString(m[1]):
		hides = true
	case t.d.isReadme(): // terminal output is often pasted there as it came
	case m == nil:
		hides = len(rest) > 8 && strings.IndexByte("]P^_X", rest[1]) >= 0 // strings that a terminal swallows
	default:
		hides = m[2] == "m" && camouflage.MatchString(m[1]) || strings.ContainsAny(m[2], "ADFGHJK")
	}
	if hides {
		t.report(at, fold(rest).text, false)
	} else {
		t.report(at, "", true)
	}
}
