package checks

import (
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/mcpassay/mcpassay/internal/facts"
)

// graphDelay is how long deps.dev may take to resolve a new version.
const graphDelay = 7 * day

func advisories(s *facts.Server, now time.Time) []observation {
	return withPackages(s, func(p *facts.Package) []observation {
		var found []facts.Advisory
		if p.Advisories.Value != nil {
			found = append(found, *p.Advisories.Value...)
		}
		if p.Dependencies.Value != nil {
			found = append(found, p.Dependencies.Value.Advisories...)
		}
		var all []observation
		lesser := 0
		for _, advisory := range found {
			if advisory.Critical {
				all = append(all, criticalAdvisory(advisory))
			} else {
				lesser++
			}
		}
		if rest := advisoryCoverage(p, now); rest.rank != passed || len(all) == 0 {
			if rest.rank == skipped && len(all) > 0 {
				// Dismissing the findings must not make a pass of what was never examined.
				rest.rank = unfinished
			}
			all = append(all, rest)
		}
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
	case graph == nil && now.Sub(release.PublishedAt) < graphDelay:
		return unavailable(&facts.Outage{Service: facts.DepsDev, Cause: facts.NotReady})
	case graph == nil:
		return observe(skipped, "advisories_no_graph", "", "package", p.Listed.Name, "version", release.Version)
	}
	return observe(passed, "advisories_none", graph.Source, "package", p.Listed.Name, "version", release.Version, "count", strconv.Itoa(graph.Count))
}

func criticalAdvisory(a facts.Advisory) observation {
	code := "advisory_unfixed"
	switch {
	case a.Malicious:
		code = "advisory_malicious"
	case a.Fixed != "":
		code = "advisory_critical"
	}
	if len(a.Path) > 0 {
		code += "_dependency"
	}
	return observe(critical, code, "https://osv.dev/vulnerability/"+url.PathEscape(a.ID),
		"id", a.ID, "package", a.Package, "version", a.Version, "fixed", a.Fixed, "path", strings.Join(a.Path, " > "),
	).identifiedBy(a.ID, a.Package)
}
