package cli

import (
	"github.com/spf13/cobra"

	"github.com/mcpassay/mcpassay/audit"
)

func allowlistCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "allowlist",
		Short: "Print allowedMcpServers and deniedMcpServers for Copilot, VS Code and Claude Code",
		Long: `Print allowedMcpServers and deniedMcpServers for the managed settings of Copilot, VS Code and Claude Code.

With --lock, exactly the approved commands and addresses are allowed. Without it, Verified servers with a confirmed
repository link are, by address or by the listing's command pinned to each checked version. Either way, those that
failed a critical check are denied.`,
		Example: "  mcpassay allowlist --evidence https://mcp.example.com/ --lock mcp.lock --managed-only > managed-settings.json",
		Args:    cobra.NoArgs,
	}
	options := a.evidenceFlags(cmd, "`FILE` of approved servers, which alone are allowed")
	managedOnly := cmd.Flags().Bool("managed-only", false, "set allowManagedMcpServersOnly, without which Claude Code's users can add to the list")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		lists, err := audit.Allowlist(cmd.Context(), *options)
		if err != nil {
			return evidenceError(err)
		}
		lists.ManagedOnly = *managedOnly
		return unfinished(lists.WriteJSON(a.stdout))
	}
	return cmd
}
