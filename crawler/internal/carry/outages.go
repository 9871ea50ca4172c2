package carry

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/mcpassay/mcpassay/checks"
	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/ecosystem"
	"github.com/mcpassay/mcpassay/internal/facts"
)

const (
	// Week is how old a result may get. It is cut short by half a day, since a cron drifts.
	Week = 156 * time.Hour
	// shortestOutage keeps two runs in one bad hour from counting as a long outage.
	shortestOutage = 12 * time.Hour
	// outcomeLasts is how long a check's outcome stands in for a service that is down.
	outcomeLasts = 60 * 24 * time.Hour
)

// dispensable are the services that a result can do without. It needs GitHub, its registry and OSV.
var dispensable = []facts.Service{facts.Scorecard, facts.DepsDev, facts.Sigstore, facts.Archives, facts.Endpoints}

// Waited reports whether a server has waited long enough for a late graph. checkedAt is that of its last result, if any.
func Waited(checkedAt time.Time, pending *evidence.Pending, now time.Time) bool {
	return pending != nil && now.Sub(pending.Since) >= facts.GraphWait || !checkedAt.IsZero() && now.Sub(checkedAt) >= Week
}

// bridgeOutages says which services are not waited for. The dispensable ones are waited for until the
// server has been a week without a result, and an earlier attempt has failed too. Scorecard's answer
// changes slowly, so while its last one stands it is not waited for at all.
func bridgeOutages(s *facts.Server, last *evidence.Record, decided map[string][]evidence.Finding, now time.Time) {
	latest := last.Latest()
	if last.Pending != nil && now.Sub(last.Pending.Since) >= shortestOutage && now.Sub(cmp.Or(latest, &evidence.Result{CheckedAt: last.Pending.Since}).CheckedAt) >= Week {
		s.Past.Waived = dispensable
	}
	if latest == nil {
		return
	}
	s.Past.Checks, s.Past.Stands = undecided(latest.Checks, decided), map[string]time.Time{}
	sameRepository := s.Repository != nil && s.Repository.GitHub.Value != nil && latest.Repository != nil &&
		strings.EqualFold(latest.Repository.URL, "https://github.com/"+s.Repository.GitHub.Value.FullName)
	s.Past.Marked = last.Standing(now) == evidence.VerdictVerified && slices.Equal(last.Listing.Remotes, s.Listing.Remotes) &&
		slices.EqualFunc(last.Listing.Packages, s.Listing.Packages, func(a, b evidence.Package) bool {
			return ecosystem.Key(a.Registry, a.Name) == ecosystem.Key(b.Registry, b.Name)
		})
	sameRest := slices.Equal(last.Listing.Remotes, s.Listing.Remotes) && sameReleases(s, last)
	if sameRest && last.Listing.Repository == s.Listing.Repository && last.Seen.Rules == Rules() {
		s.Past.Link, s.Past.LinkBasis, s.Past.Publisher = latest.RepositoryLink, latest.LinkBasis, latest.Publisher
	}
	for _, signal := range latest.Signals {
		signal.SeenAt = cmp.Or(signal.SeenAt, latest.CheckedAt)
		s.Past.Signals = append(s.Past.Signals, signal)
	}
	for _, c := range latest.Checks {
		ofRepository := c.ID == string(facts.Scorecard)
		if since, stands := outcomeDate(c, latest.CheckedAt); stands && now.Sub(since) <= outcomeLasts && (ofRepository && sameRepository || !ofRepository && sameRest) {
			if s.Past.Stands[c.ID] = since; ofRepository {
				s.Past.Waived = append(slices.Clip(s.Past.Waived), facts.Scorecard)
			}
		}
	}
}

// undecided returns checks without the findings that this look settles, whatever else it cannot see.
func undecided(all []evidence.Check, decided map[string][]evidence.Finding) []evidence.Check {
	settled := map[string]bool{}
	for _, findings := range decided {
		for _, f := range findings {
			settled[f.ID] = true
		}
	}
	all = slices.Clone(all)
	for i := range all {
		all[i].Evidence = slices.DeleteFunc(slices.Clone(all[i].Evidence), func(e evidence.Evidence) bool { return e.Finding != "" && settled[e.Finding] })
	}
	return all
}

func sameReleases(s *facts.Server, last *evidence.Record) bool {
	return !slices.ContainsFunc(s.Packages, func(p facts.Package) bool {
		if p.IsImage() {
			return !sameImage(&p, &last.Seen)
		}
		if p.Unchecked != "" {
			return !slices.Contains(last.Listing.Packages, p.Listed)
		}
		return seenPackage(&last.Seen, &p).Version != p.Version
	})
}

// outcomeDate returns when a check last really looked. An outcome that an outage left open stands for nothing.
func outcomeDate(c evidence.Check, checkedAt time.Time) (since time.Time, stands bool) {
	since = checkedAt
	for _, e := range c.Evidence {
		switch e.Code {
		case "unavailable", "unavailable_skipped":
			return since, false
		case "unavailable_earlier":
			since, _ = time.Parse(time.DateOnly, e.Args["date"]) // one that cannot be read is too old
		}
	}
	return since, true
}

// FirstOutage returns the evidence of the first thing that a result could not look at, or nil.
func FirstOutage(result *evidence.Result) *evidence.Evidence {
	for _, c := range result.Checks {
		if i := slices.IndexFunc(c.Evidence, func(e evidence.Evidence) bool { return e.Code == "unavailable" }); i >= 0 {
			return &c.Evidence[i]
		}
	}
	return nil
}

// Provisional reports whether a result had to do without something that could change its verdict, and so is tried again daily.
func Provisional(result *evidence.Result) bool {
	return slices.ContainsFunc(result.Checks, func(c evidence.Check) bool {
		return c.ID != string(facts.Scorecard) && slices.ContainsFunc(c.Evidence, func(e evidence.Evidence) bool {
			unread := e.Code == "image_earlier" || (e.Code == "artifact_unread" || e.Code == "provenance_not_asked") && e.Args["cause"] != string(facts.Refused)
			return unread || e.Code == "unavailable_skipped" || e.Code == "advisories_earlier_graph"
		})
	})
}

// Recordable is the rule for a result that could not look at everything: it can take the mark away, but
// never grant it. So it is recorded only for a failure of its own. last may be nil.
func Recordable(result, last *evidence.Result) bool {
	known := last != nil && len(last.CriticalFailures()) > 0
	return FirstOutage(result) == nil ||
		slices.ContainsFunc(result.Checks, func(c evidence.Check) bool {
			fresh := slices.ContainsFunc(c.Evidence, func(e evidence.Evidence) bool { return e.Finding != "" && !e.Earlier && !e.Dismissed })
			return c.Critical && (fresh || !known) || c.ID == checks.SourceRepository && c.Status == evidence.Fail
		})
}
