package report

import (
	"fmt"
	"strings"

	"github.com/mcpassay/mcpassay/checks"
	"github.com/mcpassay/mcpassay/cli/internal/ansi"
	"github.com/mcpassay/mcpassay/cli/internal/scan"
	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/output/safetext"
	"github.com/mcpassay/mcpassay/internal/subject/live"
)

// indent puts evidence under its check's name.
const indent = "            "

var statusStyles = map[evidence.Status]ansi.Style{
	evidence.Pass: ansi.Green, evidence.Partial: ansi.Yellow, evidence.Fail: ansi.Red, evidence.Skip: ansi.Dim, evidence.Error: ansi.Dim,
}

// Text is the report of `check` for a terminal: the answer, and with details each check and the author's fixes.
func Text(r *live.Report, details bool, paint ansi.Painter) string {
	v := viewOf(r)
	a := v.answer()
	var b strings.Builder
	b.WriteString(headLine(a.Name+" "+a.Version, paint(verdictStyle(a.Verdict), v.verdictName()), a.Score, paint))
	b.WriteString(Row(paint, "Caution", v.cautions(false)...) + a.lines(paint))
	if a.Verdict == evidence.VerdictVerified {
		b.WriteString(Row(paint, "Fails", v.failures()...))
	}
	b.WriteString(Row(paint, "Source", v.source()) + Row(paint, "Note", v.cautions(true)...) + Row(paint, "Today", v.today()) + Row(paint, "Assumes", v.assumptions()...))
	if !details {
		fmt.Fprintf(&b, "\n%s\n", paint(ansi.Dim, disclaimer+"\nFor each check's evidence, and the fixes: mcpassay check --details ..."))
		return b.String()
	}
	for i, f := range v.fixes() {
		if i == 0 {
			fmt.Fprintf(&b, "\n%s\n", paint(ansi.Bold, "Fixes, in order of what they gain"))
		}
		fmt.Fprintf(&b, "  %d. %s (%s): %s\n", i+1, checkName(f.Check), f.gain(), f.text)
	}
	group := ""
	for i, definition := range checks.Definitions() {
		if definition.Group != group {
			group = definition.Group
			fmt.Fprintf(&b, "\n%s\n", paint(ansi.Bold, english().Text("group."+group+".name")))
		}
		writeCheck(&b, v.result.Checks[i], paint)
	}
	fmt.Fprintf(&b, "\n%s\n%s\n", v.tally(), paint(ansi.Dim, disclaimer))
	return b.String()
}

// Scan is the report of `scan` on one file.
func Scan(result scan.Result, paint ansi.Painter) string {
	var b strings.Builder
	fmt.Fprintf(&b, "%s (tools: %d)\n", paint(ansi.Bold, safetext.Line(result.File)), len(result.Tools))
	for _, check := range result.Checks {
		writeCheck(&b, check, paint)
		if check.Status == evidence.Fail {
			fmt.Fprintf(&b, "%sFix: %s\n", indent, advice(check, func(e evidence.Evidence) string { return english().Evidence(e).Fix }))
		}
	}
	return b.String()
}

func writeCheck(b *strings.Builder, check evidence.Check, paint ansi.Painter) {
	label := statusLabel(check)
	if check.Status == evidence.Error {
		label = "Unknown" // the full label does not fit the column, and the evidence says it
	}
	fmt.Fprintf(b, "  %s %-32s %7s\n", paint(statusStyles[check.Status], fmt.Sprintf("%-9s", label)), checkName(check), points(check))
	for _, e := range check.Evidence {
		sentence := english().Evidence(e)
		if e.Finding == "" {
			sentence.Text = paint(ansi.Dim, sentence.Text)
		}
		fmt.Fprintln(b, indent+sentence.Text)
		if sentence.Quote != "" {
			fmt.Fprintln(b, indent+"> "+sentence.Quote)
		}
		if sentence.Decoded != "" {
			fmt.Fprintln(b, indent+"Decoded: "+sentence.Decoded)
		}
		if e.Source != "" && (e.Finding != "" || check.Status == evidence.Partial) {
			fmt.Fprintln(b, indent+paint(ansi.Dim, safetext.Line(e.Source)))
		}
	}
}
