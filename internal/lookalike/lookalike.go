// Package lookalike finds the popular packages that a name could be mistaken for.
package lookalike

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"

	"github.com/mcpassay/mcpassay/data/popular"
	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/pkgname"
)

// Match is a popular package one or two edits from a name.
type Match struct {
	Name  string
	Edits int
	// Excuse is empty when owners and dates must decide; else "short", "word" or "scope".
	Excuse string
}

var lists = map[string]string{evidence.NPM: popular.NPM, evidence.PyPI: popular.PyPI}

// Near returns the popular packages near name, unexcused first; nil for a popular package.
func Near(registry, name string) []Match {
	if Popular(registry, name) {
		return nil
	}
	name = pkgname.Normalize(registry, name)
	for i := range name {
		if shorter := name[:i] + name[i+1:]; Popular(registry, shorter) {
			return []Match{{Name: shorter, Edits: 1}}
		}
	}
	return nil
}

// Popular reports whether the package is on the registry's popular list.
func Popular(registry, name string) bool {
	return slices.Contains(strings.Fields(lists[registry]), pkgname.Normalize(registry, name))
}

// Version is a digest of the rule and its lists.
func Version() string {
	sum := sha256.Sum256([]byte("0" + popular.NPM + popular.PyPI))
	return hex.EncodeToString(sum[:6])
}
