package cli

import (
	"fmt"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/mcpassay/mcpassay/cli/internal/ansi"
	"github.com/mcpassay/mcpassay/cli/internal/report"
	"github.com/mcpassay/mcpassay/cli/internal/scan"
	"github.com/mcpassay/mcpassay/internal/output/safetext"
)

func scanCommand(a *app) *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "scan FILE-OR-FOLDER...",
		Short: "Run the two tool-safety checks on a tool list, a README, an archive or a folder, offline",
		Long: `Run the two tool-safety checks offline. Nothing in a file is run or unpacked to disk.

FILE is a tool list (.json: an array of tools, a tools/list result or the whole JSON-RPC reply, with any
"instructions" beside the tools), a README (.md, .txt, .rst) or a package archive (.tgz, .tar.gz, .whl, .mcpb).
A FOLDER is read as source, and each server in it gets a result of its own.

Exit codes: 0 no check fails; 1 one does; 2 a file cannot be read.`,
		Example: `  mcpassay scan tools.json README.md
  mcpassay scan .
  npm pack && mcpassay scan --json *.tgz`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, paths []string) error {
			// Little stays alive from one file to the next, so by default the collector would run all the time.
			defer debug.SetGCPercent(debug.SetGCPercent(300))
			var outcome error
			unread := 0
			for _, path := range paths {
				results, err := scan.Path(cmd.Context(), path, a.now)
				if err != nil {
					a.warn(err)
					unread++
				}
				for _, result := range results {
					if err := a.reportScan(result, asJSON); err != nil {
						return unfinished(err)
					}
					if anyFails(result.Checks) {
						outcome = errFindings
					}
				}
			}
			if unread > 0 {
				return errReported
			}
			return outcome
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print a line of JSON for each file")
	return cmd
}

func (a *app) reportScan(result scan.Result, asJSON bool) error {
	if asJSON {
		return safetext.WriteJSON(a.stdout, result, "")
	}
	_, err := fmt.Fprint(a.stdout, report.Scan(result, ansi.For(a.stdout)))
	return err
}
