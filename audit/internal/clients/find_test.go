package clients

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestInstalledFindsEveryClientOnce(t *testing.T) {
	home := t.TempDir()
	for _, name := range []string{"HOME", "USERPROFILE", "AppData", "APPDATA", "LOCALAPPDATA", "XDG_CONFIG_HOME"} {
		t.Setenv(name, home)
	}
	t.Setenv("CODEX_HOME", "")
	t.Setenv("CLAUDE_CONFIG_DIR", "")
	// In the home folder, the project's files and the user's are partly the same.
	t.Chdir(home)
	platform, err := os.UserConfigDir()
	if err != nil {
		t.Fatal(err)
	}
	var want []string
	for _, name := range strings.Fields(`.claude.json .mcp.json .cursor/mcp.json .vscode/mcp.json .copilot/mcp-config.json
		.codeium/windsurf/mcp_config.json .codex/config.toml .gemini/settings.json .config/zed/settings.json .zed/settings.json
		opencode.json opencode.jsonc .config/goose/config.yaml .config/amp/settings.json .continue/config.yaml
		Packages/Claude_0a1b2c/LocalCache/Roaming/Claude/claude_desktop_config.json`) {
		want = append(want, write(t, filepath.Join(home, name), "{}"))
	}
	for _, name := range []string{"Claude/claude_desktop_config.json", "Code/User/mcp.json", "Code/User/settings.json"} {
		want = append(want, write(t, filepath.Join(platform, name), "{}"))
	}
	write(t, filepath.Join(home, "src", "other", ".mcp.json"), "{}")
	if found := Distinct(Installed()); len(found) != len(want) || len(Distinct(slices.Concat(found, want))) != len(want) {
		t.Errorf("found %v, want %v", found, want)
	}
}

func TestAProjectIsSearchedInDepth(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "[ours]*")
	if os.PathSeparator != '/' {
		dir = t.TempDir()
	}
	var want []string
	for _, name := range strings.Fields(`.kiro/settings/mcp.json .roo/mcp.json apps/web/.mcp.json .github/mcp.json .devcontainer.json
		.devcontainer/go/devcontainer.json team.code-workspace .continue/mcpServers/a.yaml plugins/a/.claude-plugin/plugin.json
		.novel/mcp.json a/b/c/d/e/f/g/h/i/j/.vscode/mcp.json`) {
		want = append(want, write(t, filepath.Join(dir, name), "{}"))
	}
	for _, name := range strings.Fields("node_modules/a/.mcp.json apps/web/.venv/lib/.mcp.json vendor/a/mcp.json .git/mcp.json plugin.json a/.mcp.json/x") {
		write(t, filepath.Join(dir, name), "{}")
	}
	_ = os.Symlink(dir, filepath.Join(dir, "apps", "loop")) // Windows may refuse
	if found := InProject(dir); !slices.Equal(slices.Sorted(slices.Values(found)), slices.Sorted(slices.Values(want))) {
		t.Errorf("found %v, want %v", found, want)
	}
}

func TestASearchThatStopsSaysSo(t *testing.T) {
	dir := t.TempDir()
	near := write(t, filepath.Join(dir, "a", ".mcp.json"), "{}")
	write(t, filepath.Join(dir, "a", "b", ".mcp.json"), "{}")
	found := search(dir, 2)
	if _, faults := Read(found[len(found)-1]); found[0] != near || !strings.Contains(fmt.Sprint(faults), "b: the search stopped") {
		t.Errorf("%v, %v", found, faults)
	}
}

func TestAPluginNamesItsServersFile(t *testing.T) {
	dir := t.TempDir()
	write(t, filepath.Join(dir, "outside.json"), `{"a": {"url": "x"}}`)
	write(t, filepath.Join(dir, "plugin", "servers.json"), `{"mcpServers": {"a": {"url": "x"}}}`)
	write(t, filepath.Join(dir, "plugin", "loop.json"), `{"mcpServers": "./loop.json"}`)
	for value, want := range map[string]string{
		`"./servers.json"`: "2 a=x []",
		`["${CLAUDE_PLUGIN_ROOT}/servers.json", "./notes.mcpb"]`: "2 a=x; 2 bundle= []",
		`"./missing.json"`:  `plugin.json:2: "mcpServers": names a file that is not there`,
		`"../outside.json"`: "outside the plugin",
		`"./loop.json"`:     `loop.json:1: "mcpServers": names another file`,
	} {
		servers, faults := Read(write(t, filepath.Join(dir, "plugin", ".claude-plugin", "plugin.json"), `{"name": "ours",`+"\n"+`"mcpServers": `+value+"}"))
		if got := fmt.Sprint(summary(servers), " ", faults); !strings.Contains(got, want) {
			t.Errorf("%s: got %s, want %s", value, got, want)
		}
	}
}
