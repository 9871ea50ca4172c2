package report

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/output/safetext"
	"github.com/mcpassay/mcpassay/internal/subject/live"
)

var linkEscapes = strings.NewReplacer("<", "%3C", ">", "%3E", "|", "%7C", `\`, "%5C", " ", "%20", "`", "%60")

// markup matches what Markdown would act on, the start of a bare link included.
var markup = regexp.MustCompile("[\\\\`*_\\[\\]<>|&~#!$@]|:/|(?i:www)\\.")

// text keeps outside text from becoming Markdown or HTML.
func text(s string) string {
	return markup.ReplaceAllStringFunc(safetext.Line(s), func(m string) string {
		if m == ":/" {
			return `\:/`
		}
		return m[:len(m)-1] + `\` + m[len(m)-1:]
	})
}

// Markdown is the report of `check` for a pull request or a job summary.
func Markdown(r *live.Report) string {
	v := viewOf(r)
	var b strings.Builder
	fmt.Fprintf(&b, "## %s: %s\n\n", text(r.Name), v.verdictName())
	for _, line := range v.overview() {
		fmt.Fprintf(&b, "- %s\n", text(line))
	}
	if r.Page != "" {
		fmt.Fprintf(&b, "- [Its page](<%s>)\n", linkEscapes.Replace(r.Page))
	}
	b.WriteString("\n| Check | Result | Points | Evidence |\n|---|---|--:|---|\n")
	for _, check := range v.result.Checks {
		var lines []string
		for _, e := range check.Evidence {
			sentence := english().Evidence(e)
			line := text(sentence.Text)
			if e.Source != "" {
				line += " [Source](<" + linkEscapes.Replace(e.Source) + ">)"
			}
			if lines = append(lines, line); sentence.Quote != "" {
				lines = append(lines, "“"+text(sentence.Quote)+"”")
			}
			if sentence.Decoded != "" {
				lines = append(lines, "Decoded: “"+text(sentence.Decoded)+"”")
			}
		}
		label := statusLabel(check)
		if check.Status == evidence.Fail {
			label = "**" + label + "**"
		}
		fmt.Fprintf(&b, "| %s | %s | %s | %s |\n", checkName(check), label, points(check), strings.Join(lines, "<br>"))
	}
	for i, f := range v.fixes() {
		if i == 0 {
			b.WriteString("\n### Fixes, in order of what they gain\n\n")
		}
		fmt.Fprintf(&b, "%d. **%s** (%s): %s\n", i+1, checkName(f.Check), f.gain(), text(f.text))
	}
	for i, line := range v.assumptions() {
		if i == 0 {
			b.WriteString("\n### What the forecast assumes\n\n")
		}
		fmt.Fprintf(&b, "- %s\n", text(line))
	}
	fmt.Fprintf(&b, "\n%s\n", disclaimer)
	return b.String()
}

// overview is the lines under the verdict.
func (v view) overview() []string {
	lines := append(v.cautions(false), v.tally())
	if today := v.today(); today != "" {
		lines = append(lines, "Today: "+today)
	}
	if v.result.Publisher != nil {
		who, how := english().Publisher(v.result.Publisher)
		lines = append(lines, who+". "+how)
	}
	for _, p := range v.result.Packages {
		lines = append(lines, strings.TrimSpace("Package: "+p.Registry+" "+p.Name+" "+p.Version))
	}
	if source := v.source(); source != "" {
		lines = append(lines, "Repository: "+source)
	}
	for _, signal := range v.signals() {
		lines = append(lines, "Not scored: "+signal)
	}
	return append(lines, v.cautions(true)...)
}
