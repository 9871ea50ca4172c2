package view

import (
	"cmp"
	"encoding/xml"
	"slices"
	"time"

	"github.com/mcpassay/mcpassay/evidence"
)

const maxEvents = 500

type eventKind string

const (
	gained   eventKind = "gained"
	lost     eventKind = "lost"
	critical eventKind = "critical"
)

// Event is a mark gained or lost, or a new critical finding.
type Event struct {
	server *Summary
	kind   eventKind
	at     time.Time
	// verdict is the server's standing just after the event, and checks are those with a new critical finding.
	verdict evidence.Verdict
	checks  []string
}

// Events finds the events in a record's history.
func Events(r *evidence.Record, server *Summary) []Event {
	var events []Event
	add := func(kind eventKind, at time.Time, verdict evidence.Verdict, checks []string) {
		events = append(events, Event{server, kind, at, verdict, checks})
	}
	for i := range r.Results {
		result, before := &r.Results[i], &evidence.Result{}
		if i+1 < len(r.Results) {
			before = &r.Results[i+1]
		} else if len(r.Results) >= maxRuns && result.Trigger != evidence.TriggerNew {
			break // what came before is no longer known
		}
		if ids := newlyCritical(before, result, r.Decisions); len(ids) > 0 {
			add(critical, result.CheckedAt, result.Verdict, ids)
		}
		switch was, is := before.Verdict == evidence.VerdictVerified, result.Verdict == evidence.VerdictVerified; {
		case is && (!was || evidence.IsStale(before.CheckedAt, result.CheckedAt)):
			add(gained, result.CheckedAt, result.Verdict, nil)
		case was && !is:
			add(lost, result.CheckedAt, result.Verdict, nil)
		}
	}
	if latest, now := r.Latest(), server.Entry.Verdict; latest != nil && latest.Verdict == evidence.VerdictVerified && now != latest.Verdict {
		add(lost, lapsed(r, now), now, nil)
	}
	return events
}

// lapsed is when a mark ended without a new result.
func lapsed(r *evidence.Record, standing evidence.Verdict) time.Time {
	at := r.Latest().CheckedAt
	switch standing {
	case evidence.VerdictDelisted:
		return r.Delisted.Since
	case evidence.VerdictStale:
		for !evidence.IsStale(r.Latest().CheckedAt, at.Add(time.Second)) {
			at = at.AddDate(0, 0, 1)
		}
		return at
	}
	return at.Add(time.Second)
}

// newlyCritical returns the checks with a critical finding that the result before lacked. One that the
// operator has since dismissed is not repeated.
func newlyCritical(before, after *evidence.Result, inForce []evidence.Decision) []string {
	var ids []string
	for _, c := range after.Checks {
		if !c.Critical {
			continue
		}
		var known []string
		wasCritical := false
		for _, old := range before.Checks {
			if old.ID == c.ID && old.Critical {
				wasCritical, known = true, findings(old)
			}
		}
		for _, d := range inForce {
			if d.Action == evidence.Dismiss {
				known = append(known, d.Finding)
			}
		}
		found := findings(c)
		if len(found) == 0 && !wasCritical || slices.ContainsFunc(found, func(f string) bool { return !slices.Contains(known, f) }) {
			ids = append(ids, c.ID)
		}
	}
	return ids
}

func findings(c evidence.Check) []string {
	var ids []string
	for _, e := range c.Evidence {
		if e.Finding != "" && !e.Dismissed && !e.Note {
			ids = append(ids, e.Finding)
		}
	}
	return ids
}

// Newest returns the events that the feed has room for, newest first. On a busy day, first marks give way to bad news.
func Newest(events []Event) []Event {
	day := func(e Event) int64 { return e.at.Unix() / (24 * 60 * 60) }
	order := []eventKind{critical, lost, gained}
	slices.SortFunc(events, func(a, b Event) int {
		return cmp.Or(cmp.Compare(day(b), day(a)), cmp.Compare(slices.Index(order, a.kind), slices.Index(order, b.kind)), b.at.Compare(a.at), ByName(a.server, b.server))
	})
	events = first(events, maxEvents)
	slices.SortStableFunc(events, func(a, b Event) int { return b.at.Compare(a.at) })
	return events
}

func (s *Site) eventTag(e Event) Tag {
	class := string(e.verdict)
	if e.kind == critical {
		class = "critical"
	}
	return Tag{class, s.T["event_"+string(e.kind)]}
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
		Term eventKind `xml:"term,attr"`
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
			ID:      s.URL(s.folder+ServerFolder(e.server.Entry.Slug)) + "#" + string(e.kind) + "-" + e.at.UTC().Format("20060102T150405Z"),
			Title:   s.eventTag(e).Text + ": " + line(e.server.Entry.Name, 2*maxName),
			Updated: e.at.UTC(),
			Link:    atomLink{"alternate", s.URL(e.server.path(s))},
			Summary: s.verdict(e.verdict).Text + ": " + s.T["meaning_"+string(e.verdict)],
		}
		if e.kind == critical {
			entry.Summary = s.text("reason_critical", "checks", s.checkNames(e.checks))
		}
		entry.Category.Term = e.kind
		feed.Entries = append(feed.Entries, entry)
	}
	data, err := xml.MarshalIndent(feed, "", " ")
	return slices.Concat([]byte(xml.Header), data, []byte("\n")), err
}
