package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/mcpassay/mcpassay/cli/internal/ansi"
	"github.com/mcpassay/mcpassay/cli/internal/report"
	"github.com/mcpassay/mcpassay/cli/internal/scan"
	"github.com/mcpassay/mcpassay/internal/output/safetext"
)

func scanCommand(a *app) *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "scan FILE...",
		Short: "Run the two tool-safety checks on a tool list, a README or a package archive, offline",
		Long: `Run the two tool-safety checks offline. Nothing in a file is run or unpacked to disk.

FILE is a tool list (.json: an array of tools, a tools/list result or the whole JSON-RPC reply),
a README (.md, .txt, .rst) or a package archive (.tgz, .tar.gz, .whl, .mcpb).

Exit codes: 0 no check fails; 1 one does; 2 a file cannot be read.`,
		Example: `  mcpassay scan tools.json README.md
  npm pack && mcpassay scan --json *.tgz`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(_ *cobra.Command, paths []string) error {
			var outcome error
			unread := 0
			for _, path := range paths {
				result, err := scan.File(path, a.now)
				if err != nil {
					a.warn(err)
					unread++
					continue
				}
				if asJSON {
					err = safetext.WriteJSON(a.stdout, result, "")
				} else {
					_, err = fmt.Fprint(a.stdout, report.Scan(result, ansi.For(a.stdout)))
				}
				if err != nil {
					return unfinished(err)
				}
				if anyFails(result.Checks) {
					outcome = errFindings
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
