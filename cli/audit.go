package cli

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/mcpassay/mcpassay/audit"
	"github.com/mcpassay/mcpassay/cli/internal/ansi"
	"github.com/mcpassay/mcpassay/internal/subject/launch"
)

func auditCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "audit [CONFIG... | - | -- COMMAND...]",
		Short: "Hold a command, or the servers in MCP client configs, against a site's evidence",
		Long: `Hold a command, or the servers in MCP client configs, against a site's evidence. No server is started,
the site is asked only for whole files, and no secret is printed.

CONFIG is a file or a project's folder, and - is standard input. Without one, the configs of the current folder and
of the user are found. COMMAND is a launcher line, a client's "mcp add" line, an image, an address or a package's web page.

Exit codes: 0 every server meets the policy; 1 one does not; 2 a file cannot be read; 3 the site or a service cannot be reached.`,
		Example: `  export MCPASSAY_EVIDENCE=https://mcp.example.com/
  mcpassay audit -- npx -y @acme/notes-mcp
  mcpassay audit --live
  mcpassay audit --lock mcp.lock --format sarif . > audit.sarif`,
	}
	options := a.evidenceFlags(cmd, "`FILE` of approved servers; any other, and any whose tools have changed, fails")
	a.liveFlag(cmd, options, a.config)
	format := formatFlag(cmd, "table", "json", "sarif", "listings")
	failOn := choiceFlag(cmd, "fail-on", "`WHAT` exits 1: a server that fails the policy, or also any that is not Verified", "policy", "unverified")
	cmd.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		if first := cmd.Flags().Arg(0); launch.IsLauncher(first) {
			return fmt.Errorf("put \"--\" before a command: mcpassay audit -- %s", first+" ...")
		}
		return cmd.Root().FlagErrorFunc()(cmd, err)
	})
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		var report audit.Report
		options.OnlyVerified = failOn.value == "unverified"
		pasted, err := isPasted(args, cmd.ArgsLenAtDash() == 0)
		switch {
		case err != nil:
		case options.OnlyVerified && cmd.ArgsLenAtDash() == 0 && len(args) == 0:
			err = errors.New(`no command follows "--"`)
		case pasted:
			report, err = audit.Ask(cmd.Context(), *options, args...)
		default:
			report, err = audit.Run(cmd.Context(), *options, args)
		}
		if err != nil {
			return evidenceError(err)
		}
		if err := a.writeAudit(report, format()); err != nil {
			return unfinished(err)
		}
		if options.OnlyVerified && len(report.Servers)+len(report.Errors) == 0 {
			return errors.New("no server was found, so none is Verified")
		}
		return a.endAudit(report, audit.Server.Fails)
	}
	return cmd
}

func (a *app) writeAudit(report audit.Report, format string) error {
	var text string
	switch paint := ansi.For(a.stdout); {
	case format == "json":
		return report.WriteJSON(a.stdout)
	case format == "sarif":
		return report.WriteSARIF(a.stdout)
	case format == "listings":
		return report.WriteListings(a.stdout)
	case len(report.Servers) == 1 && report.Servers[0].Line == 0:
		text = auditAnswer(report.Servers[0], paint)
	default:
		text = auditTable(report, paint)
	}
	_, err := fmt.Fprint(a.stdout, text)
	return err
}

// endAudit says what could not be read or checked, and gives the exit code.
func (a *app) endAudit(report audit.Report, fails func(audit.Server) bool) error {
	for _, cause := range slices.Concat(report.Unchecked, report.Errors) {
		a.warn(errors.New(cause))
	}
	switch {
	case len(report.Errors) > 0:
		return errReported
	case slices.ContainsFunc(report.Servers, fails):
		return errFindings
	case len(report.Unchecked) > 0:
		return unfinished(errors.New("not every server could be checked live"))
	}
	return nil
}
