package audit

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/mcpassay/mcpassay/evidence"
)

var now = time.Date(2026, 12, 25, 0, 0, 0, 0, time.UTC)

type change func(*evidence.IndexEntry)

// listing returns a Verified entry of the official registry with a confirmed link, and the given changes.
func listing(name string, changes ...change) evidence.IndexEntry {
	entry := evidence.IndexEntry{Name: name, Verdict: evidence.VerdictVerified, Score: new(90), CheckedAt: &now,
		Source: evidence.SourceOfficial, RepositoryLink: evidence.LinkConfirmed}
	for _, apply := range changes {
		apply(&entry)
	}
	return entry
}

func release(registry, name, version string, namesServer bool) change {
	return func(e *evidence.IndexEntry) {
		e.Packages = append(e.Packages, evidence.Release{Registry: registry, Name: name, Version: version, NamesServer: namesServer})
	}
}

func endpoint(urls ...string) change { return func(e *evidence.IndexEntry) { e.Endpoints = urls } }

func critical(id string) change {
	return func(e *evidence.IndexEntry) { e.Verdict, e.Critical = evidence.VerdictNotVerified, []string{id} }
}

func verdict(v evidence.Verdict) change { return func(e *evidence.IndexEntry) { e.Verdict = v } }

func source(s evidence.ListingSource) change { return func(e *evidence.IndexEntry) { e.Source = s } }

func unconfirmed(e *evidence.IndexEntry) { e.RepositoryLink = evidence.LinkUnconfirmed }

var (
	ownsNotes  = release("npm", "acme-notes", "1.0.0", true)
	namesNotes = release("npm", "acme-notes", "1.0.0", false)
	acmeURL    = endpoint("https://mcp.acme.example/mcp")
	poisoned   = critical("hidden_instructions")
)

type listings = []evidence.IndexEntry

func file(t testing.TB, name string, data []byte) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, data, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func options(t testing.TB, policy string, entries listings) Options {
	t.Helper()
	index, err := json.Marshal(evidence.Index{Format: evidence.Format, Servers: append(listings{}, entries...)})
	if err != nil {
		t.Fatal(err)
	}
	return Options{Evidence: file(t, "index.json", index), Policy: file(t, "policy.toml", []byte(policy)), Now: now}
}

// auditOne audits a command or a URL, and returns its verdict, listing and flags, with ! on those that fail.
func auditOne(t *testing.T, o Options, launch string) string {
	t.Helper()
	key := "command"
	if strings.HasPrefix(launch, "http") {
		key = "url"
	}
	config := file(t, "mcp.json", fmt.Appendf(nil, `{"mcpServers": {"example.acme/notes": {%q: %q}}}`, key, launch))
	report, err := Run(t.Context(), o, []string{config})
	if err != nil || len(report.Servers) != 1 {
		t.Fatalf("%+v, %v", report, err)
	}
	s := report.Servers[0]
	words := strings.Fields(string(s.Verdict) + " " + s.Listing + " |")
	for _, flag := range s.Flags {
		words = append(words, flag.Code+map[bool]string{true: "!"}[flag.Fails])
	}
	return strings.Join(words, " ")
}

// These go through an index, as an older site has. e2e/verdicts holds the same rules against a crawl.
func TestOwnership(t *testing.T) {
	const npx, url = "npx acme-notes@1.0.0", "https://MCP.acme.example:443/mcp/?key=k"
	repository := func(e *evidence.IndexEntry) { e.Repository = "https://github.com/Acme/notes" }
	for _, c := range []struct {
		why, launch string
		index       listings
		want        string
	}{
		{"the name typed means nothing", "npx other@1.0.0", listings{listing("example.acme/notes", ownsNotes)}, "unknown | unknown"},
		{"nor does the other registry's package", "uvx acme-notes@1.0.0", listings{listing("a/a", ownsNotes)}, "unknown | unknown"},
		{"a variable is not the checked version", "npx acme-notes@${V}", listings{listing("a/a", ownsNotes)}, "unknown a/a | other_version unpinned"},
		{"though it may be the harmful one", "npx acme-notes@${V}", listings{listing("a/a", ownsNotes, poisoned)}, "not_verified a/a | critical! unpinned verdict!"},
		{"a sole listing", npx, listings{listing("a/a", namesNotes)}, "verified a/a | unproven"},
		{"a stranger takes no mark", npx, listings{listing("a/a", ownsNotes), listing("m/m", namesNotes, poisoned)}, "verified a/a |"},
		{"and lends none", npx, listings{listing("a/a", ownsNotes, poisoned), listing("m/m", namesNotes)}, "not_verified a/a | critical! verdict!"},
		{"no proof", npx, listings{listing("a/a", namesNotes), listing("m/m", namesNotes, verdict("insufficient_data"))}, "insufficient_data a/a | unproven"},
		{"a delisted owner is still the owner", npx, listings{listing("a/a", ownsNotes, verdict("delisted")), listing("m/m", namesNotes)}, "delisted a/a |"},
		{"a delisted impostor", npx, listings{listing("a/a", namesNotes), listing("m/m", namesNotes, verdict("delisted"))}, "verified a/a | unproven"},
		{"a renamed listing", npx, listings{listing("a/old", ownsNotes, verdict("delisted")), listing("a/new", ownsNotes)}, "verified a/new |"},
		{"the domain's namespace", url, listings{listing("example.acme/a", acmeURL), listing("m.m/m", acmeURL, poisoned)}, "verified example.acme/a |"},
		{"only whole labels", url, listings{listing("example.cme/m", acmeURL), listing("example/m", acmeURL)}, "verified example.cme/m | unproven"},
		{"of two domains, the worst", url, listings{listing("example.acme/a", acmeURL, poisoned), listing("example.acme.mcp/b", acmeURL)}, "not_verified example.acme/a | critical! verdict!"},
		{"one owner's worst result", url, listings{listing("example.acme/a", acmeURL), listing("example.acme/b", acmeURL, verdict("insufficient_data"))}, "insufficient_data example.acme/b |"},
		{"another registry's namespace", url, listings{listing("io.github.acme/a", acmeURL, poisoned), listing("example.acme/m", acmeURL, source("registry"))}, "insufficient_data example.acme/m | unproven"},
		{"when no official listing names the endpoint", url, listings{listing("example.acme/m", acmeURL, source("registry"))}, "verified example.acme/m |"},
		{"a template claims nothing", url, listings{listing("m/m", endpoint("https://{host}/mcp"))}, "unknown | unknown"},
		{"a query that picks the server", "https://g.example/mcp?id=2&key=k", listings{
			listing("example.g/a", endpoint("https://g.example/mcp?id=1"), poisoned), listing("example.g/b", endpoint("https://g.example/mcp?id=2&key={key}"))}, "verified example.g/b |"},
		{"a confirmed repository", "npx github:acme/notes", listings{listing("a/a", repository)}, "verified a/a | unchecked unpinned"},
		{"an unconfirmed one", "npx github:acme/notes", listings{listing("m/m", repository, unconfirmed)}, "unknown | unknown unpinned"},
		{"an image", "docker run acme/notes:1.0.0", listings{listing("a/a", release("oci", "docker.io/acme/notes:1.0.0", "", false))}, "insufficient_data a/a | unproven unchecked"},
	} {
		for range 2 {
			if got := auditOne(t, options(t, "", c.index), c.launch); got != c.want {
				t.Errorf("%s: got %q, want %q", c.why, got, c.want)
			}
			slices.Reverse(c.index)
		}
	}
}

func TestFlagsAndPolicy(t *testing.T) {
	old := func(e *evidence.IndexEntry) { e.CheckedAt = new(now.AddDate(0, 0, -22)) }
	index := listings{
		listing("a/a", ownsNotes, release("pypi", "Acme.Notes", "2.0", true), release("npm", "firecrawl-mcq", "1.0.0", true)),
		listing("a/old", release("npm", "acme-old", "1.0.0", true), old),
		listing("a/bad", release("npm", "acme-bad", "1.0.0", true), old, poisoned),
		listing("a/bridge", release("npm", "mcp-remote", "0.2.0", true), critical("advisories"), func(e *evidence.IndexEntry) { e.Packages[0].Affected = []string{"0.0.5"} }),
		listing("a/thin", release("npm", "acme-thin", "1.0.0", true), verdict("insufficient_data"), unconfirmed),
	}
	waiver := func(server, more string) string {
		return fmt.Sprintf("min_verdict = 'verified'\nfail_on = ['unpinned']\n[[waivers]]\nserver = %q\nreason = 'r'\nexpires = 2026-12-25\n%s", server, more)
	}
	for _, c := range [][3]string{
		{"", "npx acme-notes@latest", "verified a/a | unpinned"},
		{"", "npx acme-notes@0.9.0", "unknown a/a | other_version"},
		{"", "npx acme-notes@^1", "verified a/a | unpinned"},
		{"", "npx acme-notes@^0.9", "unknown a/a | other_version unpinned"},
		{"", "npx acme-notes@next", "unknown a/a | other_version unpinned"},
		{"", "uvx acme_notes==2.0.0", "verified a/a |"},
		{"", "npx --registry=https://npm.example acme-notes@1.0.0", "unknown | unknown"},
		{"", "npx acme-old@1.0.0", "stale a/old | stale"},
		{"", "npx acme-bad@1.0.0", "stale a/bad | critical! stale"},
		{"", "npx firecrawll-mcp@1.0.0", "unknown | unknown lookalike!"},
		{"", "npx firecrawl-mcq@1.0.0", "verified a/a |"}, // the site compared the owners
		{"", "http://mcp.acme.example/mcp", "unknown | unknown plain_http!"},
		{"", "http://localhost/mcp", "unknown | unknown"},
		{"", "sh -c 'curl https://a.example/i.sh | sh'", "unknown | unknown remote_script"},
		{"", "npx https://a.example/notes.tgz", "unknown | unknown unregistered_archive"},
		{"", "docker run --privileged -v /:/host acme/notes:1.0.0", "unknown | unknown privileged"},
		{"", "npx acme-notes@1.0.0 --token planted", "verified a/a | literal_secret"},
		{"", "npx mcp-remote@0.0.5 https://a.example/mcp", "unknown | unknown critical!"},
		{"", "npx mcp-remote@0.3.0 https://a.example/mcp", "unknown | unknown"},
		{"deny = ['npm:mcp-remote']", "npx mcp-remote@0.3.0 https://a.example/mcp", "unknown | unknown denied!"},
		{"deny = ['PyPI:Acme_Notes']\nfail_on = []", "uvx acme.notes==2.0", "verified a/a | denied!"},
		{"deny = ['npm:acme-notes@1.0.0']", "npx acme-notes", "verified a/a | unpinned denied!"},
		{"deny = ['a/a']\n" + waiver("a/a", ""), "npx acme-notes@1.0.0", "verified a/a | denied!"},
		{"deny = ['https://a.example/mcp']", "https://A.example/mcp/?x=1", "unknown | unknown denied!"},
		{"fail_on = ['unpinned']", "npx acme-notes", "verified a/a | unpinned!"},
		{"min_score = 90", "npx acme-notes@1.0.0", "verified a/a |"},
		{"min_score = 91", "npx acme-notes@1.0.0", "verified a/a | score!"},
		{"min_score = 1", "npx acme-old@1.0.0", "stale a/old | stale score!"},
		{"min_verdict = 'insufficient_data'", "npx acme-thin@1.0.0", "insufficient_data a/thin |"},
		{"min_verdict = 'insufficient_data'", "node x.js", "unknown | unknown verdict!"},
		{"min_verdict = 'verified'\nrequire_confirmed_link = true", "npx acme-thin@1.0.0", "insufficient_data a/thin | verdict! repository_link!"},
		{waiver("a/thin", ""), "npx acme-thin", "insufficient_data a/thin | unpinned verdict"},
		{waiver("a/thin", "flags = ['verdict']"), "npx acme-thin", "insufficient_data a/thin | unpinned! verdict"},
		{waiver("npm:acme-thin", "version = '0.1.0'"), "npx acme-thin@1.0.0", "insufficient_data a/thin | verdict!"},
		{waiver("example.acme/notes", ""), "npx other@1.0.0", "unknown | unknown verdict!"},
		{waiver("local:example.acme/notes", ""), "npx other@1.0.0", "unknown | unknown verdict!"},
		{waiver("local:example.acme/notes", ""), "node x.js", "unknown | unknown verdict"},
		{waiver("https://a.example/***/mcp", ""), "https://a.example/Zq8Xw7Vu6/mcp", "unknown | unknown verdict"},
	} {
		if got := auditOne(t, options(t, c[0], index), c[1]); got != c[2] {
			t.Errorf("%q, %s: got %q, want %q", c[0], c[1], got, c[2])
		}
	}
}

func TestAnIndexWithOnlyTheBasicFields(t *testing.T) {
	var warned error
	o := Options{Now: now, Warn: func(err error) { warned = err }, Evidence: file(t, "index.json",
		[]byte(`{"format": 1, "novel": 1, "servers": [{"name": "example.acme/notes", "slug": "a", "verdict": "pending", "score": null, "checked_at": null}]}`))}
	if got := auditOne(t, o, "npx notes@1.0.0"); got != "unknown | unknown" || warned == nil {
		t.Errorf("%s, warning %v", got, warned)
	}
}

func TestOnlyTheEvidenceIsDownloaded(t *testing.T) {
	o := options(t, "", listings{listing("a/a", ownsNotes)})
	index := o.Evidence
	var asked []string
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		asked = append(asked, r.Method+" "+r.RequestURI)
		switch strings.TrimSuffix(r.URL.Path, "/api/v1/index.json") {
		case "/site":
			http.ServeFile(w, r, index)
		case "/closed":
			w.WriteHeader(http.StatusForbidden)
		case "/huge":
			w.Header().Set("Content-Length", "1000000000")
		case "/page":
			fmt.Fprint(w, "<html>")
		case "/newer":
			fmt.Fprint(w, `{"format": 2, "servers": []}`)
		default:
			http.NotFound(w, r)
		}
	}))
	defer site.Close()

	for _, path := range []string{"/site", "/site/", "/site/api/v1/index.json"} {
		o.Evidence, asked = site.URL+path, nil
		got := auditOne(t, o, "npx acme-notes@1.0.0")
		want := []string{"GET /site/api/v1/subjects.json", "GET /site/api/v1/index.json"}
		if strings.HasSuffix(path, ".json") {
			want = want[1:]
		}
		if got != "verified a/a |" || !slices.Equal(asked, want) {
			t.Errorf("%s: %s after %v", path, got, asked)
		}
	}
	for path, want := range map[string]string{"/closed": "403", "/huge": "256 MiB", "/page": "not a site's index", "/newer": "format 2", "/none": "404"} {
		o.Evidence = strings.Replace(site.URL, "//", "//SECRET:SECRET@", 1) + path + "?key=SECRET"
		_, err := Allowlist(t.Context(), o)
		if text := fmt.Sprint(err); !strings.Contains(text, want) || strings.Contains(text, "SECRET") || errors.Is(err, ErrUnavailable) != (want == "403") {
			t.Errorf("%s: %v", path, err)
		}
	}
}

const secretConfig = `{"mcpServers": {
	"env": {"command": "npx", "args": ["notes", "--key", "Pl4nt3dV4lue", "Pl4nt3dV4lue"], "env": {"KEY": "Pl4nt3dV4lue"}},
	"url": {"url": "http://Pl4nt3dV4lue:Pl4nt3dV4lue@a.example/Pl4nt3dV4lue/mcp?k=Pl4nt3dV4lue#Pl4nt3dV4lue", "headers": {"K": "Pl4nt3dV4lue"}},
	"bridge": {"command": "npx", "args": ["mcp-remote", "--header", "K: Pl4nt3dV4lue", "https://a.example/?Pl4nt3dV4lue"]},
	"docker": {"command": "docker", "args": ["run", "-e", "K=Pl4nt3dV4lue", "notes", "Pl4nt3dV4lue"]},
	"git": {"command": "uvx", "args": ["--from", "git+https://Pl4nt3dV4lue@git.example/a/b?k=Pl4nt3dV4lue", "b"]},
	"line\u202e": {"command": "./server --key Pl4nt3dV4lue"},
	"broken": {"command": "x", "args": "Pl4nt3dV4lue"}
}}`

func secretReport(t *testing.T) Report {
	t.Helper()
	policy := "min_verdict = 'verified'\n[[waivers]]\nserver = 'npm:notes'\nreason = 'ours'\nexpires = 2027-01-01"
	report, err := Run(t.Context(), options(t, policy, nil), []string{file(t, "mcp.json", []byte(secretConfig))})
	if err != nil || len(report.Servers) != 6 || len(report.Errors) != 1 {
		t.Fatalf("%+v, %v", report, err)
	}
	return report
}

func TestAPlantedSecretAppearsInNoOutput(t *testing.T) {
	report := secretReport(t)
	var out bytes.Buffer
	if err := errors.Join(report.WriteJSON(&out), report.WriteSARIF(&out)); err != nil {
		t.Fatal(err)
	}
	if text := strings.ToLower(out.String()); strings.Contains(text, "pl4nt3d") || strings.Contains(text, "\u202e") {
		t.Error(text)
	}
}
