package view

import (
	"cmp"
	"encoding/xml"
	"slices"
	"time"

	"github.com/mcpassay/mcpassay/evidence"
)

const maxEvents = 500

// Event is a turn in one server's story.
type Event struct {
	server *Summary
	at     time.Time
	what   evidence.Event
}

// Events returns a record's events up to the time of its summary.
func Events(r *evidence.Record, server *Summary) []Event {
	if r.Latest() == nil {
		return nil
	}
	// All that the time decides is whether the newest result has gone out of date.
	now := r.Latest().CheckedAt
	if server.Entry.Verdict == evidence.VerdictStale {
		now = now.AddDate(1, 0, 0)
	}
	var events []Event
	for _, e := range r.Story(now) {
		if e.ToolChanges = nil; slices.Contains(eventKinds, e.Kind) {
			events = append(events, Event{server, e.At, e})
		}
	}
	return events
}

// eventKinds are those that we can word, the most pressing first.
var eventKinds = []evidence.EventKind{evidence.EventCritical, evidence.EventDismissed, evidence.EventLost, evidence.EventGained}

// Newest returns the events that the feed has room for, newest first. On a busy day, first marks give way to bad news.
func Newest(events []Event) []Event {
	day := func(e Event) int64 { return e.at.Unix() / (24 * 60 * 60) }
	order := func(e Event) int { return slices.Index(eventKinds, e.what.Kind) }
	slices.SortFunc(events, func(a, b Event) int {
		return cmp.Or(cmp.Compare(day(b), day(a)), order(a)-order(b), b.at.Compare(a.at), ByName(a.server, b.server))
	})
	events = first(events, maxEvents)
	slices.SortStableFunc(events, func(a, b Event) int { return b.at.Compare(a.at) })
	return events
}

func (s *Site) eventTag(e Event) Tag {
	class := string(verdictAfter(e.what))
	switch e.what.Kind {
	case evidence.EventCritical:
		class = "critical"
	case evidence.EventDismissed:
		class = string(evidence.Skip)
	}
	return Tag{class, s.T["event_"+string(e.what.Kind)]}
}

// verdictAfter is the standing that a gain or a loss of the mark led to.
func verdictAfter(e evidence.Event) evidence.Verdict {
	switch {
	case e.Kind == evidence.EventGained:
		return evidence.VerdictVerified
	case e.Cause == evidence.CauseCoverage:
		return evidence.VerdictInsufficientData
	case e.Cause == evidence.CauseStale:
		return evidence.VerdictStale
	case e.Cause == evidence.CauseUnlisted, e.Cause == evidence.CauseOperator:
		return evidence.VerdictDelisted
	}
	return evidence.VerdictNotVerified
}

type atomFeed struct {
	XMLName  xml.Name    `xml:"http://www.w3.org/2005/Atom feed"`
	Lang     string      `xml:"xml:lang,attr"`
	ID       string      `xml:"id"`
	Title    string      `xml:"title"`
	Subtitle string      `xml:"subtitle"`
	Updated  time.Time   `xml:"updated"`
	Author   string      `xml:"author>name"`
	Links    []atomLink  `xml:"link"`
	Entries  []atomEntry `xml:"entry"`
}

type atomLink struct {
	Rel  string `xml:"rel,attr"`
	Href string `xml:"href,attr"`
}

type atomEntry struct {
	ID       string    `xml:"id"`
	Title    string    `xml:"title"`
	Updated  time.Time `xml:"updated"`
	Link     atomLink  `xml:"link"`
	Category struct {
		Term evidence.EventKind `xml:"term,attr"`
	} `xml:"category"`
	Summary string `xml:"summary"`
}

// Feed returns the Atom feed of events that are newest first.
func (s *Site) Feed(events []Event) ([]byte, error) {
	self := s.URL(s.folder + "feed.xml")
	feed := atomFeed{
		Lang: s.Lang, ID: self, Title: s.Title, Subtitle: s.text("feed_subtitle"), Updated: s.now.UTC(), Author: s.Title,
		Links: []atomLink{{"self", self}, {"alternate", s.URL(s.folder)}},
	}
	if s.Fictional {
		feed.Subtitle += " " + s.text("fictional")
	}
	if len(events) > 0 {
		feed.Updated = events[0].at.UTC()
	}
	for _, e := range events {
		entry := atomEntry{
			ID:      s.URL(s.folder+ServerFolder(e.server.Entry.Slug)) + "#" + string(e.what.Kind) + "-" + e.at.UTC().Format("20060102T150405Z"),
			Title:   s.eventTag(e).Text + ": " + line(e.server.Entry.Name, 2*maxName),
			Updated: e.at.UTC(),
			Link:    atomLink{"alternate", s.URL(e.server.path(s))},
			Summary: s.why(e.what),
		}
		if e.what.Kind == evidence.EventGained || e.what.Kind == evidence.EventLost {
			entry.Summary = s.verdict(verdictAfter(e.what)).Text + ": " + entry.Summary
		}
		entry.Category.Term = e.what.Kind
		feed.Entries = append(feed.Entries, entry)
	}
	data, err := xml.MarshalIndent(feed, "", " ")
	return slices.Concat([]byte(xml.Header), data, []byte("\n")), err
}
