package view

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/mcpassay/mcpassay/checks"
	"github.com/mcpassay/mcpassay/evidence"
)

const (
	maxChecks       = 30
	maxObservations = 8
	maxArgs         = 8
)

// Group is one group of checks.
type Group struct {
	Name   string
	Checks []Check
}

// Check is one check's outcome.
type Check struct {
	ID, Name, Points string
	Tag              Tag
	Open             bool
	Observations     []Observation
	// More tells of the observations that only the record holds.
	More string
}

// Observation is one piece of evidence in words.
type Observation struct {
	// Label marks a note or a dismissed finding.
	Label                     string
	Text, Quote, Decoded, Fix string
	Source                    string
	Finding, Dispute          string
}

// Strip draws the hundred points, each check as wide as its weight.
type Strip struct {
	Segments []Segment
	Legend   []Tag
}

// Segment is a piece of a bar, placed in per cent of its width.
type Segment struct{ Class, X, Width string }

func counted(c evidence.Check) bool {
	return c.Status == evidence.Pass || c.Status == evidence.Partial || c.Status == evidence.Fail
}

func (s *Site) strip(all []evidence.Check, earned float64, checked int) Strip {
	const gap = 0.6
	var strip Strip
	total := 0
	for _, c := range first(all, maxChecks) {
		x, width := float64(total), max(float64(c.Weight)-gap, 0)
		total += c.Weight
		if c.Status == evidence.Partial && c.Weight > 0 {
			won := width * min(max(c.Earned/float64(c.Weight), 0), 1)
			strip.Segments = append(strip.Segments, Segment{"partial", decimal(x), decimal(width)}, Segment{"pass", decimal(x), decimal(won)})
			continue
		}
		strip.Segments = append(strip.Segments, Segment{statusClass(c), decimal(x), decimal(width)})
	}
	strip.Legend = []Tag{{"pass", s.text("points_earned", "points", decimal(earned))}}
	if lost := float64(checked) - earned; lost > 0 {
		class := "partial"
		if slices.ContainsFunc(all, func(c evidence.Check) bool { return c.Status == evidence.Fail }) {
			class = "fail"
		}
		strip.Legend = append(strip.Legend, Tag{class, s.text("points_lost", "points", decimal(lost))})
	}
	if total > checked {
		strip.Legend = append(strip.Legend, Tag{"skip", s.text("points_unchecked", "points", strconv.Itoa(total-checked))})
	}
	return strip
}

func (s *Site) groups(r *evidence.Record) []Group {
	definitions := checks.Definitions()
	var groups []Group
	for _, c := range first(r.Latest().Checks, maxChecks) {
		name := s.text("group_other")
		if i := slices.IndexFunc(definitions, func(d checks.Definition) bool { return d.ID == c.ID }); i >= 0 {
			name = s.groupName(definitions[i])
		}
		if len(groups) == 0 || groups[len(groups)-1].Name != name {
			groups = append(groups, Group{Name: name})
		}
		last := &groups[len(groups)-1]
		last.Checks = append(last.Checks, s.check(r, c))
	}
	return groups
}

func (s *Site) groupName(d checks.Definition) string {
	return s.words.Text("group." + d.Group + ".name")
}

func points(c evidence.Check) string {
	if !counted(c) {
		return "– / " + strconv.Itoa(c.Weight)
	}
	return decimal(c.Earned) + " / " + strconv.Itoa(c.Weight)
}

func (s *Site) check(r *evidence.Record, c evidence.Check) Check {
	v := Check{ID: line(c.ID, maxName), Name: s.checkName(c.ID), Points: points(c), Tag: s.status(statusClass(c))}
	v.Open = c.Status == evidence.Fail || c.Status == evidence.Partial ||
		slices.ContainsFunc(c.Evidence, func(e evidence.Evidence) bool { return e.Dismissed })
	// Findings come first, so that the cap never hides one behind notes.
	all := slices.Clone(c.Evidence)
	slices.SortStableFunc(all, func(a, b evidence.Evidence) int { return cmp.Compare(urgency(b), urgency(a)) })
	lastFix := ""
	for _, e := range first(all, maxObservations) {
		o := s.observation(r, e)
		if o.Fix == lastFix {
			o.Fix = ""
		} else if o.Fix != "" {
			lastFix = o.Fix
		}
		v.Observations = append(v.Observations, o)
	}
	if len(all) == 0 {
		v.Observations = []Observation{{Text: s.text("no_evidence")}}
	}
	if len(all) > maxObservations {
		v.More = s.text("more_in_record", "count", count(len(all)-maxObservations))
	}
	return v
}

func urgency(e evidence.Evidence) int {
	switch {
	case e.Dismissed:
		return 2
	case e.Finding != "":
		return 3
	case e.Note:
		return 0
	}
	return 1
}

func (s *Site) observation(r *evidence.Record, e evidence.Evidence) Observation {
	sentence := s.words.Evidence(e)
	o := Observation{
		Text: line(sentence.Text, maxSentence), Quote: line(sentence.Quote, maxSentence), Decoded: line(sentence.Decoded, maxSentence),
		Fix: line(sentence.Fix, maxSentence), Source: webURL(e.Source), Finding: line(e.Finding, maxName),
	}
	if _, worded := s.words["evidence."+e.Code+".text"]; !worded {
		o.Text = unworded(e)
	} else if commit := shortCommit(e.Args["commit"]); !strings.Contains(o.Text, commit) {
		o.Text += " (" + s.text("commit", "commit", commit) + ")"
	}
	switch {
	case e.Dismissed:
		o.Label, o.Fix = s.text("dismissed"), ""
	case e.Note:
		o.Label = s.text("note")
	case e.Finding != "":
		o.Dispute = s.report(r, "wrong-result", o.Finding)
	}
	return o
}

// unworded shows evidence whose code we do not know as the record has it.
func unworded(e evidence.Evidence) string {
	parts := []string{e.Code}
	for _, name := range first(slices.Sorted(maps.Keys(e.Args)), maxArgs) {
		if name != "quote" && name != "decoded" {
			parts = append(parts, name+": "+line(e.Args[name], maxName))
		}
	}
	return line(strings.Join(parts, " · "), maxSentence)
}
