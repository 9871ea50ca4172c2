// Package js reduces JavaScript and TypeScript to the shared tree.
package js

import (
	"bytes"
	"errors"
	"reflect"
	"slices"

	"github.com/tdewolff/parse/v2"
	"github.com/tdewolff/parse/v2/js"

	"github.com/mcpassay/mcpassay/internal/toolsource/ir"
)

// The parser's own errors quote the source, which is slow on a minified file and of no use here.
var errSyntax = errors.New("not valid JavaScript")

// Parse returns a module's tree and takes its cost, about one for each token, from the budget.
func Parse(src []byte, budget *int) (*ir.Node, error) { return parseMapped(src, nil, budget) }

// ParseJSON returns the tree of a module that exports the JSON document.
func ParseJSON(src []byte, budget *int) (*ir.Node, error) {
	return Parse(slices.Concat([]byte("module.exports="), src), budget)
}

func parseMapped(src []byte, lines []int, budget *int) (*ir.Node, error) {
	own := writable(src)
	blanked := blankVendored(own)
	tree, err := parseOwned(own, lines, budget)
	if blanked && errors.Is(err, errSyntax) {
		return parseOwned(writable(src), lines, budget)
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

func parseOwned(src []byte, lines []int, budget *int) (*ir.Node, error) {
	s, err := prepare(src, *budget)
	if err != nil {
		*budget -= s.tokens
		return nil, err
	}
	*budget -= s.cost()
	ast, err := js.Parse(parse.NewInputBytes(src), js.Options{})
	if err != nil {
		return nil, errSyntax
	}
	l := lowerer{src: src, regexps: s.regexps, originalLines: lines}
	for i, c := range src {
		if c == '\n' {
			l.breaks = append(l.breaks, int32(i))
		}
	}
	tree := l.block(ast.List)
	if l.tooDeep {
		return nil, ir.ErrTooComplex
	}
	tree.Flags &^= ir.Let
	return tree, nil
}

// A lowerer turns the parser's tree into the shared one.
type lowerer struct {
	src           []byte
	breaks        []int32
	originalLines []int
	regexps       map[int]string
	depth         int
	tooDeep       bool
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
