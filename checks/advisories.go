package checks

import (
	"cmp"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/ecosystem"
	"github.com/mcpassay/mcpassay/internal/facts"
)

// graphDelay is how long deps.dev may take to resolve a new version.
const graphDelay = 7 * day

func advisories(s *facts.Server, now time.Time) []observation {
	return withPackages(s, unexamined("advisories_unexamined"), func(p *facts.Package) []observation {
		var found []facts.Advisory
		if p.Advisories.Value != nil {
			found = append(found, *p.Advisories.Value...)
		}
		if p.Dependencies.Value != nil {
			found = append(found, p.Dependencies.Value.Advisories...)
		}
		var all, notes []observation
		lesser := 0
		for _, advisory := range found {
			switch {
			case !advisory.Critical:
				lesser++
			case advisory.Outdated:
				notes = append(notes, advisoryOf(noted, "advisory_outdated", advisory))
			default:
				all = append(all, criticalAdvisory(p, advisory))
			}
		}
		rest := advisoryCoverage(p, now)
		if rest.rank == skipped && len(all) > 0 {
			// Dismissing the findings must not make a pass of what was never examined.
			rest.rank = unfinished
		}
		// Without the findings on other versions, this is the checked version's outcome.
		if rest.rank != passed || !slices.ContainsFunc(all, func(o observation) bool { return !o.otherVersion }) {
			all = append(all, rest)
		}
		if graph := p.Dependencies.Value; graph != nil && graph.Of != "" {
			notes = append(notes, observe(noted, "advisories_earlier_graph", graph.Source, "package", p.Listed.Name, "version", graph.Of))
		}
		all = append(all, notes...)
		if lesser > 0 {
			all = append(all, observe(noted, "advisories_lesser", "", "package", p.Listed.Name, "count", strconv.Itoa(lesser)))
		}
		return all
	})
}

// advisoryCoverage is the outcome when nothing critical was found.
func advisoryCoverage(p *facts.Package, now time.Time) observation {
	release, graph := p.Release.Value, p.Dependencies.Value
	switch {
	case p.Advisories.Outage != nil:
		return unavailable(p.Advisories.Outage)
	case release == nil:
		return noRelease(p)
	case p.Dependencies.Outage != nil:
		return unavailable(p.Dependencies.Outage)
	case compiled(p) && ecosystem.Of(p.Listed.Registry).DepsDev == "":
		return observe(passed, "advisories_own_only", p.Page, "package", p.Listed.Name, "version", release.Version, "service", p.Listed.Registry)
	case graph == nil && now.Sub(release.PublishedAt) < graphDelay:
		return unavailable(&facts.Outage{Service: facts.DepsDev, Cause: facts.NotReady})
	case graph == nil:
		return observe(skipped, "advisories_no_graph", "", "package", p.Listed.Name, "version", release.Version)
	case graph.Partial && graph.Of != "":
		// A dependency that this release adds is how malware usually arrives.
		return observe(lapsed, unscreened, "")
	case graph.Partial:
		return observe(unfinished, "advisories_partial", graph.Source, "package", p.Listed.Name, "version", release.Version, "count", strconv.Itoa(graph.Count))
	}
	return observe(passed, "advisories_none", graph.Source, "package", p.Listed.Name, "version", release.Version, "count", strconv.Itoa(graph.Count))
}

func advisoryCode(malicious, fixed bool) string {
	switch {
	case malicious:
		return "advisory_malicious"
	case fixed:
		return "advisory_critical"
	}
	return "advisory_unfixed"
}

func advisoryPage(id string) string { return "https://osv.dev/vulnerability/" + url.PathEscape(id) }

func advisoryOf(r rank, code string, a facts.Advisory) observation {
	return observe(r, code, advisoryPage(a.ID),
		"id", a.ID, "package", a.Package, "version", a.Version, "fixed", a.Fixed, "path", strings.Join(a.Path, " > "),
	).identifiedBy(a.ID, a.Package)
}

func criticalAdvisory(p *facts.Package, a facts.Advisory) observation {
	code := advisoryCode(a.Malicious, a.Fixed != "")
	if len(a.Path) > 0 {
		o := advisoryOf(critical, code+"_dependency", a)
		if crowdedOut(p) {
			return o // its archive may lock another version, so this is held against the listing alone
		}
		return o.of(p.Subject(), p.Version)
	}
	o := advisoryOf(critical, code, a).of(p.Subject(), a.Version)
	o.otherVersion = a.Version != p.Version && p.Version != ""
	return o
}

// catalog gives each advisory on any version of a package the id that its finding has, or would have.
func catalog(p *facts.Package) []evidence.Advisory {
	all := slices.Clone(*cmp.Or(p.Catalog.Value, new([]evidence.Advisory)))
	for i, a := range all {
		fixed := slices.ContainsFunc(a.Ranges, func(r evidence.Range) bool { return r.Fixed != "" })
		for _, own := range slices.Backward(*cmp.Or(p.Advisories.Value, new([]facts.Advisory))) {
			if own.ID == a.ID {
				fixed = own.Fixed != ""
			}
		}
		all[i].Finding = findingID(Advisories, advisoryCode(a.Malicious, fixed), a.ID, ecosystem.Normalize(p.Listed.Registry, p.Listed.Name))
	}
	return all
}
