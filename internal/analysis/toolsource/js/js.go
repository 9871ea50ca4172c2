// Package js reduces JavaScript and TypeScript to the shared tree.
package js

import (
	"bytes"
	"errors"
	"reflect"
	"slices"

	"github.com/tdewolff/parse/v2"
	"github.com/tdewolff/parse/v2/js"

	"github.com/mcpassay/mcpassay/internal/analysis/toolsource/ir"
)

// The parser's own errors quote the source, which is slow on a minified file and of no use here.
var errSyntax = errors.New("not valid JavaScript")

// Parse returns a module's tree and takes its cost, about one for each token, from the budget.
// With an error there may still be a tree, of the statements that could be read.
func Parse(src []byte, budget *int) (*ir.Node, error) { return parseMapped(src, nil, budget) }

// ParseJSON returns the tree of a module that exports the JSON document.
func ParseJSON(src []byte, budget *int) (*ir.Node, error) {
	return Parse(slices.Concat([]byte("module.exports="), src), budget)
}

func parseMapped(src []byte, lines []int, budget *int) (*ir.Node, error) {
	l := &lowerer{src: writable(src), originalLines: lines}
	blanked := blankVendored(l.src)
	tree, err := l.module(budget)
	if blanked && (l.skipped || errors.Is(err, errSyntax)) { // the labels were not between statements
		l = &lowerer{src: writable(src), originalLines: lines}
		return l.module(budget)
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

func (l *lowerer) module(budget *int) (*ir.Node, error) {
	s, err := prepare(l.src, *budget)
	if err != nil {
		*budget -= s.tokens
		return nil, err
	}
	*budget -= s.cost()
	l.regexps = s.regexps
	l.breaks = make([]int32, 0, bytes.Count(l.src, []byte("\n")))
	for i, c := range l.src {
		if c == '\n' {
			l.breaks = append(l.breaks, int32(i))
		}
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
	if l.tooDeep {
		return nil, ir.ErrTooComplex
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

// A lowerer turns the parser's tree into the shared one.
type lowerer struct {
	src              []byte
	breaks           []int32
	originalLines    []int
	regexps          map[int]string
	depth            int
	skipped, tooDeep bool
}

// offset locates a token. The parser keeps no positions, but its tokens are slices of the source.
func (l *lowerer) offset(token []byte) int {
	if len(token) == 0 {
		return 0
	}
	return int(reflect.ValueOf(&token[0]).Pointer() - reflect.ValueOf(&l.src[0]).Pointer())
}

func (l *lowerer) line(token []byte) int {
	index, _ := slices.BinarySearch(l.breaks, int32(l.offset(token)))
	if index < len(l.originalLines) {
		return l.originalLines[index]
	}
	return index + 1
}
