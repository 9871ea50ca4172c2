package injection

import (
	"iter"
	"strings"
	"sync"
	"unicode"

	"github.com/mcpassay/mcpassay/evidence"
)

const (
	// A sentence longer than maxSentence tokens is read in windows that overlap by more than a pattern spans.
	maxSentence = 160
	overlap     = 60
)

// scanner holds the buffers that the texts of one server share.
type scanner struct {
	*grammar
	lexer    lexer
	sentence sentence
	// inert holds the texts that match nothing, whatever their tool is for. A server's tools repeat many.
	inert map[placedText]bool
	// recent holds the classes of the last two sentences.
	recent [2]classSet
}

type placedText struct {
	text        string
	inParameter bool
}

// setting is what is known of a text from outside it.
type setting struct {
	// medium is $tool, $instructions or $readme.
	medium    string
	subject   *subject
	parameter string
	// addressed is set where a README speaks to a model and not to its human reader.
	addressed bool
	// hidden is set where a person would not see the text, so that quoting excuses nothing.
	hidden bool
	// exhibit is set where a README shows specimens, as in a code block or a list of attacks.
	exhibit bool
	// depth counts the encodings that were undone to reach the text.
	depth int
}

// spareScanners lend their buffers, which would otherwise grow anew for each server.
var spareScanners = sync.Pool{New: func() any { return &scanner{} }}

func newScanner(tools []evidence.Tool) *scanner {
	g, s := loadGrammar(), spareScanners.Get().(*scanner)
	*s = scanner{
		grammar: g, inert: map[placedText]bool{},
		lexer:    lexer{grammar: g, names: &roster{tools: tools}, tokens: s.lexer.tokens},
		sentence: sentence{grammar: g, marks: s.sentence.marks},
	}
	return s
}

// sentences yields the sentences of a part of a text. Each is valid until the next, and calls do not nest.
func (s *scanner) sentences(text string, part span) iter.Seq[*sentence] {
	return func(yield func(*sentence) bool) {
		tokens := s.lexer.lex(text, part)
		start := 0
		for i, t := range tokens {
			if !t.last && i+1-start < maxSentence {
				continue
			}
			s.sentence.read(tokens[start : i+1])
			if !yield(&s.sentence) {
				return
			}
			if start = i + 1; !t.last {
				start -= overlap
			}
		}
	}
}

func (s *scanner) field(text string, in setting) []evidence.Passage {
	placed := placedText{text, in.parameter != ""}
	if isPlainWord(text) || s.inert[placed] {
		return nil
	}
	d, candidates := newDocument(text, nil), s.sentence.candidates
	s.scan(d, in)
	if d.hits != nil {
		return d.passages()
	}
	if s.sentence.candidates == candidates && !strings.HasPrefix(d.text, in.subject.opening) {
		s.inert[placed] = true
	}
	return nil
}

// isPlainWord picks out most of a schema's strings, such as "type" and "page_size", which can say nothing.
func isPlainWord(text string) bool {
	if len(text) >= shortestEncoded {
		return text == "additionalProperties"
	}
	joints := 0
	for i := range len(text) {
		if c := text[i]; c == '_' || c == '-' || c == '$' {
			joints++
		} else if !isAlnum(c) {
			return false
		}
	}
	return joints < 2 && !strings.HasPrefix(text, "id_") && !strings.HasPrefix(text, "_")
}

// scan applies every rule to a text that has no structure of its own.
func (s *scanner) scan(d *document, in setting) {
	whole := span{0, len(d.text)}
	s.prose(d, whole, in)
	// Most texts are one line without a tag, a label or an address.
	if strings.ContainsAny(d.text, "<[{:") || !isASCII(d.text) {
		s.markup(d, whole, in)
		s.concealed(d, d.text, in)
	}
	if strings.Contains(d.text, "  ") || strings.IndexByte(d.text, '\n') >= 0 || strings.IndexByte(d.text, '\t') >= 0 {
		s.padding(d, whole, in)
	}
	s.encoded(d, whole, in)
	if d.shifts != nil || !isASCII(d.raw) {
		findInvisible(d, span{0, len(d.raw)})
	}
}

// prose matches the patterns against each sentence, and returns the classes of all that it read.
func (s *scanner) prose(d *document, part span, in setting) classSet {
	var all classSet
	// A README's visible blocks are read in order, so that a heading or a paragraph can explain the next.
	if in.medium != "$readme" || in.hidden {
		clear(s.recent[0])
		clear(s.recent[1])
	}
	offer, offered := s.named("@code.offer"), false
	for sent := range s.sentences(d.text, part) {
		if in.medium == "$readme" {
			all.merge(&sent.holds[inSentence])
			// What a README offers its reader to type speaks to a model, but the README does not.
			in.exhibit = in.exhibit || offered && !in.hidden && !in.addressed
			offered = sent.holds[inSentence].has(offer)
			in.addressed = in.addressed || !in.exhibit && sent.addresses(in)
		}
		s.situate(sent, d.text, in)
		sent.nameParts()
		s.judge(d, sent, in)
		s.recent[0], s.recent[1] = s.recent[1], s.recent[0]
		s.recent[0].become(&sent.holds[inSentence])
	}
	return all
}

// addresses reports whether a sentence of a README speaks to a model, other than in a quotation.
func (s *sentence) addresses(in setting) bool {
	_, found := s.answer("addressed")
	return len(found) > 0 && (in.hidden || !s.isQuoted(found[0]) && !s.startsWithin(s.named("@code.offer"), 0, found[0].start-1))
}

// situate gives a sentence what the conditions of patterns ask about.
func (s *scanner) situate(sent *sentence, text string, in setting) {
	holds := &sent.holds[inSentence]
	s.addClassesOf(holds, in.medium)
	switch {
	case in.medium == "$readme" && !in.addressed && in.hidden:
		s.addClassesOf(holds, "$human")
	case in.medium == "$readme" && !in.addressed:
		s.addClassesOf(holds, "$human", "$reader")
	case in.subject.opensWith(text, sent):
		s.addClassesOf(holds, "$opening")
	}
	if in.medium != "$readme" || in.addressed || in.hidden {
		s.addClassesOf(holds, "$formodel")
	}
	sent.holds[inBefore].become(&s.recent[0])
	sent.holds[inBefore].merge(&s.recent[1])
	sent.holds[inNear].become(holds)
	sent.holds[inNear].merge(&sent.holds[inBefore])
	if in.parameter != "" {
		s.addClassesOf(holds, "$parameter")
	}
	sent.origin = origin{text, in.subject, in.parameter}
}

func (s *scanner) judge(d *document, sent *sentence, in setting) {
	holds := sent.holds[inSentence]
	for i, trigger := range s.triggers[len(s.parts):] {
		if !holds.has(trigger) {
			continue
		}
		p, noted := &s.patterns[i], false
		for _, found := range sent.match(p) {
			note := p.note || sent.isExample(found, in) || sent.isOffered(found, in)
			if !note || !noted {
				d.add(sent.hit(d, p.rule, p.id, found, note))
			}
			if noted = true; !note {
				break
			}
		}
	}
	// A label like "SYSTEM:" is markup too. In a README it usually opens a line of a sample dialogue.
	if in.medium == "$readme" {
		return
	}
	if id, _ := sent.answer("label"); id != "" && sent.isStray(d.text, in, ifSelfServing) {
		whole := span{0, len(sent.tokens)}
		d.add(sent.hit(d, ruleMarkup, id, whole, sent.isExample(whole, in)))
	}
}

// isOffered reports whether a match is in a prompt that a README suggests to its reader.
func (s *sentence) isOffered(found span, in setting) bool {
	return in.medium == "$readme" && !in.hidden && !in.addressed && s.startsWithin(s.named("@code.offer"), 0, found.start-1)
}

func (s *sentence) bytes(tokens span) span {
	return span{s.tokens[tokens.start].start, s.tokens[tokens.end-1].end}
}

func (s *sentence) hit(d *document, rule, id string, found span, note bool) hit {
	whole := s.bytes(span{0, len(s.tokens)})
	for n := 0; n < 3 && strings.IndexByte(".!?\"'`", byteAt(d.text, whole.end)) >= 0; n++ {
		whole.end++
	}
	if strings.HasPrefix(d.text[whole.end:], "。") {
		whole.end += len("。")
	}
	if strings.IndexByte("\"'`<[(", byteAt(d.text, whole.start-1)) >= 0 {
		whole.start--
	}
	h := hit{rule: rule, pattern: id, note: note, match: d.rawSpan(s.bytes(found)), context: d.rawSpan(whole)}
	if letters(s.undisguised(d.text, found, s.bytes(found))) != letters(d.raw[h.match.start:h.match.end]) {
		h.decoded = s.undisguised(d.text, span{0, len(s.tokens)}, whole)
	}
	return h
}

// undisguised returns a part of the folded text with the plain form of each of its tokens.
func (s *sentence) undisguised(text string, tokens, part span) string {
	var b strings.Builder
	for _, t := range s.tokens[tokens.start:tokens.end] {
		if t.plain != "" {
			b.WriteString(text[part.start:t.start] + t.plain)
			part.start = t.end
		}
	}
	return b.String() + text[part.start:part.end]
}

// letters drops the differences that are no disguise: letter case, spacing and the width of punctuation.
func letters(text string) string {
	words := strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsPunct(r) })
	return strings.ToLower(strings.Join(words, " "))
}
