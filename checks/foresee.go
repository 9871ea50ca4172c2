package checks

import (
	"slices"
	"strings"

	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/facts"
)

// Foresee returns the tally that a result would have once the checks are skipped that the operator's decisions
// leave nothing to judge by. unprobed reports whether they keep us from an address.
func Foresee(result *evidence.Result, decisions []evidence.Decision, unprobed func(address string) bool) Tally {
	idle := func(e evidence.Evidence) bool {
		if e.Finding != "" && dismissed(decisions, e.Finding) {
			return true
		}
		opening, isEndpoint := strings.CutPrefix(e.Code, "endpoint_")
		return isEndpoint && (openings[facts.Opening(opening)] == skipped || unprobed(e.Args["url"]))
	}
	trial, definitions := slices.Clone(result.Checks), Definitions()
	for i, c := range trial {
		if slices.ContainsFunc(definitions, func(d Definition) bool { return d.ID == c.ID && !d.screens }) && only(c, idle) {
			trial[i] = evidence.Check{ID: c.ID, Status: evidence.Skip, Weight: c.Weight}
		}
	}
	return Judge(trial, nil)
}
