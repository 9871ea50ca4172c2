package evidence

import (
	"cmp"
	"slices"
	"time"
)

const keptEvents = 50

// Event is a turn in a server's story. Once it is stored, its time, kind and cause never change.
type Event struct {
	At    time.Time `json:"at"`
	Kind  EventKind `json:"kind"`
	Cause Cause     `json:"cause,omitempty"`
	// Checks are the ids of those behind it.
	Checks []string `json:"checks,omitempty"`
	// ToolChanges are those of the result that last cost the mark, once that result is no longer kept.
	ToolChanges *ToolChanges `json:"tool_changes,omitempty"`
}

// EventKind is what happened.
type EventKind string

// EventCritical is a new critical finding, and EventDismissed the operator's setting one aside.
const (
	EventGained    EventKind = "gained"
	EventLost      EventKind = "lost"
	EventCritical  EventKind = "critical"
	EventDismissed EventKind = "dismissed"
)

// Cause is why a mark was lost. A mark that is gained again has the cause of the loss that it ends.
type Cause string

// CauseUnlisted and CauseOperator are the codes of [Delisted].
const (
	CauseCritical   Cause = "critical"
	CauseRepository Cause = "repository"
	CauseScore      Cause = "score"
	CauseCoverage   Cause = "coverage"
	CauseWithheld   Cause = "withheld"
	CauseStale      Cause = "stale"
	CauseUnlisted   Cause = "unlisted"
	CauseOperator   Cause = "operator"
)

// Story returns the record's events up to the given time, newest first. Those of a record that stores none, as
// none of the first release does, are worked out from its results.
func (r *Record) Story(now time.Time) []Event {
	s := story{r.Events}
	if r.Events == nil {
		s.replay(r)
	}
	if latest := r.Latest(); latest != nil {
		// When a decision was taken is known only to the run that stored it.
		s.settle(r, now, latest.CheckedAt.Add(time.Second))
	}
	return s.events
}

// Chronicle stores the record's story, which [Record.Add] then carries on. A writer calls it before a change, which
// may erase what an event was worked out from, and again afterwards.
func (r *Record) Chronicle(now time.Time) {
	s := story{r.Events}
	if r.Events == nil {
		s.events = r.Story(now)
	} else if r.Latest() != nil {
		s.settle(r, now, now)
	}
	r.Events = append([]Event{}, s.events[:min(len(s.events), keptEvents)]...)
}

// keepChanges lets the newest loss of the mark take over the tool changes of its result, which is being dropped.
func (r *Record) keepChanges(dropped *Result) {
	i := slices.IndexFunc(r.Events, func(e Event) bool { return e.Kind == EventLost })
	if i < 0 || !r.Events[i].At.Equal(dropped.CheckedAt) {
		return
	}
	for older := range r.Events {
		r.Events[older].ToolChanges = nil
	}
	r.Events[i].ToolChanges = dropped.ToolChanges
}

// story is events, newest first. It never writes to the slice that it was given.
type story struct{ events []Event }

func (s *story) add(e Event) {
	// A kind and a second identify an event.
	for slices.ContainsFunc(s.events, func(old Event) bool { return old.Kind == e.Kind && old.At.Unix() == e.At.Unix() }) {
		e.At = e.At.Add(time.Second)
	}
	s.events = append([]Event{e}, s.events...)
}

// mark returns the newest gain or loss. A mark that is older than the story is known only from a result.
func (s *story) mark(last *Result) Event {
	if i := slices.IndexFunc(s.events, func(e Event) bool { return e.Kind == EventGained || e.Kind == EventLost }); i >= 0 {
		return s.events[i]
	}
	if last.Verdict == VerdictVerified {
		return Event{Kind: EventGained}
	}
	return Event{}
}

func resultAt(results []Result, i int) *Result {
	if i < len(results) {
		return &results[i]
	}
	return &Result{}
}

// replay does not bring back a critical finding that has been dismissed, which the first release took out of its feed.
func (s *story) replay(r *Record) {
	results := r.Results
	for i := range slices.Backward(results) {
		// What came before the oldest of a full history is no longer known.
		if i+1 < len(results) || len(results) < keptResults || results[i].Trigger == TriggerNew {
			s.follow(resultAt(results, i+1), &results[i], r.Decisions...)
		}
	}
}

// follow adds what a result brought, but for the critical findings that later decisions dismiss.
func (s *story) follow(before, after *Result, later ...Decision) {
	at := after.CheckedAt
	if s.mark(before).Kind == EventGained && before.Verdict != "" && IsStale(before.CheckedAt, at) {
		s.add(Event{At: before.CheckedAt.Add(staleAfter), Kind: EventLost, Cause: CauseStale})
	}
	if ids := checksWhere(before, after, newlyDismissed); len(ids) > 0 {
		s.add(Event{At: at, Kind: EventDismissed, Checks: ids})
	}
	switch mark, verified := s.mark(before), after.Verdict == VerdictVerified; {
	case verified && mark.Kind != EventGained:
		s.add(Event{At: at, Kind: EventGained, Cause: mark.Cause})
	case !verified && mark.Kind == EventGained:
		s.add(loss(before, after))
	}
	if ids := checksWhere(before, after, func(was, is Check) bool { return newlyCritical(was, is, later) }); len(ids) > 0 {
		s.add(Event{At: at, Kind: EventCritical, Checks: ids})
	}
}

// settle adds what has happened to the mark without a result. decided is the time to give to a decision.
func (s *story) settle(r *Record, now, decided time.Time) {
	latest := r.Latest()
	switch mark, standing := s.mark(latest), r.Standing(now); {
	case standing == VerdictVerified && mark.Kind == EventLost && !decided.Before(mark.At):
		s.add(Event{At: decided, Kind: EventGained, Cause: mark.Cause})
	case standing != VerdictVerified && mark.Kind == EventGained:
		first := Event{At: latest.CheckedAt.Add(staleAfter), Kind: EventLost, Cause: CauseStale}
		if r.Delisted != nil && r.Delisted.Since.Before(first.At) {
			first.At, first.Cause = r.Delisted.Since, Cause(r.Delisted.Code)
		}
		if Withheld(r.Decisions) && decided.Before(first.At) {
			first.At, first.Cause = decided, CauseWithheld
		}
		s.add(first)
	}
}

func loss(before, after *Result) Event {
	e := Event{At: after.CheckedAt, Kind: EventLost, Checks: after.CriticalFailures()}
	switch {
	case len(e.Checks) > 0:
		e.Cause = CauseCritical
	case after.Verdict == VerdictInsufficientData:
		e.Cause, e.Checks = CauseCoverage, checksWhere(before, after, func(was, is Check) bool { return was.counted() && !is.counted() })
	case slices.ContainsFunc(after.Checks, func(c Check) bool { return c.ID == "source_repository" && c.Status == Fail }):
		e.Cause = CauseRepository
	case slices.Contains(after.Unmet, ConditionScore):
		e.Cause, e.Checks = CauseScore, checksWhere(before, after, func(was, is Check) bool {
			return is.Earned < was.Earned || is.counted() && !was.counted() && is.Status != Pass
		})
	default:
		e.Cause = CauseWithheld
	}
	return e
}

func (c Check) counted() bool { return c.Status == Pass || c.Status == Partial || c.Status == Fail }

// checksWhere returns the ids of the checks that changed in a given way.
func checksWhere(before, after *Result, changed func(was, is Check) bool) []string {
	var ids []string
	for _, is := range after.Checks {
		var was Check
		if i := slices.IndexFunc(before.Checks, func(c Check) bool { return c.ID == is.ID }); i >= 0 {
			was = before.Checks[i]
		}
		if changed(was, is) {
			ids = append(ids, is.ID)
		}
	}
	return ids
}

// findings returns the ids of a check's findings that are dismissed, or of those that are not.
func (c Check) findings(dismissed bool) []string {
	var ids []string
	for _, e := range c.Evidence {
		if e.Finding != "" && e.Dismissed == dismissed && !e.Note {
			ids = append(ids, e.Finding)
		}
	}
	return ids
}

func newlyCritical(was, is Check, later []Decision) bool {
	found, known := is.findings(false), was.findings(false)
	return is.Critical && (!was.Critical && len(found) == 0 || slices.ContainsFunc(found, func(id string) bool {
		return (!was.Critical || !slices.Contains(known, id)) &&
			!slices.ContainsFunc(later, func(d Decision) bool { return d.Action == Dismiss && d.Finding == id })
	}))
}

func newlyDismissed(was, is Check) bool {
	known := was.findings(false)
	return was.Critical && slices.ContainsFunc(is.findings(true), func(id string) bool { return slices.Contains(known, id) })
}

// critical returns the checks that failed critically. No check follows a decision on a delisted server, so there
// a dismissal counts by itself.
func (r *Record) critical(now time.Time) []string {
	stands := func(id string) bool {
		return !slices.ContainsFunc(r.Decisions, func(d Decision) bool {
			return d.Action == Dismiss && d.Finding == id && !now.After(cmp.Or(d.Expires, now))
		})
	}
	var ids []string
	for _, c := range r.Latest().Checks {
		if !c.Critical {
			continue
		}
		found, cut := c.findings(false), slices.ContainsFunc(c.Evidence, func(e Evidence) bool { return e.Code == "more" && e.Args["findings"] != "0" })
		if r.Delisted == nil || len(found) == 0 || cut || slices.ContainsFunc(found, stands) {
			ids = append(ids, c.ID)
		}
	}
	return ids
}
