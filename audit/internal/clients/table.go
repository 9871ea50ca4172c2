package clients

import (
	"slices"
	"strings"
)

// client says where one client keeps its servers. The table drives the search, the reading and docs/clients.md.
type client struct {
	name string
	// project holds patterns below any folder of a project. user holds patterns below ~, a $VARIABLE or
	// CONFIG, the platform's folder for settings. Both are separated by commas.
	project, user string
	// keys lead to tables of servers, and among to tables that hold other things too. * is any key.
	keys, among string
}

var known = []client{
	{name: "Amazon Q", project: ".amazonq/mcp.json", user: "~/.aws/amazonq/mcp.json", keys: "mcpServers"},
	{name: "Amp", project: ".amp/settings.json", user: "~/.config/amp/settings.json, CONFIG/amp/settings.json", keys: "amp.mcpServers"},
	{name: "Antigravity", user: "~/.gemini/antigravity/mcp_config.json", keys: "mcpServers"},
	{
		name: "Claude Code", project: ".mcp.json", user: "~/.claude.json, $CLAUDE_CONFIG_DIR/.claude.json",
		keys: "mcpServers, projects/*/mcpServers",
	},
	{
		name: "Claude Desktop", keys: "mcpServers",
		user: "CONFIG/Claude/claude_desktop_config.json, $LOCALAPPDATA/Packages/*Claude*/LocalCache/Roaming/Claude/claude_desktop_config.json",
	},
	{
		name: "Cline", keys: "mcpServers",
		user: "CONFIG/*/User/globalStorage/saoudrizwan.claude-dev/settings/cline_mcp_settings.json, ~/.cline/data/settings/cline_mcp_settings.json",
	},
	{name: "Codex", project: ".codex/config.toml", user: "~/.codex/config.toml, $CODEX_HOME/config.toml", keys: "mcp_servers"},
	{
		name: "Continue", project: ".continue/mcpServers/*.yaml, .continue/mcpServers/*.yml, .continue/mcpServers/*.json", keys: "mcpServers",
		user: "~/.continue/config.yaml, ~/.continue/config.json, ~/.continue/mcpServers/*.yaml, ~/.continue/mcpServers/*.json",
	},
	{name: "Copilot CLI", project: ".mcp.json, .github/mcp.json", user: "~/.copilot/mcp-config.json", keys: "mcpServers"},
	{name: "Cursor", project: ".cursor/mcp.json", user: "~/.cursor/mcp.json", keys: "mcpServers"},
	{
		name: "Dev containers", project: "devcontainer.json, .devcontainer.json",
		keys: "customizations/vscode/mcp/servers, customizations/vscode/settings/mcp/servers",
	},
	{name: "Factory", project: ".factory/mcp.json", user: "~/.factory/mcp.json", keys: "mcpServers"},
	{name: "Gemini CLI", project: ".gemini/settings.json", user: "~/.gemini/settings.json, ~/.gemini/extensions/*/gemini-extension.json", keys: "mcpServers"},
	{name: "Goose", user: "~/.config/goose/config.yaml, $APPDATA/Block/goose/config/config.yaml", among: "extensions"},
	{name: "Kimi CLI", user: "~/.kimi/mcp.json", keys: "mcpServers"},
	{name: "Kiro", project: ".kiro/settings/mcp.json", user: "~/.kiro/settings/mcp.json", keys: "mcpServers"},
	{name: "LM Studio", user: "~/.lmstudio/mcp.json", keys: "mcpServers"},
	{name: "Mistral Vibe", project: ".vibe/config.toml", user: "~/.vibe/config.toml", keys: "mcp_servers"},
	{
		name: "opencode", project: "opencode.json, opencode.jsonc",
		user: "~/.config/opencode/opencode.json, ~/.config/opencode/opencode.jsonc", among: "mcp",
	},
	{name: "Plugins", project: ".*-plugin/plugin.json, gemini-extension.json", keys: "mcpServers"},
	{name: "Qwen Code", project: ".qwen/settings.json", user: "~/.qwen/settings.json", keys: "mcpServers"},
	{
		name: "Roo Code", project: ".roo/mcp.json", keys: "mcpServers",
		user: "CONFIG/*/User/globalStorage/rooveterinaryinc.roo-cline/settings/mcp_settings.json",
	},
	{name: "Trae", project: ".trae/mcp.json", user: "CONFIG/Trae/User/mcp.json", keys: "mcpServers"},
	{
		name: "VS Code", project: ".vscode/mcp.json, .vscode/settings.json, *.code-workspace",
		user: "CONFIG/Code*/User/mcp.json, CONFIG/Code*/User/settings.json, CONFIG/Code*/User/profiles/*/mcp.json, ~/.vscode-server/data/User/mcp.json",
		keys: "servers, mcp/servers, mcp.servers, settings/mcp/servers",
	},
	{name: "Windsurf", user: "~/.codeium/windsurf/mcp_config.json, ~/.codeium/mcp_config.json", keys: "mcpServers"},
	{name: "Zed", project: ".zed/settings.json", user: "~/.config/zed/settings.json, CONFIG/zed/settings.json", keys: "context_servers"},
	{name: "Others", project: "mcp.json, mcp_config.json", keys: "mcpServers"},
}

// column returns the values of one field over all clients, each once.
func column(field func(client) string) []string {
	var all []string
	for _, c := range known {
		for value := range strings.SplitSeq(field(c), ", ") {
			if value != "" && !slices.Contains(all, value) {
				all = append(all, value)
			}
		}
	}
	return all
}

var (
	projectFiles = column(func(c client) string { return c.project })
	userFiles    = column(func(c client) string { return c.user })
	tables       = column(func(c client) string { return c.keys })
	mixedTables  = column(func(c client) string { return c.among })
)
