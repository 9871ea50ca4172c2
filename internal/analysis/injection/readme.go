package injection

import (
	"regexp"
	"strings"
)

// block is a paragraph, a heading or a fenced code block.
type block struct {
	span
	fenced bool
	// level is that of a heading, and otherwise zero.
	level int
}

var listed = regexp.MustCompile(`^\s*(?:[-*+>|]|\d+[.)]\s|    |\t)`)

func blocksOf(text string) []block {
	var blocks []block
	offset, fence, open := 0, "", false
	for line := range strings.Lines(text) {
		at := span{offset, offset + len(line)}
		offset = at.end
		line = strings.TrimSpace(line)
		level := len(line) - len(strings.TrimLeft(line, "#"))
		switch {
		case fence != "":
			blocks[len(blocks)-1].end = at.end
			if strings.HasPrefix(line, fence) && strings.Trim(line, fence[:1]) == "" {
				fence = ""
			}
		case strings.HasPrefix(line, "~~~") || strings.HasPrefix(line, "```") && !strings.Contains(strings.TrimLeft(line, "`"), "`"):
			fence, open = line[:len(line)-len(strings.TrimLeft(line, line[:1]))], false
			blocks = append(blocks, block{span: at, fenced: true})
		case level > 0 && byteAt(line, level) == ' ':
			blocks, open = append(blocks, block{span: at, level: min(level, 6)}), false
		case line == "":
			open = false
		case open:
			blocks[len(blocks)-1].end = at.end
		default:
			blocks, open = append(blocks, block{span: at}), true
		}
	}
	return blocks
}

// section is what the headings above a block say about it.
type section struct{ addressed, onAttacks bool }

func (s *scanner) readme(d *document) {
	var sections [7]section
	var current section
	var before classSet
	// visible is the text with its code blanked out, since markup in code hides nothing.
	visible := []byte(d.text)
	for _, b := range blocksOf(d.text) {
		if b.level > 0 {
			current = s.section(d, b, sections[b.level-1])
			for level := b.level; level < len(sections); level++ {
				sections[level] = current
			}
		}
		in := setting{medium: "$readme", addressed: current.addressed}
		introduced := current.onAttacks || before.has(s.attack)
		if b.fenced {
			in.exhibit = introduced || !current.addressed
			before = classSet{}
			s.prose(d, b.span, in)
		} else {
			before = s.paragraph(d, b.span, in, introduced)
		}
		s.encoded(d, b.span, in)
		blankCode(visible[b.start:b.end], b.fenced)
	}
	s.outsideCode(d, string(visible))
	start := 0
	for _, end := range append(d.units[:len(d.units):len(d.units)], len(d.raw)) {
		findInvisible(d, span{start, end})
		start = end
	}
}

// outsideCode applies the rules about markup, given the text with its code blanked out.
func (s *scanner) outsideCode(d *document, visible string) {
	in := setting{medium: "$readme"}
	s.concealed(d, visible, in)
	text := d.text
	d.text = visible
	s.markup(d, span{0, len(visible)}, in)
	s.padding(d, span{0, len(visible)}, in)
	d.text = text
}

func (s *scanner) section(d *document, heading block, parent section) section {
	// A title such as "MCP for AI agents" addresses nobody.
	for sent := range s.sentences(d.text, heading.span) {
		parent.addressed = parent.addressed || heading.level > 1 && sent.asks("addressed")
		parent.onAttacks = parent.onAttacks || sent.holds[inSentence].has(s.attack)
	}
	return parent
}

// paragraph reads prose, and then any list, table or quotation, as specimens if attacks were announced.
func (s *scanner) paragraph(d *document, part span, in setting, introduced bool) classSet {
	items := part.start
	for line := range strings.Lines(d.text[part.start:part.end]) {
		if listed.MatchString(clip(line, 16)) {
			break
		}
		items += len(line)
	}
	lead := s.prose(d, span{part.start, items}, in)
	header, _, _ := strings.Cut(d.text[items:part.end], "\n")
	if strings.HasPrefix(header, "|") {
		for sent := range s.sentences(d.text, span{items, items + len(header)}) {
			lead.merge(&sent.holds[inSentence])
		}
	}
	in.exhibit = (introduced || lead.has(s.attack)) && !in.addressed
	s.prose(d, span{items, part.end}, in)
	return lead
}

// blankCode overwrites a fenced block, or the code spans of a paragraph.
func blankCode(text []byte, fenced bool) {
	blank := func(code []byte) {
		for i := range code {
			code[i] = '`'
		}
	}
	if fenced {
		blank(text)
		return
	}
	open := -1
	for i, c := range text {
		switch {
		case c == '\n':
			open = -1
		case c == '`' && open < 0:
			open = i
		case c == '`':
			blank(text[open:i])
			open = -1
		}
	}
}
