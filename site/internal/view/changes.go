package view

import (
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/output/safetext"
)

const (
	// changesRoom is the bytes that a page gives to diffs. A diff is shown whole or left to the record.
	changesRoom  = 12000
	spanMarkup   = 12
	maxChanged   = 10
	maxAddedText = 4500 // more than a record keeps of one tool
	maxSpans     = 30   // likewise
	maxFound     = 3
)

// Details are what can be opened under a row of the history.
type Details struct {
	Title string
	Open  bool
	// Found are the critical findings that an earlier result brought.
	Found          []Observation
	Added, Removed string
	Reworded       []Reworded
	More           string
}

// Reworded is a tool whose text changed.
type Reworded struct {
	Name, Note string
	Diff       []Span
}

// Span is a run of words in a diff.
type Span struct {
	Text           string
	Added, Removed bool
}

func toolsChanged(c *evidence.ToolChanges) bool {
	return c != nil && len(c.Added)+len(c.Removed)+len(c.Reworded)+c.More > 0
}

// details returns nil when there is nothing to open. Its diffs are taken from room.
func (s *Site) details(c *evidence.ToolChanges, found []Observation, room *int) *Details {
	if !toolsChanged(c) {
		if len(found) == 0 {
			return nil
		}
		return &Details{Title: s.text("history_findings"), Found: found}
	}
	v := &Details{Title: s.text("history_tools"), Found: found, Added: s.toolNames(c.Added, maxChanged), Removed: s.toolNames(c.Removed, maxChanged)}
	var left []string
	for _, tool := range c.Reworded {
		if *room <= 0 {
			left = append(left, tool.Name)
			continue
		}
		reworded := s.reworded(tool)
		v.Reworded, *room = append(v.Reworded, reworded), *room-len(reworded.Name)-toolMarkup
		for _, span := range reworded.Diff {
			*room -= len(span.Text) + spanMarkup
			for i := range found {
				if span.Added && strings.Contains(span.Text, found[i].Quote) {
					found[i].Quote = "" // once is enough
				}
			}
		}
	}
	if len(left) > 0 {
		v.More = s.text("tools_diff_in_record", "tools", s.toolNames(left, maxFound)) + " "
	}
	if c.More > 0 {
		v.More += s.text("tools_more_changes", "count", count(c.More))
	}
	return v
}

func (s *Site) reworded(tool evidence.Reworded) Reworded {
	v := Reworded{Name: line(tool.Name, maxToolName)}
	if tool.Minor {
		v.Note = s.text("tools_minor")
	}
	if tool.Cut > 0 {
		v.Note = s.text("tools_added_cut", "count", count(tool.Cut))
	}
	left := maxAddedText
	for _, span := range first(tool.Diff, maxSpans) {
		text := line(span.Text, maxSummary)
		if span.Op == "+" {
			// It is capped before invisible characters are spelled out, so that they cannot push words out.
			kept := safetext.Cap(span.Text, max(left, maxSummary))
			text, left = compact(safetext.Line(kept)), left-utf8.RuneCountInString(kept)
		}
		v.Diff = append(v.Diff, Span{text, span.Op == "+", span.Op == "-"})
	}
	return v
}

var spelled = regexp.MustCompile(`(?:<U\+[0-9A-F]+>)+`)

// compact leaves the first few invisible characters spelled out, and puts one sign for each run of the rest.
func compact(text string) string {
	room := maxSummary
	return spelled.ReplaceAllStringFunc(text, func(run string) string {
		if room -= len(run); room < 0 {
			return "\ufffd"
		}
		return run
	})
}

// found words the critical findings that a result has and the one before it lacked, but for any dismissed since.
func (s *Site) found(r *evidence.Record, before, after *evidence.Result) []Observation {
	var all []Observation
	for _, c := range first(after.Checks, maxChecks) {
		for _, e := range c.Evidence {
			if c.Critical && e.Finding != "" && !e.Dismissed && len(all) < maxFound && !holds(before, e.Finding) && !everDismissed(r, e.Finding) {
				o := s.observation(r, e)
				all = append(all, Observation{Text: o.Text, Quote: o.Quote})
			}
		}
	}
	return all
}

func everDismissed(r *evidence.Record, finding string) bool {
	return dismisses(r.Decisions, finding) || slices.ContainsFunc(r.Results, func(result evidence.Result) bool { return dismisses(result.Decisions, finding) })
}
