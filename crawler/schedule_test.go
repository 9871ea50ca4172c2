package crawler

import (
	"fmt"
	"maps"
	"strings"
	"testing"
	"time"

	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/facts"
	"github.com/mcpassay/mcpassay/internal/sim"
	"github.com/mcpassay/mcpassay/internal/sim/mcpsim"
)

func TestWeeklyAndTheLastTen(t *testing.T) {
	t.Parallel()
	s := npmServer("acme/notes")
	d := open(t, s)
	d.crawlAfter(0)
	d.crawlAfter(weekly - time.Second)
	d.expect(s, "results=1")
	d.crawlAfter(time.Second)
	d.expect(s, "results=2 weekly")
	if got := countByService(d.TakeRequests())[facts.Archives]; got != 0 {
		t.Errorf("an unchanged version was downloaded %d times", got)
	}
	d.expect(s, "verified tools_from_source")
	for range 9 {
		d.crawlAfter(7 * day)
	}
	if results := d.record(s).Results; len(results) != 10 || results[9].Trigger != evidence.TriggerWeekly {
		t.Errorf("%d results, the oldest %s", len(results), results[len(results)-1].Trigger)
	}
	d.crawlWith(Scope{Only: s.Name, Force: true})
	d.expect(s, "forced")
}

func TestWhatMakesAServerDue(t *testing.T) {
	withAndWithoutToken(t, func(t *testing.T, token string) {
		all := numbered(9)
		d := open(t, all...)
		d.Token = token
		d.crawlAfter(0)

		all[0].Listing.Description = "Another."
		all[1].Repo.Files["README.md"] += "More."
		all[2].Package.Publish("1.1.0", start.Add(-10*day))
		all[3].Package.Publish("1.1.0", start.Add(-10*day))
		all[4].Package.Releases = nil
		d.write("reviews.toml", fmt.Sprintf("[[reply]]\nserver = %q\ntext = 'Hello.'\n", all[5].Name))
		older := d.record(all[6])
		older.Seen.Rules = "earlier"
		if err := d.store.Write(older); err != nil {
			t.Fatal(err)
		}
		all[7].Repo.Stars, all[7].Repo.Committed, all[7].Repo.Scorecard = 99, start, 2

		d.crawlAfter(day)
		for _, s := range all[:7] {
			d.expect(s, "results=2 changed")
		}
		d.expect(all[7], "results=1")
		if got := countByService(d.TakeRequests())[facts.Archives]; got != 3 {
			t.Errorf("%d downloads, want two new versions and one for new rules", got)
		}
		if version := d.record(all[2]).Latest().Packages[0].Version; version != "1.1.0" {
			t.Errorf("checked %s, not the latest release", version)
		}
	})
}

func TestRequestBudgets(t *testing.T) {
	t.Parallel()
	const count = 200
	all := numbered(count)
	for _, s := range all {
		s.Package.Latest().Build = nil
	}
	d := open(t, all...)
	if got := d.crawlAfter(0).Requests[facts.GitHub]; got > count/10 {
		t.Errorf("a first crawl made %d GitHub requests", got)
	}
	for _, r := range d.TakeRequests() {
		if r.HasToken != (r.Service == facts.GitHub) {
			t.Fatalf("token on %+v", r)
		}
	}
	before := d.files()
	summary := d.crawlAfter(day)
	want := map[facts.Service]int{facts.Registry: 3, facts.GitHub: 4, facts.NPM: count / 2, facts.PyPI: count / 2}
	if got := countByService(d.TakeRequests()); !maps.Equal(got, want) || summary.Checked != 0 || !maps.Equal(before, d.files()) {
		t.Errorf("with nothing due: requests %v, %d checked", got, summary.Checked)
	}
	for path, content := range before {
		if strings.Contains(content, token) {
			t.Fatalf("%s holds the token", path)
		}
	}
}

func TestSharedThingsAreFetchedOnce(t *testing.T) {
	withAndWithoutToken(t, func(t *testing.T, token string) {
		first := npmServer("acme/notes")
		world := &sim.World{Servers: []*sim.Server{first}}
		for i := range 20 {
			world.Servers = append(world.Servers, &sim.Server{Name: fmt.Sprint("example.copy/n", i), Listing: first.Listing})
		}
		advise(world, sim.Advisory{ID: "GHSA-1", Label: "LOW"}, "example-http", "2.1.0")
		d := openWorld(t, world)
		d.Token = token
		d.crawlAfter(0)
		seen := map[sim.Request]int{}
		for _, r := range d.TakeRequests() {
			if seen[r]++; seen[r] > 1 && r.Method == "GET" || seen[r] > 3 {
				t.Errorf("asked again: %+v", r)
			}
		}
		d.expect(world.Servers[20], "verified advisories_lesser")
	})
}

func TestCriticalAdvisoryIsLookedAtDaily(t *testing.T) {
	t.Parallel()
	s := npmServer("acme/notes")
	world := &sim.World{Servers: []*sim.Server{s}}
	advise(world, sim.Advisory{ID: "MAL-1"}, s.Package.Name, "1.0.0")
	d := openWorld(t, world)
	d.crawlAfter(0)
	before := d.files()
	if d.crawlAfter(day).Requests[facts.OSV] == 0 || !maps.Equal(before, d.files()) {
		t.Error("the advisory was not looked at, or the record changed though no status did")
	}
	world.Advisories[0].Withdrawn = true
	d.crawlAfter(day)
	d.expect(s, "verified recheck results=2")
}

func TestRemovedPackageIsAskedAboutByItsLastVersion(t *testing.T) {
	t.Parallel()
	s := npmServer("acme/notes")
	s.Package.Publish("1.2.0", start.Add(-10*day))
	world := &sim.World{Servers: []*sim.Server{s}}
	d := openWorld(t, world)
	d.crawlAfter(0)
	s.Package.Releases = nil
	d.crawlAfter(day)
	advise(world, sim.Advisory{ID: "MAL-1"}, s.Package.Name, "1.2.0")
	d.crawlAfter(7 * day)
	d.expect(s, "advisory_malicious")
	if got := d.record(s).Latest().Packages[0]; got.Version != "" || fmt.Sprint(got.Affected) != "[1.2.0]" {
		t.Errorf("the missing package is covered as %+v", got)
	}
}

func TestPendingKeepsTheResultWithItsListing(t *testing.T) {
	t.Parallel()
	s, other := npmServer("acme/notes"), npmServer("other/notes")
	other.Unlisted, other.Package.Latest().Published, other.Package.Latest().NoGraph = true, start.Add(30*day), true
	d := open(t, s, other)
	d.crawlAfter(0)
	s.Listing.Packages = other.Listing.Packages
	d.crawlAfter(day)
	d.crawlAfter(day)
	d.expect(s, "verified results=1 pending=graph_not_ready")
	if record := d.record(s); !record.Pending.Since.Equal(start.Add(day)) || record.Listing.Packages[0].Name != s.Package.Name {
		t.Errorf("pending since %v with the packages %v", record.Pending.Since, record.Listing.Packages)
	}
	d.SetFault(facts.OSV, sim.ServerError)
	d.crawlAfter(20 * day)
	d.expect(s, "stale")
}

func TestServerThatTurnsBad(t *testing.T) {
	t.Parallel()
	s := npmServer("acme/notes").Hosted()
	d := open(t, s)
	d.crawlAfter(0)
	s.Endpoint.Tools = []evidence.Tool{poisoned(s.Endpoint.Tools)[0], sim.Tool("export", "Exports.")}
	summary := d.crawlAfter(7 * day)
	changes := d.record(s).Latest().ToolChanges
	if fmt.Sprint(changes.Added, changes.Removed, changes.Reworded[0].Diff[1]) != "[export] [delete_item] {+"+poison+"}" {
		t.Errorf("tool changes: %+v", changes)
	}
	if fmt.Sprint(summary.Changes) != "[{example.acme/notes verified not_verified}]" {
		t.Errorf("verdict changes: %v", summary.Changes)
	}

	// The poisoned tool is on a page that is no longer reached.
	s.Endpoint.Tools, s.Endpoint.Mode = s.Endpoint.Tools[1:], mcpsim.StuckCursor
	d.crawlAfter(7 * day)
	d.expect(s, "hidden_in_tool tools_cut")
	s.Endpoint.Mode = mcpsim.Streamable
	d.crawlAfter(7 * day)
	d.expect(s, "verified")
}

func TestLimitTakesChangedBeforeOldest(t *testing.T) {
	t.Parallel()
	all := numbered(4)
	d := open(t, all...)
	for _, s := range all[:3] {
		d.Now = d.Now.Add(time.Hour)
		d.crawlWith(Scope{Only: s.Name})
	}
	d.Now = d.Now.Add(7 * day)
	d.Update(func(*sim.World) { all[2].Repo.Files["README.md"] += "More." })
	if summary := d.crawlWith(Scope{Limit: 2}); summary.Checked != 2 || summary.Deferred != 2 || summary.Stopped != "limit" {
		t.Errorf("got %+v", summary)
	}
	d.expect(all[2], "changed")
	d.expect(all[0], "weekly")
	d.expect(all[1], "results=1")
	if summary := d.crawlAfter(0); summary.Checked != 2 || summary.Stopped != "" {
		t.Errorf("the next run: %+v", summary)
	}
}

func TestShardsAreDisjointAndAddUpToOneCrawl(t *testing.T) {
	t.Parallel()
	all := numbered(40)
	for i, s := range all[:10] {
		s.Listing.Remotes[0].URL = fmt.Sprintf("https://n%d.crowded.example/mcp", i)
	}
	all[10].Listing.Remotes = append(all[10].Listing.Remotes, all[0].Listing.Remotes...)
	d := open(t, all...)
	d.crawlAfter(0)
	whole, merged, crowdedShards := d.files(), map[string]string{}, 0
	for shard := 1; shard <= 4; shard++ {
		d.freshStore()
		d.TakeRequests()
		listed := d.crawlWith(Scope{Shard: shard, Shards: 4}).Listed
		before := len(merged)
		if maps.Copy(merged, d.files()); len(merged) != before+listed {
			t.Errorf("shard %d overlaps another", shard)
		}
		if strings.Contains(fmt.Sprint(d.TakeRequests()), "crowded.example") {
			crowdedShards++
		}
	}
	if !maps.Equal(whole, merged) || crowdedShards != 1 {
		t.Errorf("equal to one crawl: %v; shards that asked the crowded domain: %d", maps.Equal(whole, merged), crowdedShards)
	}
}

func TestACrowdedKeyHoldsUpNoOther(t *testing.T) {
	l := newLanes(3, 2)
	release, done := make(chan struct{}), make(chan string, 101)
	for range 100 {
		l.run("crowded", func() { <-release; done <- "crowded" })
	}
	l.run("other", func() { done <- "other" })
	if first := <-done; first != "other" {
		t.Errorf("%s came first", first)
	}
	close(release)
	if l.wait(); len(done) != 100 {
		t.Errorf("%d of 100 ran", len(done))
	}
}
