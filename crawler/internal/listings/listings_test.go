package listings

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/mcpassay/mcpassay/crawler/internal/replay"
	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/config"
	"github.com/mcpassay/mcpassay/internal/sharedtest"
	"github.com/mcpassay/mcpassay/internal/web"
)

func read(t *testing.T, layer *web.Layer, c config.Listings) (Catalogue, string) {
	var warnings strings.Builder
	catalogue := NewReader(layer, c, func(err error) { fmt.Fprintln(&warnings, err) }).Read(t.Context(), "")
	return catalogue, warnings.String()
}

func readFile(t *testing.T, name, content string) (Catalogue, string) {
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return read(t, web.New(web.Options{}), config.Listings{Files: []string{path}})
}

func names(c Catalogue) string {
	var all []string
	for _, s := range c.Servers {
		all = append(all, strings.TrimSuffix(s.Name+"@"+s.Listing.Version, "@"))
	}
	return strings.Join(all, " ")
}

func rowOf(name, version, status string, latest bool) string {
	return fmt.Sprintf(`{"server": {"name": %q, "version": %q}, "_meta": {"io.modelcontextprotocol.registry/official": {"status": %q, "isLatest": %v}}}`, name, version, status, latest)
}

func page(cursor string, rows ...string) replay.Reply {
	return replay.Text(200, `{"servers": [`+strings.Join(rows, ",")+`], "metadata": {"nextCursor": "`+cursor+`"}}`)
}

func TestRegistryWalk(t *testing.T) {
	a, b := rowOf("a/a", "1", "active", true), rowOf("b/b", "1", "deprecated", true)
	for name, c := range map[string]struct {
		pages              []replay.Reply
		want               string
		incomplete, failed bool
	}{
		"an empty last page":   {[]replay.Reply{page("x", a), page("y", b, rowOf("c/c", "1", "deleted", true)), page("")}, "a/a@1 b/b@1", false, false},
		"a bad row":            {[]replay.Reply{page("", `{"server": {"name": "x/x", "packages": 3}}`, a)}, "a/a@1", false, false},
		"a row with no name":   {[]replay.Reply{page("", `7`, a)}, "a/a@1", true, false},
		"cut short":            {[]replay.Reply{page("x", a), replay.Text(500, "")}, "a/a@1", true, true},
		"a cursor that loops":  {[]replay.Reply{page("x", a)}, "a/a@1", true, true},
		"something else":       {[]replay.Reply{replay.Text(200, `{"ok": true}`)}, "", true, true},
		"a page of over 10 MB": {[]replay.Reply{page("", a+strings.Repeat(" ", 11<<20), b)}, "a/a@1 b/b@1", false, false},
	} {
		base, layer := replay.Serve(t, map[string][]replay.Reply{"/v0.1/servers": c.pages})
		if got, _ := read(t, layer, config.Listings{Registries: []string{base}}); names(got) != c.want || got.Incomplete != c.incomplete || (got.RegistryErr != nil) != c.failed {
			t.Errorf("%s: %s, incomplete %v, %v", name, names(got), got.Incomplete, got.RegistryErr)
		}
	}
}

func TestTheNewestRowOfANameCounts(t *testing.T) {
	got, warnings := readFile(t, "rows.jsonl", strings.Join([]string{
		"# every version",
		rowOf("backport/x", "2.0.0", "active", true), rowOf("backport/x", "1.9.9", "active", false),
		rowOf("stale-flag/x", "1.9.0", "active", true), rowOf("stale-flag/x", "1.10.0", "active", false),
		rowOf("promoted/x", "1", "active", true), rowOf("promoted/x", "2", "deleted", false),
		"", `{"server": {"name": "cut/x"`,
		rowOf("unflagged/x", "1", "active", false), rowOf("unflagged/x", "2", "active", false),
		rowOf("deleted/x", "1", "deleted", false), rowOf("deleted/x", "2", "deleted", true),
	}, "\r\n"))
	if names(got) != "backport/x@2.0.0 promoted/x@1 stale-flag/x@1.10.0 unflagged/x@2" || !strings.Contains(warnings, "rows.jsonl:9: not valid JSON") {
		t.Errorf("%s; warnings: %s", names(got), warnings)
	}
}

func TestEveryFormOfFileGivesOneListing(t *testing.T) {
	want := evidence.Listing{
		Repository: "https://github.com/acme/notes", Source: evidence.SourceFile,
		Packages: []evidence.Package{{Registry: "npm", Name: "notes"}}, Remotes: []evidence.Remote{{Type: "streamable-http", URL: "https://mcp.example/"}},
	}
	const server = `{"name": "a/b", "repository": {"url": "https://github.com/acme/notes"}, "packages": [{"registryType": "npm", "identifier": "notes",` +
		` "transport": {"url": "http://localhost:1"}}], "remotes": [{"url": "https://user:secret@mcp.example/"}]}`
	for name, content := range map[string]string{
		"server.json": "\ufeff// ours\r\n" + server, "old.json": strings.Replace(server, "registryType", "registry_type", 1),
		"list.JSON": "[" + server + ",]", "page.json": `{"servers": [{"server": ` + server + `}]}`, "rows.jsonl": server, "array.jsonl": "[\n" + server + "\n]",
		"l.toml": "[[Server]]\nName = 'a/b'\nrepository = ' https://github.com/acme/notes '\npackages = [{registry = 'NPM', name = 'notes'}]\n[[Server.remotes]]\nurl = 'https://mcp.example/'\n",
	} {
		want.Operator = name == "l.toml"
		if got, warnings := readFile(t, name, content); len(got.Servers) != 1 || !reflect.DeepEqual(got.Servers[0].Listing, want) {
			t.Errorf("%s: %+v %s", name, got, warnings)
		}
	}
}

func TestFaultyFiles(t *testing.T) {
	got, warnings := readFile(t, "l.toml", "[[server]]\nname = 'a/a'\n\n[[server]]\nname = 'b/b'\npackages = [{name = 'b'}]\n[[server]]\nname = 'a/a'\n")
	if names(got) != "a/a" || !strings.Contains(warnings, `l.toml:4: server: each package needs a "registry"`) || !strings.Contains(warnings, "l.toml:7: server: a/a is listed twice") {
		t.Errorf("%s; warnings: %s", names(got), warnings)
	}
	for entry, want := range map[string]string{
		"packages = [{registry = 'nmp', name = 'b'}]":                     "npm, nuget, pypi",
		"packages = [{registry = 'npm', name = 'b', version = '^1.0.0'}]": "not an exact version",
		"remotes = [{url = 'mcp.example/notes'}]":                         "begins with https://",
	} {
		if got, warnings := readFile(t, "l.toml", "[[server]]\nname = 'a/a'\n"+entry); len(got.Servers) > 0 || !strings.Contains(warnings, want) {
			t.Errorf("%s: %s", entry, warnings)
		}
	}
	for name, want := range map[string]string{"l.toml": "l.toml:2", "l.json": "l.json:1: not valid JSON", "l.yaml": "must end in"} {
		if got, _ := readFile(t, name, "[[server]]\n= 1"); !got.Incomplete || !strings.Contains(fmt.Sprint(got.FileErr), want) {
			t.Errorf("%s: %v", name, got.FileErr)
		}
	}
}

func TestRealListings(t *testing.T) {
	got, warnings := read(t, web.New(web.Options{}), config.Listings{Files: []string{sharedtest.Path(t, "corpus/listings.jsonl")}})
	if len(got.Servers) != 1297 || warnings != "" {
		t.Errorf("%d servers; warnings: %s", len(got.Servers), warnings)
	}
}

func TestPages(t *testing.T) {
	html := replay.Text(200, `<a href="https://github.com/a/one">One</a> https://github.com/a/text <a href="//github.com/A/One/issues">`+
		`<a href="https://github.com/sponsors/a"><a href="https://github.com/a/listed"><a href="/local/page">`)
	html.Headers = map[string]string{"Content-Type": "text/html"}
	base, layer := replay.Serve(t, map[string][]replay.Reply{
		"/robots.txt": {replay.Text(200, "User-agent: mcpassay\nDisallow: /closed")}, "/closed.md": {replay.Text(200, "https://github.com/a/closed")},
		"/index.html": {html}, "/v0.1/servers": {page("", `{"server": {"name": "x/x", "repository": {"url": "https://github.com/A/Listed.git"}}}`)},
		"/list.md": {replay.Text(200, "- [Two](https://github.com/a/two/tree/main/mcp). See https://github.com/a/three.\n"+
			"![logo](https://github.com/a/image/raw/x.png) <img src=\"https://github.com/a/image\"> https://badge.example/?u=https://github.com/a/badge")},
	})
	got, warnings := read(t, layer, config.Listings{Registries: []string{base}, Pages: []string{base + "/index.html", base + "/closed.md", base + "/list.md"}})
	if names(got) != "github.com/a/one github.com/a/three github.com/a/two x/x" || got.Servers[2].Listing.Subfolder != "mcp" || !strings.Contains(warnings, "robots.txt") {
		t.Errorf("%s; warnings: %s", names(got), warnings)
	}
}

func TestRealPages(t *testing.T) {
	for name, atLeast := range map[string]int{"wong2__awesome-mcp-servers.md": 400, "yzfly__Awesome-MCP-ZH.md": 400} {
		base, layer := replay.Serve(t, map[string][]replay.Reply{"/" + name: {{Body: sharedtest.Read(t, "corpus/pages/"+name)}}})
		got, warnings := read(t, layer, config.Listings{Pages: []string{base + "/" + name}})
		if t.Logf("%s: %d repositories", name, len(got.Servers)); len(got.Servers) < atLeast || warnings != "" {
			t.Errorf("too few; warnings: %s", warnings)
		}
		for _, s := range got.Servers {
			if strings.Count(s.Name, "/") != 2 || strings.HasSuffix(s.Name, ".git") {
				t.Errorf("%s lists %q", name, s.Name)
			}
		}
	}
}

func FuzzParseServerJSON(f *testing.F) {
	f.Add([]byte(`{"server": {"name": "a/b", "repository": {"subfolder": "../a"}, "remotes": [{"url": "https://u:p@a"}]}}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		if s, err := ParseServerJSON(data); err == nil && (s.Name == "" || s.Listing.Subfolder != "" && !fs.ValidPath(s.Listing.Subfolder)) {
			t.Errorf("accepted %+v", s)
		}
	})
}
