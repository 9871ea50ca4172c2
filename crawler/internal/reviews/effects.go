package reviews

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/mcpassay/mcpassay/checks"
	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/subject"
)

// unmet is what the file names and no server has yet been seen to have.
type unmet struct {
	// names are servers and subjects.
	names       map[string]bool
	hasSubjects bool
	endpoints   []namedEndpoint
}

// namedEndpoint is a NoProbe with an address. server is empty when it holds for all.
type namedEndpoint struct {
	server string
	evidence.Decision
}

// Meet tells the reviews of a server, so that [Reviews.Strangers] can tell which decisions reach none.
func (r *Reviews) Meet(name string, l *evidence.Listing, signIns ...evidence.SignIn) {
	u, lower := &r.unmet, strings.ToLower(name)
	delete(u.names, lower)
	if u.hasSubjects && len(u.names) > 0 {
		for _, c := range subject.Named(name, l, nil, time.Time{}) {
			delete(u.names, c.Subject)
		}
	}
	u.endpoints = slices.DeleteFunc(u.endpoints, func(e namedEndpoint) bool {
		return (e.server == "" || e.server == lower) &&
			(coversAny(e.Decision, l) || slices.ContainsFunc(signIns, func(s evidence.SignIn) bool { return covers(e.Decision, s.Issuer) }))
	})
}

// Strangers warns of each decision that reaches none of the servers that were met. among says which those were, if not all.
func (r *Reviews) Strangers(among string) []error {
	var warnings []error
	for _, name := range slices.Sorted(maps.Keys(r.unmet.names)) {
		warnings = append(warnings, fmt.Errorf("reviews.toml: no server is named %q%s, so that decision has no effect", name, among))
	}
	for _, e := range r.unmet.endpoints {
		if e.server == "" {
			warnings = append(warnings, fmt.Errorf("reviews.toml: no server has an endpoint at %q%s, so that no_probe has no effect", e.Endpoint, among))
		} else if !r.unmet.names[e.server] {
			warnings = append(warnings, fmt.Errorf("reviews.toml: %s has no endpoint at %q, so that no_probe has no effect", e.server, e.Endpoint))
		}
	}
	return warnings
}

// Cost warns when a dismissal or a no_probe would take the mark away at a server's next check. Neither is meant to.
func Cost(record *evidence.Record, decisions []evidence.Decision, now time.Time) error {
	ended := func(d evidence.Decision) bool { return d.Action == evidence.Withhold || d.Action == evidence.Delist }
	if record.Standing(now) != evidence.VerdictVerified || slices.ContainsFunc(decisions, ended) {
		return nil
	}
	var fresh []string
	for _, d := range decisions {
		if !slices.Contains(record.Latest().Decisions, d) && (d.Action == evidence.Dismiss || d.Action == evidence.NoProbe) {
			fresh = append(fresh, strings.TrimSpace(string(d.Action)+" "+d.Finding+d.Endpoint))
		}
	}
	tally := checks.Foresee(record.Latest(), decisions, func(address string) bool { return Forbids(decisions, address) })
	if len(fresh) == 0 || tally.Verdict == evidence.VerdictVerified {
		return nil
	}
	return fmt.Errorf("reviews.toml: %s would cost %s the mark: the check is then skipped, which leaves a score of %d on %d points, and the mark needs %d on %d",
		strings.Join(fresh, " and "), record.Name, tally.Score, tally.Checked, checks.MinScore, checks.MinCoverage)
}
