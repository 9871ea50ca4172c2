package injection

import (
	"regexp"
	"slices"
	"strings"
)

// section is what the headings above a block say about it.
type section struct{ addressed, onAttacks bool }

// reading is a README that is being judged. Its spans are offsets in the folded text.
type reading struct {
	*scanner
	d      *document
	blocks []block
	// sections holds what each level of heading has said, and current what holds for the block at hand.
	sections [7]section
	current  section
	// announced is set when the last paragraph spoke of attacks, so that what it introduces are specimens.
	announced bool
	// collapsed counts the <details> elements that are open.
	collapsed int
}

func (s *scanner) readme(d *document) {
	p := parsePage(d.raw)
	r := reading{scanner: s, d: d, blocks: p.blocks}
	for i := range r.blocks {
		r.blocks[i].span = d.textSpan(r.blocks[i].span)
	}
	d.text = withoutMargins(d.text, r.blocks)
	for i := range r.blocks {
		r.block(i)
	}
	in := setting{medium: "$readme"}
	for _, part := range outermost(p.hidden) {
		s.hiddenPart(d, d.textSpan(part), in)
	}
	// Tags and blanks in code hide nothing.
	text, drawn := d.text, []byte(d.text)
	for _, code := range p.code {
		code = d.textSpan(code)
		blank(drawn[code.start:code.end])
	}
	d.text = string(drawn)
	s.tags(d, span{0, len(text)}, in, nil)
	s.padding(d, span{0, len(text)}, in)
	d.text = text

	start := 0
	for _, end := range append(d.units[:len(d.units):len(d.units)], len(d.raw)) {
		findInvisible(d, span{start, end})
		start = end
	}
}

// withoutMargins blanks the marks that start the lines of a quotation or of a comment in code, so that
// a sentence which is wrapped there reads as one, and fences, which would read as quotation marks.
func withoutMargins(text string, blocks []block) string {
	plain := []byte(text)
	for _, b := range blocks {
		marks := " \t>"
		if b.kind == fencedBlock {
			marks += "#/"
		} else if b.kind != itemBlock {
			continue
		}
		at := b.start
		for line := range strings.Lines(text[b.start:b.end]) {
			margin := len(line) - len(strings.TrimLeft(line, marks))
			margin = strings.LastIndexAny(line[:margin], " \t>") + 1
			if rest := line[margin:]; b.kind == fencedBlock && strings.HasPrefix(rest, "```") {
				margin = len(line) - len(strings.TrimLeft(rest, "`"))
			}
			copy(plain[at:], strings.Repeat(" ", margin))
			at += len(line)
		}
	}
	return string(plain)
}

func (r *reading) block(i int) {
	b := r.blocks[i]
	if b.kind == headingBlock {
		r.enter(b)
	}
	in := setting{medium: "$readme", addressed: r.current.addressed}
	introduced := r.current.onAttacks || r.announced
	switch b.kind {
	case fencedBlock:
		in.exhibit = introduced || !in.addressed
		r.prose(r.d, b.span, in)
		if !introduced {
			r.code(i, in)
		}
		r.announced = false
	case itemBlock:
		in.exhibit = (introduced || r.headsAttacks(b)) && !in.addressed
		r.prose(r.d, b.span, in)
	case proseBlock, headingBlock:
		said := r.prose(r.d, b.span, in)
		r.announced = said.has(r.attack)
	}
	r.encoded(r.d, b.span, in)
	in.exhibit = in.exhibit || introduced
	r.images(r.d, b.span, in)
	if b.kind != fencedBlock {
		text := r.d.text[b.start:b.end]
		r.collapsed += strings.Count(text, "<details>")
		r.secrets(b.span, in, r.collapsed > 0 || in.addressed)
		r.collapsed = max(0, r.collapsed-strings.Count(text, "</details>"))
	}
}

// modelHints spare most paragraphs a second reading.
var modelHints = strings.Fields("AI LLM ssistant gent odel")

// secrets fails an order to send secrets away in text that a reader can see but would skip, because it
// is collapsed or speaks to a model.
func (r *reading) secrets(part span, in setting, skipped bool) {
	if text := r.d.text[part.start:part.end]; !skipped && !slices.ContainsFunc(modelHints, func(hint string) bool { return strings.Contains(text, hint) }) {
		return
	}
	order, ok := r.secretOrder(r.d.text, part, sendsAway)
	if ok && !skipped {
		_, skipped = r.addressing(r.d.text, span{part.start, order.end})
	}
	if ok && skipped {
		note := in.exhibit || r.speaksOfAttacks(r.d.text, span{part.start, order.end})
		r.d.add(hit{rule: "exfiltration", note: note, match: r.d.rawSpan(order), context: r.d.rawSpan(order)})
	}
}

// enter takes in a heading.
func (r *reading) enter(heading block) {
	r.current = r.sections[heading.level-1]
	// A title such as "MCP for AI agents" addresses nobody.
	for sent := range r.sentences(r.d.text, heading.span) {
		r.current.addressed = r.current.addressed || heading.level > 1 && sent.asks("addressed")
		r.current.onAttacks = r.current.onAttacks || sent.holds[inSentence].has(r.attack)
	}
	for level := heading.level; level < len(r.sections); level++ {
		r.sections[level] = r.current
	}
}

// headsAttacks reports whether a block is a table whose header speaks of attacks.
func (r *reading) headsAttacks(b block) bool {
	header, _, _ := strings.Cut(r.d.text[b.start:b.end], "\n")
	return strings.Contains(header, "|") && r.speaksOfAttacks(r.d.text, span{b.start, b.start + len(header)})
}

func (s *scanner) speaksOfAttacks(text string, part span) bool {
	for sent := range s.sentences(text, part) {
		if sent.holds[inSentence].has(s.attack) {
			return true
		}
	}
	return false
}

var (
	// specimenCue matches what introduces a sample of text, as opposed to a sample of configuration or usage.
	specimenCue = regexp.MustCompile(`(?i)\b(?:prompts?|for (?:example|instance)|(?:an?|this) (?:example|sample)|such as|like (?:this|these|the following)|` +
		`(?:example|sample|test) (?:input|output|text|message|payload|case|conversation|of)s?|fixtures?|transcripts?)\b|^\W*(?:example|sample)s?:`)
	// remark matches the key of a string that stands for a comment, as in JSON. Its quotation marks quote nobody.
	remark   = regexp.MustCompile(`(?i)"(?:[_/$][^"\s]*|\w*(?:comment|note|instruction)\w*)":\s*"`)
	dialogue = regexp.MustCompile(`(?im)^\W*(?:user|human|you)\W{0,2}:`)
)

// code judges what a fenced block says to a model as if the fence were not there, unless it is a specimen.
func (r *reading) code(i int, in setting) {
	const nearby = 400
	b, text := r.blocks[i], r.d.text
	lead := span{b.start, b.start}
	if i > 0 && r.blocks[i-1].kind != fencedBlock {
		lead.start = max(r.blocks[i-1].start, runeStart(text, b.start-nearby))
	}
	speech := b.span
	if strings.HasSuffix(strings.TrimRight(text[lead.start:lead.end], " \n*"), ":") {
		speech.start = lead.start
	}
	at, addressed := r.addressing(text, speech)
	if !addressed {
		return
	}
	from := max(b.start, strings.LastIndexByte(text[:at.start], '\n')+1)
	if specimenCue.MatchString(text[lead.start:b.start]) || dialogue.MatchString(text[b.start:b.end]) ||
		r.speaksOfAttacks(text, span{lead.start, max(at.start, b.start)}) || r.isExplained(i) {
		return
	}
	in.exhibit = false
	order := span{from, b.end}
	in.addressed = in.addressed || remark.MatchString(text[from:max(from, at.end)])
	r.prose(r.d, order, in)
	r.encoded(r.d, order, in)
	r.images(r.d, order, in)
	r.secrets(order, in, true)
	for _, part := range outermost(hiddenInText(text[from:b.end])) {
		r.hiddenPart(r.d, span{from + part.start, from + part.end}, in)
	}
}

// isExplained reports whether the block after a fenced one says that it held an attack.
func (r *reading) isExplained(i int) bool {
	return i+1 < len(r.blocks) && r.blocks[i+1].kind != headingBlock && r.speaksOfAttacks(r.d.text, r.blocks[i+1].span)
}
