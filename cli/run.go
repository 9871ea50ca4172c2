package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/mcpassay/mcpassay/evidence"
)

func runCommand(a *app) *cobra.Command {
	var flags crawlFlags
	var out string
	cmd := &cobra.Command{
		Use:   "run",
		Short: "Crawl, then build",
		Long:  "Crawl, then build. When a source of listings fails, the site is still built from the records, and the exit code tells.",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			cfg, err := a.config()
			if err != nil {
				return err
			}
			partial, err := a.crawl(cmd.Context(), cfg, flags)
			if err != nil && (!partial || cmd.Context().Err() != nil) {
				return err
			}
			return errors.Join(err, a.build(cmd.Context(), cfg, evidence.Store{Dir: a.dataDir}, out, false))
		},
	}
	flags.add(cmd)
	cmd.Flags().StringVar(&out, "out", defaultOut, "`DIR` of the site: new, empty, or an earlier build")
	return cmd
}
