package checks

import (
	"slices"
	"strings"

	"github.com/mcpassay/mcpassay/internal/ecosystem"
	"github.com/mcpassay/mcpassay/internal/facts"
)

// The codes of the skips that are due to a package's registry, and that no author can mend.
const (
	noPopularNames = "name_no_popular_list"
	noAttestations = "provenance_not_offered"
)

// maxOwners is how many are named.
const maxOwners = 10

func compiled(p *facts.Package) bool {
	e := ecosystem.Of(p.Listed.Registry)
	return e != nil && e.Compiled
}

func notOffered(code string, p *facts.Package) observation {
	return observe(skipped, code, p.Page, "package", p.Listed.Name, "service", p.Listed.Registry)
}

// uncomparedName skips a name that there is no list to compare with, and says whose it is instead.
func uncomparedName(p *facts.Package) []observation {
	all := notOffered(noPopularNames, p).alone()
	if own := p.Ownership.Value; own != nil && len(own.Owners) > 0 {
		owners := slices.Sorted(slices.Values(own.Owners))
		if len(owners) > maxOwners {
			owners = append(owners[:maxOwners], "…")
		}
		all = append(all, observe(noted, "package_owners", p.Page, "package", p.Listed.Name, "service", p.Listed.Registry, "owners", strings.Join(owners, ", ")))
	}
	return all
}
