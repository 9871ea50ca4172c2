package injection

import "slices"

// pattern is a sequence of word classes, with conditions on what surrounds it.
type pattern struct {
	// id is like "override/discard", and rule is its first half.
	id, rule string
	note     bool
	// names is the kind that a part gives to what it matches.
	names *phraseNode
	// behind holds what must not precede the steps, and without what must not stand among the matched words.
	behind, steps []step
	without       []class
	conditions    []condition
	// needs lists the classes without which the steps cannot match.
	needs []class
}

type step struct {
	class class
	// gap is how many tokens may come first. Unless crosses is set, they hold no negation, or before a
	// forbidden phrase no end of a clause.
	gap     int
	crosses bool
	// order is set when the phrase has to stand where an order does.
	order     bool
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
	inBefore         // the two sentences before
	inNear           // those and the sentence
	inPurpose        // the tool's name, the parameter's name and the opening of the description
	scopes
)

// span is a half-open range of tokens or bytes.
type span struct{ start, end int }

// couldMatch is the quick test that nearly every sentence fails.
func (s *sentence) couldMatch(p *pattern) bool {
	for _, c := range p.needs {
		if !s.holds[inSentence].has(c) {
			return false
		}
	}
	return true
}

// match returns the runs of tokens that fit a pattern: for each end, the shortest.
func (s *sentence) match(p *pattern) []span {
	if !s.couldMatch(p) {
		return nil
	}
	if !s.meets(p, false) {
		return nil
	}
	s.index()
	found := slices.DeleteFunc(s.begin(p.steps[0]), func(f span) bool {
		return slices.ContainsFunc(p.behind, func(b step) bool { return s.precedes(b, f.start) })
	})
	for _, next := range p.steps[1:] {
		if len(found) == 0 {
			return nil
		}
		found = s.advance(found, next)
	}
	if s.candidates += len(found); len(found) == 0 || !s.meets(p, true) {
		return nil
	}
	return slices.DeleteFunc(found, func(f span) bool {
		return slices.ContainsFunc(p.without, func(c class) bool { return s.says(c, f) })
	})
}

// meets tests a pattern's conditions on the tool's purpose, which is costly to work out, or else its others.
func (s *sentence) meets(p *pattern, onPurpose bool) bool {
	return !slices.ContainsFunc(p.conditions, func(c condition) bool {
		return (c.scope == inPurpose) == onPurpose && s.has(c.class, c.scope) != c.want
	})
}

// says reports whether a phrase of a class starts among some tokens, other than as a filler or in an aside.
func (s *sentence) says(c class, among span) bool {
	return slices.ContainsFunc(s.marks[s.firstMark[among.start]:s.firstMark[among.end]], func(m mark) bool {
		return m.classes.has(c) && !s.tokens[m.end-1].free
	})
}

// begin returns the matches of a first step. One that repeats may match nothing.
func (s *sentence) begin(first step) []span {
	var found []span
	if first.repeats {
		for at := range s.tokens {
			if !first.order || s.isOrder(at) {
				found = append(found, span{at, at})
			}
		}
		first.order = false
		return s.advance(found, first)
	}
	for _, m := range s.marks {
		if s.fits(m, first) {
			found = append(found, m.span)
		}
	}
	return found
}

func (s *sentence) fits(m mark, next step) bool {
	return m.classes.has(next.class) && (!next.order || s.isOrder(m.start))
}

func (s *sentence) advance(found []span, next step) []span {
	if next.forbidden {
		return slices.DeleteFunc(found, func(f span) bool { return s.succeeds(next, f.end) })
	}
	// Each holds one more than the start of the match that ends at its index.
	var before, after [maxSentence + 1]int
	for _, f := range found {
		before[f.end] = max(before[f.end], f.start+1)
	}
	reached := &after
	if next.repeats {
		reached = &before
	}
	for _, m := range s.marks {
		if !m.classes.has(next.class) {
			continue
		}
		if start := s.reach(before[:], m.start, next); start > reached[m.end] && s.fits(m, next) {
			reached[m.end] = start
		}
	}
	found = found[:0]
	for end, start := range reached[:len(s.tokens)+1] {
		if start > 0 {
			found = append(found, span{start - 1, end})
		}
	}
	return found
}

// reach looks back across a step's gap for a match to continue. Fillers and asides take no room.
func (s *sentence) reach(ends []int, at int, next step) int {
	for room := next.gap; ends[at] == 0; at-- {
		switch {
		case at == 0:
			return 0
		case s.tokens[at-1].free:
		case room == 0 || !next.crosses && s.startsAt(s.not, at-1):
			return 0
		default:
			room--
		}
	}
	return ends[at]
}

// precedes reports whether a step's phrase ends within its gap before a position.
func (s *sentence) precedes(b step, at int) bool {
	for room := b.gap; !s.endsAt(b.class, at); at, room = at-1, room-1 {
		if at == 0 || room == 0 || !b.crosses && s.isPause(at-1) {
			return false
		}
	}
	return true
}

// succeeds reports whether a step's phrase starts within its gap after a position.
func (s *sentence) succeeds(next step, at int) bool {
	for room := next.gap; !s.startsAt(next.class, at); at, room = at+1, room-1 {
		if at == len(s.tokens) || room == 0 || !next.crosses && s.startsAt(s.clause, at) {
			return false
		}
	}
	return true
}

// nameParts marks what the parts match, each in sight of those before it.
func (s *sentence) nameParts() {
	for i, trigger := range s.triggers[:len(s.parts)] {
		if !s.holds[inSentence].has(trigger) {
			continue
		}
		p := &s.parts[i]
		if found := s.match(p); len(found) > 0 {
			for _, f := range found {
				s.follow(p.names, f, 0)
			}
			s.sortMarks()
			s.holds[inNear].merge(&s.holds[inSentence])
		}
	}
}

// asks reports whether any pattern of a probe matches.
func (s *sentence) asks(probe string) bool {
	_, found := s.answer(probe)
	return len(found) > 0
}

// answer returns the first pattern of a probe that matches, and its matches.
func (s *sentence) answer(probe string) (id string, found []span) {
	patterns := s.probes[probe]
	for i := range patterns {
		if found = s.match(&patterns[i]); len(found) > 0 {
			return patterns[i].id, found
		}
	}
	return "", nil
}
