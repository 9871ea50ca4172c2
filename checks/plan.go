package checks

import (
	"cmp"
	"slices"

	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/ecosystem"
	"github.com/mcpassay/mcpassay/internal/repourl"
)

// Plan is the way from a result to the mark. Pages and the terminal both show it.
type Plan struct {
	// Fixes are the checks that the author could make pass: those that the mark cannot do without, then
	// those that earn it soonest, then the rest.
	Fixes []Fix
	// Enough is how many of the first Fixes earn the mark, or all of them if they cannot. Outcome is the tally then.
	Enough  int
	Outcome Tally
	// Elsewhere is set when the repository is on a host that cannot be checked.
	Elsewhere bool
}

// Fix is a check that has not passed.
type Fix struct {
	evidence.Check
	Required bool
}

// PlanFor ranks what the author of a server with a result can do, while the server stays the kind that it is.
func PlanFor(r *evidence.Record) Plan {
	latest := r.Latest()
	repo, named := repourl.Parse(cmp.Or(latest.Repository, &evidence.Repository{URL: r.Listing.Repository}).URL)
	plan := Plan{Elsewhere: named && !repo.OnGitHub()}
	has := map[need]bool{
		someText: true, aRepository: !plan.Elsewhere, anEndpoint: len(r.Listing.Remotes) > 0,
		aPackage: slices.ContainsFunc(r.Listing.Packages, func(p evidence.Package) bool { return ecosystem.Of(p.Registry) != nil }),
	}
	needs := map[string]need{}
	for _, d := range Definitions() {
		needs[d.ID] = d.needs
	}

	trial := slices.Clone(latest.Checks[:min(len(latest.Checks), 3*len(needs))]) // a stored record may hold anything
	for tally := Judge(trial, nil); ; tally = Judge(trial, nil) {
		if plan.Outcome.Verdict != evidence.VerdictVerified {
			plan.Enough, plan.Outcome = len(plan.Fixes), tally
		}
		best := -1
		for i, c := range trial {
			open := c.Status != evidence.Pass && (c.Status != evidence.Skip || has[needs[c.ID]]) && !beyondAuthor(c)
			if open && (best < 0 || worth(c, tally) > worth(trial[best], tally)) {
				best = i
			}
		}
		if best < 0 {
			return plan
		}
		c := trial[best]
		plan.Fixes = append(plan.Fixes, Fix{c, c.Critical || c.ID == SourceRepository})
		trial[best] = evidence.Check{ID: c.ID, Status: evidence.Pass, Weight: c.Weight, Earned: float64(c.Weight)}
	}
}

// worth ranks a fix: first what the mark cannot do without, then what cost it the score, then what adds coverage.
func worth(c evidence.Check, tally Tally) float64 {
	gain := float64(c.Weight) - c.Earned
	switch {
	case c.Critical:
		return 3000 + gain
	case c.ID == SourceRepository || c.Status == evidence.Error:
		return 2000 + gain
	case tally.Verdict == evidence.VerdictVerified:
	case c.Status == evidence.Skip:
		return 1000 + gain
	case tally.Score < MinScore:
		return 1500 + gain
	}
	return gain
}
