package view

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/mcpassay/mcpassay/checks"
	"github.com/mcpassay/mcpassay/evidence"
)

const (
	maxRuns    = 10
	maxChanges = 6
	// The chart's geometry, in pixels from its top: a score of 100 reaches chartTop.
	chartTop, chartHeight = 20, 70
)

// History is a server's last results.
type History struct {
	// Bars are oldest first, and absent with only one result or no score. Runs are newest first.
	Bars []Bar
	Runs []Run
	// Threshold is the score that the mark needs, and ThresholdY its place in the chart.
	Threshold, ThresholdY int
}

// Bar is a result in the chart. X is its middle, in per cent of the width.
type Bar struct {
	Class, X, Label, Day string
	Y, Height            int
}

// Run is a row of the table: a result, or a gain or a loss of the mark that no kept result tells of.
type Run struct {
	Date    Date
	Verdict Tag
	// Event says that the mark came or went here.
	Anchor, Score, Event, Changes string
	Details                       *Details

	at    time.Time
	lost  bool
	tools *evidence.ToolChanges
	found []Observation
}

func (s *Site) history(r *evidence.Record) *History {
	results := first(r.Results, maxRuns)
	if len(results) == 0 {
		return nil
	}
	h := &History{Threshold: checks.MinScore, ThresholdY: chartTop + chartHeight - barHeight(checks.MinScore)}
	for i := range results {
		result := &results[i]
		h.Runs = append(h.Runs, s.run(r, i))
		if len(results) > 1 {
			x, height := 11+9.3*float64(len(results)-1-i), barHeight(0)
			if score(result) != "" {
				height = barHeight(result.Score)
			}
			h.Bars = append(h.Bars, Bar{string(result.Verdict), decimal(x), score(result), result.CheckedAt.UTC().Format(s.T["day_layout"]), chartTop + chartHeight - height, height})
		}
	}
	if slices.Reverse(h.Bars); !slices.ContainsFunc(h.Bars, func(b Bar) bool { return b.Label != "" }) {
		h.Bars = nil
	}
	h.Runs = s.withEvents(h.Runs, r.Story(s.now))
	s.openable(h.Runs, lostMark(r, s.now) != nil)
	return h
}

func (s *Site) run(r *evidence.Record, i int) Run {
	result := &r.Results[i]
	run := Run{Date: s.date(result.CheckedAt), Verdict: s.verdict(result.Verdict), Score: score(result), at: result.CheckedAt, tools: result.ToolChanges}
	var changes []string
	var before *evidence.Result
	if i+1 < len(r.Results) {
		before = &r.Results[i+1]
		changes = s.changes(before, result)
	}
	if i > 0 { // the newest result's are under its checks
		run.found = s.found(r, before, result)
	}
	if len(changes) == 0 {
		changes = []string{s.textOr("site.trigger_"+string(result.Trigger), string(result.Trigger))}
	}
	if len(changes) > maxChanges {
		changes = append(changes[:maxChanges], "…")
	}
	run.Changes = strings.Join(changes, "\n")
	return run
}

// withEvents tells each loss of the mark in its result's row, or in a row of its own. Of those from before the
// kept results, it tells only the newest.
func (s *Site) withEvents(runs []Run, events []evidence.Event) []Run {
	results, oldest, told := len(runs), runs[len(runs)-1].at, false
	for _, e := range events {
		lost := e.Kind == evidence.EventLost
		if !lost && e.Kind != evidence.EventGained || e.At.Before(oldest) && (told || !lost) || len(runs) >= 2*maxRuns {
			continue
		}
		verdict := s.verdict(verdictAfter(e))
		i := slices.IndexFunc(runs[:results], func(run Run) bool { return run.at.Equal(e.At) && run.Verdict == verdict })
		if i >= 0 && !lost {
			continue
		} else if i < 0 {
			i, runs = len(runs), append(runs, Run{Date: s.date(e.At), Verdict: verdict, Changes: s.why(e), at: e.At, tools: e.ToolChanges})
		}
		runs[i].Event, runs[i].lost, told = s.T["event_"+string(e.Kind)], lost, told || lost
	}
	slices.SortStableFunc(runs, func(a, b Run) int { return b.at.Compare(a.at) })
	return runs
}

// openable gives the rows their details. Those where the mark went have the first call on the page's room.
func (s *Site) openable(runs []Run, unmarked bool) {
	room, anchors := changesRoom, map[string]bool{}
	for _, lost := range []bool{true, false} {
		for i := range runs {
			run := &runs[i]
			if run.lost != lost {
				continue
			}
			run.Details = s.details(run.tools, run.found, &room)
			if at := anchor(run.at); (lost || run.Details != nil) && !anchors[at] {
				run.Anchor, anchors[at] = at, true
			}
		}
	}
	// While the mark is gone, where it went is open. Otherwise the last change of the tools is.
	if i := slices.IndexFunc(runs, func(run Run) bool { return unmarked && run.lost || !unmarked && toolsChanged(run.tools) }); i >= 0 && runs[i].Details != nil {
		runs[i].Details.Open = true
	}
}

func barHeight(score int) int { return min(max(score*chartHeight/100, 2), chartHeight) }

// changes lists how a result differs from the one before it.
func (s *Site) changes(before, after *evidence.Result) []string {
	var changes []string
	change := func(what, from, to string) {
		if from != to {
			changes = append(changes, s.text("change", "what", what, "from", from, "to", to))
		}
	}
	for _, c := range first(after.Checks, maxChecks) {
		i := slices.IndexFunc(before.Checks, func(old evidence.Check) bool { return old.ID == c.ID })
		if i < 0 {
			continue
		}
		if old := before.Checks[i]; statusClass(old) != statusClass(c) {
			change(s.checkName(c.ID), s.status(statusClass(old)).Text, s.status(statusClass(c)).Text)
		} else if old.Earned != c.Earned {
			change(s.checkName(c.ID), decimal(old.Earned), decimal(c.Earned))
		}
	}
	for _, p := range first(after.Packages, maxItems) {
		i := slices.IndexFunc(before.Packages, func(old evidence.Release) bool { return old.Registry == p.Registry && old.Name == p.Name })
		if i >= 0 && p.Version != "" && before.Packages[i].Version != "" {
			change(s.text("change_version"), line(before.Packages[i].Version, 40), line(p.Version, 40))
		}
	}
	if before.RepositoryLink != after.RepositoryLink {
		change(s.text("fact_repository"), s.T["link_"+string(before.RepositoryLink)], s.T["link_"+string(after.RepositoryLink)])
	}
	change(s.text("change_method"), strconv.Itoa(before.Method), strconv.Itoa(after.Method))
	if c := after.ToolChanges; toolsChanged(c) {
		changes = append(changes, s.text("change_tools", "added", count(len(c.Added)), "removed", count(len(c.Removed)), "reworded", count(len(c.Reworded))))
	}
	if !slices.EqualFunc(before.Decisions, after.Decisions, func(a, b evidence.Decision) bool { return a.Action == b.Action && a.Finding == b.Finding }) {
		changes = append(changes, s.text("change_decisions"))
	}
	return changes
}
