package view

import (
	"slices"
	"time"

	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/subject"
)

// standing is the tag of a server wherever it is named. Neither age nor delisting makes a critical finding neutral.
func (s *Site) standing(entry evidence.IndexEntry) Tag {
	tag := s.verdict(entry.Verdict)
	if len(entry.Critical) > 0 && !subject.IsCurrent(entry.Verdict) {
		return Tag{"critical", s.text("event_critical") + " · " + tag.Text}
	}
	return tag
}

// lostMark returns when and why a server lost the mark, or nil if it has the mark or never had it.
func lostMark(r *evidence.Record, now time.Time) *evidence.Event {
	for _, e := range r.Story(now) {
		switch e.Kind {
		case evidence.EventGained:
			return nil
		case evidence.EventLost:
			return &e
		}
	}
	return nil
}

// Loss says when and why a server lost the mark.
type Loss struct {
	// Why is empty when the reason for the verdict has just said it.
	Title, Why string
	// Anchor is its row in the history.
	Anchor string
}

func (s *Site) loss(r *evidence.Record) *Loss {
	e := lostMark(r, s.now)
	if e == nil {
		return nil
	}
	v := &Loss{s.text("lost_on", "date", s.date(e.At).Text), s.why(*e), anchor(e.At)}
	switch entry := r.Entry(s.now); e.Cause {
	case evidence.CauseCritical:
		if slices.Equal(e.Checks, entry.Critical) {
			v.Why = ""
		} else if !slices.ContainsFunc(e.Checks, func(id string) bool { return slices.Contains(entry.Critical, id) }) {
			v.Why += " " + s.text("lost_cleared")
		}
	case evidence.CauseStale, evidence.CauseUnlisted, evidence.CauseOperator:
		if verdictAfter(*e) == entry.Verdict {
			v.Why = ""
		}
	case evidence.CauseWithheld:
		if s.standingReason(r, entry.Verdict) == s.text("reason_withheld") {
			v.Why = ""
		}
	}
	return v
}

func anchor(at time.Time) string { return "at-" + at.UTC().Format("20060102T150405Z") }

// why words an event from what the event itself holds, so that the words never change.
func (s *Site) why(e evidence.Event) string {
	names := s.checkNames(first(e.Checks, maxChecks))
	switch e.Kind {
	case evidence.EventCritical:
		return s.text("reason_critical", "checks", names)
	case evidence.EventDismissed:
		return s.text("why_dismissed", "checks", names)
	}
	key := "why_" + string(e.Kind) + "_" + string(e.Cause)
	switch {
	case s.T[key+"_checks"] != "" && names != "":
		return s.text(key+"_checks", "checks", names)
	case s.T[key] != "":
		return s.T[key]
	}
	return s.T["why_"+string(e.Kind)]
}

// inForce returns the operator's decisions that have an effect at the given time.
func inForce(r *evidence.Record, now time.Time) []evidence.Decision {
	return slices.DeleteFunc(slices.Clone(r.Decisions), func(d evidence.Decision) bool {
		return !d.Expires.IsZero() && now.After(d.Expires) || d.Action == evidence.Dismiss && !holds(r.Latest(), d.Finding) && !inSubjects(r, d.Finding)
	})
}

// decisions are those that the standing rests on. Until the next check, that may include one that has ended.
func decisions(r *evidence.Record) []evidence.Decision {
	if latest := r.Latest(); latest != nil {
		return slices.Concat(r.Decisions, latest.Decisions)
	}
	return r.Decisions
}

func dismisses(decisions []evidence.Decision, finding string) bool {
	return slices.ContainsFunc(decisions, func(d evidence.Decision) bool { return d.Action == evidence.Dismiss && d.Finding == finding })
}

// holds reports whether a result, which may be nil, has a finding.
func holds(result *evidence.Result, finding string) bool {
	return result != nil && slices.ContainsFunc(result.Checks, func(c evidence.Check) bool {
		return slices.ContainsFunc(c.Evidence, func(e evidence.Evidence) bool { return e.Finding == finding })
	})
}

// inSubjects reports whether any version of what the listing names has a finding.
func inSubjects(r *evidence.Record, finding string) bool {
	return slices.ContainsFunc(subject.Claims(r), func(c evidence.Claim) bool {
		return slices.ContainsFunc(c.Findings, func(f evidence.Finding) bool { return f.ID == finding }) ||
			slices.ContainsFunc(c.Advisories, func(a evidence.Advisory) bool { return a.Finding == finding })
	})
}
