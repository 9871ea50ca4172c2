package checks

import (
	"slices"
	"strconv"
	"time"

	"github.com/mcpassay/mcpassay/internal/ecosystem"
	"github.com/mcpassay/mcpassay/internal/facts"
)

func packageName(s *facts.Server, _ time.Time) []observation {
	return withPackages(s, unexamined("name_unexamined"), func(p *facts.Package) []observation {
		if p.Release.Value == nil {
			return noRelease(p).alone()
		}
		if compiled(p) {
			return uncomparedName(p)
		}
		var all []observation
		for _, neighbour := range p.Neighbours {
			all = append(all, likeness(p, neighbour))
		}
		if !slices.ContainsFunc(all, func(o observation) bool { return o.rank != noted }) {
			all = append(all, observe(passed, "name_distinct", "", "package", p.Listed.Name))
		}
		return all
	})
}

func likeness(p *facts.Package, n facts.Neighbour) observation {
	about := func(r rank, code string) observation {
		return observe(r, code, n.Page, "package", p.Listed.Name, "popular", n.Name, "edits", strconv.Itoa(n.Edits))
	}
	own, theirs := p.Ownership.Value, n.Ownership.Value
	switch {
	case n.Excuse == "scope":
		return about(passed, "name_same_owner")
	case n.Excuse != "":
		return about(noted, "name_near")
	case p.Ownership.Outage != nil:
		return unavailable(p.Ownership.Outage)
	case n.Ownership.Outage != nil:
		return unavailable(n.Ownership.Outage)
	case own == nil || theirs == nil:
		return about(unfinished, "name_owner_unknown")
	case slices.ContainsFunc(own.Owners, func(owner string) bool { return slices.Contains(theirs.Owners, owner) }):
		return about(passed, "name_same_owner")
	case !own.FirstRelease.IsZero() && own.FirstRelease.Before(theirs.FirstRelease):
		return about(noted, "name_older")
	case len(own.Owners) == 0, len(theirs.Owners) == 0, own.FirstRelease.IsZero(), theirs.FirstRelease.IsZero():
		return about(unfinished, "name_owner_unknown")
	}
	o := about(critical, "name_lookalike").of(p.Subject(), "")
	o.asListed = slices.Clone(o.identity)
	o.identity[1] = ecosystem.Normalize(p.Listed.Registry, p.Listed.Name)
	return o
}
