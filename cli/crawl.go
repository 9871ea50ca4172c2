package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"runtime/debug"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mcpassay/mcpassay/cli/internal/ansi"
	"github.com/mcpassay/mcpassay/cli/internal/report"
	"github.com/mcpassay/mcpassay/crawler"
	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/config"
	"github.com/mcpassay/mcpassay/internal/files/atomicfile"
)

// softMemoryLimit makes the garbage collector work harder before a crawl and its workers pass 1 GB. GOMEMLIMIT overrides it.
const softMemoryLimit = 650 << 20

// crawlFlags are the flags that crawl and run share.
type crawlFlags struct {
	scope          crawler.Scope
	shard, summary string
}

func crawlCommand(a *app) *cobra.Command {
	var flags crawlFlags
	cmd := &cobra.Command{
		Use:   "crawl",
		Short: "Check the servers that are due and write their records",
		Long: `Check the servers that are due and write their records. A server is due when it is new, weekly, and when its
listing, README, package or review has changed. GitHub's token is taken from GITHUB_TOKEN.

Servers that a service's outage leaves pending are counted, and do not change the exit code.`,
		Example: `  mcpassay crawl --limit 20
  mcpassay crawl --only io.github.acme/notes --force
  mcpassay crawl --shard 2/4 --max-duration 5h`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			cfg, err := a.config()
			if err == nil {
				_, err = a.crawl(cmd.Context(), cfg, flags)
			}
			return err
		},
	}
	flags.add(cmd)
	return cmd
}

func (f *crawlFlags) add(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.IntVar(&f.scope.Limit, "limit", 0, "check at most `N` servers")
	flags.StringVar(&f.scope.Only, "only", "", "take only the server with this `NAME`")
	flags.BoolVar(&f.scope.Force, "force", false, "check servers that are not due as well")
	flags.StringVar(&f.shard, "shard", "", "take only part `I/N` of the catalogue, counting from 1")
	flags.DurationVar(&f.scope.MaxDuration, "max-duration", 0, "end cleanly after this `DURATION`, such as 5h; the next run carries on")
	flags.StringVar(&f.summary, "summary", "", "also write the summary as JSON to `FILE`")
}

func (f *crawlFlags) parse() (crawler.Scope, error) {
	scope := f.scope
	if scope.Limit < 0 || scope.MaxDuration < 0 {
		return scope, errors.New("--limit and --max-duration must not be negative")
	}
	if f.shard != "" {
		index, count, _ := strings.Cut(f.shard, "/")
		scope.Shard, _ = strconv.Atoi(index)
		scope.Shards, _ = strconv.Atoi(count)
		if scope.Shard < 1 || scope.Shard > scope.Shards {
			return scope, fmt.Errorf("--shard: %q is not I/N with I from 1 to N, such as 2/4", f.shard)
		}
	}
	return scope, nil
}

func (a *app) crawlerOptions(cfg config.Config) crawler.Options {
	return crawler.Options{
		Config: cfg, Token: strings.TrimSpace(os.Getenv("GITHUB_TOKEN")), Now: a.now, Network: a.network,
		Warn: a.warn, Progress: a.progress("Checking"),
	}
}

// crawl runs a crawl and reports it. partial is set when a source failed but there are records to show.
func (a *app) crawl(ctx context.Context, cfg config.Config, flags crawlFlags) (partial bool, err error) {
	scope, err := flags.parse()
	if err != nil {
		return false, err
	}
	if beside := filepath.Join(cfg.Dir, "data", "reviews.toml"); a.dataDir == defaultData && isOtherFile(beside, filepath.Join(a.dataDir, "reviews.toml")) {
		a.warn(fmt.Errorf("%s is not read, because the data folder is ./data; give --data to use it", beside))
	}
	if debug.SetMemoryLimit(-1) == math.MaxInt64 {
		defer debug.SetMemoryLimit(debug.SetMemoryLimit(softMemoryLimit))
	}
	options := a.crawlerOptions(cfg)
	summary, err := crawler.Crawl(ctx, options, evidence.Store{Dir: a.dataDir}, scope)
	if summary.Verdicts == nil {
		return false, crawlerError(err)
	}
	fmt.Fprint(a.stdout, report.Crawl(summary, ansi.For(a.stdout)))
	if summary.Stopped == "quota" && options.Token == "" {
		fmt.Fprintln(a.stdout, "GitHub allows 60 requests an hour without a token. Set GITHUB_TOKEN to check thousands of servers in a run.")
	}
	if flags.summary != "" {
		data, encodeErr := json.MarshalIndent(summary, "", "  ")
		err = errors.Join(err, encodeErr, atomicfile.Write(flags.summary, append(data, '\n')))
	}
	return summary.Incomplete && len(summary.Verdicts) > 0, crawlerError(err)
}

// isOtherFile reports whether the first file exists and is not the second.
func isOtherFile(first, second string) bool {
	a, err := os.Stat(first)
	b, _ := os.Stat(second)
	return err == nil && !os.SameFile(a, b)
}

func crawlerError(err error) error {
	if errors.Is(err, crawler.ErrInput) {
		return err
	}
	return unfinished(err)
}
