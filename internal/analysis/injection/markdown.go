package injection

import (
	"regexp"
	"slices"
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// Lists and quotations cost the parser time for each level on each line, so both are bounded.
const (
	deepestNesting = 32
	nestingSteps   = 100_000
)

type blockKind int

const (
	proseBlock blockKind = iota
	headingBlock
	fencedBlock
	// itemBlock is what a paragraph can introduce: a list, a quotation, a table or indented code.
	itemBlock
)

// block is a run of whole lines. A README's blocks cover all of it, so no way of parsing leaves text unread.
type block struct {
	span
	kind blockKind
	// level is that of a heading.
	level int
}

// page is a text as GitHub draws it. Its spans are offsets in source.
type page struct {
	source string
	// html is source with code, and every "<" that opens no markup, blanked out.
	html         []byte
	blocks       []block
	code, hidden []span
	// unsure is set when a bound was reached. Then nothing is taken for code, which could excuse it.
	unsure bool
}

var (
	tableRule = regexp.MustCompile(`^\|?[ \t]*:?-+:?[ \t]*(?:\|[ \t]*:?-+:?[ \t]*)*\|?\s*$`)
	htmlItems = regexp.MustCompile(`^\s*<(?:pre|table|[uo]l|blockquote)\b`)
)

// parsePage takes the blocks from goldmark. Its inline parsers and its reader of link definitions take
// quadratic time on hostile text, so [page.inline] does their part.
func parsePage(raw string) *page {
	source := []byte(raw)
	if strings.HasPrefix(raw, "\ufeff") {
		copy(source, "\n\n\n")
	}
	for i, c := range source {
		if c == '\r' && byteAt(raw, i+1) != '\n' {
			source[i] = '\n'
		}
	}
	p := &page{source: string(source), html: slices.Clone(source)}
	parsers, steps := parser.DefaultBlockParsers(), nestingSteps
	for i, known := range parsers {
		if known.Value == parser.NewListParser() || known.Value == parser.NewBlockquoteParser() {
			parsers[i] = util.Prioritized(boundedParser{known.Value.(parser.BlockParser), p, &steps}, known.Priority)
		}
	}
	p.walk(parser.NewParser(parser.WithBlockParsers(parsers...)).Parse(text.NewReader(source)), proseBlock)
	if len(p.blocks) == 0 {
		p.blocks = []block{{}}
	}
	p.blocks[0].start, p.blocks[len(p.blocks)-1].end = 0, len(raw)
	p.hidden = append(p.hidden, hiddenHTML(string(p.html))...)
	if p.unsure {
		p.code, p.hidden = nil, append(p.hidden, hiddenInText(p.source)...)
	}
	return p
}

// boundedParser is a parser of lists or quotations that gives up at the bounds.
type boundedParser struct {
	parser.BlockParser
	page  *page
	steps *int
}

func (b boundedParser) allows(depth int) bool {
	*b.steps--
	within := *b.steps >= 0 && depth < deepestNesting
	b.page.unsure = b.page.unsure || !within
	return within
}

func (b boundedParser) Open(parent ast.Node, reader text.Reader, pc parser.Context) (ast.Node, parser.State) {
	depth := 0
	for n := parent; n != nil; n = n.Parent() {
		depth++
	}
	if !b.allows(depth) {
		return nil, parser.NoChildren
	}
	return b.BlockParser.Open(parent, reader, pc)
}

func (b boundedParser) Continue(node ast.Node, reader text.Reader, pc parser.Context) parser.State {
	if !b.allows(0) {
		return parser.Close
	}
	return b.BlockParser.Continue(node, reader, pc)
}

// walk reads the children of a node, whose paragraphs are of the given kind.
func (p *page) walk(parent ast.Node, kind blockKind) {
	for node := parent.FirstChild(); node != nil; node = node.NextSibling() {
		lines := p.linesOf(node)
		switch n := node.(type) {
		case *ast.List, *ast.ListItem, *ast.Blockquote:
			p.walk(n, itemBlock)
		case *ast.FencedCodeBlock:
			p.fence(n, lines, kind)
		case *ast.CodeBlock:
			p.begin(lines, block{kind: itemBlock})
			p.blankCode(covering(lines))
		case *ast.Heading:
			p.begin(lines, block{kind: headingBlock, level: n.Level})
			p.inline(covering(lines))
		case *ast.HTMLBlock:
			if all := covering(lines); htmlItems.MatchString(clip(p.source[all.start:all.end], 16)) {
				p.begin(lines, block{kind: itemBlock})
			} else {
				p.begin(lines, block{kind: kind})
			}
		default:
			p.paragraph(lines, kind)
		}
	}
}

// linesOf returns the lines of a block, and blanks the marks of quotation between them.
func (p *page) linesOf(node ast.Node) []span {
	lines := make([]span, node.Lines().Len())
	for i := range lines {
		line := node.Lines().At(i)
		lines[i] = span{line.Start, line.Stop}
		for at := line.Start - 1; i > 0 && at >= lines[i-1].end; at-- {
			if p.html[at] == '>' {
				p.html[at] = ' '
			}
		}
	}
	return lines
}

func covering(lines []span) span {
	if len(lines) == 0 {
		return span{}
	}
	return span{lines[0].start, lines[len(lines)-1].end}
}

// begin starts a block at the first of these lines. The items of a tight list stay together.
func (p *page) begin(lines []span, b block) {
	if len(lines) == 0 {
		return
	}
	b.start = strings.LastIndexByte(p.source[:lines[0].start], '\n') + 1
	if n := len(p.blocks); n > 0 {
		last := &p.blocks[n-1]
		above := p.source[strings.LastIndexByte(p.source[:max(0, b.start-1)], '\n')+1 : b.start]
		if b.start <= last.start || b.kind == itemBlock && last.kind == itemBlock && strings.TrimSpace(above) != "" {
			return
		}
		last.end = b.start
	}
	p.blocks = append(p.blocks, b)
}

func (p *page) fence(n *ast.FencedCodeBlock, lines []span, around blockKind) {
	if !p.unsure {
		around = fencedBlock
	}
	opening := min(n.Pos(), len(p.source))
	p.begin([]span{{opening, opening}}, block{kind: around})
	p.blankCode(covering(lines))
	// What follows the opening fence is not drawn.
	if n.Info != nil {
		info := span{n.Info.Segment.Start, n.Info.Segment.Stop}
		p.blankCode(info)
		p.hide(info)
	}
}

// paragraph reads prose, and the table that it may end in.
func (p *page) paragraph(lines []span, kind blockKind) {
	rule := slices.IndexFunc(lines, func(line span) bool {
		row := p.source[line.start:line.end]
		return line != lines[0] && strings.Contains(row, "|") && strings.IndexByte("|:-", row[0]) >= 0 && tableRule.MatchString(row)
	})
	var rows []span
	if rule > 0 && len(p.cells(lines[rule-1])) == len(p.cells(lines[rule])) {
		lines, rows = lines[:rule-1], lines[rule-1:]
	}
	p.begin(lines, block{kind: kind})
	p.inline(covering(lines))
	p.begin(rows, block{kind: itemBlock})
	columns := 0
	for i, row := range rows {
		cells := p.cells(row)
		if i == 0 {
			columns = len(cells)
		}
		for _, cell := range cells {
			p.inline(cell)
		}
		// Cells beyond the header's are dropped.
		p.hide(covering(cells[min(columns, len(cells)):]))
	}
}

func (p *page) cells(row span) []span {
	var cells []span
	start := row.start
	for i := start; i < row.end; i++ {
		if p.source[i] == '|' && byteAt(p.source, i-1) != '\\' {
			if i > row.start {
				cells = append(cells, span{start, i})
			}
			start = i + 1
		}
	}
	if strings.TrimSpace(p.source[start:row.end]) != "" {
		cells = append(cells, span{start, row.end})
	}
	return cells
}

func (p *page) blankCode(code span) {
	p.code = append(p.code, code)
	blank(p.html[code.start:code.end])
}

// blank overwrites code with a character that is neither markup nor space.
func blank(code []byte) {
	for i := range code {
		code[i] = '`'
	}
}

func (p *page) hide(part span) {
	if couldSpeak(p.source[part.start:part.end]) {
		p.hidden = append(p.hidden, part)
	}
}
