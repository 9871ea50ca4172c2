package checks

import (
	"cmp"
	"slices"

	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/ecosystem"
	"github.com/mcpassay/mcpassay/internal/facts"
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
	// Unprobed is set when the operator keeps us from every endpoint.
	Unprobed bool
}

// Fix is a check that has not passed.
type Fix struct {
	evidence.Check
	Required bool
	// Unexamined is set when its evidence says only why there was nothing to look at, and not what passing takes.
	Unexamined bool
}

// PlanFor ranks what the author of a server with a result can do, while the server stays the kind that it is.
func PlanFor(r *evidence.Record) Plan {
	latest := r.Latest()
	repo, named := repourl.Parse(cmp.Or(latest.Repository, &evidence.Repository{URL: r.Listing.Repository}).URL)
	plan := Plan{Elsewhere: named && !repo.OnGitHub()}
	plan.Unprobed = slices.ContainsFunc(latest.Checks, func(c evidence.Check) bool { return only(c, saying(notProbed)) })
	hasPackage := len(r.Listing.Packages) > 0
	has := map[need]bool{someText: true, aRepository: !plan.Elsewhere, anEndpoint: len(r.Listing.Remotes) > 0, aPackage: hasPackage}
	needs := map[string]need{}
	for _, d := range Definitions() {
		needs[d.ID] = d.needs
	}
	open := func(c evidence.Check) bool {
		unlistable := plan.Unprobed && !hasPackage && only(c, saying("no_tool_list"))
		return c.Status != evidence.Pass && (c.Status != evidence.Skip || has[needs[c.ID]] && !unlistable && !beyondAuthor(c))
	}

	trial := slices.Clone(latest.Checks[:min(len(latest.Checks), 3*len(needs))]) // a stored record may hold anything
	for tally := Judge(trial, nil); ; tally = Judge(trial, nil) {
		if plan.Outcome.Verdict != evidence.VerdictVerified {
			plan.Enough, plan.Outcome = len(plan.Fixes), tally
		}
		best := -1
		for i, c := range trial {
			if open(c) && (best < 0 || worth(c, tally) > worth(trial[best], tally)) {
				best = i
			}
		}
		if best < 0 {
			return plan
		}
		c := trial[best]
		plan.Fixes = append(plan.Fixes, Fix{c, c.Critical || c.ID == SourceRepository, slices.ContainsFunc(c.Evidence, saying(facts.OtherHost, badName))})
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
	case c.ID == handshakeID && c.Status == evidence.Fail:
		// Its tools cannot be read either until it answers.
		return 1800 + gain
	case c.Status == evidence.Skip:
		return 1000 + gain
	case tally.Score < MinScore:
		return 1500 + gain
	}
	return gain
}

const (
	notProbed = "endpoint_" + string(facts.NotProbed)
	badName   = "package_bad_name"
)

func saying(codes ...string) func(evidence.Evidence) bool {
	return func(e evidence.Evidence) bool { return slices.Contains(codes, e.Code) }
}

// only reports whether a check has evidence, and all of it but the notes is of one sort.
func only(c evidence.Check, is func(evidence.Evidence) bool) bool {
	return slices.ContainsFunc(c.Evidence, is) && !slices.ContainsFunc(c.Evidence, func(e evidence.Evidence) bool { return !e.Note && !is(e) })
}

// beyondAuthor reports whether a check is skipped for what a kind of package does not offer, or by the operator's decision.
func beyondAuthor(c evidence.Check) bool {
	return only(c, func(e evidence.Evidence) bool {
		if kind := ecosystem.Of(e.Args["registry"]); e.Code == facts.OtherHost || e.Code == badName {
			// Once it is where we can read it, it gets the checks that its kind does.
			if kind == nil {
				return c.ID == nameID || c.ID == Advisories
			}
			return kind.Compiled && (c.ID == nameID || c.ID == provenanceID)
		}
		return saying(noPopularNames, noAttestations, "name_unexamined", "advisories_unexamined", "package_other_kind", "no_package", notProbed)(e)
	})
}
