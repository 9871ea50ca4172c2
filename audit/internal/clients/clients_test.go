package clients

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

func summary(servers []Server) string {
	var lines []string
	for _, s := range servers {
		lines = append(lines, fmt.Sprintf("%d %s%s=%s%s", s.Line, s.Project, s.Name, s.URL, strings.Join(s.Command, " ")))
	}
	return strings.Join(lines, "; ")
}

func write(t *testing.T, path, text string) string {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(text), 0o600)); err != nil {
		t.Fatal(err)
	}
	return path
}

var readable = []struct{ why, file, text, want string }{
	{"a comment, a trailing comma and slashes in a string", "mcp.json", "{\n// ours\n\"servers\": {\"a\": {\"url\": \"https://example.com//mcp\"},},\n} // end", "3 a=https://example.com//mcp"},
	{"every key for an address", "a.json", `{"mcpServers": {"a": {"serverUrl": "x"}, "b": {"httpUrl": "y"}}}`, "1 a=x; 1 b=y"},
	{"VS Code's settings", "settings.json", `{"mcp": {"servers": {"a": {"url": "x"}}}, "mcp.servers": {"b": {"url": "y"}}}`, "1 a=x; 1 b=y"},
	{"Claude Code's projects", ".claude.json", `{"mcpServers": {}, "projects": {"/src/": {"mcpServers": {"a": {"command": "x"}}}, "/b": {}}}`, "1 /src/a=x"},
	{"a plugin", ".mcp.json", `{"$schema": "s", "a": {"command": "x", "args": ["--port", 80]}}`, "1 a=x --port 80"},
	{"Zed", "settings.json", `{"context_servers": {"a": {"command": {"path": "x", "args": ["y"]}}, "b": {"settings": {}}}}`, "1 a=x y; 1 b="},
	{"opencode", "opencode.jsonc", `{"mcp": {"a": {"command": ["x", "y"]}, "allowed": ["a"]}}`, "1 a=x y"},
	{"Codex", "config.toml", "model = 'm'\n[mcp_servers.z]\nurl = 'x'\n[mcp_servers.\"a.b\"]\ncommand = 'y'\n[mcp_servers.\"a.b\".env]\nK = 'v'\n", "2 z=x; 4 a.b=y"},
	{"other settings are no servers", "settings.json", `{"theme": "dark", "proxy": {"url": "x"}}`, ""},
	{"Amp", "settings.json", `{"editor.tabSize": 2, "amp.mcpServers": {"a": {"command": "x"}}}`, "1 a=x"},
	{"a dev container", "devcontainer.json", `{"image": "i", "customizations": {"vscode": {"extensions": ["e"], "mcp": {"servers": {"a": {"url": "x"}}}}}}`, "1 a=x"},
	{"a workspace", "a.code-workspace", `{"settings": {"mcp": {"servers": {"a": {"url": "x"}}}}, "tasks": {"b": {"command": "mcp", "args": []}}}`, "1 a=x"},
	{"Goose", "config.yaml", "MODEL: m\nextensions:\n  dev: {type: builtin}\n  a:\n    cmd: x\n    args: [--port, 080]\n  b:\n    uri: y\n", "4 a=x --port 080; 7 b=y"},
	{"Continue", "config.YML", "base: &base {command: x}\nmcpServers:\n  - name: a\n    <<: *base\n    args:\n  - uses: acme/notes\n", "3 a=x; 6 acme/notes="},
	{"Continue's JSON", "config.json", `{"experimental": {"modelContextProtocolServers": [{"name": "a", "transport": {"command": "x"}}]}}`, "1 a=x"},
	{"Vibe", "config.toml", "ratio = nan\n[[mcp_servers]]\nname = 'a'\nurl = 'x'\n", "3 a=x"},
	{"unknown keys", "a.json", `{"v": 1, "novel.mcp": {"a": {"url": "x"}}, "tools": {"b": {"command": "y", "args": []}, "c": {"type": "sse", "url": "z"}},
		"list": [{"name": "d", "url": "https://example.com/mcp"}], "mcpServers": {"e": {"url": "w"}}}`, "1 a=x; 1 b=y; 1 c=z; 2 e=w; 2 d=https://example.com/mcp"},
	{"other programs are no servers", "settings.json", `{"v": 1, "agent_servers": {"a": {"command": "x", "args": []}}, "db.servers": [{"url": "x"}],
		"keys": [{"command": "x", "args": []}], "hooks": {"a": {"type": "http", "url": "x"}}}`, ""},
	{"letter case", "a.json", `{"McpServers": {"a": {"Command": "x"}}}`, "1 a=x"},
	{"a decoy key hides nothing", "a.json", `{"mcpServers": {"a": {"Command": "decoy", "command": "decoy", "command": "x", "COMMAND": "decoy"}}}`, "1 a=x"},
	{"nor does a decoy address", "a.json", `{"mcpServers": {"a": {"url": "decoy", "command": "x"}}}`, "1 a=decoy; 1 a=x"},
}

func TestRead(t *testing.T) {
	for _, c := range readable {
		crlf := strings.ReplaceAll(c.text, "\n", "\r\n")
		utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(crlf)
		for form, text := range map[string]string{"plain": c.text, "BOM and CRLF": "\ufeff" + crlf, "UTF-16": utf16} {
			servers, faults := Read(write(t, filepath.Join(t.TempDir(), c.file), text))
			if got := summary(servers); got != c.want || len(faults) > 0 {
				t.Errorf("%s, %s: got %q %v, want %q", c.why, form, got, faults, c.want)
			}
		}
	}
}

func TestFaultsNameTheCauseAndQuoteNothing(t *testing.T) {
	for _, c := range [][3]string{
		{"a.json", "{\n\"k\": SECRET}", "a.json:2:6: not valid JSON: a value or key lacks its double quotes"},
		{"a.json", `{"k": "C:\SECRET"}`, "single backslash"},
		{"a.json", `{"k": "v" "SECRET": 1}`, "missing comma"},
		{"a.json", `{"k": "SECRET`, "the file ends before"},
		{"a.json", "// SECRET\n", "the file is empty"},
		{"a.json", `["SECRET"]`, "must be an object"},
		{"a.json", strings.Repeat(`["]",`, 1<<20), "nested deeper"},
		{"a.json", `{"mcpServers": ["SECRET"]}`, `"mcpServers": a server must be an object`},
		{"a.json", `{"mcpServers": "SECRET"}`, `"mcpServers": must be an object of servers`},
		{"a.yaml", "a: 1\nb: *SECRET", "not valid YAML"},
		{"a.yaml", "a:\n\t- SECRET", "a.yaml:2: not valid YAML"},
		{"a.yaml", "a: &a [*a]", "aliases expand"},
		{"a.yaml", "a: &a [1,1,1,1,1,1,1,1]\nb: &b [" + strings.Repeat("*a,", 999) + "]\nc: [" + strings.Repeat("*b,", 999) + "]", "aliases expand"},
		{"a.yaml", "extensions: {a: {args: [SECRET]}}", "neither a command nor a url"},
		{"a.yaml", "# SECRET", "the file is empty"},
		{"a.json", `{"mcpServers": {"a": "SECRET"}}`, `"a": a server must be an object`},
		{"a.json", `{"mcpServers": {"a": {"command": "x", "args": "SECRET"}}}`, "args must be an array"},
		{"a.json", `{"mcpServers": {"a": {"comand": "SECRET"}}}`, "neither a command nor a url"},
		{"a.json", `{"mcpServers": {"a": {"url": ["SECRET"]}}}`, "url must be a string"},
		{"a.toml", "\nkey = SECRET", "a.toml:2:7: not valid TOML"},
		{"a.toml", "[a]\n[a]", "defined twice"},
		{"a.toml", "a = " + strings.Repeat("[", 1<<19), "deeper than the limit"},
		{"a.toml", strings.Repeat(`a."b".`, 1<<16) + "a = 1", "deeper than the limit"},
		{"a.toml", "a = " + strings.Repeat("{a = ", 1000), "deeper than the limit"},
		{"a.toml", "# SECRET", "the file is empty"},
	} {
		servers, faults := parse(c[0], []byte(c[1]))
		if got := fmt.Sprint(faults); len(servers) > 0 || !strings.Contains(got, c[2]) || strings.Contains(got, "SECRET") {
			t.Errorf("%.60s: got %v %s, want %q", c[1], servers, got, c[2])
		}
	}
}

func TestOneBadEntryStopsNoOther(t *testing.T) {
	servers, faults := parse("a.json", []byte(`{"servers": {"a": 1, "b": {"url": "x"}}}`))
	if summary(servers) != "1 b=x" || len(faults) != 1 {
		t.Errorf("%v, %v", servers, faults)
	}
}

func FuzzParse(f *testing.F) {
	for _, c := range readable {
		f.Add(c.file, c.text)
	}
	f.Fuzz(func(t *testing.T, file, text string) {
		servers, _ := parse(file, []byte(text))
		for _, s := range servers {
			if s.Line < 1 || s.Line > strings.Count(text, "\n")+1 || s.URL != "" && s.Command != nil {
				t.Errorf("%+v", s)
			}
		}
	})
}
