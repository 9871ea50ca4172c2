package cli

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/mcpassay/mcpassay/cli/internal/ansi"
	"github.com/mcpassay/mcpassay/cli/internal/report"
	"github.com/mcpassay/mcpassay/crawler"
	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/output/diagnosis"
	"github.com/mcpassay/mcpassay/internal/output/safetext"
)

func doctorCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Test the configuration, the token and each service",
		Long: `Test the configuration, the token and each service. Each is asked for one well-known thing, through the crawl's own
clients, and nothing is written. GitHub's token is taken from GITHUB_TOKEN, and is never shown.

Exit codes: 0 a crawl can run, perhaps with warnings; 2 bad configuration; 3 a service is not usable.`,
		Example: `  mcpassay doctor
  mcpassay doctor --json --timeout 1m`,
		Args: cobra.NoArgs,
	}
	format := formatFlag(cmd, "text", "json")
	timeout := cmd.Flags().Duration("timeout", 30*time.Second, "give up on a service after this `DURATION`")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if *timeout <= 0 {
			return errors.New("--timeout must be positive")
		}
		cfg, err := a.config()
		if err != nil {
			return err
		}
		ctx, cancel := context.WithTimeout(cmd.Context(), *timeout)
		defer cancel()
		found, err := crawler.Doctor(ctx, a.crawlerOptions(cfg), evidence.Store{Dir: a.dataDir})
		switch {
		case err != nil:
			return crawlerError(err)
		case cmd.Context().Err() != nil:
			return unfinished(errors.New("interrupted"))
		case format() == "json":
			err = safetext.WriteJSON(a.stdout, found, "  ")
		default:
			_, err = fmt.Fprint(a.stdout, report.Doctor(found, ansi.For(a.stdout)))
		}
		switch {
		case err != nil:
			return unfinished(err)
		case found.Misconfigured():
			return errors.New("a crawl cannot run with these files")
		case found.Count(diagnosis.Failed) > 0:
			return unfinished(errors.New("not every service is usable"))
		}
		return nil
	}
	return cmd
}
