package checks

import (
	"math"
	"slices"

	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/facts"
)

// The thresholds of the mark in the current method.
const (
	MinScore    = 80
	MinCoverage = 60
)

// Tally is the score and verdict that a set of checks gives.
type Tally struct {
	Verdict evidence.Verdict
	Score   int
	Earned  float64
	Checked int
	Unmet   []evidence.Condition
}

// Judge computes the score and the verdict. Every verdict comes from here.
func Judge(checks []evidence.Check, decisions []evidence.Decision) Tally {
	return methods[Method].judge(checks, decisions)
}

func (m method) judge(checks []evidence.Check, decisions []evidence.Decision) Tally {
	tally := Tally{Unmet: []evidence.Condition{}}
	earned := 0 // in hundredths of a point, so that the comparison with 80 is exact
	var critical, unknown bool
	lapsedWeight := 0
	var repository evidence.Status
	for _, c := range checks {
		switch c.Status {
		case evidence.Pass, evidence.Partial, evidence.Fail:
			tally.Checked += c.Weight
			earned += int(math.Round(c.Earned * 100))
		case evidence.Error:
			unknown = true
		case evidence.Skip:
			has := func(codes ...string) bool {
				return slices.ContainsFunc(c.Evidence, func(e evidence.Evidence) bool { return slices.Contains(codes, e.Code) })
			}
			if unknown = unknown || has(unscreened, unconfirmedText, labelOnly); has(lapsedCheck, unscreened, artifactUnread, labelOnly, facts.ArtifactCrowdedOut, facts.CrowdedOut) {
				lapsedWeight += c.Weight
			}
		}
		critical = critical || c.Critical
		if c.ID == SourceRepository {
			repository = c.Status
		}
	}
	tally.Earned = float64(earned) / 100
	if tally.Checked > 0 {
		tally.Score = earned / tally.Checked
	}

	require := func(condition evidence.Condition, holds bool) {
		if !holds {
			tally.Unmet = append(tally.Unmet, condition)
		}
	}
	require(evidence.ConditionScore, tally.Score >= m.minScore)
	require(evidence.ConditionCritical, !critical)
	require(evidence.ConditionCoverage, tally.Checked >= m.minCoverage)
	require(evidence.ConditionRepository, repository == evidence.Pass)

	// An outage neither accuses nor grants: the verdict must hold whatever the checks that it skipped would have earned.
	switch all := tally.Checked + lapsedWeight; {
	case critical, repository == evidence.Fail, all > 0 && (earned+100*lapsedWeight)/all < m.minScore:
		tally.Verdict = evidence.VerdictNotVerified
	case len(tally.Unmet) > 0, unknown, earned/all < m.minScore:
		tally.Verdict = evidence.VerdictInsufficientData
	case evidence.Withheld(decisions):
		tally.Verdict = evidence.VerdictNotVerified
	default:
		tally.Verdict = evidence.VerdictVerified
	}
	return tally
}
