package lookalike

import "slices"

const (
	maxEdits = 2
	pieces   = maxEdits + 1
)

// index finds the names that may be within two edits of another. Each name is filed under three pieces.
// Two edits leave one piece whole, and move it by two places at most.
type index struct {
	names   []string
	listed  map[string]bool
	byPiece map[piece][]int
}

type piece struct {
	nameLength, nth int
	text            string
}

func newIndex(names []string) *index {
	x := &index{names: names, listed: make(map[string]bool, len(names)), byPiece: make(map[piece][]int, pieces*len(names))}
	for rank, name := range names {
		x.listed[name] = true
		for nth := range pieces {
			start, end := bounds(len(name), nth)
			key := piece{len(name), nth, name[start:end]}
			x.byPiece[key] = append(x.byPiece[key], rank)
		}
	}
	return x
}

// bounds locates a piece. One character lies between pieces, so that a swap cannot spoil two.
// A name too short for that has an empty piece, which every name holds.
func bounds(length, nth int) (start, end int) {
	start = nth * (length + 1) / pieces
	return start, max(start, (nth+1)*(length+1)/pieces-1)
}

// candidates returns every name within two edits of name, and some others, in the list's order.
func (x *index) candidates(name string) []string {
	var ranks []int
	for length := max(1, len(name)-maxEdits); length <= len(name)+maxEdits; length++ {
		for nth := range pieces {
			start, end := bounds(length, nth)
			for shift := max(-maxEdits, -start); shift <= min(maxEdits, len(name)-end); shift++ {
				ranks = append(ranks, x.byPiece[piece{length, nth, name[start+shift : end+shift]}]...)
			}
		}
	}
	slices.Sort(ranks)
	var names []string
	for _, rank := range slices.Compact(ranks) {
		names = append(names, x.names[rank])
	}
	return names
}

// distance counts the insertions, deletions, substitutions and swaps of neighbours between two names.
// Anything over maxEdits is maxEdits+1.
func distance(a, b string) int {
	edits := 0
	for edits <= maxEdits && !within(a, b, edits) {
		edits++
	}
	return edits
}

func within(a, b string, edits int) bool {
	for a != "" && b != "" && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	if a == "" || b == "" {
		return len(a)+len(b) <= edits
	}
	if edits == 0 {
		return false
	}
	swap := func(a, b string) bool { return len(a) > 1 && a[1] == b[0] && within(a[:1]+a[2:], b[1:], edits-1) }
	return within(a[1:], b[1:], edits-1) || within(a[1:], b, edits-1) || within(a, b[1:], edits-1) || swap(a, b) || swap(b, a)
}
