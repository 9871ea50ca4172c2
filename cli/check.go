package cli

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/mcpassay/mcpassay/cli/internal/ansi"
	"github.com/mcpassay/mcpassay/cli/internal/report"
	"github.com/mcpassay/mcpassay/crawler"
	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/output/safetext"
)

func checkCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "check TARGET",
		Short: "Run all checks, live, on one server",
		Long: `Run all checks, live, on one server. It runs the crawl's own code, needs no token, and writes nothing.

TARGET is a registry name, npm:NAME[@VERSION], pypi:NAME[==VERSION], nuget:ID, cargo:NAME, oci:IMAGE, a GitHub URL,
an endpoint URL, a server.json, or a project's folder before its release, whose package checks are skipped.

Exit codes: 0 no findings; 1 findings; 2 bad input; 3 a service could not be asked.`,
		Example: `  mcpassay check io.github.acme/notes
  mcpassay check npm:@acme/notes-mcp@1.4.2
  mcpassay check --format sarif . > mcpassay.sarif`,
		Args: cobra.ExactArgs(1),
	}
	format := formatFlag(cmd, "text", "json", "markdown", "sarif")
	failOn := choiceFlag(cmd, "fail-on", "`WHAT` exits 1: any failed check, or only the verdict \"Not verified\"", "check", "verdict")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		cfg, err := a.config()
		if err != nil {
			return err
		}
		record, err := crawler.Check(cmd.Context(), a.crawlerOptions(cfg), args[0])
		if err != nil {
			return crawlerError(err)
		}
		switch format() {
		case "json":
			err = safetext.WriteJSON(a.stdout, record, "  ")
		case "sarif":
			err = report.SARIF(record, args[0]).Write(a.stdout)
		case "markdown":
			_, err = fmt.Fprint(a.stdout, report.Markdown(record))
		default:
			_, err = fmt.Fprint(a.stdout, report.Text(record, ansi.For(a.stdout)))
		}
		switch result := record.Latest(); {
		case err != nil:
			return unfinished(err)
		case record.Pending != nil:
			return unfinished(errors.New("some checks could not be run; this says nothing about the server"))
		case result.Verdict == evidence.VerdictNotVerified, failOn.value == "check" && anyFails(result.Checks):
			return errFindings
		}
		return nil
	}
	return cmd
}

func anyFails(all []evidence.Check) bool {
	return slices.ContainsFunc(all, func(c evidence.Check) bool { return c.Status == evidence.Fail })
}
