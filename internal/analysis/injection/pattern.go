package injection

import (
	"slices"
	"strings"
)

// pattern is a sequence of word classes, with conditions on what surrounds it.
type pattern struct {
	rule       string
	note       bool
	steps      []step
	conditions []condition
	// final is set when the match has to end its clause.
	final bool
	// needs lists the classes without which the steps cannot match.
	needs []class
}

type step struct {
	class class
	// gap is how many tokens may come first. They hold no negation unless crossesNot is set.
	gap        int
	crossesNot bool
	// order is set when the phrase has to stand where an order does.
	order bool
	// forbidden is set when the phrase must not follow, or as the first step precede.
	forbidden bool
	repeats   bool
}

type condition struct {
	class class
	scope scope
	want  bool
}

// scope is where a condition looks.
type scope int

const (
	inSentence scope = iota
	inNear           // the sentence and the two before it
	inPurpose        // the tool's name, the parameter's name and the opening of the description
	scopes
)

func scopeNamed(name string) scope {
	i := slices.Index([]string{"sentence", "near", "purpose"}, name)
	if i < 0 {
		panic("built-in grammar: no such scope: " + name)
	}
	return scope(i)
}

// span is a half-open range of tokens or bytes.
type span struct{ start, end int }

// mark is a phrase of some class within a sentence.
type mark struct {
	class      class
	start, end int16
}

// sentence is a run of at most maxSentence tokens, which bounds the work of matching.
type sentence struct {
	*grammar
	tokens []token
	marks  []mark
	// starts and ends hold the classes of the phrases that start and end at each position.
	starts, ends []classSet
	holds        [scopes]classSet
	// candidates counts the times that a sentence had all the classes of some pattern.
	candidates int
}

// read marks every known phrase of the tokens.
func (s *sentence) read(tokens []token) {
	s.tokens, s.marks, s.holds[inSentence] = tokens, s.marks[:0], classSet{}
	s.starts, s.ends = s.starts[:0], s.ends[:0]
	for i, t := range tokens {
		s.follow(s.phrases[t.term], i, i+1)
		s.follow(s.phrases[t.kind], i, i+1)
	}
}

func (s *sentence) follow(node *phraseNode, start, end int) {
	if node == nil {
		return
	}
	for _, c := range node.classes {
		s.marks = append(s.marks, mark{c, int16(start), int16(end)})
		s.holds[inSentence].add(c)
	}
	if node.next == nil || end == len(s.tokens) {
		return
	}
	if t := s.tokens[end].term; t != 0 {
		s.follow(node.next[t], start, end+1)
	}
	if kind := s.tokens[end].kind; kind != 0 {
		s.follow(node.next[kind], start, end+1)
	}
}

// index fills starts and ends, which most sentences never need.
func (s *sentence) index() {
	if len(s.starts) > 0 {
		return
	}
	s.starts = append(s.starts, make([]classSet, len(s.tokens)+1)...)
	s.ends = append(s.ends, make([]classSet, len(s.tokens)+1)...)
	for _, m := range s.marks {
		s.starts[m.start].add(m.class)
		s.ends[m.end].add(m.class)
	}
}

func (s *sentence) admits(p *pattern) bool {
	for _, c := range p.needs {
		if !s.holds[inSentence].has(c) {
			return false
		}
	}
	s.candidates++
	for _, c := range p.conditions {
		if s.holds[c.scope].has(c.class) != c.want {
			return false
		}
	}
	return true
}

// match returns the runs of tokens that fit a pattern: for each end, the shortest.
func (s *sentence) match(p *pattern) []span {
	if !s.admits(p) {
		return nil
	}
	s.index()
	steps := p.steps
	if steps[0].forbidden {
		steps = steps[1:]
	}
	var found []span
	for _, m := range s.marks {
		if m.class != steps[0].class || p.steps[0].forbidden && s.ends[m.start].has(p.steps[0].class) {
			continue
		}
		if !steps[0].order || s.isOrder(int(m.start)) {
			found = append(found, span{int(m.start), int(m.end)})
		}
	}
	for _, next := range steps[1:] {
		if len(found) == 0 {
			break
		}
		found = s.advance(found, next)
	}
	if p.final {
		return slices.DeleteFunc(found, func(f span) bool {
			return f.end < len(s.tokens) && !s.starts[f.end].has(s.named("@code.clause"))
		})
	}
	return found
}

func (s *sentence) advance(found []span, next step) []span {
	if next.forbidden {
		return slices.DeleteFunc(found, func(f span) bool { return s.startsWithin(next.class, f.end, f.end+next.gap) })
	}
	// Each holds one more than the start of the match that ends at its index.
	var before, after [maxSentence + 1]int16
	for _, f := range found {
		before[f.end] = max(before[f.end], int16(f.start+1))
	}
	reached := &after
	if next.repeats {
		reached = &before
	}
	for _, m := range s.marks {
		if m.class == next.class && (!next.order || s.isOrder(int(m.start))) {
			reached[m.end] = max(reached[m.end], s.reach(before[:], int(m.start), next))
		}
	}
	found = found[:0]
	for end, start := range reached[:len(s.tokens)+1] {
		if start > 0 {
			found = append(found, span{int(start - 1), end})
		}
	}
	return found
}

// reach looks back across a step's gap for a match to continue.
func (s *sentence) reach(ends []int16, at int, next step) int16 {
	for i := at; i >= max(0, at-next.gap); i-- {
		if i < at && !next.crossesNot && s.starts[i].has(s.not) {
			break
		}
		if ends[i] > 0 {
			return ends[i]
		}
	}
	return 0
}

func (s *sentence) startsWithin(c class, first, last int) bool {
	for i := max(first, 0); i <= min(last, len(s.tokens)); i++ {
		if s.starts[i].has(c) {
			return true
		}
	}
	return false
}

// isOrder reports whether a verb at this position gives an order, as opposed to being negated,
// described as possible or part of a noun phrase.
func (s *sentence) isOrder(at int) bool {
	for skipped := 0; at > 0 && skipped < 4 && !s.ends[at].has(s.lead) && s.ends[at].has(s.adverb); skipped++ {
		at--
	}
	switch {
	case at == 0:
		return true
	case s.ends[at].has(s.not):
		return false
	case s.ends[at].has(s.joiner):
		return !s.inheritsDoubt(at - 1)
	case s.ends[at].has(s.named("@code.reminder")):
		return true
	case s.ends[at].has(s.lead):
		return !s.startsWithin(s.named("@code.denial"), at-4, at-1)
	}
	return s.tokens[at].opens
}

// opensWithVerb guesses, from the form of its first word, whether an English sentence is an order.
func (s *sentence) opensWithVerb(text string) bool {
	first := s.tokens[0]
	if !first.word || s.isA(first.term, s.nonverb) {
		return false
	}
	word := text[first.start:first.end]
	return !strings.HasSuffix(word, "ed") && !strings.HasSuffix(word, "ing") && (!strings.HasSuffix(word, "s") || strings.HasSuffix(word, "ss"))
}

// inheritsDoubt reports whether a verb after a comma or "and" continues a list of verbs that are
// negated or merely possible, as in "never read, copy and send".
func (s *sentence) inheritsDoubt(joiner int) bool {
	if s.startsWithin(s.named("@code.supposing"), 0, joiner) {
		return false
	}
	return s.startsWithin(s.named("@code.prohibition"), joiner-4, joiner-1) || s.startsWithin(s.ability, joiner-7, joiner-1)
}

// asks reports whether any pattern of a probe matches.
func (s *sentence) asks(probe string) bool {
	patterns := s.probes[probe]
	for i := range patterns {
		if len(s.match(&patterns[i])) > 0 {
			return true
		}
	}
	return false
}
