package view

import (
	"slices"
	"strconv"
	"strings"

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
	// Bars are oldest first, and absent while there is only one result. Runs are newest first.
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

// Run is a result in the table.
type Run struct {
	Date           Date
	Verdict        Tag
	Score, Changes string
}

func (s *Site) history(results []evidence.Result) *History {
	if len(results) == 0 {
		return nil
	}
	results = first(results, maxRuns)
	h := &History{Threshold: checks.MinScore, ThresholdY: chartTop + chartHeight - barHeight(checks.MinScore)}
	for i := range results {
		result := &results[i]
		run := Run{Date: s.date(result.CheckedAt), Verdict: s.verdict(result.Verdict), Score: score(result)}
		var changes []string
		if i+1 < len(results) {
			changes = s.changes(&results[i+1], result)
		}
		if len(changes) == 0 {
			changes = []string{s.textOr("site.trigger_"+string(result.Trigger), string(result.Trigger))}
		}
		if len(changes) > maxChanges {
			changes = append(changes[:maxChanges], "…")
		}
		run.Changes = strings.Join(changes, "\n")
		h.Runs = append(h.Runs, run)
		if len(results) > 1 {
			x, height := 11+9.3*float64(len(results)-1-i), barHeight(result.Score)
			h.Bars = append(h.Bars, Bar{string(result.Verdict), decimal(x), run.Score, result.CheckedAt.UTC().Format(s.T["day_layout"]), chartTop + chartHeight - height, height})
		}
	}
	slices.Reverse(h.Bars)
	return h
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
	if c := after.ToolChanges; toolsChanged(*after) {
		changes = append(changes, s.text("change_tools", "added", count(len(c.Added)), "removed", count(len(c.Removed)), "reworded", count(len(c.Reworded))))
	}
	if !slices.EqualFunc(before.Decisions, after.Decisions, func(a, b evidence.Decision) bool { return a.Action == b.Action && a.Finding == b.Finding }) {
		changes = append(changes, s.text("change_decisions"))
	}
	return changes
}
