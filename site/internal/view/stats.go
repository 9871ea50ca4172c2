package view

import (
	"strconv"

	"github.com/mcpassay/mcpassay/checks"
	"github.com/mcpassay/mcpassay/internal/runlog"
)

// Stats is the statistics page.
type Stats struct {
	Verdicts Chart
	// Shares are the figures of Verdicts.
	Shares        []Share
	Kinds, Checks []Chart
	Status        Status
}

// Share is how many servers have a verdict.
type Share struct {
	Filter
	Percent string
}

// Chart is a stacked bar with its figures.
type Chart struct {
	Name, Href string
	Segments   []Segment
	// Counts hold a class and a worded figure for each part that is not empty.
	Counts []Tag
}

// Stats returns the statistics page.
func (s *Site) Stats(all []*Summary, health *runlog.Health) *Page {
	byVerdict, byKind, _ := s.filters(all)
	stats := &Stats{Status: s.health(health)}
	var legend []Tag
	for i, f := range byVerdict {
		legend = append(legend, s.verdict(verdicts[i]))
		stats.Shares = append(stats.Shares, Share{f, strconv.FormatFloat(percent(len(f.servers), len(all)), 'f', 1, 64) + "%"})
	}
	stats.Verdicts = chart("", "", legend, countVerdicts(all))
	for _, f := range choices(byKind, "") {
		stats.Kinds = append(stats.Kinds, chart(f.Name, f.Href, legend, countVerdicts(f.servers)))
	}

	counts := map[string]map[string]int{}
	for _, server := range all {
		for _, handle := range server.statuses {
			status := handle.Value()
			if counts[status.id] == nil {
				counts[status.id] = map[string]int{}
			}
			counts[status.id][status.class]++
		}
	}
	legend = nil
	for _, class := range []string{"pass", "partial", "fail", "critical", "error", "skip"} {
		legend = append(legend, s.status(class))
	}
	for _, d := range checks.Definitions() {
		stats.Checks = append(stats.Checks, chart(s.checkName(d.ID), s.Home+"method/#"+d.ID, legend, counts[d.ID]))
	}
	p := s.page("stats", "stats/", s.text("nav_stats"), s.text("stats_description", "count", count(len(all)), "date", s.date(s.now).Text))
	p.Stats = stats
	return p
}

func countVerdicts(servers []*Summary) map[string]int {
	counts := map[string]int{}
	for _, server := range servers {
		counts[string(server.Entry.Verdict)]++
	}
	return counts
}

func percent(part, whole int) float64 { return 100 * float64(part) / float64(max(whole, 1)) }

func chart(name, href string, legend []Tag, counts map[string]int) Chart {
	c, total, before := Chart{Name: name, Href: href}, 0, 0
	for _, n := range counts {
		total += n
	}
	for _, part := range legend {
		if n := counts[part.Class]; n > 0 {
			c.Segments = append(c.Segments, Segment{part.Class, decimal(percent(before, total)), decimal(percent(n, total))})
			c.Counts = append(c.Counts, Tag{part.Class, part.Text + " " + count(n)})
			before += n
		}
	}
	return c
}
