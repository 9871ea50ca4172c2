package cli

import (
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/mcpassay/mcpassay/cli/internal/scaffold"
	"github.com/mcpassay/mcpassay/internal/version"
)

func initCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "init [DIR]",
		Short: "Start a directory of your own in an empty folder",
		Long: `Write a commented configuration, a sample listing, the reviews file, the daily workflow and the issue forms
into DIR (default the current folder). It must be new, or empty but for .git. Nothing is ever overwritten.`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			dir := "."
			if len(args) == 1 {
				dir = filepath.Clean(args[0])
			}
			if err := scaffold.Write(a.builtin, dir, version.String()); err != nil {
				return err
			}
			for _, name := range scaffold.Files {
				fmt.Fprintln(a.stdout, "Wrote", filepath.Join(dir, name))
			}
			fmt.Fprint(a.stdout, `
Next, in that folder:
  1. Edit mcpassay.toml, and list your own servers in data/listings.toml.
  2. Try it: mcpassay run --limit 20, then mcpassay serve.
  3. Push it to GitHub, and under Settings > Pages choose the source "GitHub Actions".
`)
			return nil
		},
	}
}
