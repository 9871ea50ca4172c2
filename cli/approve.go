package cli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mcpassay/mcpassay/audit"
	"github.com/mcpassay/mcpassay/cli/internal/ansi"
	"github.com/mcpassay/mcpassay/internal/output/safetext"
)

func approveCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "approve --lock FILE [CONFIG...]",
		Short: "Add the servers in MCP client configs to a lock file",
		Long: `Add the servers in MCP client configs to a lock file, with their tools as the site shows them today.
Secrets that it can recognise are stored as ***, so read a new lock before you commit it.
A server that is critical or denied is refused, and the others are still approved.

CONFIG is a file or a project's folder, and - is standard input. Without one, the configs of the current folder and of the user are found.

Exit codes: 0 all are approved; 1 one is refused; 2 a file cannot be read; 3 the site or a service cannot be reached.`,
		Example: "  mcpassay approve --evidence https://mcp.example.com/ --lock mcp.lock team-configs/*.json",
	}
	options := a.evidenceFlags(cmd, "`FILE` to add the servers to (required)")
	a.liveFlag(cmd, options, a.config)
	prune := cmd.Flags().Bool("prune", false, "drop the approvals that none of these configs uses")
	cmd.RunE = func(cmd *cobra.Command, paths []string) error {
		if options.Lock == "" {
			return errors.New("--lock is required: the file to write, such as mcp.lock")
		}
		report, err := audit.Approve(cmd.Context(), *options, paths, *prune)
		switch {
		case err != nil:
			return evidenceError(err)
		case len(report.Configs)+len(report.Errors) == 0:
			return errors.New("no client's configuration was found in this folder or for this user; name the files to approve")
		case len(report.Configs) > 0:
			fmt.Fprint(a.stdout, approvals(report, options.Lock, ansi.For(a.stdout)))
		}
		return a.endAudit(report, func(s audit.Server) bool { return s.Approval == "refused" })
	}
	return cmd
}

// approvals words what changed in the lock, with what an audit would hold against it.
func approvals(report audit.Report, lock string, paint ansi.Painter) string {
	var b strings.Builder
	counts := map[string]int{}
	for _, s := range report.Servers {
		if counts[s.Approval]++; s.Approval == "unchanged" || s.Approval == "repeated" {
			continue
		}
		fmt.Fprintf(&b, "%-7s  %s: %s, %s\n", s.Approval, safetext.Cap(safetext.Line(s.Name), 40), s.Verdict, safetext.Line(auditSubject(s)))
		for _, flag := range s.Flags {
			if flag.Fails {
				flag.Fails = s.Approval == "refused"
				fmt.Fprintf(&b, "    %s\n", flagLine(flag, paint))
			}
		}
	}
	fmt.Fprintf(&b, "Added to %s: %d. Updated: %d. Unchanged: %d. Refused: %d.\n", safetext.Line(lock), counts["added"], counts["updated"], counts["unchanged"], counts["refused"])
	return b.String()
}
