package view

import (
	"cmp"
	"maps"
	"net/url"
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
	// Also are the other things that were read, each named by its host.
	Also []Link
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
	all := slices.DeleteFunc(slices.Clone(c.Evidence), func(e evidence.Evidence) bool { return e.Code == codeMore })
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
	v.More = s.more(c, all[min(len(all), maxObservations):])
	return v
}

// codeMore is the evidence that counts what a record has no room for.
const codeMore = "more"

// more counts what a page leaves out of a check, with what the record does. While findings are among that, it counts those alone.
func (s *Site) more(c evidence.Check, hidden []evidence.Evidence) string {
	kept := openFindings(hidden)
	beyond, known := leftOut(c, "findings")
	if !known || kept+beyond == 0 {
		kept = len(hidden)
		beyond, _ = leftOut(c, "count")
	}
	switch {
	case beyond > 0:
		return s.text("more_beyond_record", "count", count(kept+beyond), "kept", count(kept))
	case kept > 0:
		return s.text("more_in_record", "count", count(kept))
	}
	return ""
}

func openFindings(all []evidence.Evidence) int {
	n := 0
	for _, e := range all {
		if e.Finding != "" && !e.Dismissed {
			n++
		}
	}
	return n
}

// leftOut returns one of the counts of what a check's record has no room for. The first release gave only "count".
func leftOut(c evidence.Check, name string) (n int, known bool) {
	i := slices.IndexFunc(c.Evidence, func(e evidence.Evidence) bool { return e.Code == codeMore })
	if i < 0 {
		return 0, true
	}
	n, err := strconv.Atoi(c.Evidence[i].Args[name])
	return n, err == nil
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
	for _, address := range first(e.Also, maxItems) {
		if u, err := url.Parse(webURL(address)); err == nil && u.Host != "" {
			o.Also = append(o.Also, Link{Text: line(u.Host, maxName), Href: address})
		}
	}
	switch {
	case e.Finding != "" && dismisses(inForce(r, s.now), e.Finding):
		o.Label, o.Fix = s.text("dismissed"), ""
	case e.Dismissed:
		o.Label = s.text("dismissal_ended")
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
