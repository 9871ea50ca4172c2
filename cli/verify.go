package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/mcpassay/mcpassay/checks"
	"github.com/mcpassay/mcpassay/cli/internal/verify"
	"github.com/mcpassay/mcpassay/internal/output/safetext"
)

func verifyCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "verify [FILE-OR-DIR...]",
		Short: "Recompute the scores and verdicts of records from their checks",
		Long: `Recompute the score and verdict of every result from its checks, and hold the checks' ids, order, weights
and points against its method. This shows that a record is consistent, not that its observations are true.

Give records, such as a downloaded evidence.json, or folders of them. The default is the data folder.

Exit codes: 0 all agree; 1 a mismatch; 2 a file cannot be read, or a result is of an unknown method.`,
		Example: `  mcpassay verify
  mcpassay verify evidence.json`,
		RunE: func(cmd *cobra.Command, paths []string) error {
			if len(paths) == 0 {
				paths = []string{a.dataDir}
			}
			return a.verify(cmd.Context(), paths)
		},
	}
}

type verifyCounts struct{ records, results, mismatched, unreadable int }

func (a *app) verify(ctx context.Context, paths []string) error {
	var n verifyCounts
	for _, path := range paths {
		files, err := verify.Files(path)
		if err != nil {
			n.unreadable++
			a.warn(err)
		}
		for _, file := range files {
			if err := ctx.Err(); err != nil {
				return unfinished(err)
			}
			a.verifyFile(file, &n)
		}
	}
	fmt.Fprintf(a.stdout, "Records: %d, results: %d, mismatched: %d\n", n.records, n.results, n.mismatched)
	switch {
	case n.unreadable > 0:
		return fmt.Errorf("paths or results that could not be verified: %d", n.unreadable)
	case n.mismatched > 0:
		return errFindings
	}
	return nil
}

func (a *app) verifyFile(file string, n *verifyCounts) {
	record, err := verify.Read(file)
	if err != nil {
		n.unreadable++
		a.warn(err)
		return
	}
	n.records++
	for i, result := range record.Results {
		n.results++
		faults, err := checks.Verify(result)
		if err != nil {
			n.unreadable++
			a.warn(fmt.Errorf("%s: results[%d]: %w", file, i, err))
		}
		n.mismatched += min(1, len(faults))
		for _, fault := range faults {
			fmt.Fprintln(a.stdout, safetext.Line(fmt.Sprintf("%s: results[%d]: %s", file, i, fault)))
		}
	}
}
