package checks

import (
	"maps"
	"slices"
	"time"

	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/facts"
)

// The evidence codes for a service that is down and is not waited for.
const (
	stoodIn     = "unavailable_earlier"
	lapsedCheck = "unavailable_skipped"
	// unscreened marks a check that might have failed critically, had it been able to look.
	unscreened = "unscreened"
)

// withStanding adds the subjects' own findings that could not be looked for again.
func (d Definition) withStanding(all []observation, past *facts.Past) []observation {
	type key struct{ subject, finding string }
	fresh := map[key]bool{}
	for _, o := range all {
		fresh[key{o.subject, o.Finding}] = true
	}
	for _, subject := range slices.Sorted(maps.Keys(past.Standing)) {
		for _, f := range past.Standing[subject] {
			if f.Check != d.ID || f.Evidence == nil || fresh[key{subject, f.ID}] {
				continue
			}
			o := observation{Evidence: *f.Evidence, rank: critical, subject: subject, version: f.Version, from: f.From, at: f.At}
			o.Earlier, o.Dismissed = true, false
			note := observe(noted, "finding_stands", "", "date", date(f.At))
			if f.From != "" {
				note = observe(noted, "finding_stands_release", "", "version", f.From)
			}
			all = append(all, o, note)
		}
	}
	return all
}

// bridge deals with the outages among a check's observations. One that is waited for leaves the last
// result's findings standing. One that is not gives way to the last outcome, or to a skip.
func (d Definition) bridge(all []observation, past *facts.Past) []observation {
	var last evidence.Check
	if i := slices.IndexFunc(past.Checks, func(c evidence.Check) bool { return c.ID == d.ID }); i >= 0 {
		last = past.Checks[i]
	}
	sawNothing := !slices.ContainsFunc(all, func(o observation) bool { return o.outage == nil && o.rank != noted })
	var bridged []observation
	waiting := false
	for _, o := range all {
		switch {
		case o.outage == nil:
			bridged = append(bridged, o)
		case slices.Contains(past.Waived, o.outage.Service):
			bridged = append(bridged, d.standIn(o, last, past.Stands[d.ID], sawNothing)...)
		default:
			bridged, waiting = append(bridged, o), true
		}
	}
	if d.screens && d.Critical && !past.Marked && slices.ContainsFunc(bridged, func(o observation) bool { return o.Code == lapsedCheck }) {
		bridged = append(bridged, observe(lapsed, unscreened, ""))
	}
	if waiting {
		bridged = append(bridged, d.lastFindings(last, func(e evidence.Evidence) bool {
			return !slices.ContainsFunc(bridged, func(o observation) bool { return o.Finding == e.Finding })
		})...)
	}
	return bridged
}

func (d Definition) lastFindings(last evidence.Check, wanted func(evidence.Evidence) bool) []observation {
	var all []observation
	for _, e := range last.Evidence {
		if e.Finding != "" && wanted(e) {
			// Which version an advisory was of is known by the subject's own findings, not by these.
			o := observation{Evidence: e, rank: failed, otherVersion: d.ID == Advisories}
			if o.Earlier, o.Dismissed = true, false; d.screens && d.Critical {
				o.rank = critical
			}
			all = append(all, o)
		}
	}
	return all
}

// standIn replaces an outage with the check's last outcome, if that dates from a time that is given.
func (d Definition) standIn(o observation, last evidence.Check, since time.Time, sawNothing bool) []observation {
	args := []string{"service", string(o.outage.Service), "cause", string(o.outage.Cause)}
	if last.ID == "" || since.IsZero() {
		return observe(lapsed, lapsedCheck, "", args...).alone()
	}
	dated := observe(noted, stoodIn, "", append(args, "date", date(since))...)
	if last.Status == evidence.Fail {
		// What a screening check found belongs to a subject or a tool list, and is carried with that.
		failures := d.lastFindings(last, func(e evidence.Evidence) bool { return !d.screens && (o.Source == "" || e.Source == o.Source) })
		if len(failures) == 0 {
			return observe(lapsed, lapsedCheck, "", args...).alone()
		}
		return append(failures, dated)
	}
	dated.rank = map[evidence.Status]rank{evidence.Pass: passed, evidence.Partial: partial, evidence.Skip: unfinished}[last.Status]
	dated.share = last.Earned / float64(d.Weight)
	var all []observation
	for _, e := range last.Evidence {
		if sawNothing && !e.Note && e.Finding == "" {
			all = append(all, observation{Evidence: e, rank: dated.rank, share: dated.share})
		}
	}
	return append(all, dated)
}
