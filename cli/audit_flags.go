package cli

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mcpassay/mcpassay/audit"
	"github.com/mcpassay/mcpassay/crawler"
	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/config"
)

// evidenceFlags adds the flags of every command that asks a site. The options are complete once the command runs.
func (a *app) evidenceFlags(cmd *cobra.Command, lockUsage string) *audit.Options {
	options := &audit.Options{Warn: a.warn, Stdin: os.Stdin}
	cmd.Flags().StringVar(&options.Evidence, "evidence", "", "the site, as a `DIR-OR-URL` or its subjects or index file (default $MCPASSAY_EVIDENCE)")
	cmd.Flags().StringVar(&options.Policy, "policy", "", "TOML `FILE` that says which servers are accepted")
	cmd.Flags().StringVar(&options.Lock, "lock", "", lockUsage)
	cmd.PreRunE = func(*cobra.Command, []string) error {
		options.Now, options.Cache = a.now, os.Getenv("MCPASSAY_CACHE")
		if dir, err := os.UserCacheDir(); err == nil && options.Cache == "" {
			options.Cache = filepath.Join(dir, "mcpassay")
		}
		if options.Evidence = cmp.Or(options.Evidence, strings.TrimSpace(os.Getenv("MCPASSAY_EVIDENCE"))); options.Evidence == "" && options.Live == nil {
			return errors.New("--evidence is required, or MCPASSAY_EVIDENCE: the URL of an mcpassay site, its folder, or its subjects or index file")
		}
		return nil
	}
	return options
}

func (a *app) liveFlag(cmd *cobra.Command, options *audit.Options, load func() (config.Config, error)) {
	live := cmd.Flags().Bool("live", false, "check what the site does not know, now; the registries, GitHub, OSV and each endpoint learn of it")
	next := cmd.PreRunE
	cmd.PreRunE = func(cmd *cobra.Command, args []string) error {
		if *live {
			cfg, err := load()
			if err != nil {
				return err
			}
			options.Live = func(ctx context.Context, target string) (*evidence.Record, error) {
				o := a.crawlerOptions(cfg)
				o.Now = a.clock()
				return crawler.Check(ctx, o, target)
			}
		}
		return next(cmd, args)
	}
}

func evidenceError(err error) error {
	if errors.Is(err, audit.ErrUnavailable) {
		return unfinished(err)
	}
	return err
}
