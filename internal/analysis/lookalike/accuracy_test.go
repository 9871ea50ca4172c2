package lookalike

import (
	"fmt"
	"hash/crc32"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/mcpassay/mcpassay/internal/ecosystem"
	"github.com/mcpassay/mcpassay/internal/sharedtest"
)

type rate struct{ hits, of int }

func (r rate) plus(hit bool) rate {
	if hit {
		r.hits++
	}
	r.of++
	return r
}

func (r rate) percent() float64 { return 100 * float64(r.hits) / float64(r.of) }
func (r rate) String() string   { return fmt.Sprintf("%d of %d (%.2f%%)", r.hits, r.of, r.percent()) }

// The rule was tuned on the names with an even CRC-32 only.
func TestAccuracyRealNames(t *testing.T) {
	rates := map[string]rate{}
	for line := range strings.Lines(string(sharedtest.Read(t, "corpus/names.tsv"))) {
		registry, name, _ := strings.Cut(strings.TrimSpace(line), "\t")
		half := []string{"tuning half", "held-out half"}[crc32.ChecksumIEEE([]byte(name))%2]
		hit := accused(registry, name)
		if hit {
			t.Logf("%s: %s %s is near %s", half, registry, name, Near(registry, name)[0].Name)
		}
		for _, group := range []string{"all", registry, half} {
			rates[group] = rates[group].plus(hit)
		}
	}
	for _, group := range []string{"all", npm, pypi, "tuning half", "held-out half"} {
		t.Logf("figure: real package names accused before owners and dates are compared, %s: %v", group, rates[group])
	}
	for _, group := range []string{"all", "held-out half"} {
		if rates[group].of == 0 || rates[group].percent() > 0.15 {
			t.Errorf("%s: %v accused, target at most 0.15%%", group, rates[group])
		}
	}
}

// mistype makes one edit, of a random kind and at a random place.
func mistype(random *rand.Rand, name string) string {
	const keys = "abcdefghijklmnopqrstuvwxyz0123456789-_."
	key := string(keys[random.IntN(len(keys))])
	switch i := random.IntN(len(name)); random.IntN(4) {
	case 0:
		i = random.IntN(len(name) + 1)
		return name[:i] + key + name[i:]
	case 1:
		return name[:i] + name[i+1:]
	case 2:
		return name[:i] + key + name[i+1:]
	default:
		i = min(i, len(name)-2)
		return name[:i] + name[i+1:i+2] + name[i:i+1] + name[i+2:]
	}
}

// typos returns 50 misspellings that the registry would accept as the names of new packages.
func typos(random *rand.Rand, registry, name string, edits int) []string {
	var all []string
	for len(all) < 50 {
		typo := name
		for range edits {
			typo = mistype(random, typo)
		}
		if ecosystem.Valid(registry, typo) && !Popular(registry, typo) {
			all = append(all, typo)
		}
	}
	return all
}

func popularServers(registry string) []string {
	return slices.DeleteFunc(slices.Clone(lists[registry]), func(name string) bool {
		return !strings.Contains(name, "mcp") && !strings.Contains(name, "modelcontextprotocol") || len(distinctive(name)) < 7
	})
}

// A typo inside the popular package's own scope is counted apart: only that owner can publish it.
func TestAccuracyTypos(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	rates := map[string]rate{}
	var ownScope rate
	for _, registry := range []string{npm, pypi} {
		for _, name := range popularServers(registry) {
			for i, kind := range []string{"one edit", "two edits"} {
				for _, typo := range typos(random, registry, name, i+1) {
					if scope(name) != "" && scope(typo) == scope(name) {
						ownScope = ownScope.plus(len(Near(registry, typo)) > 0)
						continue
					}
					hit := accused(registry, typo)
					for _, group := range []string{"all", registry, kind} {
						rates[group] = rates[group].plus(hit)
					}
				}
			}
		}
	}
	for _, group := range []string{"all", npm, pypi, "one edit", "two edits"} {
		t.Logf("figure: generated typos that a stranger could publish, caught, %s: %v", group, rates[group])
		if rates[group].of == 0 || rates[group].percent() < 95 {
			t.Errorf("%s: %v caught, target at least 95%%", group, rates[group])
		}
	}
	t.Logf("figure: generated typos inside the popular package's own npm scope, found near but not accused: %v", ownScope)
}
