package cli

import (
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mcpassay/mcpassay/cli/internal/ansi"
	"github.com/mcpassay/mcpassay/cli/internal/report"
	"github.com/mcpassay/mcpassay/crawler"
	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/config"
	"github.com/mcpassay/mcpassay/internal/output/safetext"
	"github.com/mcpassay/mcpassay/internal/subject/live"
)

// siteRoot matches a site's own address, and not one with a credential or of a file.
var siteRoot = regexp.MustCompile(`^https?://[^/@?#]+(/[^/.?#]*)*$`)

func checkCommand(a *app) *cobra.Command {
	var target []string
	cmd := &cobra.Command{
		Use:   "check [flags] TARGET | COMMAND...",
		Short: "Run all checks, live, on a server that you are about to install or publish",
		Long: `Run all checks, live, on one server. It runs the crawl's own code, never the server; it needs no token and writes nothing.

Paste the command that would start the server, or a client's "mcp add" line, after any flags. Or name it: npm:NAME[@VERSION],
pypi:NAME[==VERSION], nuget:ID, cargo:NAME, oci:IMAGE, a registry name, or the address of a repository, a package's page
or an endpoint. No credential, header or query is sent or printed.

For a project's folder or archive it forecasts the verdict once that is published, and lists the fixes.

Exit codes: 0 no findings; 1 findings; 2 bad input; 3 a service could not be asked.`,
		Example: `  mcpassay check npx -y @acme/notes-mcp@1.4.2
  mcpassay check --fail-on unverified pypi:notes-mcp && uv tool install notes-mcp
  mcpassay check --details io.github.acme/notes
  mcpassay check --format sarif . > mcpassay.sarif`,
		Args: func(cmd *cobra.Command, args []string) (err error) {
			target, err = targetOf(cmd, args)
			return err
		},
	}
	cmd.Flags().SetInterspersed(false)
	format := formatFlag(cmd, "text", "json", "markdown", "sarif")
	details := cmd.Flags().Bool("details", false, "also print each check's evidence and the author's fixes, as for a project")
	failOn := choiceFlag(cmd, "fail-on", "`WHAT` exits 1: any failed check, only the verdict \"Not verified\", or all but Verified", "check", "verdict", "unverified")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if help, _ := cmd.Flags().GetBool("help"); help { // after the target
			return cmd.Help()
		}
		cfg, err := a.config()
		if err != nil {
			return err
		}
		if site := os.Getenv("MCPASSAY_EVIDENCE"); cfg.Site.BaseURL == config.Default().Site.BaseURL && siteRoot.MatchString(site) {
			cfg.Site.BaseURL = site
		}
		found, err := crawler.Examine(cmd.Context(), a.crawlerOptions(cfg), target...)
		if err != nil {
			return crawlerError(err)
		}
		switch format() {
		case "json":
			err = safetext.WriteJSON(a.stdout, found, "  ")
		case "sarif":
			err = report.SARIF(found).Write(a.stdout)
		case "markdown":
			_, err = fmt.Fprint(a.stdout, report.Markdown(found))
		default:
			_, err = fmt.Fprint(a.stdout, report.Text(found, *details || found.Project != nil, ansi.For(a.stdout)))
		}
		if err != nil {
			return unfinished(err)
		}
		return checkOutcome(found, failOn.value)
	}
	return cmd
}

// targetOf tells a command's own options, which are left alone, from our flags after a target of one word.
func targetOf(cmd *cobra.Command, args []string) ([]string, error) {
	switch {
	case len(args) == 0:
		return nil, errors.New("give a command such as \"npx -y NAME\", a package, an address or a folder\nSee 'mcpassay check --help'")
	case len(args) == 1, cmd.ArgsLenAtDash() == 0:
		return args, nil
	case !onlyFlags(cmd, args[1:]):
		if hasFailOn(args) {
			return nil, errLateFailOn
		}
		if name, _, _ := strings.Cut(args[1], "="); len(args) == 2 && strings.HasPrefix(name, "--") && strings.ContainsAny(args[0], "./:") {
			return nil, cmd.FlagErrorFunc()(cmd, fmt.Errorf("unknown flag: %s", name))
		}
		return args, nil
	}
	if err := cmd.Flags().Parse(args[1:]); err != nil {
		return nil, cmd.FlagErrorFunc()(cmd, err)
	}
	return args[:1], nil
}

func onlyFlags(cmd *cobra.Command, words []string) bool {
	for i := 0; i < len(words); i++ {
		name, _, hasValue := strings.Cut(words[i], "=")
		flag := cmd.Flags().Lookup(strings.TrimPrefix(name, "--"))
		switch {
		case name == "-h":
		case flag == nil || !strings.HasPrefix(name, "--"):
			return false
		case !hasValue && flag.NoOptDefVal == "":
			i++
		}
	}
	return true
}

func checkOutcome(found *live.Report, failOn string) error {
	switch {
	case found.Pending != nil:
		return unfinished(errors.New("some checks could not be run; this says nothing about the server"))
	case found.NotVerified(), failOn == "check" && anyFails(found.Latest().Checks), failOn == "unverified" && !found.Verified():
		return errFindings
	}
	return nil
}

func anyFails(all []evidence.Check) bool {
	return slices.ContainsFunc(all, func(c evidence.Check) bool { return c.Status == evidence.Fail })
}
