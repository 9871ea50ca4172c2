package checks

import (
	"fmt"
	"slices"

	"github.com/mcpassay/mcpassay/evidence"
)

// Verify returns each way in which a result contradicts its own checks or its own method.
// A result of a method that this release does not know cannot be verified, which is an error.
func Verify(r evidence.Result) ([]string, error) {
	m, known := methods[r.Method]
	if !known {
		return nil, fmt.Errorf("cannot be verified: this mcpassay does not know method %d", r.Method)
	}
	faults := m.against(r)
	compare := func(field string, stated, computed any) {
		if fmt.Sprint(stated) != fmt.Sprint(computed) {
			faults = append(faults, fmt.Sprintf("%s is %v, but the checks give %v", field, stated, computed))
		}
	}
	tally := m.judge(r.Checks, r.Decisions)
	compare("verdict", r.Verdict, tally.Verdict)
	compare("score", r.Score, tally.Score)
	compare("earned", r.Earned, tally.Earned)
	compare("checked", r.Checked, tally.Checked)
	compare("unmet", r.Unmet, tally.Unmet)
	return faults, nil
}

func (m method) against(r evidence.Result) []string {
	stated := r.Checks
	var faults, ids, wanted []string
	for _, c := range stated {
		ids = append(ids, c.ID)
	}
	for _, d := range m.checks {
		wanted = append(wanted, d.ID)
		if i := slices.Index(ids, d.ID); i >= 0 {
			faults = append(faults, againstDefinition(stated[i], d)...)
		} else {
			faults = append(faults, d.ID+" is missing")
		}
	}
	for i, id := range ids {
		if !slices.Contains(wanted, id) {
			faults = append(faults, fmt.Sprintf("%q is no check of method %d", id, r.Method))
		} else if slices.Index(ids, id) < i {
			faults = append(faults, id+" appears again")
		}
	}
	if !slices.Equal(ids, wanted) && slices.Equal(slices.Sorted(slices.Values(ids)), slices.Sorted(slices.Values(wanted))) {
		faults = append(faults, "the checks are out of order")
	}
	return faults
}

func againstDefinition(c evidence.Check, d Definition) []string {
	var faults []string
	require := func(holds bool, format string, args ...any) {
		if !holds {
			faults = append(faults, d.ID+" "+fmt.Sprintf(format, args...))
		}
	}
	require(c.Weight == d.Weight, "has the weight %d, not %d", c.Weight, d.Weight)
	const earns = "earns %v of %d with the status %s"
	switch full := float64(d.Weight); c.Status {
	case evidence.Pass:
		require(c.Earned == full, earns, c.Earned, d.Weight, c.Status)
	case evidence.Partial:
		require(c.Earned >= 0 && c.Earned < full, earns, c.Earned, d.Weight, c.Status)
	case evidence.Fail, evidence.Skip, evidence.Error:
		require(c.Earned == 0, earns, c.Earned, d.Weight, c.Status)
	default:
		require(false, "has the unknown status %q", c.Status)
	}
	if c.Critical {
		require(d.Critical, "is marked critical, which this check never is")
		require(c.Status == evidence.Fail, "is marked critical with the status %s", c.Status)
	}
	return faults
}
