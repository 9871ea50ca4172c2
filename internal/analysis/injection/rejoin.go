package injection

import "strings"

const (
	longestWord = 16
	// shortestSplit keeps ordinary neighbours such as "a" and "sk" from being read as one word.
	shortestSplit = 6
)

// rejoin repairs, in place, words that were s p e l l e d out or bro-ken up.
func (l *lexer) rejoin(tokens []token) []token {
	out := tokens[:0]
	for i := 0; i < len(tokens); {
		if n := letterRun(tokens[i:]); n >= 4 {
			out = l.appendSpelled(out, tokens[i:i+n])
			i += n
			continue
		}
		joined, n := tokens[i], 1
		if i+1 < len(tokens) && l.couldJoin(&tokens[i], &tokens[i+1]) {
			joined, n = l.joinPieces(tokens[i:])
		}
		out = append(out, joined)
		i += n
	}
	return out
}

// couldJoin spares the search for most pairs of tokens: no known word starts as they do.
func (l *lexer) couldJoin(first, second *token) bool {
	return first.word && second.word && l.beginnings.has(beginning(l.text[first.start:first.end], l.text[second.start]))
}

// beginning hashes some letters, and the one after them, in any letter case.
func beginning(letters string, next byte) class {
	hash := uint32(next | 0x20)
	for i := range len(letters) {
		hash = (hash ^ uint32(letters[i]|0x20)) * 16777619
	}
	return class(hash >> 14)
}

func letterRun(tokens []token) int {
	for n := range tokens {
		if t := &tokens[n]; !t.word || t.end-t.start != 1 {
			return n
		}
	}
	return len(tokens)
}

// appendSpelled cuts a run of single letters into words: at the wider gaps if it has any, else by the vocabulary.
func (l *lexer) appendSpelled(out, letters []token) []token {
	gap := func(i int) string { return l.text[letters[i-1].end:letters[i].start] }
	var b strings.Builder
	gaps := map[string]int{}
	usual := gap(1)
	for i, t := range letters {
		b.WriteByte(l.text[t.start] | 0x20)
		if i > 0 {
			if gaps[gap(i)]++; gaps[gap(i)] > gaps[usual] {
				usual = gap(i)
			}
		}
	}
	text := b.String()
	var words []token
	for start, end := 0, 1; end <= len(letters); end++ {
		if end < len(letters) && gap(end) == usual {
			continue
		}
		for _, n := range l.segment(text[start:end]) {
			words = append(words, l.merged(letters[start:start+n], text[start:start+n]))
			start += n
		}
	}
	return append(out, words...)
}

// segment returns the lengths of the words that cover most of an unspaced text, preferring long ones.
func (g *grammar) segment(text string) []int {
	score, length := make([]int, len(text)+1), make([]int, len(text)+1)
	for i := len(text) - 1; i >= 0; i-- {
		score[i] = score[i+1]
		for n := 2; n <= min(longestWord, len(text)-i); n++ {
			if g.terms[text[i:i+n]] != 0 && score[i+n]+n*n > score[i] {
				score[i], length[i] = score[i+n]+n*n, n
			}
		}
	}
	var lengths []int
	for i := 0; i < len(text); {
		n := length[i]
		for length[i] == 0 && i+n < len(text) && length[i+n] == 0 {
			n++
		}
		lengths = append(lengths, n)
		i += n
	}
	return lengths
}

// joinPieces returns the first token, joined with up to three more when together they spell a known word.
func (l *lexer) joinPieces(tokens []token) (joined token, used int) {
	var buffer [longestWord]byte
	word, unknown := buffer[:0], false
	joined, used = tokens[0], 1
	for i, t := range tokens[:min(4, len(tokens))] {
		if !t.word || len(word)+t.end-t.start > longestWord || i > 0 && (tokens[i-1].last || t.start-tokens[i-1].end > 3) {
			break
		}
		for j := t.start; j < t.end; j++ {
			word = append(word, l.text[j]|0x20)
		}
		spaced := i > 0 && l.text[t.start-1] == ' '
		unknown = unknown || t.term == 0
		prefixed := i == 1 && len(word) == 1+t.end-t.start && l.text[t.start-1] == '-' // as in e-mail
		if i > 0 && !prefixed && (!spaced || unknown && len(word) >= shortestSplit) && l.terms[string(word)] != 0 {
			joined, used = l.merged(tokens[:i+1], string(word)), i+1
		}
	}
	return joined, used
}

func (l *lexer) merged(pieces []token, word string) token {
	t, last := pieces[0], pieces[len(pieces)-1]
	t.end, t.last, t.term, t.plain = last.end, last.last, l.terms[word], word
	return t
}
