package cli

import (
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mcpassay/mcpassay/audit"
	"github.com/mcpassay/mcpassay/cli/internal/ansi"
	"github.com/mcpassay/mcpassay/evidence"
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
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		var report audit.Report
		var err error
		if isPasted(args, cmd.ArgsLenAtDash() == 0) {
			report, err = audit.Ask(cmd.Context(), *options, args...)
		} else {
			report, err = audit.Run(cmd.Context(), *options, args)
		}
		if err != nil {
			return evidenceError(err)
		}
		if err := a.writeAudit(report, format()); err != nil {
			return unfinished(err)
		}
		return a.endAudit(report, func(s audit.Server) bool {
			return s.Fails() || failOn.value == "unverified" && s.Verdict != evidence.VerdictVerified
		})
	}
	return cmd
}

var configName = regexp.MustCompile(`(?i)^[^{]*\.(jsonc?|toml|ya?ml|code-workspace)$`)

// isPasted tells a command from paths, which may follow "--" too. A mistyped path must stay an error, and never become an unknown server.
func isPasted(args []string, afterDash bool) bool {
	isConfig := func(arg string) bool {
		info, err := os.Stat(arg)
		return arg == "-" || err == nil && (info.IsDir() || info.Mode()&0o111 == 0) || configName.MatchString(arg) && (err == nil || !strings.ContainsAny(arg, " \n") && !strings.Contains(arg, "://"))
	}
	switch {
	case !slices.ContainsFunc(args, func(arg string) bool { return !isConfig(arg) }):
		return false
	case len(args) == 1 && !strings.ContainsAny(args[0], " \n{:@"):
		return afterDash && launch.Typed(args...).Kind != launch.Local && strings.Contains(strings.Split(args[0], "/")[0], ".")
	case launch.Typed(args...).Kind != launch.Local:
		return afterDash || len(args) == 1
	}
	return afterDash && !isConfig(args[0])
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
