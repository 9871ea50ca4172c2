package view

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/mcpassay/mcpassay/checks"
	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/ecosystem"
	"github.com/mcpassay/mcpassay/internal/repourl"
)

// Plan says what would earn a server the mark, or why nothing can yet.
type Plan struct {
	Steps []Step
	// Outcome is what the steps would give, or else the obstacle.
	Outcome string
}

// Step is one check to put right.
type Step struct{ ID, Name, Text, Gain string }

func (s *Site) plan(r *evidence.Record, standing evidence.Verdict) *Plan {
	switch standing {
	case evidence.VerdictVerified, evidence.VerdictDelisted:
		return nil
	case evidence.VerdictPending, evidence.VerdictStale:
		return &Plan{Outcome: s.text("plan_wait")}
	}
	latest := r.Latest()
	order, tally := repairs(first(latest.Checks, maxChecks), func(c evidence.Check) bool { return attainable(r, c) })
	plan := &Plan{}
	for _, c := range order {
		if tally.Verdict == evidence.VerdictVerified || c.Status == evidence.Fail {
			plan.Steps = append(plan.Steps, s.step(c))
		}
	}
	switch {
	case evidence.Withheld(decisions(r)):
		plan.Outcome = s.text("plan_withheld")
	case tally.Verdict == evidence.VerdictVerified:
		plan.Outcome = s.text("plan_outcome", "score", strconv.Itoa(tally.Score), "checked", strconv.Itoa(tally.Checked))
	case offGitHub(r):
		plan.Outcome = s.text("plan_off_github")
	default:
		plan.Outcome = s.text("plan_kind", "checked", strconv.Itoa(tally.Checked), "needed", strconv.Itoa(checks.MinCoverage))
	}
	return plan
}

// repairs picks checks to pass until [checks.Judge] grants the mark or none is left, and returns the tally then.
func repairs(current []evidence.Check, attainable func(evidence.Check) bool) ([]evidence.Check, checks.Tally) {
	trial := slices.Clone(current)
	var order []evidence.Check
	for {
		tally := checks.Judge(trial, nil)
		best := -1
		for i, c := range trial {
			if c.Status != evidence.Pass && attainable(c) && (best < 0 || worth(c, tally) > worth(trial[best], tally)) {
				best = i
			}
		}
		if best < 0 || tally.Verdict == evidence.VerdictVerified {
			return order, tally
		}
		c := trial[best]
		order = append(order, c)
		trial[best] = evidence.Check{ID: c.ID, Status: evidence.Pass, Weight: c.Weight, Earned: float64(c.Weight)}
	}
}

// worth ranks a repair: first what the mark cannot do without, then what cost it the score, then what adds coverage.
func worth(c evidence.Check, tally checks.Tally) float64 {
	gain := float64(c.Weight) - c.Earned
	switch {
	case c.Critical:
		return 3000 + gain
	case c.ID == checks.SourceRepository || c.Status == evidence.Error:
		return 2000 + gain
	case counted(c) && tally.Score < checks.MinScore:
		return 1500 + gain
	case !counted(c):
		return 1000 + gain
	}
	return gain
}

// attainable reports whether the author could make a check pass while the server stays the kind that it is.
func attainable(r *evidence.Record, c evidence.Check) bool {
	if c.Status != evidence.Skip {
		return true
	}
	switch c.ID {
	case checks.SourceRepository, "license", "maintenance", "scorecard":
		return !offGitHub(r)
	case "package_repository", "provenance", "package_name", checks.Advisories:
		return slices.ContainsFunc(releases(r), func(p evidence.Release) bool { return ecosystem.Of(p.Registry) != nil })
	case "handshake":
		return len(r.Listing.Remotes) > 0
	}
	return true
}

func offGitHub(r *evidence.Record) bool {
	address := r.Listing.Repository
	if covered := r.Latest().Repository; covered != nil {
		address = covered.URL
	}
	repo, ok := repourl.Parse(address)
	return ok && !repo.OnGitHub()
}

func (s *Site) step(c evidence.Check) Step {
	step := Step{ID: line(c.ID, maxName), Name: s.checkName(c.ID), Gain: "+" + decimal(float64(c.Weight)-c.Earned)}
	for _, e := range c.Evidence {
		if step.Text == "" && !e.Note && !e.Dismissed {
			step.Text = line(s.words.Evidence(e).Fix, maxSentence)
		}
	}
	switch c.Status {
	case evidence.Error:
		step.Text = s.text("step_error")
	case evidence.Skip:
		step.Text = cmp.Or(step.Text, s.T["step_"+c.ID])
	}
	step.Text = cmp.Or(step.Text, s.text("step_other"))
	return step
}
