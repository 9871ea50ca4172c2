package crawler

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/facts"
	"github.com/mcpassay/mcpassay/internal/sim"
	"github.com/mcpassay/mcpassay/internal/sim/mcpsim"
)

const (
	nodeSource = `import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
const server = new McpServer({ name: "x", version: "1" });
server.tool(%q, %q, async () => ({ content: [] }));`
	pythonSource = "from mcp.server.fastmcp import FastMCP\nmcp = FastMCP('x')\n@mcp.tool(name=%q, description=%q)\ndef tool(): pass\n"
)

func writeFolder(t *testing.T, files map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	for name, text := range files {
		path := filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

// projectOf returns the files from which a server's latest release is made, and makes its archive from them.
func projectOf(s *sim.Server) (files map[string]string, archive string) {
	p, release := s.Package, s.Package.Latest()
	tool, declared := release.Tools[0], map[string]string{}
	for _, chain := range release.Dependencies {
		name, version, _ := strings.Cut(chain[0], "@")
		declared[name] = cmp.Or(release.Requirements[name], map[string]string{evidence.PyPI: "=="}[p.Registry]+version)
	}
	files = map[string]string{"README.md": release.Readme}
	packed := func(top string) map[string]string {
		inside := map[string]string{}
		for name, text := range files {
			inside[top+name] = text
		}
		return inside
	}
	var requires []string
	switch p.Registry {
	case evidence.NPM:
		dependencies, _ := json.Marshal(declared)
		files["index.js"] = fmt.Sprintf(nodeSource, tool.Name, tool.Description)
		files["package.json"] = fmt.Sprintf(`{"name": %q, "version": %q, "repository": %q, "license": %q, "mcpName": %q, "dependencies": %s}`,
			p.Name, release.Version, release.Repository, release.License, release.Server, dependencies)
		release.Archive, archive = sim.Tarball(packed("package/")), "p.tgz"
	case evidence.PyPI:
		metadata := fmt.Sprintf("Metadata-Version: 2.4\nName: %s\nVersion: %s\nLicense-Expression: %s\nProject-URL: Source, %s\n", p.Name, release.Version, release.License, release.Repository)
		for name, asked := range declared {
			requires, metadata = append(requires, fmt.Sprintf("%q", name+asked)), metadata+"Requires-Dist: "+name+asked+"\n"
		}
		files["server.py"] = fmt.Sprintf(pythonSource, tool.Name, tool.Description)
		files["pyproject.toml"] = fmt.Sprintf("[project]\nname = %q\nversion = %q\nlicense = %q\nurls.Source = %q\ndependencies = [%s]\n",
			p.Name, release.Version, release.License, release.Repository, strings.Join(requires, ", "))
		release.Archive, archive = sim.Zip(map[string]string{"p/server.py": files["server.py"], "p-1.dist-info/METADATA": metadata + "\n" + release.Readme}), "p.whl"
	default:
		for name, asked := range declared {
			requires = append(requires, fmt.Sprintf("%s = %q\n", name, asked))
		}
		files["Cargo.toml"] = fmt.Sprintf("[package]\nname = %q\nversion = %q\nlicense = %q\nrepository = %q\n[dependencies]\n%s",
			p.Name, release.Version, release.License, release.Repository, strings.Join(requires, ""))
	}
	return files, archive
}

func serverJSONOf(s *sim.Server) string {
	var packages, remotes []string
	for _, p := range s.Listing.Packages {
		packages = append(packages, fmt.Sprintf(`{"registryType": %q, "identifier": %q, "version": %q}`, p.Registry, p.Name, p.Version))
	}
	for _, r := range s.Listing.Remotes {
		remotes = append(remotes, fmt.Sprintf(`{"type": %q, "url": %q}`, r.Type, r.URL))
	}
	return fmt.Sprintf(`{"name": %q, "repository": {"url": %q}, "packages": [%s], "remotes": [%s]}`, s.Name, s.Listing.Repository, strings.Join(packages, ","), strings.Join(remotes, ","))
}

func library(kind, name string, versions ...string) *sim.Package {
	p := &sim.Package{Registry: kind, Name: name, Owners: []string{"another"}}
	for _, version := range versions {
		p.Releases = append(p.Releases, &sim.Release{Version: version, Published: start.AddDate(-1, 0, 0)})
	}
	return p
}

func outline(verdict evidence.Verdict, score int, all []evidence.Check) string {
	text := fmt.Sprint(verdict, " ", score)
	for _, c := range all {
		text += fmt.Sprintf(" %s=%s/%v/%v", c.ID, c.Status, c.Earned, c.Critical)
	}
	return text
}

type forecastCase struct {
	name   string
	want   evidence.Verdict
	change func(*sim.World, *sim.Server)
}

func flaw(w *sim.World, name, version, fixed string) {
	w.Advisories = append(w.Advisories, &sim.Advisory{ID: "GHSA-flaw", Label: "CRITICAL", Package: name, Versions: []string{version}, Fixed: fixed})
}

var forecastCases = []forecastCase{
	{"sound", evidence.VerdictVerified, func(*sim.World, *sim.Server) {}},
	{"no scorecard", evidence.VerdictVerified, func(_ *sim.World, s *sim.Server) { s.Repo.Scorecard = 0 }},
	{"licence in the manifest only", evidence.VerdictVerified, func(_ *sim.World, s *sim.Server) { s.Repo.License = "" }},
	{"low score", evidence.VerdictNotVerified, func(_ *sim.World, s *sim.Server) {
		s.Repo.Scorecard, s.Repo.License, s.Repo.Committed = 1, "BUSL-1.1", start.AddDate(-2, 0, 0)
	}},
	{"attested before", evidence.VerdictVerified, func(_ *sim.World, s *sim.Server) {
		s.Package.Latest().Build = s.Repo.Build()
		s.Package.Publish("1.1.0", start.AddDate(0, 0, -10))
	}},
	{"private repository", evidence.VerdictNotVerified, func(_ *sim.World, s *sim.Server) { s.Repo.Private = true }},
	{"no repository", evidence.VerdictNotVerified, func(_ *sim.World, s *sim.Server) { s.Listing.Repository, s.Package.Latest().Repository = "", "" }},
	{"poisoned", evidence.VerdictNotVerified, func(_ *sim.World, s *sim.Server) { s.Package.Latest().Tools = poisoned(s.Package.Latest().Tools) }},
	{"lookalike", evidence.VerdictNotVerified, func(w *sim.World, s *sim.Server) {
		names := map[string][2]string{evidence.NPM: {"firecrawl-mcp", "firecrawl-mpc"}, evidence.PyPI: {"mcp-server-fetch", "mcp-server-fecth"}}[s.Package.Registry]
		w.Packages = append(w.Packages, library(s.Package.Registry, names[0], "1.0.0"))
		s.Package.Name, s.Listing.Packages[0].Name = names[1], names[1]
	}},
	{"flawed dependency", evidence.VerdictNotVerified, func(w *sim.World, _ *sim.Server) { flaw(w, "example-schema", "3.0.1", "") }},
	{"flaw below a dependency", evidence.VerdictNotVerified, func(w *sim.World, _ *sim.Server) { flaw(w, "example-parser", "1.4.2", "") }},
	{"range that takes the fix", evidence.VerdictVerified, func(w *sim.World, s *sim.Server) {
		flaw(w, "example-schema", "3.0.0", "3.0.1")
		s.Package.Latest().Requirements = map[string]string{"example-schema": map[string]string{evidence.NPM: "^3.0.0", evidence.PyPI: ">=3.0.0,<4"}[s.Package.Registry]}
	}},
	{"range that stops at the flaw", evidence.VerdictNotVerified, func(w *sim.World, s *sim.Server) {
		flaw(w, "example-schema", "3.0.1", "4.0.0")
		s.Package.Latest().Requirements = map[string]string{"example-schema": map[string]string{evidence.NPM: "~3.0.0", evidence.PyPI: "~=3.0.0"}[s.Package.Registry]}
	}},
}

// compare forecasts a project while its release is unpublished, then publishes it and holds the result against that.
func (c forecastCase) compare(t *testing.T, kind, form string) {
	s := sim.Sound("example.acme/notes", kind, start).Local()
	s.Package.Latest().Build = nil
	http := library(kind, "example-http", "2.1.0")
	http.Latest().Dependencies = [][]string{{"example-parser@1.4.2"}}
	world := &sim.World{Repos: []*sim.Repo{s.Repo}, Packages: []*sim.Package{http, library(kind, "example-schema", "3.0.0", "3.0.1", "4.0.0")}}
	c.change(world, s)
	files, archive := projectOf(s)
	target, published := writeFolder(t, files), kind+":"+s.Package.Name
	switch form {
	case "listed":
		files["server.json"] = serverJSONOf(s)
		target, published = writeFolder(t, files), s.Name
	case "archive":
		target = filepath.Join(writeFolder(t, map[string]string{archive: string(s.Package.Latest().Archive)}), archive)
	}
	libraries, earlier := slices.Clone(world.Packages), *s.Package
	if earlier.Releases = earlier.Releases[:len(earlier.Releases)-1]; len(earlier.Releases) > 0 {
		world.Packages = append(world.Packages, &earlier)
	}
	d := openWorld(t, world)
	before := d.examine(target)
	d.Update(func(w *sim.World) { w.Servers, w.Repos, w.Packages = []*sim.Server{s}, nil, libraries })
	after := d.examine(published).Latest()

	f := before.Forecast
	if got, want := outline(f.Verdict, f.Score, f.Checks), outline(after.Verdict, after.Score, after.Checks); got != want || f.Verdict != c.want {
		t.Errorf("want %s\nforecast  %s\npublished %s", c.want, got, want)
	}
	if encoded, _ := before.Encode(); strings.Contains(string(encoded), `"verified"`) || before.Verified() {
		t.Errorf("the record of what is unpublished has the mark: %s", encoded)
	}
	if len(before.Latest().CriticalFailures()) != len(after.CriticalFailures()) || strings.Contains(codesOf(f.Assumptions), "not worded") {
		t.Errorf("critical today: %v; assumed: %s", before.Latest().CriticalFailures(), codesOf(f.Assumptions))
	}
}

func TestAForecastIsWhatPublishingGives(t *testing.T) {
	for _, c := range forecastCases {
		for _, way := range []string{"npm listed", "npm alone", "npm archive", "pypi listed", "pypi alone", "pypi archive"} {
			t.Run(c.name+"/"+way, func(t *testing.T) {
				t.Parallel()
				kind, form, _ := strings.Cut(way, " ")
				c.compare(t, kind, form)
			})
		}
	}
	for _, c := range forecastCases {
		if c.name == "sound" || c.name == "flaw below a dependency" {
			t.Run(c.name+"/cargo", func(t *testing.T) { c.compare(t, "cargo", "listed") })
		}
	}
}

func TestAHostedProjectsToolsCanFailAndNeverPass(t *testing.T) {
	t.Parallel()
	s := npmServer("acme/notes").Hosted()
	s.Endpoint.Mode = mcpsim.SignIn
	d := open(t, s)
	forecast := func(description string) string {
		f := d.examine(writeFolder(t, map[string]string{
			"server.json": serverJSONOf(s), "package.json": `{"name": "site", "private": true}`, "index.js": fmt.Sprintf(nodeSource, "find", description),
		})).Forecast
		return outline(f.Verdict, f.Score, f.Checks)
	}
	listed := d.examine(s.Name).Latest()
	if got, want := forecast("Finds."), outline(listed.Verdict, listed.Score, listed.Checks); got != want || listed.Verdict != evidence.VerdictInsufficientData {
		t.Errorf("forecast  %s\npublished %s", got, want)
	}
	if got := forecast(poison); !strings.HasPrefix(got, "not_verified") {
		t.Errorf("poisoned: %s", got)
	}
}

func TestNothingIsForecastThatWasNotSeen(t *testing.T) {
	t.Parallel()
	s, image := npmServer("acme/notes").Local(), imageServer("acme/boxed")
	files, _ := projectOf(s)
	d := open(t, s, image)
	if r := d.examine(writeFolder(t, map[string]string{"server.json": serverJSONOf(image)})); r.Forecast != nil || codesOf(r.Cautions) != "project_unforeseen" {
		t.Errorf("an image: %+v, %s", r.Forecast, codesOf(r.Cautions))
	}
	for _, service := range []facts.Service{facts.NPM, facts.OSV, facts.DepsDev, facts.GitHub} {
		d.SetFault(service, sim.ServerError)
		if r := d.examine(writeFolder(t, files)); r.Pending == nil || r.Forecast.Verdict != evidence.VerdictPending {
			t.Errorf("with %s down: %s", service, r.Forecast.Verdict)
		}
		d.SetFault(service, sim.Healthy)
	}
}

func TestAFolderOfSeveralServers(t *testing.T) {
	t.Parallel()
	d := open(t)
	workspace := func(top map[string]string, members ...string) string {
		for _, name := range members {
			bin := map[bool]string{true: `, "bin": "index.js"`}[name != "lib"]
			top["packages/"+name+"/package.json"] = fmt.Sprintf(`{"name": "@acme-example/%s"%s}`, name, bin)
			top["packages/"+name+"/index.js"] = fmt.Sprintf(nodeSource, "find_"+name, "Finds.")
		}
		top["packages/util/package.json"], top["examples/x/package.json"] = `{"name": "util"}`, `{"name": "x"}`
		top["examples/x/index.js"] = fmt.Sprintf(nodeSource, "find_example", "Finds.")
		return writeFolder(t, top)
	}
	const private = `{"name": "root", "private": true}`
	for _, top := range []map[string]string{{"package.json": private}, {}} {
		_, err := Check(t.Context(), d.Options, workspace(top, "a", "b"))
		if text := filepath.ToSlash(fmt.Sprint(err)); !errors.Is(err, ErrInput) || strings.Count(text, "mcpassay check") != 2 || !strings.Contains(text, "packages/b") {
			t.Errorf("%v", err)
		}
	}
	for dir, want := range map[string]string{
		workspace(map[string]string{"package.json": private}, "a"):                                                                                                  "npm:@acme-example/a [find_a] project_member",
		workspace(map[string]string{"package.json": `{"name": "top", "bin": "x.js"}`}, "lib", "b"):                                                                  "npm:top [find_lib] project_others",
		workspace(map[string]string{"server.json": `{"name": "example.acme/b", "packages": [{"registryType": "npm", "identifier": "@acme-example/b"}]}`}, "a", "b"): "example.acme/b [find_b] project_others",
	} {
		r := d.examine(dir)
		var tools []string
		for _, tool := range r.Tools {
			tools = append(tools, tool.Name)
		}
		if got := fmt.Sprintf("%s %v %s", r.Name, tools, codesOf(r.Cautions)); got != want || r.Forecast == nil {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
