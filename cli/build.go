package cli

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/mcpassay/mcpassay/crawler"
	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/config"
	"github.com/mcpassay/mcpassay/site"
)

const defaultOut = "public"

func buildCommand(a *app) *cobra.Command {
	var out string
	cmd := &cobra.Command{
		Use:   "build",
		Short: "Render the site from the records",
		Long: `Render the site from the records. The earlier site stays whole until the new one is complete.

Files in content/ and layouts/, beside the configuration, override the built-in ones.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			cfg, err := a.config()
			if err != nil {
				return err
			}
			_, _, noSite := site.Preview(out)
			if _, err := os.Stat(a.dataDir); err != nil && noSite == nil {
				return fmt.Errorf("--data: %w\nThe site in %s is left as it is", err, out)
			}
			store := evidence.Store{Dir: a.dataDir}
			crawler.Review(store, a.now, a.warn)
			return a.build(cmd.Context(), cfg, store, out, false)
		},
	}
	cmd.Flags().StringVar(&out, "out", defaultOut, "`DIR` of the site: new, empty, or an earlier build")
	return cmd
}

// build renders the site and prints a summary.
func (a *app) build(ctx context.Context, cfg config.Config, store evidence.Store, out string, fictional bool) error {
	summary, err := site.Build(ctx, site.Options{
		Config: cfg, Builtin: a.builtin, Store: store, Out: out, Now: a.now, Fictional: fictional,
		Warn: a.warn, Progress: a.progress("Building"),
	})
	if errors.Is(err, site.ErrForeignFolder) || errors.Is(err, site.ErrSources) {
		return err
	}
	if err != nil {
		return unfinished(err)
	}
	servers := "servers"
	if summary.Servers == 1 {
		servers = "server"
	}
	fmt.Fprintf(a.stdout, "Built %s: %d %s, %d pages, %d files, %.1f MB\n",
		out, summary.Servers, servers, summary.Pages, summary.Files, float64(summary.Bytes)/1e6)
	if summary.Unreadable > 0 {
		fmt.Fprintf(a.stdout, "Unreadable records left out: %d\n", summary.Unreadable)
	}
	return nil
}
