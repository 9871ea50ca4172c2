package verify

import (
	"slices"
	"testing"

	"github.com/mcpassay/mcpassay/checks"
	"github.com/mcpassay/mcpassay/evidence"
)

// sound passes everything but Scorecard, which is partial.
func sound() evidence.Result {
	r := evidence.Result{Method: checks.Method, Verdict: evidence.VerdictVerified, Score: 94, Earned: 94.15, Checked: 100}
	for _, d := range checks.Definitions() {
		r.Checks = append(r.Checks, evidence.Check{ID: d.ID, Status: evidence.Pass, Weight: d.Weight, Earned: float64(d.Weight)})
	}
	r.Checks[5].Status, r.Checks[5].Earned = evidence.Partial, 9.15
	return r
}

func TestResult(t *testing.T) {
	if faults := Result(sound()); faults != nil {
		t.Fatalf("a sound result has the faults %q", faults)
	}
	type result = *evidence.Result
	for want, tamper := range map[string]func(result){
		"score is 95, but the checks give 94":       func(r result) { r.Score++ },
		"earned is 94.2, but the checks give 94.15": func(r result) { r.Earned = 94.2 },
		"checked is 95, but the checks give 100":    func(r result) { r.Checked = 95 },
		"unmet is [score], but the checks give []":  func(r result) { r.Unmet = []evidence.Condition{evidence.ConditionScore} },
		"verdict is verified, but the checks give not_verified": func(r result) {
			r.Decisions = []evidence.Decision{{Action: evidence.Withhold}}
		},
		"advisories is missing":                                 func(r result) { r.Checks = slices.Delete(r.Checks, 7, 8) },
		"license appears again":                                 func(r result) { r.Checks = append(r.Checks, r.Checks[3]) },
		`"stars" is no check of method 2`:                       func(r result) { r.Checks = append(r.Checks, evidence.Check{ID: "stars"}) },
		"the checks are out of order":                           func(r result) { slices.Reverse(r.Checks) },
		"license has the weight 6, not 5":                       func(r result) { r.Checks[3].Weight = 6 },
		"license earns 5 of 5 with the status fail":             func(r result) { r.Checks[3].Status = evidence.Fail },
		"license earns 5 of 5 with the status skip":             func(r result) { r.Checks[3].Status = evidence.Skip },
		"license earns 9 of 5 with the status pass":             func(r result) { r.Checks[3].Earned = 9 },
		"scorecard earns 15 of 15 with the status partial":      func(r result) { r.Checks[5].Earned = 15 },
		`license has the unknown status "fine"`:                 func(r result) { r.Checks[3].Status = "fine" },
		"license is marked critical, which this check never is": func(r result) { r.Checks[3].Critical = true },
		"advisories is marked critical with the status pass":    func(r result) { r.Checks[7].Critical = true },
	} {
		r := sound()
		tamper(&r)
		if faults := Result(r); !slices.Contains(faults, want) {
			t.Errorf("got %q, want %q", faults, want)
		}
	}
}

func TestAnotherMethodKeepsItsOwnChecks(t *testing.T) {
	r := sound()
	r.Method, r.Checks[3].ID = checks.Method-1, "licence_file"
	if faults := Result(r); faults != nil {
		t.Errorf("got %q", faults)
	}
	r.Score = 100
	if faults := Result(r); len(faults) != 1 {
		t.Errorf("got %q, want the score alone", faults)
	}
}
