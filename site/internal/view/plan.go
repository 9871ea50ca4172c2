package view

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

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
	if evidence.Withheld(decisions(r)) && !evidence.Withheld(inForce(r, s.now)) {
		return &Plan{Outcome: s.text("plan_wait")}
	}
	way := checks.PlanFor(r)
	plan, tally := &Plan{}, way.Outcome
	reveals := false
	for _, fix := range way.Fixes[:way.Enough] {
		if tally.Verdict == evidence.VerdictVerified || fix.Status == evidence.Fail {
			plan.Steps = append(plan.Steps, s.step(fix))
			reveals = reveals || fix.Unexamined || fix.ID == checks.SourceRepository
		}
	}
	switch {
	case evidence.Withheld(inForce(r, s.now)):
		plan.Outcome = s.text("plan_withheld")
	case tally.Verdict == evidence.VerdictVerified:
		plan.Outcome = s.text("plan_outcome", "score", strconv.Itoa(tally.Score), "checked", strconv.Itoa(tally.Checked))
		if reveals {
			plan.Outcome += " " + s.text("plan_reveals")
		}
	case way.Unprobed && !way.Elsewhere:
		plan.Outcome = s.text("plan_not_probed", "checked", strconv.Itoa(tally.Checked), "needed", strconv.Itoa(checks.MinCoverage))
	case way.Elsewhere:
		plan.Outcome = s.text("plan_off_github")
	default:
		plan.Outcome = s.text("plan_kind", "checked", strconv.Itoa(tally.Checked), "needed", strconv.Itoa(checks.MinCoverage))
	}
	return plan
}

// step names everything that keeps a check from passing, since mending only the first would not earn the mark.
func (s *Site) step(fix checks.Fix) Step {
	c := fix.Check
	var texts []string
	for _, e := range first(c.Evidence, maxChecks) {
		if text := cmp.Or(s.T["plan_fix_"+e.Code], line(s.words.Evidence(e).Fix, maxSentence)); text != "" && !e.Note && !e.Dismissed && !slices.Contains(texts, text) {
			texts = append(texts, text)
		}
	}
	beyond, _ := leftOut(c, "findings")
	switch findings := openFindings(c.Evidence) + beyond; {
	case c.Status == evidence.Error:
		texts = []string{s.text("step_error")}
	case c.Status == evidence.Skip && (len(texts) == 0 || fix.Unexamined):
		texts = append(texts, cmp.Or(s.T["step_"+c.ID], s.text("step_other")))
	case len(texts) == 0:
		texts = []string{s.text("step_other")}
	case findings > len(texts):
		texts = append(texts, s.text("step_findings", "count", count(findings)))
	}
	return Step{line(c.ID, maxName), s.checkName(c.ID), strings.Join(texts, " "), "+" + decimal(float64(c.Weight)-c.Earned)}
}
