package js

import (
	"bytes"
	"errors"
	"io"

	"github.com/tdewolff/parse/v2"
	"github.com/tdewolff/parse/v2/js"

	"github.com/mcpassay/mcpassay/internal/toolsource/ir"
)

const (
	maxNesting = 400
	// maxRun limits the tokens of one expression outside brackets, as each may be a level of recursion.
	maxRun    = 20_000
	maxTokens = 2_000_000
	// lookupsPerUnit is how many of the parser's name comparisons cost about as much as one token.
	lookupsPerUnit = 1000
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
}

// A level is a bracket, or a scope without one, which ends with the expression or statement.
type level struct {
	opener js.TokenType
	head   bool
	start  int
	names  int
	run    int
}

// prepare surveys src within a budget. It overwrites each regular expression with a number and each division with
// a multiplication: a slash is the one place where the parser could see other tokens than were surveyed.
func prepare(src []byte, budget int) (*survey, error) {
	s := &survey{src: src, input: parse.NewInputBytes(src), levels: []level{{opener: js.OpenBraceToken}},
		lastUse: map[string]int{}, regexps: map[int]string{}, previous: js.SemicolonToken}
	s.lexer = js.NewLexer(s.input)
	for {
		kind, text := s.lexer.Next()
		switch kind {
		case js.ErrorToken:
			if errors.Is(s.lexer.Err(), io.EOF) {
				return s, nil
			}
			return s, errSyntax
		case js.WhitespaceToken, js.LineTerminatorToken, js.CommentToken, js.CommentLineTerminatorToken:
			continue
		case js.DivToken, js.DivEqToken:
			if kind = s.slash(kind, len(text)); kind == js.ErrorToken {
				return s, errSyntax
			}
		}
		s.take(kind, text)
		if len(s.levels) > maxNesting || s.run > maxRun || s.tokens > maxTokens || s.cost() > budget {
			return s, ir.ErrTooComplex
		}
	}
}

func (s *survey) cost() int { return s.tokens + s.lookups/lookupsPerUnit }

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
	s.tokens++
	s.run++
	previous := s.previous
	s.previous = kind
	if js.IsIdentifierName(kind) && (previous == js.DotToken || previous == js.OptChainToken) {
		s.previous = js.IdentifierToken
		return
	}
	switch kind {
	case js.OpenParenToken, js.OpenBracketToken, js.OpenBraceToken, js.TemplateStartToken, js.ArrowToken, js.ForToken:
		head := previous == js.IfToken || previous == js.WhileToken || previous == js.ForToken
		s.levels = append(s.levels, level{opener: kind, head: head, start: s.tokens, run: s.run})
	case js.CloseParenToken, js.CloseBracketToken, js.CloseBraceToken, js.TemplateEndToken:
		s.endExpression()
		if last := len(s.levels) - 1; last > 0 {
			s.afterHead = s.levels[last].head
			s.levels = s.levels[:last]
		}
	case js.CommaToken, js.SemicolonToken, js.ConstToken, js.VarToken, js.ExportToken, js.ReturnToken, js.CaseToken:
		s.endExpression()
	default:
		if js.IsIdentifier(kind) || kind == js.PrivateIdentifierToken {
			s.use(text)
		}
	}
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

// blank overwrites text with spaces and keeps its line breaks.
func blank(text []byte) {
	for i, c := range text {
		if c != '\n' {
			text[i] = ' '
		}
	}
}

// blankVendored blanks the dependencies in a bundle that labels its parts, as esbuild, Bun and Rolldown do,
// and reports whether it found any.
func blankVendored(src []byte) bool {
	found, vendored := false, false
	for line := range bytes.Lines(src) {
		if label, ok := partLabel(line); ok {
			vendored = bytes.Contains(label, []byte("node_modules/"))
		} else if bytes.HasPrefix(line, []byte("//#endregion")) {
			vendored = false
		}
		if vendored {
			blank(line)
			found = true
		}
	}
	return found
}

func partLabel(line []byte) ([]byte, bool) {
	label, ok := bytes.CutPrefix(line, []byte("// "))
	if !ok {
		return bytes.CutPrefix(line, []byte("//#region "))
	}
	label = bytes.TrimSpace(label)
	for _, ending := range []string{".js", ".mjs", ".cjs", ".jsx", ".ts", ".mts", ".cts", ".tsx", ".json"} {
		if bytes.HasSuffix(label, []byte(ending)) {
			return label, !bytes.Contains(label, []byte(" ")) && !bytes.Contains(label, []byte("://"))
		}
	}
	return nil, false
}
