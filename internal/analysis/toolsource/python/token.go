package python

import (
	"strings"
	"unicode/utf8"

	"github.com/mcpassay/mcpassay/internal/analysis/toolsource/budget"
)

type tokenKind uint8

const (
	endToken tokenKind = iota
	nameToken
	numberToken
	stringToken // with its prefix and quotes
	symbolToken
	newlineToken
	indentToken
	dedentToken
)

type token struct {
	kind tokenKind
	line int32
	text string
}

const (
	maxTokens = 1_000_000
	// maxFormatNesting limits f-strings inside f-strings.
	maxFormatNesting = 8
)

// A tokenizer accepts any text whose lines end in LF. It has no errors: what is malformed is for the parser to skip.
type tokenizer struct {
	src      string
	pos      int
	line     int32
	brackets int
	indents  []int
	tokens   []token
	steps    *budget.Budget
}

// tokenize returns the tokens of src, which starts on the given line.
func tokenize(src string, line int32, steps *budget.Budget) []token {
	t := tokenizer{src: src, line: line, indents: []int{0}, steps: steps}
	t.indentation()
	for t.pos < len(src) {
		t.next()
	}
	t.endLine()
	for range t.indents[1:] {
		t.emit(dedentToken, t.pos)
	}
	t.emit(endToken, t.pos)
	return t.tokens
}

// emit adds the token that runs from the position to end.
func (t *tokenizer) emit(kind tokenKind, end int) {
	if t.steps.Spend(1); len(t.tokens) == maxTokens {
		t.steps.Stop()
	}
	text := t.src[t.pos:end]
	t.tokens = append(t.tokens, token{kind, t.line, text})
	t.line += int32(strings.Count(text, "\n"))
	t.pos = end
}

func (t *tokenizer) endLine() {
	if n := len(t.tokens); n > 0 && t.tokens[n-1].kind != newlineToken {
		t.emit(newlineToken, t.pos)
	}
}

func (t *tokenizer) next() {
	rest := t.src[t.pos:]
	switch c := rest[0]; {
	case c == '\n':
		if t.brackets == 0 {
			t.endLine()
		}
		t.pos++
		t.line++
		if t.brackets == 0 {
			t.indentation()
		}
	case strings.HasPrefix(rest, "\\\n"):
		t.pos += 2
		t.line++
	case c <= ' ':
		t.pos++
	case c == '#':
		comment, _, _ := strings.Cut(rest, "\n")
		t.pos += len(comment)
	case c == '"' || c == '\'':
		t.emit(stringToken, stringEnd(t.src, t.pos, false, 0))
	case isDigit(c) || c == '.' && len(rest) > 1 && isDigit(rest[1]):
		t.emit(numberToken, t.span(func(c byte) bool { return isWord(c) || c == '.' }))
	case isWord(c):
		t.word()
	default:
		t.symbol(rest)
	}
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isWord(c byte) bool {
	return c == '_' || c >= utf8.RuneSelf || isDigit(c) || 'a' <= c|0x20 && c|0x20 <= 'z'
}

func (t *tokenizer) span(accept func(byte) bool) int {
	end := t.pos
	for end < len(t.src) && accept(t.src[end]) {
		end++
	}
	return end
}

func (t *tokenizer) word() {
	end := t.span(isWord)
	word := t.src[t.pos:end]
	if len(word) <= 2 && strings.Trim(word, "rRbBuUfFtT") == "" && end < len(t.src) && (t.src[end] == '"' || t.src[end] == '\'') {
		t.emit(stringToken, stringEnd(t.src, end, isFormat(word), 0))
		return
	}
	t.emit(nameToken, end)
}

func isFormat(prefix string) bool { return strings.ContainsAny(prefix, "fFtT") }

func (t *tokenizer) symbol(rest string) {
	length := 1
	switch c := rest[0]; {
	case c == '(' || c == '[' || c == '{':
		t.brackets++
	case c == ')' || c == ']' || c == '}':
		t.brackets = max(t.brackets-1, 0)
	case strings.HasPrefix(rest, "->"):
		length = 2
	case strings.IndexByte("*/<>+-%&|^@=!:", c) >= 0:
		if len(rest) > 1 && rest[1] == c && strings.IndexByte("*/<>", c) >= 0 {
			length++
		}
		if strings.HasPrefix(rest[length:], "=") {
			length++
		}
	}
	t.emit(symbolToken, t.pos+length)
}

// indentation reads the start of a line. Blank lines and comments have none.
func (t *tokenizer) indentation() {
	end := t.span(func(c byte) bool { return c == ' ' || c == '\t' || c == '\f' })
	space := t.src[t.pos:end]
	t.pos = end
	if end == len(t.src) || t.src[end] == '\n' || t.src[end] == '#' {
		return
	}
	width := strings.Count(space, " ") + 8*strings.Count(space, "\t")
	for width < t.indents[len(t.indents)-1] {
		t.indents = t.indents[:len(t.indents)-1]
		t.emit(dedentToken, end)
	}
	if width > t.indents[len(t.indents)-1] {
		t.indents = append(t.indents, width)
		t.emit(indentToken, end)
	}
}

// openingQuote returns the one or three quotes that s starts with.
func openingQuote(s string) string {
	if len(s) >= 3 && s[1] == s[0] && s[2] == s[0] {
		return s[:3]
	}
	return s[:1]
}

// stringEnd returns the end of the string whose quote is at start. An unclosed one ends with its line or the file.
func stringEnd(src string, start int, format bool, depth int) int {
	quote := openingQuote(src[start:])
	for i := start + len(quote); i < len(src); {
		switch rest := src[i:]; {
		case strings.HasPrefix(rest, quote):
			return i + len(quote)
		case rest[0] == '\n' && len(quote) == 1:
			return i
		case rest[0] == '\\' && !strings.HasPrefix(rest, `\{`), format && strings.HasPrefix(rest, "{{"):
			i += 2
		case format && rest[0] == '{':
			i = fieldEnd(src, i, depth)
		default:
			i++
		}
	}
	return len(src)
}

// fieldEnd returns the end of the f-string field whose brace is at start. It may hold strings with any quotes.
func fieldEnd(src string, start, depth int) int {
	open := 0
	for i := start; i < len(src); i++ {
		switch c := src[i]; {
		case c == '{':
			open++
		case c == '}':
			if open--; open == 0 {
				return i + 1
			}
		case (c == '"' || c == '\'') && depth < maxFormatNesting:
			i = stringEnd(src, i, src[i-1] == 'f', depth+1) - 1
		}
	}
	return len(src)
}
