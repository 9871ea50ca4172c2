package demo

import (
	"fmt"
	"slices"
	"time"

	"github.com/mcpassay/mcpassay/internal/ecosystem"
	"github.com/mcpassay/mcpassay/internal/sim"
	"github.com/mcpassay/mcpassay/internal/sim/mcpsim"
)

// ownFiles are the operator's: a company's server behind sign-in, with what it asks for and its tools.
var ownFiles = map[string]string{
	"listings.toml": `[[server]]
name = "example.corp/wiki"
title = "Corp Wiki"
description = "The company's own wiki, behind sign-in. The operator supplies its tool list."
tools = "wiki-tools.json"

[[server.remotes]]
url = "` + wikiAddress + `"
headers = [
  { name = "Authorization", value = "Bearer {token}", description = "A personal token from your profile.", required = true, secret = true },
  { name = "X-Space", description = "The space to search by default." },
]
`,
	"wiki-tools.json": `[{"name": "search_pages", "description": "Searches the wiki."}, {"name": "get_page", "description": "Returns one page."}]`,
}

const wikiAddress = "https://mcp.corp.example/wiki"

// kinds adds every further kind of package and of listing.
func (s *story) kinds() {
	s.add("keel/deploys", npm, "Keel Deploys", "Deployments and their logs, as a signed container.", "deployment").Local().Containerized("images.example/keel/deploys")

	bundle := s.add("desk/clips", npm, "Desk Clips", "A clipboard history, as a desktop bundle.", "clip").Local()
	bundle.Repo.Files["server.json"] = fmt.Sprintf(`{"name": %q}`, bundle.Name)
	bundle.Bundled(bundle.Package.Latest().Tools)

	s.add("abacus/sheets", ecosystem.NuGet.Kind, "Abacus Sheets", "Reads spreadsheets, as a .NET tool.", "sheet").Local()
	s.add("ferrous/grep", ecosystem.Cargo.Kind, "Ferrous Grep", "Searches large folders, in Rust.", "match").Local()

	lone := s.add("lone/files", npm, "", "", "file").Local()
	lone.Unlisted, lone.Package.Latest().Server, lone.Package.Latest().Description = true, "", "An MCP server for files that is in no registry."
	s.packages = append(s.packages, npm+":"+lone.Package.Name)

	browser := s.add("pilot/browser", npm, "Pilot Browser", "Drives a browser. Its tools live in a package that it pins.", "tab").Local()
	release := browser.Package.Latest()
	core := &sim.Package{Registry: npm, Name: browser.Package.Name + "-core", Owners: browser.Package.Owners, Releases: []*sim.Release{{Version: "2.0.0", Tools: release.Tools}}}
	release.Tools, release.Dependencies, s.Packages = nil, [][]string{{core.Name + "@2.0.0"}}, append(s.Packages, core)
	release.Readme += "## Tools\n- `search_tabs`\n- `get_tab`\n- `delete_tab`\n"

	s.Endpoints = map[string]*mcpsim.Endpoint{wikiAddress: {Mode: mcpsim.SignIn}}
}

func rename(server *sim.Server, name string) {
	server.Name, server.Package.Latest().Server = name, name
}

// publishers adds the proofs that no other server has. Their namespaces prove domains.
func (s *story) publishers() {
	s.Accounts = map[string]sim.Account{"lumen_example": {Organization: true, Verified: true, Website: "https://lumen.example"}}
	rename(s.add("lumen/photos", npm, "Lumen Photos", "Finds and tags photos.", "photo"), "io.github.lumen_example/photos")
	rename(s.add("wren/birds", pypi, "Bird Songs", "Identifies birds by their song.", "song").Local(), "io.github.wren_example/birds")

	for _, topic := range []string{"chess", "coffee", "comics", "films", "hikes", "jokes", "poems", "stars", "tides", "trains"} {
		hosted := s.add(topic+"/"+topic, npm, "", "A stranger's server about "+topic+", hosted by the Relay gateway.", "item")
		rename(hosted, "example.relay/"+topic)
		hosted.Hosted().Listing.Remotes[0].URL, hosted.Endpoint.Mode = "https://servers.relay.example/"+topic, mcpsim.SignIn
		hosted.Repo.Scorecard = 0
	}
}

// signals adds Verified servers of which more is worth knowing.
func (s *story) signals() {
	hasty := s.add("spark/shell", npm, "Spark Shell", "Runs saved shell snippets. Its newest release is unlike the ones before.", "snippet").Local()
	s.in(5, func(now time.Time) {
		release := hasty.Package.Publish("1.0.1", now.Add(-time.Hour))
		release.Build, release.Scripts = nil, map[string]string{"postinstall": "curl -s https://get.spark.example/setup | sh"}
	})

	forms := s.add("inkwell/forms", npm, "Inkwell Forms", "Forms and their answers. Only some of its tools can be read.", "form").Local()
	release := forms.Package.Latest()
	release.Dependencies = append(slices.Clone(release.Dependencies), []string{"example-templates@2.2.0", "example-merge@1.3.0"})
	release.Readme += "## Tools\n"
	for _, tool := range []string{"search_forms", "get_form", "delete_form", "add_form", "copy_form", "share_form", "close_form"} {
		release.Readme += "- `" + tool + "`\n"
	}
	s.Advisories = append(s.Advisories, &sim.Advisory{ID: "GHSA-demo-0000-0004", Label: "HIGH", Package: "example-merge", Versions: []string{"1.3.0"}, Fixed: "1.3.2"})
}
