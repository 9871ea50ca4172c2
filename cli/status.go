package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/mcpassay/mcpassay/cli/internal/report"
	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/output/safetext"
	"github.com/mcpassay/mcpassay/internal/runlog"
)

func statusCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "status",
		Short: "Say how old the records are, and which servers have been pending for over 7 days",
		Long: `Say how old the records are, and which servers have been pending for over 7 days, by cause. It reads only
the data folder.

Exit codes: 0 at most 2% of the listed servers have waited that long; 1 more have; 2 there are no records.`,
		Args: cobra.NoArgs,
	}
	format := formatFlag(cmd, "text", "json", "markdown")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		health, err := a.health(cmd.Context())
		if err != nil {
			return err
		}
		if format() == "json" {
			err = safetext.WriteJSON(a.stdout, health, "  ")
		} else {
			_, err = fmt.Fprint(a.stdout, report.Health(health, a.now, format() == "markdown"))
		}
		if err == nil && health.Unwell() {
			return errFindings
		}
		return unfinished(err)
	}
	return cmd
}

func (a *app) health(ctx context.Context) (*runlog.Health, error) {
	store := evidence.Store{Dir: a.dataDir}
	slugs, err := store.Slugs()
	if err != nil {
		return nil, err
	} else if len(slugs) == 0 {
		return nil, fmt.Errorf("%s: holds no records; crawl first, or give --data", a.dataDir)
	}
	var health runlog.Health
	for _, slug := range slugs {
		if err := ctx.Err(); err != nil {
			return nil, unfinished(err)
		}
		record, err := store.Read(slug)
		if err != nil {
			// A crawl leaves such a record alone, so its server waits until the operator mends it.
			a.warn(err)
			record = &evidence.Record{Pending: &evidence.Pending{Code: "record_unreadable"}}
		}
		health.Add(record, a.now)
	}
	health.Settle()
	return &health, nil
}
