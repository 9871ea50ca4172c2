package view

import (
	"cmp"
	"strconv"

	"github.com/mcpassay/mcpassay/checks"
	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/analysis/injection"
	"github.com/mcpassay/mcpassay/internal/version"
)

// Prose is a Markdown file of content/.
type Prose struct {
	File, Title, Description, Body string
	// Fragments are the bodies of the files whose names begin with "_", for the include shortcode.
	Fragments map[string]string
}

// Method is what the shortcodes of content/ draw on.
type Method struct {
	Checks   []Definition
	Rules    []Rule
	Verdicts []Meaning
	Example  Example
	Settings map[string]string
}

// Definition is a row of the table of checks.
type Definition struct {
	ID, Name, Group, Fails, Skips string
	Weight                        int
	Critical                      bool
}

// Rule is a hidden-instructions rule.
type Rule struct{ Name, Reason string }

// Meaning explains a verdict.
type Meaning struct {
	Tag  Tag
	Text string
}

// Example is a worked example of the score.
type Example struct {
	Checks  []Check
	Strip   Strip
	Working string
	Verdict Tag
}

// Prose returns a page of prose.
func (s *Site) Prose(path string, prose Prose) *Page {
	p := s.page("prose", path, cmp.Or(prose.Title, s.Title), prose.Description)
	p.Prose = prose
	p.Method = &Method{Example: s.example(), Settings: map[string]string{
		"root":                s.Root,
		"base_url":            s.URL(""),
		"method":              strconv.Itoa(checks.Method),
		"requests_per_second": decimal(s.pace),
		"response_hours":      strconv.Itoa(s.config.ResponseHours),
		"user_agent":          "mcpassay/" + version.String() + " (+" + s.URL("method/") + ")",
	}}
	for _, d := range checks.Definitions() {
		p.Method.Checks = append(p.Method.Checks, Definition{
			d.ID, s.checkName(d.ID), s.groupName(d), s.words.Text("check." + d.ID + ".fails"), s.words.Text("check." + d.ID + ".skips"), d.Weight, d.Critical,
		})
	}
	for _, id := range injection.Rules() {
		p.Method.Rules = append(p.Method.Rules, Rule{s.words.Text("rule." + id + ".name"), s.words.Text("rule." + id + ".reason")})
	}
	for _, v := range verdicts {
		p.Method.Verdicts = append(p.Method.Verdicts, Meaning{s.verdict(v), s.T["meaning_"+string(v)]})
	}
	return p
}

// example judges an npm package with no endpoint, no provenance, no licence and a Scorecard result of 6.
func (s *Site) example() Example {
	var all []evidence.Check
	var example Example
	for _, d := range checks.Definitions() {
		c := evidence.Check{ID: d.ID, Status: evidence.Pass, Weight: d.Weight, Earned: float64(d.Weight)}
		switch d.ID {
		case "provenance", "handshake":
			c.Status, c.Earned = evidence.Skip, 0
		case "license":
			c.Status, c.Earned = evidence.Fail, 0
		case "scorecard":
			c.Status, c.Earned = evidence.Partial, float64(d.Weight)*6/10
		}
		all = append(all, c)
		example.Checks = append(example.Checks, Check{Name: s.checkName(c.ID), Points: points(c), Tag: s.status(statusClass(c))})
	}
	tally := checks.Judge(all, nil)
	example.Strip, example.Verdict = s.strip(all, tally.Earned, tally.Checked), s.verdict(tally.Verdict)
	example.Working = s.text("example_working", "earned", decimal(tally.Earned), "checked", strconv.Itoa(tally.Checked), "score", strconv.Itoa(tally.Score))
	return example
}
