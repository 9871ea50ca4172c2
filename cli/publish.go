package cli

import (
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/mcpassay/mcpassay/cli/internal/publish"
)

func publishCommand(a *app) *cobra.Command {
	var (
		dir               string
		dryRun, allowLoss bool
	)
	cmd := &cobra.Command{
		Use:   "publish {DESTINATION | --dry-run}",
		Short: "Check that the built site is fit to publish, and upload it with rclone",
		Long: `Check that the built site is fit to publish, and upload what changed to DESTINATION, which is any rclone path
that is empty or holds an earlier site. For a host that deploys by other means, --dry-run only checks.

A site is refused when it is over the limits of site.host, or has suddenly lost many of the marks or listings
that were last published.

Exit codes: 0 done; 2 bad usage or input; 3 refused, or the upload failed.`,
		Example: `  mcpassay publish --dry-run
  mcpassay publish :s3:my-bucket`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if !dryRun && (len(args) == 0 || args[0] == "") {
				return errors.New("give a DESTINATION for rclone, or --dry-run to check only")
			}
			site := publish.Site{Dir: dir, Data: a.dataDir}
			if err := a.checkSite(site, allowLoss); err != nil || dryRun {
				return err
			}
			if err := site.Upload(cmd.Context(), args[0]); err != nil {
				return unfinished(err)
			}
			fmt.Fprintln(a.stdout, "Uploaded.")
			return unfinished(site.MarkPublished())
		},
	}
	cmd.Flags().StringVar(&dir, "site", defaultOut, "`DIR` of the built site")
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "check, and upload nothing")
	cmd.Flags().BoolVar(&allowLoss, "allow-loss", false, "publish despite a mass loss of marks or listings")
	return cmd
}

func (a *app) checkSite(site publish.Site, allowLoss bool) error {
	cfg, err := a.config()
	if err != nil {
		return err
	}
	r, err := site.Check(cfg.Site, allowLoss)
	if errors.Is(err, publish.ErrRefused) {
		return unfinished(err)
	}
	if err != nil {
		return err
	}
	fmt.Fprintf(a.stdout, "The site fits %s: %d files, %.1f MB.\n", cfg.Site.Host, r.Files, float64(r.Bytes)/1e6)
	if r.Since.IsZero() {
		fmt.Fprintln(a.stdout, "There is no earlier publication to compare it with.")
		return nil
	}
	fmt.Fprintf(a.stdout, "Lost since %s: %d of %d marks, %d of %d listings.\n",
		r.Since.Format(time.DateOnly), r.Marks.Lost, r.Marks.Had, r.Listings.Lost, r.Listings.Had)
	return nil
}
