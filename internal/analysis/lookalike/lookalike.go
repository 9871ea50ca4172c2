// Package lookalike finds the popular packages that a name could be mistaken for.
package lookalike

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"
	"sync"

	"github.com/mcpassay/mcpassay/internal/ecosystem"
)

const (
	// ruleVersion must change whenever a name could get another answer from the same lists.
	ruleVersion = "1"
	maxMatches  = 5
)

// Match is a popular package one or two edits from a name.
type Match struct {
	Name  string
	Edits int
	// Excuse is empty when owners and dates must decide. Else it says why the likeness proves nothing:
	// "scope" (the same npm scope, so the same owner), "short" or "word".
	Excuse string
}

var indexes = func() map[string]func() *index {
	all := map[string]func() *index{}
	for _, e := range ecosystem.All() {
		all[e.Kind] = sync.OnceValue(func() *index { return newIndex(strings.Fields(e.Popular)) })
	}
	return all
}()

// Near returns up to five popular packages near name: unexcused first, then the nearest, then the most
// downloaded. It returns nil for a popular package, and for a kind with no such list.
func Near(registry, name string) []Match {
	load, ok := indexes[registry]
	if !ok || Popular(registry, name) {
		return nil
	}
	name = ecosystem.Normalize(registry, name)
	var matches []Match
	for _, other := range load().candidates(name) {
		if edits := distance(name, other); edits <= maxEdits {
			matches = append(matches, Match{Name: other, Edits: edits, Excuse: excuse(name, other, edits)})
		}
	}
	excused := func(m Match) int { return min(len(m.Excuse), 1) }
	slices.SortStableFunc(matches, func(a, b Match) int { return cmp.Or(excused(a)-excused(b), a.Edits-b.Edits) })
	return matches[:min(len(matches), maxMatches)]
}

// Popular reports whether the package is on its registry's popular list.
func Popular(registry, name string) bool {
	load, ok := indexes[registry]
	return ok && load().listed[ecosystem.Normalize(registry, name)]
}

// Version is a digest of the rule and its lists.
func Version() string { return version() }

var version = sync.OnceValue(func() string {
	parts := []string{ruleVersion}
	for _, e := range ecosystem.All() {
		parts = append(parts, e.Popular)
	}
	sum := sha256.Sum256([]byte(strings.Join(append(parts, extraWords), "\x00")))
	return hex.EncodeToString(sum[:6])
})
