package js

import (
	"errors"
	"io"
	"slices"

	"github.com/tdewolff/parse/v2"
	"github.com/tdewolff/parse/v2/js"

	"github.com/mcpassay/mcpassay/internal/analysis/toolsource/budget"
)

const (
	maxNesting = 400
	// maxRun limits the tokens of one expression outside brackets, as each may be a level of recursion.
	maxRun = 20_000
	// maxPiece limits the tokens that the parser holds a tree of at once.
	maxPiece = 1_200_000
	// lookupsPerUnit is how many of the parser's name comparisons cost about as much as one token.
	lookupsPerUnit = 250
	// namesPerPiece is how many top-level names a piece gathers before the next is begun.
	namesPerPiece = 300
)

// A survey is a pass over the tokens that learns what parsing them would cost. The parser cannot be interrupted,
// recurses without limit on some input, and finds each name by going through all the others in scope.
type survey struct {
	src      []byte
	input    *parse.Input
	lexer    *js.Lexer
	previous js.TokenType
	// afterHead is set when the last closing bracket ended the head of a statement, as in "if (x)".
	afterHead bool
	levels    []level
	lastUse   map[string]int
	tokens    int
	run       int
	lookups   int
	regexps   map[int]string
	// pieces holds runs of top-level statements, as the offsets of their bounds.
	// Parsing each by itself keeps the outermost scope small.
	pieces [][]int
}

// A level is a bracket, or a scope without one, which ends with the expression or statement.
type level struct {
	opener js.TokenType
	// head is set on the bracket after if, while or for, and cases on the block of a switch.
	head, cases bool
	start       int
	names       int
	run         int
}

// prepare surveys src and pays for parsing it, or returns nil if it is not JavaScript.
// It overwrites each regular expression with a number and each division with a multiplication:
// a slash is the one place where the parser could see other tokens than were surveyed.
func prepare(src []byte, steps *budget.Budget) *survey {
	s := &survey{src: src, input: parse.NewInputBytes(src), levels: []level{{opener: js.OpenBraceToken}},
		lastUse: map[string]int{}, regexps: map[int]string{}, pieces: [][]int{{0}}, previous: js.SemicolonToken}
	s.lexer = js.NewLexer(s.input)
	for {
		kind, text := s.lexer.Next()
		switch kind {
		case js.ErrorToken:
			if errors.Is(s.lexer.Err(), io.EOF) {
				s.bound(len(src))
				return s
			}
			return nil
		case js.WhitespaceToken, js.LineTerminatorToken, js.CommentToken, js.CommentLineTerminatorToken:
			continue
		case js.DivToken, js.DivEqToken:
			if kind = s.slash(kind, len(text)); kind == js.ErrorToken {
				return nil
			}
		}
		s.cutBefore(kind, len(text))
		before, paid := s.previous, s.cost()
		s.take(kind, text)
		s.simplifyAhead(before)
		steps.Spend(s.cost() - paid)
		if len(s.levels) > maxNesting || s.run > maxRun || s.tokens-s.levels[0].start > maxPiece {
			steps.Stop()
		}
	}
}

func (s *survey) cost() int { return s.tokens + s.lookups/lookupsPerUnit }

func (s *survey) cutBefore(kind js.TokenType, length int) {
	ended := s.previous == js.SemicolonToken || s.previous == js.CloseBraceToken
	if !ended || len(s.levels) > 1 || !slices.Contains(declarations, kind) {
		return
	}
	offset := s.input.Offset() - length
	s.bound(offset)
	if s.levels[0].names > namesPerPiece {
		s.pieces = append(s.pieces, []int{offset})
		s.levels[0].start, s.levels[0].names = s.tokens, 0
	}
}

var declarations = []js.TokenType{js.VarToken, js.ConstToken, js.FunctionToken, js.ClassToken, js.ExportToken}

func (s *survey) bound(offset int) {
	last := &s.pieces[len(s.pieces)-1]
	*last = append(*last, offset)
}

func (s *survey) slash(kind js.TokenType, length int) js.TokenType {
	start := s.input.Offset() - length
	if s.afterOperand() {
		s.src[start] = '%'
		return kind
	}
	kind, text := s.lexer.RegExp()
	if kind == js.RegExpToken {
		s.regexps[start+1] = string(text)
		blank(text)
		text[1] = '0'
	}
	return kind
}

func (s *survey) afterOperand() bool {
	switch s.previous {
	case js.CloseParenToken:
		return !s.afterHead
	case js.CloseBracketToken, js.StringToken, js.TemplateToken, js.TemplateEndToken, js.RegExpToken, js.IncrToken,
		js.DecrToken, js.ThisToken, js.NullToken, js.TrueToken, js.FalseToken, js.PrivateIdentifierToken:
		return true
	}
	return js.IsNumeric(s.previous) || js.IsIdentifier(s.previous) && s.previous != js.OfToken
}

func (s *survey) take(kind js.TokenType, text []byte) {
	s.tokens += weight(kind)
	s.run++
	previous := s.previous
	s.previous = kind
	if js.IsIdentifierName(kind) && (previous == js.DotToken || previous == js.OptChainToken) {
		s.previous = js.IdentifierToken
		return
	}
	switch kind {
	case js.OpenParenToken, js.OpenBracketToken, js.OpenBraceToken, js.TemplateStartToken, js.ArrowToken, js.ForToken:
		if kind == js.OpenBraceToken && previous == js.ArrowToken { // the braces are the arrow's scope
			s.levels = s.levels[:len(s.levels)-1]
		}
		head := previous == js.IfToken || previous == js.WhileToken || previous == js.ForToken
		s.levels = append(s.levels, level{opener: kind, head: head, start: s.tokens, run: s.run})
	case js.CloseParenToken, js.CloseBracketToken, js.CloseBraceToken, js.TemplateEndToken:
		s.endExpression()
		if last := len(s.levels) - 1; last > 0 {
			s.afterHead = s.levels[last].head
			s.levels = s.levels[:last]
		}
		if kind == js.CloseBraceToken {
			s.run = s.levels[len(s.levels)-1].run
		}
	case js.CommaToken, js.SemicolonToken, js.ConstToken, js.VarToken, js.ExportToken, js.ReturnToken:
		s.endExpression()
	case js.CaseToken:
		s.endExpression()
		s.levels[len(s.levels)-1].cases = true
	default:
		if js.IsIdentifier(kind) && !s.atKey(previous) || kind == js.PrivateIdentifierToken {
			s.use(text)
		}
	}
}

// atKey reports whether the name just read is a key in an object, which is not looked up.
func (s *survey) atKey(previous js.TokenType) bool {
	return (previous == js.CommaToken || previous == js.OpenBraceToken) && s.input.Peek(0) == ':' && !s.levels[len(s.levels)-1].cases
}

// weight counts the tokens that start large nodes several times.
func weight(kind js.TokenType) int {
	switch kind {
	case js.ArrowToken, js.FunctionToken, js.ClassToken, js.ForToken, js.SwitchToken:
		return 6
	case js.OpenBraceToken, js.TemplateToken:
		return 3
	}
	return 1
}

func (s *survey) endExpression() {
	for {
		top := s.levels[len(s.levels)-1]
		if top.opener != js.ArrowToken && top.opener != js.ForToken {
			s.run = top.run
			return
		}
		s.levels = s.levels[:len(s.levels)-1]
	}
}

// use counts one search of each enclosing level, up to the first that has seen the name already.
func (s *survey) use(name []byte) {
	last, known := s.lastUse[string(name)]
	s.lastUse[string(name)] = s.tokens
	for i := len(s.levels) - 1; i >= 0; i-- {
		l := &s.levels[i]
		s.lookups += l.names * (1 + len(name)/32)
		if known && last > l.start {
			return
		}
		l.names++
	}
}
