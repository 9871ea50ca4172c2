// Package js reduces JavaScript and TypeScript to the shared tree.
package js

import (
	"bytes"
	"errors"
	"reflect"
	"slices"

	"github.com/tdewolff/parse/v2"
	"github.com/tdewolff/parse/v2/js"

	"github.com/mcpassay/mcpassay/internal/analysis/toolsource/budget"
	"github.com/mcpassay/mcpassay/internal/analysis/toolsource/ir"
)

// The parser's own errors quote the source, which is slow on a minified file and of no use here.
var errSyntax = errors.New("not valid JavaScript")

// Parse returns a module's tree, and pays about one step for each token.
// With an error there may still be a tree, of the statements that could be read.
func Parse(src []byte, steps *budget.Budget) (*ir.Node, error) { return parseMapped(src, nil, steps) }

// ParseJSON returns the tree of a module that exports the JSON document.
func ParseJSON(src []byte, steps *budget.Budget) (*ir.Node, error) {
	return Parse(slices.Concat([]byte("module.exports="), src), steps)
}

func parseMapped(src []byte, lines []int, steps *budget.Budget) (tree *ir.Node, err error) {
	if !steps.Within(func() {
		l := &lowerer{src: writable(src), originalLines: lines, steps: steps}
		blanked := blankVendored(l.src)
		if tree, err = l.module(); blanked && (l.skipped || err != nil) { // the labels were not between statements
			l = &lowerer{src: writable(src), originalLines: lines, steps: steps}
			tree, err = l.module()
		}
	}) {
		return nil, ir.ErrTooComplex
	}
	return tree, err
}

// writable copies src without its #! line, and with room for the end mark that the lexer would else copy it for.
func writable(src []byte) []byte {
	own := append(make([]byte, 0, len(src)+1), src...)
	if bytes.HasPrefix(own, []byte("#!")) {
		copy(own, "//")
	}
	return own
}

func (l *lowerer) module() (tree *ir.Node, err error) {
	s := prepare(l.src, l.steps)
	if s == nil {
		return nil, errSyntax
	}
	l.regexps = s.regexps
	l.breaks = []int{0}
	for block := range slices.Chunk(l.src, lineBlock) {
		l.breaks = append(l.breaks, l.breaks[len(l.breaks)-1]+bytes.Count(block, []byte("\n")))
	}
	var parts blockParts
	for _, piece := range s.pieces {
		if l.parse(piece[0], piece[len(piece)-1], &parts) {
			continue
		}
		// The parser refuses a few valid constructs, which should cost only their own statement.
		for i, end := range piece[1:] {
			if !l.parse(piece[i], end, &parts) {
				l.skipped = true
				if bytes.Contains(bytes.ToLower(l.src[piece[i]:end]), []byte("tool")) {
					err = errSyntax
				}
			}
		}
	}
	return parts.node(), err
}

func (l *lowerer) parse(start, end int, parts *blockParts) bool {
	input := parse.NewInputBytes(l.src[start:end])
	ast, err := js.Parse(input, js.Options{})
	input.Restore()
	if err == nil {
		l.addAll(ast.List, parts)
	}
	return err == nil
}

const lineBlock = 512

// A lowerer turns the parser's tree into the shared one.
type lowerer struct {
	src []byte
	// breaks counts the line breaks before each block of the source.
	breaks        []int
	steps         *budget.Budget
	originalLines []int
	regexps       map[int]string
	depth         int
	skipped       bool
}

// offset locates a token. The parser keeps no positions, but its tokens are slices of the source.
func (l *lowerer) offset(token []byte) int {
	if len(token) == 0 {
		return 0
	}
	return int(reflect.ValueOf(&token[0]).Pointer() - reflect.ValueOf(&l.src[0]).Pointer())
}

func (l *lowerer) line(token []byte) int {
	offset := l.offset(token)
	if offset < 0 || offset > len(l.src) { // a token that the parser made up
		offset = 0
	}
	index := l.breaks[offset/lineBlock] + bytes.Count(l.src[offset-offset%lineBlock:offset], []byte("\n"))
	if index < len(l.originalLines) {
		return l.originalLines[index]
	}
	return index + 1
}
