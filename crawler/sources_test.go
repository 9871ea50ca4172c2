package crawler

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"testing"

	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/facts"
	"github.com/mcpassay/mcpassay/internal/sim"
)

func TestDelistingAndComingBack(t *testing.T) {
	t.Parallel()
	all := numbered(3)
	world := &sim.World{Servers: all}
	d := openWorld(t, world)
	d.crawlAfter(0)

	all[0].Deleted, all[1].Unlisted = true, true
	world.Rows = []json.RawMessage{[]byte(`{"server": {"name": "` + all[1].Name + `", "remotes": "broken"}}`)}
	d.Update(func(*sim.World) {})
	d.SetFault(facts.Registry, sim.ServerError)
	d.Now = d.Now.Add(7 * day)
	if summary, err := d.try(Scope{}); err == nil || errors.Is(err, ErrInput) || !summary.Incomplete {
		t.Errorf("with the registry down: %v, %+v", err, summary)
	}
	d.expect(all[0], "verified weekly")

	d.SetFault(facts.Registry, sim.Healthy)
	d.crawlAfter(day)
	d.expect(all[0], "delisted results=2")
	d.expect(all[1], "verified results=2 pending=listing_unreadable")
	if !d.warned(`row 2: "server.remotes" must be an array`) {
		t.Errorf("warnings: %q", d.warnings)
	}

	all[0].Deleted = false
	d.crawlAfter(day)
	d.expect(all[0], "verified results=3")
}

func TestOperatorsListingPinsAVersion(t *testing.T) {
	t.Parallel()
	s := npmServer("acme/notes")
	s.Package.Publish("2.0.0", start).Tools = poisoned(s.Package.Latest().Tools)
	d := open(t, s)
	d.Options.Config.Listings.Files = []string{d.write("l.toml", fmt.Sprintf(
		"[[server]]\nname = %q\nrepository = %q\npackages = [{registry = 'npm', name = %q, version = '1.0.0'}]\n", s.Name, s.Repo.URL(), s.Package.Name))}
	d.crawlAfter(0)
	d.crawlAfter(day)
	d.expect(s, "verified results=1 no_endpoint")
}

func TestOfficialNamespaceConfirmsTheLink(t *testing.T) {
	t.Parallel()
	s := npmServer("acme/notes").Hosted()
	s.Name = "io.github.acme_example/notes"
	d := open(t, s)
	d.crawlAfter(0)
	d.expect(s, "confirmed")
	d.Options.Config.Listings.Official = "https://another.example"
	d.crawlAfter(day)
	d.expect(s, "unconfirmed")
}

func TestLinkPages(t *testing.T) {
	withAndWithoutToken(t, func(t *testing.T, token string) {
		all := numbered(5)
		listed, byServerJSON, byPackageJSON, byPyproject, borrower := all[0], all[1], all[2], all[3], all[4]
		page := ""
		for _, s := range all {
			page += "- [A server](" + s.Repo.URL() + ")\n"
			if s != listed {
				s.Name, s.Unlisted = "github.com/"+s.Repo.Path, true
			}
		}
		byServerJSON.Repo.Files["server.json"] = fmt.Sprintf(`{"name": "a/b", "remotes": [{"url": %q}]}`, byServerJSON.Listing.Remotes[0].URL)
		byPackageJSON.Repo.Files["package.json"] = fmt.Sprintf(`{"name": %q}`, byPackageJSON.Package.Name)
		byPyproject.Repo.Files["pyproject.toml"] = fmt.Sprintf("[project]\nname = %q\n", byPyproject.Package.Name)
		borrower.Repo.Files["package.json"] = fmt.Sprintf(`{"name": %q}`, listed.Package.Name)

		d := openWorld(t, &sim.World{Servers: all, Files: map[string]string{"https://links.example/list.md": page}})
		d.Token, d.Options.Config.Listings.Pages = token, []string{"https://links.example/list.md"}
		if summary := d.crawlAfter(0); summary.Listed != 5 {
			t.Fatalf("%+v, %q", summary, d.warnings)
		}
		d.expect(byServerJSON, "handshake=pass no_package")
		d.expect(byPackageJSON, "verified confirmed provenance=pass")
		d.expect(byPyproject, "verified provenance=pass")
		d.expect(borrower, "no_package")

		byPackageJSON.Package.Publish("1.1.0", start)
		if summary := d.crawlAfter(day); summary.Checked != 1 {
			t.Errorf("after one release: %+v", summary)
		}
		d.SetFault(facts.NPM, sim.ServerError)
		d.crawlAfter(7 * day)
		d.expect(byPackageJSON, "verified results=2 pending=npm_unavailable")
	})
}

func TestReviewsTakeEffectInTheNextRun(t *testing.T) {
	t.Parallel()
	all := numbered(4)
	dismissed, withheld, unprobed, delisted := all[0].Hosted(), all[1], all[2], all[3]
	dismissed.Endpoint.Tools = poisoned(dismissed.Endpoint.Tools)
	d := open(t, all...)
	d.crawlAfter(0)
	d.write("reviews.toml", fmt.Sprintf(`
[[dismiss]]
server = %q
finding = %q
reason = "A test string."
expires = 2026-12-28
[[withhold]]
server = %q
reason = "Under review."
[[no_probe]]
endpoint = "owner2.example"
reason = "The owner asked."
[[delist]]
server = %q
reason = "The author asked."
[[reply]]
server = "example.nobody/server"
text = "Hello."
`, dismissed.Name, checkOf(d.record(dismissed).Latest(), "hidden_instructions").Evidence[0].Finding, withheld.Name, delisted.Name))

	// Taking the mark away waits for no service.
	d.SetFault(facts.OSV, sim.ServerError)
	d.crawlAfter(day)
	d.expect(withheld, "not_verified results=1")
	d.expect(delisted, "delisted results=1")

	d.SetFault(facts.OSV, sim.Healthy)
	d.crawlAfter(day)
	d.expect(dismissed, "verified changed")
	d.expect(unprobed, "endpoint_not_probed tools_earlier")
	if slices.ContainsFunc(d.TakeRequests(), func(r sim.Request) bool { return r.Host == "mcp.owner2.example" }) || !d.warned(`no server is named "example.nobody/server"`) {
		t.Errorf("the endpoint was probed, or there is no warning in %q", d.warnings)
	}
	if result := d.record(withheld).Latest(); result.Verdict != evidence.VerdictNotVerified || result.Decisions[0].Reason != "Under review." {
		t.Errorf("the withheld result: %s, %+v", result.Verdict, result.Decisions)
	}

	d.crawlAfter(day)
	d.expect(dismissed, "verified")
	d.crawlAfter(day)
	d.expect(dismissed, "not_verified changed")

	d.write("reviews.toml", "[[withhold]]\nserver = 'a/b'\n")
	if _, err := d.try(Scope{}); !errors.Is(err, ErrInput) {
		t.Errorf("a faulty file: %v", err)
	}
}
