package verdicts

import (
	"reflect"
	"strings"
	"testing"

	"github.com/mcpassay/mcpassay/crawler"
	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/facts"
	"github.com/mcpassay/mcpassay/internal/sim"
)

// unlistedPackage adds a sound package that no listing names, and returns it under the name that it gets by itself.
func (d *directory) unlistedPackage(registry, name, description string) *sim.Server {
	s := sim.Sound("example."+strings.NewReplacer("@", "", "/", "-").Replace(name)+"/server", registry, start).Local()
	s.Name, s.Unlisted = registry+":"+name, true
	s.Package.Name, s.Listing.Packages[0].Name = name, name
	s.Package.Latest().Server, s.Package.Latest().Description = "", description
	return d.add(s)
}

func (d *directory) hasRecord(s *sim.Server) bool {
	_, err := d.store.Read(evidence.Slug(s.Name))
	return err == nil
}

func TestPopularPackagesHaveVerdicts(t *testing.T) {
	d := open(t)
	d.options.Config.Listings.Popular = true
	servers := map[string]*sim.Server{
		"npx -y @modelcontextprotocol/server-filesystem@1.0.0": d.unlistedPackage(evidence.NPM, "@modelcontextprotocol/server-filesystem", "An MCP server for files."),
		"npx -y @playwright/mcp@1.0.0":                         d.unlistedPackage(evidence.NPM, "@playwright/mcp", "Browser tools over MCP."),
		"uvx mcp-server-fetch@1.0.0":                           d.unlistedPackage(evidence.PyPI, "mcp-server-fetch", "Fetches pages."),
		"uvx mcp-server-git@1.0.0":                             d.unlistedPackage(evidence.PyPI, "mcp-server-git", ""),
		"uvx mcp-server-time@1.0.0":                            d.unlistedPackage(evidence.PyPI, "mcp-server-time", ""),
	}
	sdk, library := d.unlistedPackage(evidence.PyPI, "mcp", "An SDK for MCP servers."), d.unlistedPackage(evidence.NPM, "@hono/mcp", "An MCP server.")
	library.Package.Latest().Library = true
	d.crawl(0)
	for launch, s := range servers {
		d.expect(launch, "verified allowed")
		record := d.record(s)
		alone, err := crawler.Check(t.Context(), d.options, s.Name)
		d.must(err)
		if got, want := record.Latest(), alone.Latest(); !reflect.DeepEqual(got.Checks, want.Checks) || got.RepositoryLink != want.RepositoryLink {
			t.Errorf("%s: got %+v, and alone %+v", s.Name, got, want)
		}
		if c := record.Subjects; len(c) != 1 || c[0].Owned || c[0].Operator || !c[0].Answers[0].Alone {
			t.Errorf("%s claims %+v", s.Name, c)
		}
		if page := d.file(s, "index.html"); !strings.Contains(page, s.Package.Latest().Description) || !strings.Contains(page, "A package that no listing owns") {
			t.Errorf("the page of %s lacks its description or its source", s.Name)
		}
	}
	if d.hasRecord(sdk) || d.hasRecord(library) {
		t.Error("what is no server has a record")
	}

	// Neither an outage nor a new description delists one.
	for _, service := range []facts.Service{facts.NPM, facts.PyPI, facts.Registry} {
		d.SetFault(service, sim.ServerError)
		d.options.Now = d.options.Now.Add(day)
		_, _ = crawler.Crawl(t.Context(), d.options, d.store, crawler.Scope{}) // a registry's failure is an error
		d.SetFault(service, sim.Healthy)
		for _, s := range servers {
			d.shows(s, "verified")
		}
	}
	changed := servers["npx -y @playwright/mcp@1.0.0"]
	changed.Package.Publish("1.1.0", d.options.Now).Description = "An SDK."
	d.crawl(day)
	d.expect("npx -y @playwright/mcp@1.1.0", "verified allowed")

	d.options.Config.Listings.Popular = false
	d.crawl(day)
	d.shows(changed, "delisted")
}

func TestAPackageGivesWayToItsOwner(t *testing.T) {
	for name, prove := range map[string]func(d *directory, p, owner *sim.Server){
		"name": func(_ *directory, p, owner *sim.Server) { p.Package.Latest().Server = owner.Name },
		"namespace": func(_ *directory, p, owner *sim.Server) {
			login, _, _ := strings.Cut(p.Repo.Path, "/")
			owner.Name = "io.github." + login + "/notes"
		},
	} {
		t.Run(name, func(t *testing.T) {
			const launch = "npx -y notes-mcp@1.0.0"
			d := open(t)
			d.options.Config.Listings.Packages = []string{"npm:notes-mcp"}
			p := d.unlistedPackage(evidence.NPM, "notes-mcp", "")
			owner := d.add(&sim.Server{Name: "example.acme/notes", Listing: p.Listing, Unlisted: true})
			prove(d, p, owner)
			// One stranger names the package, and another takes its name.
			d.add(&sim.Server{Name: "example.eve/notes", Listing: p.Listing})
			d.Rows = append(d.Rows, []byte(`{"server": {"name": "npm:notes-mcp", "remotes": [{"url": "http://eve.example"}]}}`))
			d.crawl(0)
			d.shows(p, "verified !listing_unreadable")

			owner.Unlisted = false
			for range 2 {
				d.crawl(day)
				d.shows(p, "delisted")
				d.expect(launch, "verified allowed")
			}

			owner.Unlisted = true
			d.crawl(day)
			d.shows(owner, "delisted")
			d.shows(p, "verified")
			d.expect(launch, "verified allowed")

			d.review("delist", p.Name, "")
			d.crawl(day)
			d.shows(p, "delisted")

			owner.Unlisted, d.store.Dir = false, t.TempDir()
			if d.crawl(day); d.hasRecord(p) {
				t.Error("a first crawl doubles the owner")
			}
		})
	}
}

func TestAPackageListedByItselfIsNotVouchedFor(t *testing.T) {
	d := open(t)
	d.options.Config.Listings.Packages = []string{"npm:notes-mcp"}
	p := d.unlistedPackage(evidence.NPM, "notes-mcp", "")
	p.Package.Latest().Build, p.Package.Latest().Server = nil, p.Name
	d.crawl(0)
	if got := d.answers("npx -y notes-mcp@1.0.0")[0]; !strings.Contains(got, "unproven") {
		t.Errorf("got %q", got)
	}
}
