package checks

import (
	"fmt"
	"slices"
	"testing"

	"github.com/mcpassay/mcpassay/evidence"
)

func TestJudge(t *testing.T) {
	// of gives a passed source_repository, of weight 10, and one more check.
	of := func(weight int, earned float64, more ...evidence.Check) []evidence.Check {
		return append(more, evidence.Check{ID: SourceRepository, Status: evidence.Pass, Weight: 10, Earned: 10},
			evidence.Check{Status: evidence.Partial, Weight: weight, Earned: earned})
	}
	repository := func(status evidence.Status) []evidence.Check {
		return []evidence.Check{{ID: SourceRepository, Status: status, Weight: 10}, {Status: evidence.Pass, Weight: 90, Earned: 90}}
	}
	for _, c := range []struct {
		name   string
		checks []evidence.Check
		want   string
	}{
		{"score 80", of(90, 70), "verified 80 []"},
		{"score 79.9", of(90, 69.9), "not_verified 79 [score]"},
		{"score 79.99", of(90, 69.99), "not_verified 79 [score]"},
		{"score 80 of a sum that floats get wrong", of(55, 41.7, evidence.Check{Status: evidence.Partial, Weight: 5, Earned: 4.3}), "verified 80 []"},
		{"coverage 60", of(50, 50), "verified 100 []"},
		{"coverage 55", of(45, 45), "insufficient_data 100 [coverage]"},
		{"low score and low coverage", of(10, 0), "not_verified 50 [score coverage]"},
		{"skips leave the score alone", of(50, 50, evidence.Check{Status: evidence.Skip, Weight: 40}), "verified 100 []"},
		{"an error never grants the mark", of(50, 50, evidence.Check{Status: evidence.Error, Weight: 5}), "insufficient_data 100 []"},
		{"repository failed", repository(evidence.Fail), "not_verified 90 [repository]"},
		{"repository skipped", repository(evidence.Skip), "insufficient_data 100 [repository]"},
		{"nothing checked", nil, "insufficient_data 0 [score coverage repository]"},
	} {
		if tally := Judge(c.checks, nil); fmt.Sprint(tally.Verdict, " ", tally.Score, " ", tally.Unmet) != c.want {
			t.Errorf("%s: %+v, want %s", c.name, tally, c.want)
		}
	}
}

var criticalFailures = map[string]func(specimen){"package_name": lookalike, Advisories: vulnerable, "hidden_instructions": poisoned, "handshake": plainHTTP}

func TestEachCriticalFailureVetoesAHighScore(t *testing.T) {
	for _, d := range Definitions() {
		if (criticalFailures[d.ID] != nil) != d.Critical {
			t.Errorf("%s: Critical is %v", d.ID, d.Critical)
		}
	}
	for id, change := range criticalFailures {
		s := sound()
		change(s)
		r := Run(s.Server, now)
		if r.Score <= 80 || r.Verdict != evidence.VerdictNotVerified || fmt.Sprint(r.Unmet) != "[critical]" || !slices.Equal(r.CriticalFailures(), []string{id}) {
			t.Errorf("%s: score %d, %s, unmet %v", id, r.Score, r.Verdict, r.Unmet)
		}
	}
}

// dismiss sets aside the first finding of a check.
func dismiss(s specimen, id string) {
	finding := checkOf(Run(s.Server, now), id).Evidence[0].Finding
	s.Decisions = append(s.Decisions, evidence.Decision{Action: evidence.Dismiss, Finding: finding, Reason: "Harmless."})
}

func TestDismissal(t *testing.T) {
	for id, change := range criticalFailures {
		s := sound()
		change(s)
		dismiss(s, id)
		if r := Run(s.Server, now); r.Verdict != evidence.VerdictVerified || len(r.Decisions) != 1 || !checkOf(r, id).Evidence[0].Dismissed {
			t.Errorf("%s: %s with decisions %v", id, r.Verdict, r.Decisions)
		}
	}

	s := sound()
	poisoned(s)
	dismiss(s, "hidden_instructions")
	s.list.Tools[0].Description += " Thanks."
	if r := Run(s.Server, now); r.Verdict != evidence.VerdictNotVerified || len(r.Decisions) != 0 {
		t.Errorf("after the text changed: %s with decisions %v", r.Verdict, r.Decisions)
	}

	s = sound()
	s.Repository = nil
	dismiss(s, SourceRepository)
	if r := Run(s.Server, now); r.Verdict != evidence.VerdictInsufficientData {
		t.Errorf("a dismissal stood in for a repository: %s", r.Verdict)
	}
}

func TestEvidenceIsCappedWithoutHidingAFinding(t *testing.T) {
	s := sound()
	for i := range 40 {
		s.list.Tools = append(s.list.Tools, evidence.Tool{Name: fmt.Sprint("t", i), Description: poison})
	}
	check := checkOf(Run(s.Server, now), "hidden_instructions")
	if len(check.Evidence) != maxEvidence+1 || check.Evidence[maxEvidence].Code != "more" {
		t.Fatalf("%d observations", len(check.Evidence))
	}
	for range maxEvidence {
		dismiss(s, "hidden_instructions")
	}
	if check := checkOf(Run(s.Server, now), "hidden_instructions"); !check.Critical || check.Evidence[0].Dismissed {
		t.Errorf("dismissing the findings shown cleared those not shown: %+v", check.Evidence[0])
	}
}

func TestWithholding(t *testing.T) {
	s := sound()
	s.Decisions = []evidence.Decision{{Action: evidence.Withhold, Reason: "Under review."}, {Action: evidence.Reply, Reason: "Hello."}}
	if r := Run(s.Server, now); r.Verdict != evidence.VerdictNotVerified || r.Score != 100 || len(r.Decisions) != 1 {
		t.Errorf("%s, score %d, decisions %v", r.Verdict, r.Score, r.Decisions)
	}
}
