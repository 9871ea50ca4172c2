package checks

import (
	"fmt"
	"slices"
	"testing"

	"github.com/mcpassay/mcpassay/evidence"
)

// soundResult passes everything but Scorecard, which is partial.
func soundResult() evidence.Result {
	r := evidence.Result{Method: Method, Verdict: evidence.VerdictVerified, Score: 94, Earned: 94.15, Checked: 100}
	for _, d := range Definitions() {
		r.Checks = append(r.Checks, evidence.Check{ID: d.ID, Status: evidence.Pass, Weight: d.Weight, Earned: float64(d.Weight)})
	}
	r.Checks[5].Status, r.Checks[5].Earned = evidence.Partial, 9.15
	return r
}

func TestVerify(t *testing.T) {
	if faults, err := Verify(soundResult()); faults != nil || err != nil {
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
		r := soundResult()
		tamper(&r)
		if faults, _ := Verify(r); !slices.Contains(faults, want) {
			t.Errorf("got %q, want %q", faults, want)
		}
	}
}

func TestAnUnknownMethodCannotBeVerified(t *testing.T) {
	r := evidence.Result{Method: 99, Verdict: evidence.VerdictVerified, Score: 100, Earned: 100, Checked: 100,
		Checks: []evidence.Check{{ID: SourceRepository, Status: evidence.Pass, Weight: 100, Earned: 100}}}
	if _, err := Verify(r); err == nil {
		t.Error("it passed")
	}
}

func TestReleasedMethodsAreFrozen(t *testing.T) {
	const second = "80 60 source_repository:10 package_repository:5 provenance:10 license:5 maintenance:5 scorecard:15 " +
		"package_name:10! advisories:15! hidden_instructions:15! destructive_tools:5 handshake:5!"
	got := fmt.Sprint(methods[2].minScore, methods[2].minCoverage)
	for _, d := range methods[2].checks {
		got += fmt.Sprintf(" %s:%d%s", d.ID, d.Weight, map[bool]string{true: "!"}[d.Critical])
	}
	if got != second {
		t.Errorf("method 2 has changed; add a method instead: %s", got)
	}
	if m := methods[Method]; m.minScore != MinScore || m.minCoverage != MinCoverage {
		t.Error("the exported thresholds are not the current method's")
	}
}
