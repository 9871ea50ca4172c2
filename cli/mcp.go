package cli

import (
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/mcpassay/mcpassay/audit"
	"github.com/mcpassay/mcpassay/internal/config"
)

func mcpCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "mcp",
		Short: "Answer an agent as an MCP server, so that it can ask before it installs",
		Long: `Answer an agent as an MCP server on standard input and output, with the read-only tools check_server and
search_servers. Results hold verdicts, codes and identifiers, and never a publisher's prose.`,
		Example: "  claude mcp add mcpassay -- mcpassay mcp --evidence https://mcp.example.com/",
		Args:    cobra.NoArgs,
	}
	options := a.evidenceFlags(cmd, "`FILE` of approved servers; any other is reported as failing")
	// A client starts this in whatever project is open, whose mcpassay.toml could send the token elsewhere.
	a.liveFlag(cmd, options, func() (config.Config, error) {
		if a.configFile == "" {
			return config.Default(), nil
		}
		return a.config()
	})
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		err := audit.Serve(cmd.Context(), *options, a.clock, os.Stdin, neverClosed{a.stdout})
		if cmd.Context().Err() != nil {
			return nil // a client ends its server with a signal
		}
		return err
	}
	return cmd
}

type neverClosed struct{ io.Writer }

func (neverClosed) Close() error { return nil }
