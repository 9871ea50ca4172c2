package cli

import (
	"github.com/spf13/cobra"

	"github.com/mcpassay/mcpassay/audit"
)

func allowlistCommand(a *app) *cobra.Command {
	var options audit.Options
	cmd := &cobra.Command{
		Use:   "allowlist --evidence DIR-OR-URL",
		Short: "Print allowedMcpServers and deniedMcpServers for Copilot, VS Code and Claude Code",
		Long: `Print allowedMcpServers and deniedMcpServers for the managed settings of Copilot, VS Code and Claude Code.

Servers are matched by URL, or by the command pinned to the checked version. By default only Verified servers
with a confirmed repository link are allowed, and those that failed a critical check are denied.`,
		Example: "  mcpassay allowlist --evidence https://mcp.example.com/ --policy policy.toml > managed-settings.json",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			options.Now = a.now
			lists, err := audit.Allowlist(cmd.Context(), options)
			if err != nil {
				return evidenceError(err)
			}
			return unfinished(lists.WriteJSON(a.stdout))
		},
	}
	a.evidenceFlags(cmd, &options)
	return cmd
}
