// Package evidence defines the records and the index that mcpassay stores and publishes.
//
// The JSON form is a promise: fields are only ever added, and a reader ignores those it does not know.
package evidence

import "time"

// Format is the version of the record and index formats.
const Format = 1

const (
	keptResults = 10
	staleAfter  = 21 * 24 * time.Hour
)

// Record is all that is known of one server.
type Record struct {
	Format  int     `json:"format"`
	Name    string  `json:"name"`
	Slug    string  `json:"slug"`
	Listing Listing `json:"listing"`
	Seen    Seen    `json:"seen"`
	// Pending is set while the latest attempt could not be completed. Earlier results still stand.
	Pending  *Pending  `json:"pending,omitempty"`
	Delisted *Delisted `json:"delisted,omitempty"`
	// Decisions are the operator's decisions in force at the latest run.
	Decisions []Decision `json:"decisions,omitempty"`
	// ToolLists says where and when the tools were read; a tool's Origin names its list.
	ToolLists []ToolList `json:"tool_lists,omitempty"`
	Tools     []Tool     `json:"tools"`
	// SignIns are those of the endpoints behind sign-in. While the record is pending, they may include a newer listing's.
	SignIns []SignIn `json:"sign_ins,omitempty"`
	// Subjects holds what is known of the things that the listing names. It outlives the results.
	Subjects []Claim `json:"subjects,omitzero"`
	// Events and Results are newest first. Read the events through [Record.Story].
	Events  []Event  `json:"events,omitzero"`
	Results []Result `json:"results"`

	// later is set when the record was read with fields that this release does not know.
	later *laterFields
}

// Pending says why a server could not be checked. The cause is ours, never the server's.
type Pending struct {
	Since time.Time `json:"since"`
	Code  string    `json:"code"`
}

// Delisted says when a server left the directory.
type Delisted struct {
	Since time.Time `json:"since"`
	// Code is "unlisted" when no source lists the server any more, or "operator".
	Code string `json:"code"`
}

// Action is the kind of an operator's decision.
type Action string

// The decisions that an operator can take.
const (
	Dismiss  Action = "dismiss"
	Withhold Action = "withhold"
	Reply    Action = "reply"
	NoProbe  Action = "no_probe"
	Delist   Action = "delist"
)

// Decision is one public decision of the operator about one server.
type Decision struct {
	Action Action `json:"action"`
	// Reason is the operator's public reason, or for a Reply the author's words.
	Reason string `json:"reason"`
	// Finding is the Evidence.Finding that a Dismiss sets aside.
	Finding string `json:"finding,omitempty"`
	// Endpoint limits a NoProbe to one address.
	Endpoint string `json:"endpoint,omitempty"`
	// Subject is set when the decision is about that subject, and reaches this listing because it names it.
	Subject string `json:"subject,omitempty"`
	// Author is who gave a Reply.
	Author  string    `json:"author,omitempty"`
	Expires time.Time `json:"expires,omitzero"`
}

// Add makes a result the newest, and drops those past the tenth.
func (r *Record) Add(result Result) {
	if r.Events != nil {
		s := story{r.Events}
		s.follow(resultAt(r.Results, 0), &result)
		r.Events = s.events
		r.keepChanges(resultAt(r.Results, keptResults-1))
	}
	r.Results = append([]Result{result}, r.Results[:min(len(r.Results), keptResults-1)]...)
}

// Latest returns the newest result, or nil when there is none.
func (r *Record) Latest() *Result {
	if len(r.Results) == 0 {
		return nil
	}
	return &r.Results[0]
}

// Standing is the verdict to show at the given time. It differs from the newest result's when the
// server is delisted or stale, or when the operator withholds the mark.
func (r *Record) Standing(now time.Time) Verdict {
	latest := r.Latest()
	switch {
	case r.Delisted != nil:
		return VerdictDelisted
	case latest == nil:
		return VerdictPending
	case IsStale(latest.CheckedAt, now):
		return VerdictStale
	case Withheld(r.Decisions):
		return VerdictNotVerified
	}
	return latest.Verdict
}

// IsStale reports whether a result is too old to carry the mark: over 21 days.
func IsStale(checkedAt, now time.Time) bool { return now.Sub(checkedAt) > staleAfter }

// Withheld reports whether one of the decisions withholds the mark.
func Withheld(decisions []Decision) bool {
	for _, d := range decisions {
		if d.Action == Withhold {
			return true
		}
	}
	return false
}
