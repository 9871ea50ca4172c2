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
)

// auditTable words a report: for each config a row a server, with its flags below it.
func auditTable(report audit.Report, paint ansi.Painter) string {
	var b strings.Builder
	for _, config := range report.Configs {
		fmt.Fprintln(&b, paint(ansi.Bold, safetext.Line(config)))
		servers := slices.DeleteFunc(slices.Clone(report.Servers), func(s audit.Server) bool { return s.Config != config })
		if len(servers) == 0 {
			fmt.Fprintln(&b, paint(ansi.Dim, "  no servers"))
		}
		auditRows(&b, servers, paint)
		fmt.Fprintln(&b)
	}
	return b.String() + auditSummary(report) + "\n"
}

func auditRows(b *strings.Builder, servers []audit.Server, paint ansi.Painter) {
	name := func(s audit.Server) string { return safetext.Cap(safetext.Line(s.Name), 40) }
	nameWidth, verdictWidth := 0, 0
	for _, s := range servers {
		nameWidth, verdictWidth = max(nameWidth, runewidth.StringWidth(name(s))), max(verdictWidth, len(s.Verdict))
	}
	tones := map[evidence.Verdict]ansi.Style{evidence.VerdictVerified: ansi.Green, evidence.VerdictNotVerified: ansi.Red}
	for _, s := range servers {
		verdict := paint(cmp.Or(tones[s.Verdict], ansi.Dim), fmt.Sprintf("%-*s", verdictWidth, s.Verdict))
		fmt.Fprintf(b, "  %s  %s  %-6s  %s\n", runewidth.FillRight(name(s), nameWidth), verdict, s.Kind, safetext.Line(auditSubject(s)))
		for _, flag := range s.Flags {
			label, text := paint(ansi.Yellow, "warn  "), flag.Code+": "+flag.Message
			if flag.Fails {
				label = paint(ansi.Red, "FAIL  ")
			} else if flag.Waiver != "" {
				label, text = paint(ansi.Dim, "waived"), text+"; "+flag.Waiver
			}
			fmt.Fprintf(b, "    %s %s\n", label, safetext.Line(text))
		}
	}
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
	if s.Project != "" {
		subject += ", in " + s.Project
	}
	return subject
}

func auditSummary(report audit.Report) string {
	if len(report.Configs)+len(report.Errors) == 0 {
		return "No client's configuration was found in this folder or for this user. Name the files to audit."
	}
	verified, failing := 0, 0
	for _, s := range report.Servers {
		if s.Verdict == evidence.VerdictVerified {
			verified++
		}
		if s.Fails() {
			failing++
		}
	}
	summary := fmt.Sprintf("Servers: %d. Verified: %d. Failing the policy: %d.", len(report.Servers), verified, failing)
	if len(report.Errors) == 0 {
		return summary
	}
	incomplete := fmt.Sprintf("The audit is incomplete. Files or entries that could not be read: %d.", len(report.Errors))
	if len(report.Configs) == 0 {
		return incomplete
	}
	return summary + "\n" + incomplete
}
