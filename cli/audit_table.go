package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/mattn/go-runewidth"

	"github.com/mcpassay/mcpassay/audit"
	"github.com/mcpassay/mcpassay/cli/internal/ansi"
	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/output/safetext"
	"github.com/mcpassay/mcpassay/internal/subject/launch"
)

// auditRow is one server, with every entry that has the same answer.
type auditRow struct {
	audit.Server
	others []string
}

func rollUp(servers []audit.Server) []*auditRow {
	var rows []*auditRow
	byAnswer := map[string]*auditRow{}
	for _, s := range servers {
		key := fmt.Sprint(s.Kind, s.Identifier, "@", s.Version, s.Listing, s.Verdict, s.Flags)
		// Two scripts of one interpreter, or two masked addresses, differ only by their names.
		if s.Kind == launch.Local || strings.Contains(s.Identifier, launch.Mask) {
			key += s.Name
		}
		if row := byAnswer[key]; row != nil {
			row.others = append(row.others, fmt.Sprintf("%s:%d", s.Config, s.Line))
		} else {
			byAnswer[key] = &auditRow{Server: s}
			rows = append(rows, byAnswer[key])
		}
	}
	return rows
}

// auditTable words a report: each server once, under the first config that has it, with its flags below it.
func auditTable(report audit.Report, paint ansi.Painter) string {
	var b strings.Builder
	all := rollUp(report.Servers)
	for _, config := range report.Configs {
		rows := slices.DeleteFunc(slices.Clone(all), func(r *auditRow) bool { return r.Config != config })
		if len(rows) == 0 && slices.ContainsFunc(report.Servers, func(s audit.Server) bool { return s.Config == config }) {
			continue
		}
		fmt.Fprintln(&b, paint(ansi.Bold, safetext.Line(config)))
		if len(rows) == 0 {
			fmt.Fprintln(&b, paint(ansi.Dim, "  no servers"))
		}
		auditRows(&b, rows, paint)
		fmt.Fprintln(&b)
	}
	return b.String() + auditSummary(report, all) + "\n" + nextSteps(all, paint)
}

func auditRows(b *strings.Builder, rows []*auditRow, paint ansi.Painter) {
	const mostPlaces = 3
	name := func(r *auditRow) string { return safetext.Cap(safetext.Line(r.Name), 40) }
	nameWidth, verdictWidth := 0, 0
	for _, r := range rows {
		nameWidth, verdictWidth = max(nameWidth, runewidth.StringWidth(name(r))), max(verdictWidth, len(r.Verdict))
	}
	tones := map[evidence.Verdict]ansi.Style{evidence.VerdictVerified: ansi.Green, evidence.VerdictNotVerified: ansi.Red}
	for _, r := range rows {
		verdict := paint(cmp.Or(tones[r.Verdict], ansi.Dim), fmt.Sprintf("%-*s", verdictWidth, r.Verdict))
		fmt.Fprintf(b, "  %s  %s  %-6s  %s\n", runewidth.FillRight(name(r), nameWidth), verdict, r.Kind, safetext.Line(auditSubject(r.Server)))
		for _, flag := range r.Flags {
			fmt.Fprintf(b, "    %s\n", flagLine(flag, paint))
		}
		if places := strings.Join(r.others[:min(len(r.others), mostPlaces)], ", "); places != "" {
			if more := len(r.others) - mostPlaces; more > 0 {
				places += fmt.Sprintf(" and %d more", more)
			}
			fmt.Fprintf(b, "    %s\n", paint(ansi.Dim, "also   "+safetext.Line(places)))
		}
	}
}

func flagLine(flag audit.Flag, paint ansi.Painter) string {
	label, text := paint(ansi.Yellow, "warn  "), flag.Code+": "+flag.Message
	if flag.Fails {
		label = paint(ansi.Red, "FAIL  ")
	} else if flag.Waiver != "" {
		label, text = paint(ansi.Dim, "waived"), text+"; "+flag.Waiver
	}
	return label + " " + safetext.Line(text)
}

// nextSteps gives the advice for the few kinds of flag that matter most: those that fail, and then the commonest.
func nextSteps(rows []*auditRow, paint ansi.Painter) string {
	const mostSteps = 5
	var kinds []audit.Flag
	counts, fails := map[string]int{}, map[string]int{}
	for _, r := range rows {
		for _, flag := range worthAdvice(r.Server) {
			if counts[flag.Code]++; counts[flag.Code] == 1 {
				kinds = append(kinds, flag)
			}
			if flag.Fails {
				fails[flag.Code] = 1
			}
		}
	}
	slices.SortStableFunc(kinds, func(a, b audit.Flag) int { return cmp.Or(fails[b.Code]-fails[a.Code], counts[b.Code]-counts[a.Code]) })
	var b strings.Builder
	for i, flag := range kinds[:min(len(kinds), mostSteps)] {
		if i == 0 {
			fmt.Fprintf(&b, "\n%s\n", paint(ansi.Bold, "What to do next"))
		}
		if fmt.Fprintf(&b, "  %s (%d): %s\n", flag.Code, counts[flag.Code], flag.Advice()); flag.Code == "unknown" {
			b.WriteString("    --format listings writes them as listings for a directory of your own.\n")
		}
	}
	return b.String()
}

// worthAdvice leaves out the flags that are waived, that follow from a critical one, or about which a check can do nothing.
func worthAdvice(s audit.Server) []audit.Flag {
	critical := slices.ContainsFunc(s.Flags, func(f audit.Flag) bool { return f.Code == "critical" && f.Fails })
	return slices.DeleteFunc(slices.Clone(s.Flags), func(f audit.Flag) bool {
		return f.Waiver != "" || critical && f.Code != "critical" && f.Code != "denied" || f.Code == "unknown" && s.Kind == launch.Local
	})
}

func auditSubject(s audit.Server) string {
	subject := strings.TrimSpace(s.Identifier + " " + s.Version)
	if s.Listing != "" {
		subject += " (" + s.Listing + ")"
	}
	if s.Publisher.Gateway {
		subject += ", listed by " + s.Publisher.Name
	} else if s.Publisher.Name != "" {
		subject += ", by " + s.Publisher.Name
	}
	if s.Live {
		subject += ", checked just now"
	}
	if s.Project != "" {
		subject += ", in " + s.Project
	}
	return subject
}

func auditSummary(report audit.Report, rows []*auditRow) string {
	if len(report.Configs)+len(report.Errors) == 0 {
		return "No client's configuration was found in this folder or for this user. Name the files to audit."
	}
	verified, failing := 0, 0
	for _, s := range rows {
		if s.Verdict == evidence.VerdictVerified {
			verified++
		}
		if s.Fails() {
			failing++
		}
	}
	summary := fmt.Sprintf("Servers: %d. Verified: %d. Failing the policy: %d.", len(rows), verified, failing)
	if len(rows) < len(report.Servers) {
		summary += fmt.Sprintf(" Entries: %d.", len(report.Servers))
	}
	if len(report.Errors) == 0 {
		return summary
	}
	incomplete := fmt.Sprintf("The audit is incomplete. Files or entries that could not be read: %d.", len(report.Errors))
	if len(report.Configs) == 0 {
		return incomplete
	}
	return summary + "\n" + incomplete
}
