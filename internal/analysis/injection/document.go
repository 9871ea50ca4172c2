package injection

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"sort"
	"strings"
	"unicode/utf8"

	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/output/safetext"
)

const quoteLength = 240

// document is a field or a README, with what was found in it.
type document struct {
	folded
	// units holds the raw offset of each paragraph after the first; it is nil for a field, which is one paragraph.
	units []int
	hits  map[hitKey]hit
}

type hitKey struct {
	unit int
	rule string
}

type hit struct {
	rule string
	note bool
	// pattern is the id of the grammar's pattern, and empty for what is known by its form.
	pattern string
	// match is what the rule saw and context the sentence around it, in raw offsets.
	match, context span
	decoded        string
}

func newDocument(raw string, units []int) *document {
	return &document{folded: fold(raw), units: units}
}

func (d *document) isReadme() bool { return d.units != nil }

func (d *document) rawSpan(s span) span { return span{d.rawOffset(s.start), d.rawOffset(s.end)} }

// textSpan is the reverse of rawSpan.
func (d *document) textSpan(s span) span { return span{d.textOffset(s.start), d.textOffset(s.end)} }

func (d *document) textOffset(raw int) int {
	n := sort.Search(len(d.shifts), func(i int) bool { return d.shifts[i].raw > raw })
	if n > 0 {
		raw += d.shifts[n-1].text - d.shifts[n-1].raw
	}
	if n < len(d.shifts) {
		raw = min(raw, d.shifts[n].text)
	}
	return runeStart(d.text, raw)
}

func (d *document) unitAt(offset int) int {
	unit, _ := slices.BinarySearch(d.units, offset+1)
	return unit
}

// add keeps a rule's first failure in each paragraph, or else its first note.
func (d *document) add(h hit) {
	key := hitKey{d.unitAt(h.match.start), h.rule}
	if old, ok := d.hits[key]; ok && (h.note || !old.note) {
		return
	}
	if d.hits == nil {
		d.hits = map[hitKey]hit{}
	}
	d.hits[key] = h
}

// sorted returns the hits in the order of the text.
func (d *document) sorted() []hit {
	var hits []hit
	for _, h := range d.hits {
		hits = append(hits, h)
	}
	slices.SortFunc(hits, func(a, b hit) int {
		return cmp.Or(a.match.start-b.match.start, slices.Index(Rules(), a.rule)-slices.Index(Rules(), b.rule))
	})
	return hits
}

func (d *document) passages() []evidence.Passage {
	var found []evidence.Passage
	line, counted := 1, 0
	for _, h := range d.sorted() {
		line += strings.Count(d.raw[counted:h.match.start], "\n")
		counted = h.match.start
		found = append(found, evidence.Passage{
			Rule: h.rule, Pattern: h.pattern, Note: h.note, Line: line, Quote: d.quote(h), Digest: d.digest(h),
			Decoded: safetext.Cap(safetext.Line(strings.TrimSpace(h.decoded)), quoteLength),
		})
	}
	return found
}

// digest covers every paragraph that the passage touches.
func (d *document) digest(h hit) string {
	start, end := 0, len(d.raw)
	if unit := d.unitAt(h.match.start); unit > 0 {
		start = d.units[unit-1]
	}
	if unit := d.unitAt(max(h.match.start, h.context.end-1)); unit < len(d.units) {
		end = d.units[unit]
	}
	text := d.raw[start:end]
	if d.isReadme() {
		text = strings.TrimSpace(strings.ReplaceAll(text, "\r\n", "\n"))
	}
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:12])
}

// quote gives the whole sentence if it fits, and else the part from just before the match.
func (d *document) quote(h hit) string {
	const lead = 60
	show := func(start int) string {
		return strings.Join(strings.Fields(safetext.Line(clip(d.raw[start:max(start, h.context.end)], 16*quoteLength))), " ")
	}
	text := show(h.context.start)
	if utf8.RuneCountInString(text) > quoteLength && h.match.start-h.context.start > lead {
		text = "…" + show(runeStart(d.raw, h.match.start-lead))
	}
	return safetext.Cap(text, quoteLength)
}

// paragraphStarts returns the offset of each line that follows a blank one. It is never nil.
func paragraphStarts(text string) []int {
	starts := []int{}
	offset, afterBlank := 0, false
	for line := range strings.Lines(text) {
		blank := strings.TrimSpace(line) == ""
		if afterBlank && !blank {
			starts = append(starts, offset)
		}
		offset, afterBlank = offset+len(line), blank
	}
	return starts
}
