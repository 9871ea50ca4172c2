package verdicts

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/facts"
	"github.com/mcpassay/mcpassay/internal/sim"
	"github.com/mcpassay/mcpassay/internal/sim/mcpsim"
)

const (
	// With a Scorecard result under 7, only trust meets this.
	trustAcme  = "min_verdict = 'verified'\nmin_score = 100\nrequire_confirmed_link = true\ntrusted_publishers = ['acme.example', 'github.com/acme_example']\n"
	malloryURL = "https://mcp.mallory.example/"
)

func (d *directory) notAcmes(s *sim.Server) {
	d.t.Helper()
	if p := d.record(s).Entry(d.options.Now).Publisher; p != nil && p.Name == "github.com/acme_example" {
		d.t.Errorf("%s is published by %s", s.Name, describe(p))
	}
	if got := d.audited(malloryURL, trustAcme); !got.Fails() {
		d.t.Errorf("trusting acme admits mallory's endpoint: %+v", got)
	}
}

func TestAForkLendsNoPublisher(t *testing.T) {
	t.Parallel()
	s := named("io.github.mallory/notes").Hosted()
	s.Repo.Fork, s.Repo.Files["server.json"] = true, `{"name": "io.github.mallory/notes"}`
	s.Listing.Remotes[0].URL, s.Endpoint.Mode = malloryURL, mcpsim.SignIn
	d := open(t, s)
	d.Accounts = map[string]sim.Account{"acme_example": verifiedOrganization}
	d.crawl(0)
	d.notAcmes(s)
}

func TestALoginThatPassedLendsNoPublisher(t *testing.T) {
	t.Parallel()
	s := named("io.github.oldacme/notes")
	s.Repo.Scorecard = 5
	s.Repo.Files["server.json"] = `{"name": "io.github.oldacme/notes"}`
	d := open(t, s)
	d.Accounts = map[string]sim.Account{"acme_example": verifiedOrganization, "oldacme": {ID: 7}}
	d.crawl(0)
	d.Accounts["oldacme"], s.Published, s.Listing.Version = sim.Account{ID: 99}, start.Add(day/2), "2.0.0"
	s.Listing.Remotes = []evidence.Remote{{Type: "streamable-http", URL: malloryURL}}
	d.crawl(day)
	d.notAcmes(s)
}

func TestACatalogueFolderOnALinkPageLendsNoPublisher(t *testing.T) {
	t.Parallel()
	acme := named("example.acme/notes").Local()
	acme.Unlisted, acme.Repo.Scorecard = true, 5
	acme.Repo.Files["catalogue/m/server.json"] = fmt.Sprintf(`{"name": "io.github.mallory/m", "version": "1.0.0", "packages": [{"registryType": "npm", "identifier": %q, "version": "1.0.0"}], "remotes": [{"type": "streamable-http", "url": %q}]}`, acme.Package.Name, malloryURL)
	d := open(t, acme)
	d.Accounts = map[string]sim.Account{"acme_example": verifiedOrganization}
	d.Endpoints[malloryURL] = &mcpsim.Endpoint{Mode: mcpsim.SignIn}
	d.Files["https://links.example/list.md"] = "- [m](" + acme.Repo.URL() + "/tree/main/catalogue/m) An MCP server\n"
	d.options.Config.Listings.Pages = []string{"https://links.example/list.md"}
	d.crawl(0)
	slugs, _ := d.store.Slugs()
	if len(slugs) != 1 {
		t.Fatal(slugs, d.warnings)
	}
	r, _ := d.store.Read(slugs[0])
	d.notAcmes(&sim.Server{Name: r.Name})
}

func TestAnUncheckedReleaseIsNotOldEnough(t *testing.T) {
	t.Parallel()
	s := npmServer("acme/notes").Local()
	d := open(t, s)
	d.crawl(0)
	s.Package.Publish("1.1.0", start.Add(day-time.Hour))
	d.SetFault(facts.OSV, sim.ServerError)
	d.crawl(day)
	const policy = trustAcme + "min_release_age_days = 7\nfail_on = ['critical', 'fresh']"
	for _, v := range []string{"", "1.1.0"} {
		if got := d.audited(run(s, v), policy); !got.Fails() {
			t.Errorf("an hour-old release passes: %+v", got)
		}
	}
	d.SetFault(facts.OSV, sim.Healthy)
	d.crawl(day)
	if !d.audited(run(s, "1.1.0"), policy).Fails() {
		t.Error("it passes once it is checked")
	}
}

func TestAnOutageHidesNoNewAdvisory(t *testing.T) {
	t.Parallel()
	s := npmServer("acme/notes").Local()
	d := open(t, s)
	d.advise(sim.Advisory{ID: "GHSA-old", Label: "HIGH"}, "example-parser", "1.4.2")
	own := d.advise(sim.Advisory{ID: "GHSA-withdrawn", Label: "HIGH"}, s.Package.Name, "1.0.0")
	d.crawl(0)
	own.Withdrawn = true
	d.advise(sim.Advisory{ID: "GHSA-new", Label: "HIGH"}, s.Package.Name, "1.0.0")
	d.SetFault(facts.DepsDev, sim.ServerError)
	d.crawl(week)
	d.crawl(day)
	if got := fmt.Sprint(d.audited(run(s, "1.0.0"), "").Flags); !strings.Contains(got, "GHSA-new") || strings.Contains(got, "GHSA-withdrawn") {
		t.Errorf("checked %v: %s", d.record(s).Latest().CheckedAt, got)
	}
}

func supplying(t *testing.T, name string, poison bool) (*directory, *sim.Server) {
	s := npmServer("acme/notes").Hosted()
	s.Listing.Repository, s.Endpoint.Mode = "", mcpsim.SignIn
	d := open(t, s)
	d.crawl(0)
	if d.audited(address(s), trustAcme).Fails() {
		t.Fatal("the publisher is not trusted to begin with")
	}
	tools := s.Endpoint.Tools
	if poison {
		tools = poisoned(tools)
	}
	data, _ := json.Marshal(tools)
	d.write("tools.json", string(data))
	d.options.Config.Listings.Files = []string{d.write("own.toml", fmt.Sprintf("[[server]]\nname = %q\ntools = 'tools.json'\nremotes = [{url = %q}]\n", name, address(s)))}
	d.crawl(day)
	return d, s
}

func TestAPoisonedSuppliedListOutweighsTrust(t *testing.T) {
	t.Parallel()
	d, s := supplying(t, "example.ours/acme", true)
	d.shows(&sim.Server{Name: "example.ours/acme"}, "not_verified")
	if got := d.audited(address(s), trustAcme); !got.Fails() {
		t.Errorf("poisoned supplied tools: %+v", got)
	}
}

func TestSupplyingToolsUnderThePublishersNameWarns(t *testing.T) {
	t.Parallel()
	if d, s := supplying(t, "example.ours/acme", false); d.audited(address(s), trustAcme).Fails() || len(d.warnings) > 0 {
		t.Errorf("under a name of one's own: %q", d.warnings)
	}
	if d, _ := supplying(t, "example.acme/notes", false); !strings.Contains(fmt.Sprint(d.warnings), "loses its publisher") {
		t.Errorf("under the publisher's name: %q", d.warnings)
	}
}

func TestNoSecretInAnOwnListingIsPublished(t *testing.T) {
	t.Parallel()
	d := open(t)
	p := d.unlistedPackage(evidence.NPM, "notes-mcp", "")
	d.options.Config.Listings.Files = []string{d.write("own.toml", `[[server]]
name = "example.ours/notes"
[[server.packages]]
registry = "npm"
name = "notes-mcp"
arguments = [{name = "postgres://app:LEAK1@db.example/x"}, {name = "--token"}, {name = "LEAK2"}, {name = "--api-key LEAK3"}]
environment = [{name = "GITHUB_PAT", value = "ghp_LEAK4"}, {name = "API_KEY_PROD", value = "LEAK5"}, {name = "SENTRY_DSN", value = "https://LEAK6@o1.example/1"}]
`)}
	d.crawl(0)
	p.Name = "example.ours/notes"
	record, _ := json.Marshal(d.record(p))
	page := d.file(p, "index.html")
	for i := 1; i <= 6; i++ {
		leak := fmt.Sprint("LEAK", i)
		if inRecord, onPage := strings.Contains(string(record), leak), strings.Contains(page, leak); inRecord || onPage {
			t.Errorf("%s: record %v, page %v", leak, inRecord, onPage)
		}
	}
}

func TestAnOutageGivesALoginsNewHolderNoPublisher(t *testing.T) {
	t.Parallel()
	s := named("io.github.acme_example/notes").Hosted()
	s.Listing.Repository, s.Endpoint.Mode = "", mcpsim.SignIn
	d := open(t, s)
	d.Accounts = map[string]sim.Account{"acme_example": verifiedOrganization}
	d.crawl(0)
	d.Accounts["acme_example"], s.Published, s.Listing.Version = sim.Account{ID: 99}, start.Add(day/2), "2.0.0"
	s.Listing.Remotes = []evidence.Remote{{Type: "streamable-http", URL: malloryURL}}
	d.SetFault(facts.GitHub, sim.ServerError)
	d.crawl(day)
	d.notAcmes(s)

	// If it has not changed hands after all, the next day shows that.
	d.Accounts["acme_example"] = verifiedOrganization
	d.SetFault(facts.GitHub, sim.Healthy)
	d.crawl(day)
	d.publishes(s, "organization github.com/acme_example www.acme.example")
}
