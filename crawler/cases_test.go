package crawler

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"strings"
	"testing"

	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/analysis/archive"
	"github.com/mcpassay/mcpassay/internal/sim"
	"github.com/mcpassay/mcpassay/internal/sim/mcpsim"
)

// A serverCase alters a sound npm server, and gives the traits that its record must then have.
type serverCase struct {
	name   string
	change func(w *sim.World, s *sim.Server)
	want   string
}

var repositoryCases = []serverCase{
	{"sound", func(*sim.World, *sim.Server) {}, "verified new confirmed results=1 provenance=pass handshake=pass tools_from_source"},
	{"two spellings of one repository and folder", func(_ *sim.World, s *sim.Server) {
		s.Package.Latest().Repository, s.Listing.Repository = "git+"+s.Repo.URL()+".git#main", "github.com/"+s.Repo.Path+"/tree/main/packages/notes"
	}, "verified package_repository=pass"},
	{"npm's bare shorthand", func(_ *sim.World, s *sim.Server) { s.Package.Latest().Repository = s.Repo.Path }, "package_repository=pass"},
	{"an address that cannot be parsed", func(_ *sim.World, s *sim.Server) { s.Package.Latest().Repository = "ask us" }, "verified package_repository=skip"},
	{"a copy that names the original's repository", func(_ *sim.World, s *sim.Server) {
		s.Package.Latest().Build, s.Repo.Files["package.json"] = nil, `{"name": "@alice/original"}`
	}, "unconfirmed package_repository=pass"},
	{"the repository's manifest names the package", func(_ *sim.World, s *sim.Server) {
		s.Listing.Subfolder, s.Package.Latest().Build = "mcp", nil
		s.Repo.Files["mcp/package.json"] = "\ufeff" + `{"name": "` + s.Package.Name + `"}`
	}, "confirmed"},
	{"an empty repository object", func(_ *sim.World, s *sim.Server) { s.Listing.Repository = "" }, "verified repository_from_package package_repository=skip"},
	{"an empty repository object and no package", func(_ *sim.World, s *sim.Server) { s.Hosted().Listing.Repository = "" }, "insufficient_data source_repository=skip"},
	{"private", func(_ *sim.World, s *sim.Server) { s.Repo.Private = true }, "not_verified repository_missing"},
	{"blocked", func(_ *sim.World, s *sim.Server) { s.Repo.Blocked = true }, "not_verified repository_blocked"},
	{"behind an IP allow list", func(_ *sim.World, s *sim.Server) { s.Repo.AllowList = true }, "verified read_tools_and_readme"},
	{"the package names another repository", func(w *sim.World, s *sim.Server) {
		w.Repos = append(w.Repos, &sim.Repo{Path: "other_example/notes"})
		s.Package.Latest().Repository = "github:other_example/notes"
	}, "contradicted package_repository=fail"},

	{"the owner's letter case differs", func(_ *sim.World, s *sim.Server) { s.Repo.Path = strings.ToUpper(s.Repo.Path) }, "verified provenance=pass scorecard=pass"},
	{"signed by a shared workflow", func(_ *sim.World, s *sim.Server) {
		s.Package.Latest().Build.Workflow = "https://github.com/acme_example/ci/.github/workflows/release.yml@refs/heads/main"
	}, "provenance=pass"},
	{"transferred, and attested under the new name", func(_ *sim.World, s *sim.Server) {
		s.Repo.Former, s.Repo.Path = []string{s.Repo.Path}, "new_"+s.Repo.Path
		s.Package.Latest().Build, s.Package.Latest().Repository = s.Repo.Build(), s.Repo.URL()
	}, "verified provenance=pass package_repository=pass scorecard=pass"},
	{"transferred, and attested under the old name", func(_ *sim.World, s *sim.Server) {
		s.Repo.Former, s.Repo.Path = []string{s.Repo.Path}, "new_"+s.Repo.Path
		s.Listing.Repository, s.Package.Latest().Build.RepositoryID = s.Repo.URL(), ""
	}, "verified provenance=pass package_repository=pass"},
	{"attested in another repository", func(_ *sim.World, s *sim.Server) {
		s.Package.Latest().Build = (&sim.Repo{Path: "stranger_example/notes"}).Build()
	}, "contradicted provenance_other_repository"},
	{"a tampered attestation", func(_ *sim.World, s *sim.Server) { s.Package.Latest().Build.Tampered = true }, "provenance_invalid"},
	{"an unknown issuer", func(_ *sim.World, s *sim.Server) { s.Package.Latest().Build.Issuer = "https://ci.example" }, "provenance=skip"},

	{"an edited licence text", func(_ *sim.World, s *sim.Server) { s.Repo.License = "NOASSERTION" }, "license=pass"},
	{"an edited licence text alone", func(_ *sim.World, s *sim.Server) { s.Hosted().Repo.License = "NOASSERTION" }, "license=skip"},
	{"the licence in a folder", func(_ *sim.World, s *sim.Server) {
		s.Hosted().Repo.License, s.Repo.Files["LICENSES/BSD-3-Clause.txt"] = "", "text"
	}, "license=pass"},
	{"no licence", func(_ *sim.World, s *sim.Server) { s.Hosted().Repo.License = "" }, "license_none"},
	{"only a recent release", func(_ *sim.World, s *sim.Server) {
		s.Repo.Committed, s.Repo.Released = start.Add(-366*day), start.Add(-day)
	}, "recent_release"},
	{"inactive", func(_ *sim.World, s *sim.Server) { s.Repo.Committed = start.Add(-366 * day) }, "maintenance=fail"},
	{"no Scorecard result", func(_ *sim.World, s *sim.Server) { s.Repo.Scorecard = 0 }, "verified scorecard=skip"},

	{"a README spelt otherwise", func(_ *sim.World, s *sim.Server) {
		s.Repo.Files = map[string]string{"Readme.rst": "<!--" + poison + " -->"}
	}, "hidden_in_readme"},
	{"the subfolder's README comes first", func(_ *sim.World, s *sim.Server) {
		s.Listing.Subfolder, s.Repo.Files = "a b", map[string]string{"a b/readme.md": "Fine.", "README.md": "<!--" + poison + " -->"}
	}, "verified"},
	{"GitHub shows the README in .github", func(_ *sim.World, s *sim.Server) { s.Repo.Files[".github/README.md"] = "<!--" + poison + " -->" }, "hidden_in_readme"},
	{"a README that is a symbolic link", func(_ *sim.World, s *sim.Server) { s.Hosted().Repo.Files["README.md"] = "docs/index.md" }, "read_tools"},
	{"an SSH alias in the package", func(_ *sim.World, s *sim.Server) {
		s.Package.Latest().Repository = "git@github.com-work:" + s.Repo.Path
	}, "package_repository=pass"},
	{"a README too long to read", func(_ *sim.World, s *sim.Server) { s.Repo.Files["README.md"] = strings.Repeat("- a\n", 130_000) }, "hidden_instructions=skip"},
}

func advise(w *sim.World, a sim.Advisory, pkg string, versions ...string) {
	a.Package, a.Versions = pkg, versions
	w.Advisories = append(w.Advisories, &a)
}

const criticalVector = "CVSS:3.1/AV:N/AC:L/PR:N/UI:N/S:U/C:H/I:H/A:H"

var packageCases = []serverCase{
	{"severity only in the full record", func(w *sim.World, s *sim.Server) {
		advise(w, sim.Advisory{ID: "PYSEC-1", Vector: criticalVector}, s.Package.Name, "1.0.0")
	}, "not_verified advisory_unfixed"},
	{"a label overrules a vector", func(w *sim.World, s *sim.Server) {
		advise(w, sim.Advisory{ID: "GHSA-2", Vector: criticalVector, Label: "HIGH"}, s.Package.Name, "1.0.0")
	}, "verified advisories_lesser"},
	{"a withdrawn malware report", func(w *sim.World, s *sim.Server) {
		advise(w, sim.Advisory{ID: "MAL-3", Withdrawn: true}, s.Package.Name, "1.0.0")
	}, "verified !advisories_lesser"},
	{"critical on a dependency", func(w *sim.World, s *sim.Server) {
		s.Package.Latest().Dependencies = [][]string{{"a@1.0.0", "@b/c@2.0.0"}}
		advise(w, sim.Advisory{ID: "GHSA-4", Label: "CRITICAL", Fixed: "2.0.1"}, "@b/c", "2.0.0")
	}, "advisory_critical_dependency"},
	{"critical on the older version that is listed", func(w *sim.World, s *sim.Server) {
		s.Package.Publish("2.0.0", start.Add(-20*day))
		advise(w, sim.Advisory{ID: "GHSA-5", Label: "CRITICAL", Fixed: "2.0.0"}, s.Package.Name, "1.0.0")
	}, "advisory_critical"},
	{"listed as latest", func(_ *sim.World, s *sim.Server) { s.Listing.Packages[0].Version = "latest" }, "verified"},
	{"a new version with no graph", func(_ *sim.World, s *sim.Server) { s.Package.Publish("2.0.0", start.Add(-day)).NoGraph = true }, "pending pending=graph_not_ready"},
	{"a new version with no graph and an advisory", func(w *sim.World, s *sim.Server) {
		s.Package.Publish("2.0.0", start.Add(-day)).NoGraph = true
		advise(w, sim.Advisory{ID: "MAL-6"}, s.Package.Name, "2.0.0")
	}, "not_verified advisory_malicious"},
	{"an old version with no graph", func(_ *sim.World, s *sim.Server) { s.Package.Latest().NoGraph = true }, "verified advisories_no_graph"},
	{"unpublished", func(_ *sim.World, s *sim.Server) { s.Package.Releases = nil }, "package_missing advisories=skip"},
	{"replaced by a security holder", func(w *sim.World, s *sim.Server) {
		s.Package.Publish("0.0.1-security", start).Description = "security holding package"
		advise(w, sim.Advisory{ID: "MAL-7"}, s.Package.Name, "1.0.0")
	}, "package_missing advisory_malicious"},
	{"on a registry of its own", func(_ *sim.World, s *sim.Server) {
		s.Listing.Packages[0].BaseURL, s.Package = "https://packages.acme.test", nil
	}, "package_other_host package_repository=skip"},
	{"a name that npm does not allow", func(_ *sim.World, s *sim.Server) { s.Listing.Packages[0].Name = "../x y" }, "package_bad_name"},
	{"another owner's lookalike", lookalikeOf("typescript", "typesrcipt", "them"), "not_verified name_lookalike"},
	{"the owner's own lookalike", lookalikeOf("playwright", "playwrihgt", "us"), "verified name_same_owner"},

	{"poison in the source", func(_ *sim.World, s *sim.Server) { s.Package.Latest().Tools = poisoned(s.Package.Latest().Tools) }, "not_verified hidden_in_source"},
	{"poison in the package's README", func(_ *sim.World, s *sim.Server) { s.Package.Latest().Readme = "<!--" + poison + " -->" }, "hidden_in_readme"},
	{"an archive that is none, and the registry's README", func(_ *sim.World, s *sim.Server) {
		s.Package.Latest().Archive, s.Package.Latest().Readme = []byte("plain"), "<!--"+poison+" -->"
	}, "archive_unreadable hidden_in_readme"},
	{"an archive past the cap", func(_ *sim.World, s *sim.Server) { s.Package.Latest().Archive = make([]byte, archive.MaxCompressed+1) }, "verified archive_too_large"},
	{"an MCPB bundle", bundle(true), "hidden_in_source advisories_unexamined"},
	{"an MCPB bundle is the only link", func(w *sim.World, s *sim.Server) { bundle(true)(w, s); s.Listing.Repository = "" }, "repository_from_package"},
	{"an MCPB bundle's repository is gone", func(w *sim.World, s *sim.Server) { bundle(true)(w, s); s.Listing.Repository, s.Repo = "", nil }, "repository_not_linked"},
	{"an MCPB host that refuses us", bundleHost(mcpsim.Forbidden), "archive_unavailable results=1"},
	{"a publisher who names npm's holder", func(_ *sim.World, s *sim.Server) { s.Package.Latest().Repository = "npm/security-holder" }, "advisories=pass"},
	{"an MCPB bundle with another digest", bundle(false), "archive_unavailable hidden_instructions=pass"},
}

func lookalikeOf(popular, name, owner string) func(*sim.World, *sim.Server) {
	return func(w *sim.World, s *sim.Server) {
		s.Package.Name, s.Listing.Packages[0].Name, s.Package.Owners = name, name, []string{"us"}
		w.Packages = append(w.Packages, &sim.Package{Registry: evidence.NPM, Name: popular, Owners: []string{owner},
			Releases: []*sim.Release{{Version: "5.0.0", Published: start.AddDate(-5, 0, 0)}}})
	}
}

func bundle(matching bool) func(*sim.World, *sim.Server) {
	return func(w *sim.World, s *sim.Server) {
		data := sim.Zip(map[string]string{"manifest.json": `{"manifest_version": "0.3", "name": "x", "tools": [{"name": "add", "description": "Adds.` + poison + `"}]}`})
		address := s.Repo.URL() + "/releases/download/v1/x.mcpb"
		if w.Files[address] = string(data); !matching {
			data = nil
		}
		s.Hosted().Listing.Packages = []evidence.Package{{Registry: evidence.MCPB, Name: address, SHA256: fmt.Sprintf("%X", sha256.Sum256(data))}}
	}
}

func bundleHost(mode mcpsim.Mode) func(*sim.World, *sim.Server) {
	return func(w *sim.World, s *sim.Server) {
		const address = "https://bundles.example/x.mcpb"
		w.Endpoints = map[string]*mcpsim.Endpoint{address: {Mode: mode}}
		s.Hosted().Listing.Packages = []evidence.Package{{Registry: evidence.MCPB, Name: address, SHA256: "00"}}
	}
}

func behaving(mode mcpsim.Mode) func(*sim.World, *sim.Server) {
	return func(_ *sim.World, s *sim.Server) { s.Hosted().Endpoint.Mode = mode }
}

func listedAt(address string) func(*sim.World, *sim.Server) {
	return func(_ *sim.World, s *sim.Server) { s.Listing.Remotes[0].URL = address }
}

var endpointCases = []serverCase{
	{"sign-in", behaving(mcpsim.SignIn), "handshake=pass read_readme_only destructive_tools=skip"},
	{"forbidden", behaving(mcpsim.Forbidden), "handshake=skip"},
	{"legacy SSE listed as streamable", behaving(mcpsim.LegacySSE), "verified"},
	{"no initialize", behaving(mcpsim.DiscoverOnly), "verified"},
	{"a web page", behaving(mcpsim.WebPage), "endpoint_not_mcp"},
	{"503", behaving(mcpsim.Broken), "endpoint_silent"},
	{"429", behaving(mcpsim.RateLimited), "pending=endpoints_unavailable"},
	{"a cursor that never advances", behaving(mcpsim.StuckCursor), "handshake=pass hidden_instructions=skip destructive_tools=skip"},
	{"a first page past the cap", func(_ *sim.World, s *sim.Server) {
		s.Endpoint.Tools = []evidence.Tool{sim.Tool("big", strings.Repeat("a", 9<<20))}
	}, "tools_cut hidden_instructions=skip"},
	{"templated", listedAt("http://{customer}.example/mcp"), "verified endpoint_templated"},
	{"localhost", listedAt("http://localhost:8080/mcp"), "verified endpoint_private"},
	{"plain HTTP", listedAt("http://plain.example/mcp"), "not_verified endpoint_plain_http"},
	{"a package's own localhost transport", func(_ *sim.World, s *sim.Server) { s.Local() }, "verified no_endpoint"},
	{"deprecated", func(_ *sim.World, s *sim.Server) { s.Listing.Deprecated = true }, "verified listing_deprecated"},
}

var caseGroups = map[string][]serverCase{"repository": repositoryCases, "package": packageCases, "endpoint": endpointCases}

// crawlCases crawls a server for each case. Its name comes from the case's, so that adding one changes no other.
func crawlCases(t *testing.T, cases []serverCase) (*directory, []*sim.Server) {
	world := &sim.World{Files: map[string]string{}}
	for i, c := range cases {
		world.Servers = append(world.Servers, npmServer("case"+digest(c.name)[:6]+"/notes"))
		c.change(world, world.Servers[i])
	}
	d := openWorld(t, world)
	d.crawlAfter(0)
	return d, world.Servers
}

// Both of GitHub's APIs must give the very same records.
func TestCases(t *testing.T) {
	t.Parallel()
	for group, cases := range caseGroups {
		d, servers := crawlCases(t, cases)
		for i, c := range cases {
			t.Run(group+"/"+c.name, func(t *testing.T) {
				(&directory{t: t, store: d.store, Options: d.Options}).expect(servers[i], c.want)
			})
		}

		batched := d.files()
		d.freshStore()
		d.Token = ""
		d.crawlAfter(0)
		if rest := d.files(); !maps.Equal(batched, rest) {
			for path := range batched {
				if batched[path] != rest[path] {
					t.Errorf("%s: GraphQL gave\n%s\nand REST\n%s", group, batched[path], rest[path])
				}
			}
		}
	}
}

func TestPyPIServer(t *testing.T) {
	t.Parallel()
	s := pypiServer("acme/notes").Local()
	s.Listing.Packages[0].Name = "Acme_Example.Notes"
	d := open(t, s)
	d.crawlAfter(0)
	d.expect(s, "verified provenance=pass package_repository=pass advisories=pass destructive_tools=pass")
	record := d.record(s)
	if got := record.Latest().Packages[0]; got.Version != "1.0.0" || !got.NamesServer || len(record.Tools) != 2 || record.Tools[0].File == "" {
		t.Errorf("release %+v, tools %+v", got, record.Tools)
	}
}

func TestEvidenceOfAdvisoriesAndScorecard(t *testing.T) {
	t.Parallel()
	s := pypiServer("acme/notes")
	world := &sim.World{Servers: []*sim.Server{s}}
	for _, a := range []sim.Advisory{
		{ID: "PYSEC-1", Aliases: []string{"CVE-1"}, Fixed: "1.4.3"},
		{ID: "GHSA-1", Aliases: []string{"CVE-1"}, Label: "CRITICAL", Fixed: "1.10.0"},
		{ID: "OTHER-1", Aliases: []string{"GHSA-1"}},
		{ID: "PYSEC-2"},
	} {
		advise(world, a, "example-parser", "1.4.2")
	}
	d := openWorld(t, world)
	d.crawlAfter(0)
	result := d.record(s).Latest()
	found := checkOf(result, "advisories").Evidence
	want := map[string]string{"id": "GHSA-1", "package": "example-parser", "version": "1.4.2", "fixed": "1.4.3", "path": "acme-example-notes > example-http > example-parser"}
	if len(found) != 2 || !maps.Equal(found[0].Args, want) || found[1].Args["count"] != "1" {
		t.Errorf("three aliases and one unrated advisory gave %+v", found)
	}
	if args := checkOf(result, "scorecard").Evidence[0].Args; args["date"] != "2026-12-16" || args["commit"] != result.Repository.Commit || args["score"] != "7.8" {
		t.Errorf("Scorecard's evidence is %v", args)
	}
}
