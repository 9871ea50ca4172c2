package cli

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/mcpassay/mcpassay/cli/internal/branch"
	"github.com/mcpassay/mcpassay/cli/internal/jobsummary"
	"github.com/mcpassay/mcpassay/cli/internal/publish"
	"github.com/mcpassay/mcpassay/internal/web"
)

func recordsCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "records",
		Short: "Keep the records on a git branch, and merge the work of shards",
		Long: `Keep the records on the remote "origin" of the current git repository. The branch "records" holds the newest,
and "records-published" those last published. Each is a single commit, so neither grows with time.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	var published string
	push := &cobra.Command{
		Use:   "push",
		Short: "Save the records to the branch, unless it has moved since the pull",
		Args:  cobra.NoArgs,
		RunE: a.onBranch(func(ctx context.Context, b *branch.Branch, _ []string) error {
			return a.pushRecords(ctx, b, published)
		}),
	}
	push.Flags().StringVar(&published, "published", "", "note that the site in `DIR` is now live, so that the next is compared with it")
	cmd.AddCommand(push, &cobra.Command{
		Use:   "pull",
		Short: "Fill an empty data folder from the branch",
		Args:  cobra.NoArgs,
		RunE:  a.onBranch(a.pullRecords),
	}, &cobra.Command{
		Use:   "export DIR",
		Short: "Copy the records that have changed since the pull into DIR",
		Args:  cobra.ExactArgs(1),
		RunE:  a.onBranch(a.exportRecords),
	}, &cobra.Command{
		Use:   "merge DIR...",
		Short: "Take in each shard's export, and print the run's summary as Markdown",
		Long: `Take in each shard's export. One that is missing or out of date is reported and passed over.
The summary is made from DIR/summary.json, which "crawl --summary" writes.`,
		Args: cobra.MinimumNArgs(1),
		RunE: a.onBranch(a.mergeRecords),
	})
	return cmd
}

func (a *app) onBranch(run func(context.Context, *branch.Branch, []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		b, err := branch.Open(cmd.Context(), a.dataDir)
		if err != nil {
			return err
		}
		if err = run(cmd.Context(), b, args); errors.Is(err, branch.ErrOccupied) || errors.Is(err, branch.ErrNotPulled) {
			return err
		}
		return unfinished(err)
	}
}

func (a *app) pullRecords(ctx context.Context, b *branch.Branch, _ []string) error {
	from, err := b.Pull(ctx)
	switch {
	case err != nil:
		return err
	case from == "":
		fmt.Fprintln(a.stdout, "The remote has no records yet.")
	default:
		fmt.Fprintf(a.stdout, "Pulled the branch %s.\n", from)
	}
	return nil
}

func (a *app) pushRecords(ctx context.Context, b *branch.Branch, site string) error {
	if site != "" {
		if err := (publish.Site{Dir: site, Data: a.dataDir}).MarkPublished(); err != nil {
			return err
		}
	}
	if err := b.Push(ctx, site != "", 4*web.New(a.network).Backoff()); err != nil {
		return err
	}
	fmt.Fprintln(a.stdout, "Pushed the records.")
	return nil
}

func (a *app) exportRecords(ctx context.Context, b *branch.Branch, args []string) error {
	n, err := b.Export(ctx, args[0])
	if err == nil {
		fmt.Fprintf(a.stdout, "Records exported: %d\n", n)
	}
	return err
}

func (a *app) mergeRecords(ctx context.Context, b *branch.Branch, dirs []string) error {
	var report jobsummary.Report
	for _, dir := range dirs {
		shard := filepath.Base(dir)
		switch rejected, err := b.Merge(ctx, dir); {
		case errors.Is(err, branch.ErrNoExport), errors.Is(err, branch.ErrOutdated):
			a.warn(fmt.Errorf("%s: %w", dir, err))
			report.Note(shard, "%v", err)
		case err != nil:
			return err
		default:
			for _, cause := range rejected {
				a.warn(cause)
			}
			if len(rejected) > 0 {
				report.Note(shard, "unreadable records that were not merged: %d", len(rejected))
			}
			report.Add(shard, filepath.Join(dir, "summary.json"))
		}
	}
	_, err := fmt.Fprint(a.stdout, report.Markdown())
	return err
}
