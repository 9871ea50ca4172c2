package osv

import (
	"slices"
	"sync"

	"github.com/mcpassay/mcpassay/internal/ecosystem"
)

// spellings holds the ways in which packages are written. OSV matches a name letter for letter where
// NuGet and Cargo do not, so a normal form or a careless listing would find no advisory.
type spellings struct {
	mu                 sync.Mutex
	registered, listed map[string][]string
}

// Registered notes how a package's registry spells it.
func (s *spellings) Registered(kind, name string) { s.note(&s.registered, kind, name) }

// Listed notes how a listing spells a package, which is all that is left of one that has been removed.
func (s *spellings) Listed(kind, name string) { s.note(&s.listed, kind, name) }

func (s *spellings) note(known *map[string][]string, kind, name string) {
	if !ecosystem.Valid(kind, name) || !ecosystem.Of(kind).Spelt {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if *known == nil {
		*known = map[string][]string{}
	}
	if key := ecosystem.Key(kind, name); !slices.Contains((*known)[key], name) {
		(*known)[key] = append((*known)[key], name)
	}
}

// of returns the names to ask under. The given one is always among them, so no listing can hide an advisory.
func (s *spellings) of(kind, name string) []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	key := ecosystem.Key(kind, name)
	others := s.registered[key]
	if others == nil {
		others = s.listed[key]
	}
	return slices.Compact(slices.Sorted(slices.Values(append([]string{name}, others...))))
}
