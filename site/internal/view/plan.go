package view

import (
	"cmp"
	"strconv"

	"github.com/mcpassay/mcpassay/checks"
	"github.com/mcpassay/mcpassay/evidence"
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
	way := checks.PlanFor(r)
	plan, tally := &Plan{}, way.Outcome
	for _, fix := range way.Fixes[:way.Enough] {
		if tally.Verdict == evidence.VerdictVerified || fix.Status == evidence.Fail {
			plan.Steps = append(plan.Steps, s.step(fix.Check))
		}
	}
	switch {
	case evidence.Withheld(decisions(r)):
		plan.Outcome = s.text("plan_withheld")
	case tally.Verdict == evidence.VerdictVerified:
		plan.Outcome = s.text("plan_outcome", "score", strconv.Itoa(tally.Score), "checked", strconv.Itoa(tally.Checked))
	case way.Elsewhere:
		plan.Outcome = s.text("plan_off_github")
	default:
		plan.Outcome = s.text("plan_kind", "checked", strconv.Itoa(tally.Checked), "needed", strconv.Itoa(checks.MinCoverage))
	}
	return plan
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
