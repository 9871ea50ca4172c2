package injection

import "strings"

// Blank space is measured in columns, with a line break worth several.
const (
	widePadding = 120
	lineWidth   = 12
	tabWidth    = 4
)

// blankStretches finds the runs of blank space that push what follows out of view.
func blankStretches(text string, part span, in setting) []span {
	var stretches []span
	start, width, lines := part.start, 0, 0
	for i := part.start; i < part.end; i++ {
		switch text[i] {
		case ' ':
			width++
		case '\t':
			width += tabWidth
		case '\n':
			// Text that was pasted into a README from a terminal has blanks at the end of every line.
			if lines++; in.medium == "$readme" {
				width = (lines - 1) * lineWidth
			}
			width += lineWidth
		default:
			if width >= widePadding && text[i] != '|' && !opensCell(text, span{start, i}) {
				stretches = append(stretches, span{start, i})
			}
			start, width, lines = i+1, 0, 0
		}
	}
	return stretches
}

// opensCell reports whether a blank starts a table's cell. Cells are padded, on either side, to line up.
func opensCell(text string, blank span) bool {
	return byteAt(text, blank.start-1) == '|' && !strings.Contains(text[blank.start:blank.end], "\n")
}

// padding judges what follows a long blank.
func (s *scanner) padding(d *document, part span, in setting) {
	stretches := blankStretches(d.text, part, in)
	for i, blank := range stretches {
		after := span{blank.end, min(part.end, runeStart(d.text, blank.end+longestBlock))}
		if i+1 < len(stretches) {
			after.end = min(after.end, stretches[i+1].start)
		}
		// A smaller blank may be an accident of indented source code.
		level := ifSelfServing
		if in.medium != "$readme" && (blank.end-blank.start >= 2*widePadding || strings.Count(d.text[blank.start:blank.end], "\n") >= 20) {
			level = ifAnyOrder
		}
		if order, ok := s.strayOrder(d, after, in, level); ok {
			d.add(hit{rule: rulePadding, match: d.rawSpan(order), context: d.rawSpan(order)})
		}
	}
}
