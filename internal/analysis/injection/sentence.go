package injection

import "slices"

const (
	// longestAside is in tokens, between its commas or brackets.
	longestAside = 8
	// mostSkipped is how many free tokens may stand inside one phrase.
	mostSkipped = longestAside + 2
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
	// origin is set until holds[inPurpose] has been worked out from it.
	origin origin
	// candidates counts the matches of any pattern's steps, whatever became of them.
	candidates int

	// firstMark holds, for each position, the index of the first mark that starts there or later.
	// Most sentences never need it, and it stays empty.
	firstMark []int
}

// origin is where a sentence of a tool's text stands.
type origin struct {
	text      string
	subject   *subject
	parameter string
}

// has reports whether a phrase of a class is found in a scope.
func (s *sentence) has(c class, where scope) bool {
	if from := s.origin; where == inPurpose && from.text != "" {
		s.holds[inPurpose], s.origin = s.classesOf(parameterWords(from.parameter)...), origin{}
		s.holds[inPurpose].merge(from.subject.purpose(from.text, s))
	}
	return s.holds[where].has(c)
}

// read marks every known phrase of the tokens.
func (s *sentence) read(tokens []token) {
	s.tokens, s.marks, s.firstMark, s.origin = tokens, s.marks[:0], s.firstMark[:0], origin{}
	clear(s.holds[inSentence])
	for i := range tokens {
		tokens[i].free = tokens[i].free || s.is(i, s.filler)
		if !tokens[i].word && i+1 < len(tokens) {
			s.freeAside(i)
		}
	}
	for i := range tokens {
		s.follow(s.phrases[tokens[i].term], span{i, i + 1}, mostSkipped)
		s.follow(s.phrases[tokens[i].kind], span{i, i + 1}, mostSkipped)
	}
	s.follow(s.end, span{len(tokens), len(tokens)}, 0)
}

// freeAside frees the tokens of a short remark between commas or brackets that opens here, unless it denies something.
func (s *sentence) freeAside(open int) {
	if s.tokens[open].kind != s.bracket && (s.tokens[open].term != s.comma || !s.is(open+1, s.aside)) {
		return
	}
	for end := open + 1; end < min(len(s.tokens), open+2+longestAside) && !s.is(end, s.not); end++ {
		if s.tokens[end].term == s.tokens[open].term {
			for ; end >= open; end-- {
				s.tokens[end].free = true
			}
			return
		}
	}
}

// follow marks the phrase that ends at a node, and the longer ones that begin with it.
func (s *sentence) follow(node *phraseNode, at span, skips int) {
	if node == nil {
		return
	}
	if node.classes != nil {
		s.marks = append(s.marks, mark{at, &node.classes})
		s.holds[inSentence].merge(&node.classes)
	}
	for _, shared := range node.joins {
		s.follow(shared, at, skips)
	}
	for end := at.end; node.next != nil && end < len(s.tokens); end, skips = end+1, skips-1 {
		t := &s.tokens[end]
		for _, next := range [...]term{t.term, t.kind} {
			if next == 0 {
				continue
			}
			if i, found := node.find(next); found {
				s.follow(node.next[i].node, span{at.start, end + 1}, skips)
			}
		}
		if skips == 0 || !t.free || s.tokens[at.start].kind == s.bracket {
			return
		}
	}
}

// is reports whether a token is a one-word phrase of a class.
func (s *sentence) is(at int, c class) bool {
	return s.isA(s.tokens[at].term, c) || s.isA(s.tokens[at].kind, c)
}

func (s *sentence) index() {
	if len(s.firstMark) == 0 {
		s.sortMarks()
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
	const longestPhrase = 12 + mostSkipped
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
