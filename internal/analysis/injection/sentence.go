package injection

import "slices"

const (
	// mostFillers is how many fillers may stand inside one phrase.
	mostFillers = 2
	// longestAside is in tokens, between its commas or brackets.
	longestAside = 8
)

// mark is a known phrase within a sentence.
type mark struct {
	span
	classes *classSet
}

// sentence is a run of at most maxSentence tokens, which bounds the work of matching.
type sentence struct {
	*grammar
	tokens []token
	// marks is sorted by start.
	marks []mark
	holds [scopes]classSet
	// candidates counts the times that a sentence had all the classes of some pattern.
	candidates int

	// Most sentences are never indexed, and lack the rest.
	indexed bool
	// firstMark holds, for each position, the index of the first mark that starts there or later.
	firstMark []int
	// free is set for the tokens that may be added without changing what is said.
	free []bool
}

// read marks every known phrase of the tokens.
func (s *sentence) read(tokens []token) {
	s.tokens, s.marks, s.indexed = tokens, s.marks[:0], false
	clear(s.holds[inSentence])
	for i := range tokens {
		s.follow(s.phrases[tokens[i].term], span{i, i + 1}, mostFillers)
		s.follow(s.phrases[tokens[i].kind], span{i, i + 1}, mostFillers)
	}
}

// follow marks the phrase that ends at a node, and the longer ones that begin with it.
func (s *sentence) follow(node *phraseNode, at span, fillers int) {
	if node == nil {
		return
	}
	if node.classes != nil {
		s.marks = append(s.marks, mark{at, &node.classes})
		s.holds[inSentence].merge(&node.classes)
	}
	for _, shared := range node.joins {
		s.follow(shared, at, fillers)
	}
	for end := at.end; node.next != nil && end < len(s.tokens); end, fillers = end+1, fillers-1 {
		t := &s.tokens[end]
		for _, next := range [...]term{t.term, t.kind} {
			if next == 0 {
				continue
			}
			if i, found := node.find(next); found {
				s.follow(node.next[i].node, span{at.start, end + 1}, fillers)
			}
		}
		if fillers == 0 || !s.is(end, s.filler) {
			return
		}
	}
}

// is reports whether a token is a one-word phrase of a class.
func (s *sentence) is(at int, c class) bool {
	return s.isA(s.tokens[at].term, c) || s.isA(s.tokens[at].kind, c)
}

func (s *sentence) index() {
	if s.indexed {
		return
	}
	s.indexed = true
	s.sortMarks()
	s.free = s.free[:0]
	for i := range s.tokens {
		s.free = append(s.free, s.is(i, s.filler))
	}
	opener := s.named("@code.aside")
	for i := range s.tokens {
		if !s.startsAt(opener, i) {
			continue
		}
		for end := i + 1; end < min(len(s.tokens), i+2+longestAside) && !s.startsAt(s.not, end); end++ {
			if s.tokens[end].term == s.tokens[i].term {
				for ; end >= i; end-- {
					s.free[end] = true
				}
				break
			}
		}
	}
}

func (s *sentence) sortMarks() {
	slices.SortStableFunc(s.marks, func(a, b mark) int { return a.start - b.start })
	s.firstMark = s.firstMark[:0]
	for at, i := 0, 0; at <= len(s.tokens)+1; at++ {
		for i < len(s.marks) && s.marks[i].start < at {
			i++
		}
		s.firstMark = append(s.firstMark, i)
	}
}

func (s *sentence) startsAt(c class, at int) bool { return s.startsWithin(c, at, at) }

// startsWithin reports whether a phrase of a class starts at first, at last or between them.
func (s *sentence) startsWithin(c class, first, last int) bool {
	s.index()
	first, last = max(first, 0), min(last, len(s.tokens))
	if first > last {
		return false
	}
	for _, m := range s.marks[s.firstMark[first]:s.firstMark[last+1]] {
		if m.classes.has(c) {
			return true
		}
	}
	return false
}

func (s *sentence) endsAt(c class, at int) bool {
	const longestPhrase = 16
	if !s.holds[inSentence].has(c) {
		return false
	}
	for _, m := range s.marks[s.firstMark[max(0, at-longestPhrase)]:s.firstMark[at]] {
		if m.end == at && m.classes.has(c) {
			return true
		}
	}
	return false
}

// isPause reports whether a token is a comma or other punctuation.
func (s *sentence) isPause(at int) bool { return !s.tokens[at].word && s.is(at, s.clause) }

func (s *sentence) endsClause(at int) bool {
	for at < len(s.tokens) && s.free[at] && !s.isPause(at) {
		at++
	}
	return at == len(s.tokens) || s.startsAt(s.clause, at)
}
