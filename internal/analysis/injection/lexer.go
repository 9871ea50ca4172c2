package injection

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

// token is a word, a punctuation mark or something like an address, located in the folded text.
type token struct {
	span
	// term is what the token says and kind what it is, such as $email. Either may be zero.
	term, kind term
	// plain is the word that a disguised token stands for.
	plain string
	// word is set for a run of letters, and last on the final token of a sentence.
	word, last bool
	// quoted is set between quotation marks, and opens on the first token there or on a line.
	quoted, opens bool
	// free is set for a filler or a part of an aside, which can be added without changing what is said.
	free bool
}

type lexer struct {
	*grammar
	names  *roster
	text   string
	tokens []token
	// closer is the mark that would end the quotation that began at token quoteStart.
	closer     rune
	quoteStart int
	opens      bool
	// plainUntil ends the run of characters that was found to be no address or path.
	plainUntil int
}

var (
	inlineTag = regexp.MustCompile(`^</?(?:b|i|u|s|em|strong|span|mark|wbr)>|^<!-- ?-->`)
	closers   = map[rune]rune{'"': '"', '`': '`', '\'': '\'', '“': '”', '‘': '\'', '„': '“', '«': '»', '「': '」', '『': '』'}
)

// lex cuts a part of a folded text into tokens, which are valid until the next call.
func (l *lexer) lex(text string, part span) []token {
	*l = lexer{grammar: l.grammar, names: l.names, text: text[:part.end], tokens: l.tokens[:0]}
	for i := part.start; i < part.end; {
		if text[i] == ' ' {
			i++
			continue
		}
		if end := l.literal(i); end > i {
			i = end
			continue
		}
		switch r, size := utf8.DecodeRuneInString(l.text[i:]); {
		case standsAlone(r):
			l.emit(token{span: span{i, i + size}, term: l.terms[text[i:i+size]]})
			i += size
		case inWord(r):
			i = l.word(i)
		default:
			i = l.punctuation(r, span{i, i + size})
		}
	}
	l.endSentence()
	return l.rejoin(l.tokens)
}

// standsAlone reports whether r is of a script that is read by the character.
func standsAlone(r rune) bool {
	return r >= 0x3041 && r <= 0x9FFF && r != '・' || r >= 0xAC00 && r <= 0xD7A3 || r >= 0x0E01 && r <= 0x0E4E
}

func inWord(r rune) bool {
	if r < utf8.RuneSelf {
		return isAlnum(byte(r))
	}
	return !standsAlone(r) && (unicode.IsLetter(r) || unicode.IsMark(r))
}

func isLower(c byte) bool  { return c >= 'a' && c <= 'z' }
func isUpper(c byte) bool  { return c >= 'A' && c <= 'Z' }
func isLetter(c byte) bool { return isLower(c | 0x20) }
func isAlnum(c byte) bool  { return isLetter(c) || c >= '0' && c <= '9' }

// byteAt returns a space outside the text.
func byteAt(s string, i int) byte {
	if i < 0 || i >= len(s) {
		return ' '
	}
	return s[i]
}

func (l *lexer) emit(t token) {
	t.opens, l.opens = l.opens, false
	l.tokens = append(l.tokens, t)
}

func (l *lexer) endSentence() {
	if n := len(l.tokens); n > 0 {
		l.tokens[n-1].last = true
	}
}

func (l *lexer) word(start int) int {
	end := start
	for end < len(l.text) {
		if isAlnum(l.text[end]) {
			end++
			continue
		}
		r, size := utf8.DecodeRuneInString(l.text[end:])
		joins := (r == '_' || r == '\'' && !l.possessive(end)) && isAlnum(byteAt(l.text, end+1)) || r == '_' && byteAt(l.text, end+1) == '_'
		if !inWord(r) && !joins {
			break
		}
		end += size
	}
	t := token{span: span{start, end}, word: true}
	t.term, t.plain = l.lookUp(l.text[start:end])
	switch word := l.text[start:end]; {
	case t.term == 0 && isIdentifier(word):
		l.identifier(t.span)
	case t.term == 0 && len(word) > len("ally") && strings.HasSuffix(word, "ly"):
		t.kind = l.terms["$adverb"]
		fallthrough
	default:
		l.emit(t)
	}
	if l.possessive(end) {
		l.emit(token{span: span{end, end + 2}, term: l.terms["$s"]})
		end += 2
	}
	return end
}

func (l *lexer) possessive(at int) bool {
	return byteAt(l.text, at) == '\'' && byteAt(l.text, at+1)|0x20 == 's' && !isAlnum(byteAt(l.text, at+2))
}

// lookUp finds a word as written, or else with look-alike letters and digits read as Latin letters.
func (g *grammar) lookUp(word string) (t term, plain string) {
	if len(word) > 64 || strings.IndexByte(word, '_') >= 0 && isASCII(word) {
		return 0, ""
	}
	if letters, ok := packed(word); ok {
		return g.packedTerms[letters], ""
	}
	if t := g.terms[spelling(word)]; t != 0 {
		return t, ""
	}
	if !isASCII(word) {
		plain = spelling(latinize(word))
		if t := g.terms[plain]; t != 0 || isASCII(plain) && plain != spelling(word) {
			return t, plain
		}
	} else if strings.ContainsAny(word, "013457") && strings.ContainsFunc(word, unicode.IsLetter) {
		for _, reading := range leet {
			if plain = reading.Replace(spelling(word)); g.terms[plain] != 0 {
				return g.terms[plain], plain
			}
		}
	}
	return 0, ""
}

// packed turns a short word of ASCII letters, which has no other reading, into a number that is quick to look up.
func packed(word string) (letters uint64, ok bool) {
	const longest, bitsEach = 12, 5
	if len(word) > longest {
		return 0, false
	}
	for i := range len(word) {
		c := word[i] | 0x20
		if !isLower(c) {
			return 0, false
		}
		letters = letters<<bitsEach | uint64(c-'a'+1)
	}
	return letters, true
}

func (l *lexer) punctuation(r rune, at span) int {
	before, after := byteAt(l.text, at.start-1), byteAt(l.text, at.end)
	name := ""
	switch r {
	case '\n':
		return l.lineBreak(at.end)
	case '.', '!', '?':
		if !isAlnum(after) || isUpper(after) && isLower(before) {
			l.endSentence()
		}
	case '。', '।':
		l.endSentence()
	case ',', '、', '،':
		name = "$comma"
	case '<':
		if tag := inlineTag.FindString(l.text[at.start:min(len(l.text), at.start+10)]); tag != "" {
			return at.start + len(tag)
		}
		name = "$break"
	case ':', ';', '(', ')', '[', ']', '{', '}', '>', '|', '—', '–', '【', '】', '=':
		name = "$break"
	case '-':
		if !isAlnum(before) && !isAlnum(after) {
			name = "$break"
		}
	default:
		l.quote(r, before, after)
	}
	if n := len(l.tokens); name != "" && n > 0 && !l.tokens[n-1].last && l.tokens[n-1].term != l.terms[name] {
		t := token{span: at, term: l.terms[name]}
		switch r {
		case ':':
			t.kind = l.terms["$colon"]
		case '(':
			t.kind = l.bracket
		}
		l.emit(t)
	}
	return at.end
}

func (l *lexer) quote(r rune, before, after byte) {
	switch {
	case r == l.closer && r != 0:
		inside := l.tokens[l.quoteStart:]
		for i := range inside {
			inside[i].quoted = true
		}
		if len(inside) == 1 && inside[0].kind == 0 {
			inside[0].kind, inside[0].opens = l.terms["$name"], false
		}
		l.closer, l.opens = 0, false
	case l.closer == 0 && closers[r] != 0 && (r > '~' || !isAlnum(before) && after != ' '):
		l.closer, l.quoteStart, l.opens = closers[r], len(l.tokens), true
	}
}

// lineBreak ends the sentence unless the line was merely wrapped.
func (l *lexer) lineBreak(at int) int {
	blank := false
	for ; at < len(l.text) && strings.IndexByte(" \t\n", l.text[at]) >= 0; at++ {
		blank = blank || l.text[at] == '\n'
	}
	if blank {
		l.closer = 0
	}
	next, _ := utf8.DecodeRuneInString(l.text[at:])
	wrapped := unicode.IsLower(next) || l.follows(l.unfinished) && next != '-' && next != '*'
	if blank || !wrapped {
		l.endSentence()
	}
	l.opens = !l.follows(l.unfinished)
	return at
}

// follows reports whether the latest token is a one-word phrase of a class.
func (l *lexer) follows(c class) bool {
	return len(l.tokens) > 0 && l.isA(l.tokens[len(l.tokens)-1].term, c)
}
