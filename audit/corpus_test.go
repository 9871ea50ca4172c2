package audit

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/mcpassay/mcpassay/internal/sharedtest"
)

// realConfigs gives the servers of each reference config, as kind:host, kind:name[@version] or local.
// The key is the start of the file's name. The lists are model-labelled.
var realConfigs = map[string]string{
	"0GiS0_mcp-elicitations": "local",
	"0GiS0_youtube":          "remote:localhost:3001 local",
	"0xc1x_fudi":             "local remote:mcp.supabase.com remote:developers.openai.com npm:chrome-devtools-mcp remote:mcp.context7.com",
	"AartikSarma":            "local",
	"AlexisTrouve":           "local",
	"AndacGuven":             "local",
	"affaan-m_everything-claude-code__dot-codex": `npm:@modelcontextprotocol/server-github npm:@upstash/context7-mcp@latest remote:mcp.exa.ai
		npm:@modelcontextprotocol/server-memory npm:@playwright/mcp@latest npm:@modelcontextprotocol/server-sequential-thinking`,
	"affaan-m_everything-claude-code__dot-mcp": `npm:@modelcontextprotocol/server-github@2025.4.8 npm:@upstash/context7-mcp@2.1.4 remote:mcp.exa.ai
		npm:@modelcontextprotocol/server-memory@2026.1.26 npm:@playwright/mcp@0.0.69 npm:@modelcontextprotocol/server-sequential-thinking@2025.12.18`,
	"anthropics_claude-plugins-official__external_plugins_context7": "remote:mcp.context7.com",
	"anthropics_claude-plugins-official__external_plugins_discord":  "local",
	"anthropics_claude-plugins-official__external_plugins_github":   "remote:api.githubcopilot.com",
	"anthropics_claude-plugins-official__external_plugins_serena":   "git:github.com/oraios/serena",
	"biocontext":                       "git:github.com/PDBeurope/PDBe-MCP-Servers",
	"dyoshikawa_rulesync__dot-gemini":  "remote:mcp.deepwiki.com local",
	"dyoshikawa_rulesync__dot-zed":     "",
	"dyoshikawa_rulesync__opencode":    "remote:mcp.deepwiki.com local",
	"freee":                            "local",
	"getsentry_sentry-mcp__dot-cursor": "remote:mcp.sentry.dev remote:localhost:5173",
	"getsentry_sentry-mcp__dot-mcp":    "remote:mcp.sentry.dev remote:localhost:5173",
	"getsentry_sentry-mcp__dot-vscode": "remote:mcp.sentry.dev",
	"nacos":                            "local",
	"tufantunc":                        "local",
}

func brief(s Server) string {
	switch s.Kind {
	case "local":
		return s.Kind
	case "remote":
		return s.Kind + ":" + strings.Split(s.Identifier, "/")[2]
	}
	return s.Kind + ":" + strings.TrimSuffix(strings.TrimPrefix(s.Identifier, "https://")+"@"+s.Version, "@")
}

func TestRealConfigs(t *testing.T) {
	dir, o, audited := sharedtest.Path(t, "corpus/configs"), options(t, "", nil), 0
	for prefix, want := range realConfigs {
		paths, _ := filepath.Glob(filepath.Join(dir, prefix+"*"))
		for _, path := range paths {
			audited++
			report, err := Run(t.Context(), o, []string{path})
			var got []string
			for _, server := range report.Servers {
				got = append(got, brief(server))
			}
			if err != nil || len(report.Errors) > 0 || !slices.Equal(got, strings.Fields(want)) {
				t.Errorf("%s: got %v %v %v, want %s", filepath.Base(path), got, report.Errors, err, want)
			}
		}
	}
	if all, _ := os.ReadDir(dir); len(all) != audited {
		t.Errorf("%d of %d configs have a list to compare with", audited, len(all))
	}
}
