package cli

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/mcpassay/mcpassay/audit"
	"github.com/mcpassay/mcpassay/cli/internal/ansi"
)

func auditCommand(a *app) *cobra.Command {
	var options audit.Options
	var format func() string
	cmd := &cobra.Command{
		Use:   "audit --evidence DIR-OR-URL [CONFIG...]",
		Short: "Hold the servers in MCP client configs against a site's evidence",
		Long: `Hold the servers in MCP client configs against a site's evidence. No server is started or contacted,
only the site's list of subjects is downloaded, and no secret is printed.

CONFIG is a file or a project's folder. Without one, the configs of the current folder and of the user are found.

Exit codes: 0 every server meets the policy; 1 one does not; 2 a file cannot be read; 3 the site cannot be reached.`,
		Example: `  mcpassay audit --evidence https://mcp.example.com/
  mcpassay audit --evidence public --policy policy.toml --format sarif .mcp.json`,
		RunE: func(cmd *cobra.Command, paths []string) error {
			options.Now = a.now
			report, err := audit.Run(cmd.Context(), options, paths)
			if err != nil {
				return evidenceError(err)
			}
			return a.reportAudit(report, format())
		},
	}
	a.evidenceFlags(cmd, &options)
	format = formatFlag(cmd, "table", "json", "sarif")
	return cmd
}

// evidenceFlags adds the flags that audit and allowlist share.
func (a *app) evidenceFlags(cmd *cobra.Command, options *audit.Options) {
	options.Warn = a.warn
	cmd.Flags().StringVar(&options.Evidence, "evidence", "", "the site, as a `DIR-OR-URL` or its subjects or index file (required)")
	cmd.Flags().StringVar(&options.Policy, "policy", "", "TOML `FILE` that says which servers are accepted")
	cmd.PreRunE = func(*cobra.Command, []string) error {
		if options.Evidence == "" {
			return errors.New("--evidence is required: the URL of an mcpassay site, its folder, or its subjects or index file")
		}
		return nil
	}
}

func evidenceError(err error) error {
	if errors.Is(err, audit.ErrUnavailable) {
		return unfinished(err)
	}
	return err
}

func (a *app) reportAudit(report audit.Report, format string) error {
	var err error
	switch format {
	case "json":
		err = report.WriteJSON(a.stdout)
	case "sarif":
		err = report.WriteSARIF(a.stdout)
	default:
		_, err = fmt.Fprint(a.stdout, auditTable(report, ansi.For(a.stdout)))
	}
	switch {
	case err != nil:
		return unfinished(err)
	case len(report.Errors) > 0:
		last := len(report.Errors) - 1
		for _, cause := range report.Errors[:last] {
			a.warn(errors.New(cause))
		}
		return errors.New(report.Errors[last])
	case slices.ContainsFunc(report.Servers, audit.Server.Fails):
		return errFindings
	}
	return nil
}
