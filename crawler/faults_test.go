package crawler

import (
	"errors"
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/mcpassay/mcpassay/crawler/internal/github"
	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/facts"
	"github.com/mcpassay/mcpassay/internal/sim"
	"github.com/mcpassay/mcpassay/internal/sim/mcpsim"
)

var services = []facts.Service{facts.Registry, facts.GitHub, facts.NPM, facts.PyPI, facts.Archives, facts.Scorecard, facts.DepsDev, facts.OSV, facts.Endpoints}

// mixed returns servers of each verdict: verified, not verified in three ways, and short of data.
func mixed() *sim.World {
	all := numbered(6)
	all[2].Endpoint.Tools = poisoned(all[2].Endpoint.Tools)
	all[3].Repo.Private = true
	all[4].Hosted().Repo.Scorecard = 0
	world := &sim.World{Servers: all}
	advise(world, sim.Advisory{ID: "MAL-1"}, all[5].Package.Name, "1.0.0")
	return world
}

func TestNoFaultOfAServiceChangesAVerdict(t *testing.T) {
	for _, fault := range []sim.Fault{sim.TooMany, sim.ServerError, sim.Garbage, sim.EmptyObject, sim.Endless, sim.Silence} {
		// Silence is all waiting, so the services take it at once.
		var group sync.WaitGroup
		for _, service := range services {
			group.Go(func() {
				t.Run(fmt.Sprint(service, "/", fault), func(t *testing.T) { verdictsSurvive(t, service, fault, token) })
			})
		}
		t.Run(fmt.Sprint("github-rest/", fault), func(t *testing.T) { verdictsSurvive(t, facts.GitHub, fault, "") })
		group.Wait()
	}
}

func verdictsSurvive(t *testing.T, service facts.Service, fault sim.Fault, token string) {
	world := mixed()
	d := openWorld(t, world)
	d.Token = token
	before := d.crawlAfter(0).Verdicts
	d.Update(func(*sim.World) { world.Servers[0].Package.Publish("1.0.1", start).Readme += "New." })
	d.SetFault(service, fault)
	if fault == sim.Silence {
		d.Options.Network.Timeout = 500 * time.Millisecond
	}
	d.Now = d.Now.Add(7 * day)
	summary, err := d.try(Scope{})
	if service == facts.Registry && err == nil || len(summary.Changes) > 0 || !maps.Equal(before, summary.Verdicts) {
		t.Errorf("%v, changes %v", err, summary.Changes)
	}
	// Scorecard's last answer stands in at once.
	if (len(summary.Pending) == 0) != (service == facts.Registry || service == facts.Scorecard) {
		t.Errorf("pending: %v, %v", summary.Pending, err)
	}
}

// flaws are the ways in which the property test alters a sound server.
var flaws = []func(*sim.World, *sim.Server){
	func(_ *sim.World, s *sim.Server) { s.Repo.License = "" },
	func(_ *sim.World, s *sim.Server) { s.Repo.Scorecard = 1 },
	func(_ *sim.World, s *sim.Server) { s.Repo.Private = true },
	func(_ *sim.World, s *sim.Server) { s.Repo.Committed = start.AddDate(-2, 0, 0) },
	func(_ *sim.World, s *sim.Server) { s.Repo.Files["README.md"] += "<!--" + poison + " -->" },
	func(_ *sim.World, s *sim.Server) {
		s.Repo.Former, s.Repo.Path = append(s.Repo.Former, s.Repo.Path), "x"+s.Repo.Path
	},
	func(_ *sim.World, s *sim.Server) { s.Listing.Repository = "" },
	func(_ *sim.World, s *sim.Server) { s.Package.Latest().Repository = "" },
	func(_ *sim.World, s *sim.Server) { s.Package.Latest().Build.Tampered = true },
	func(_ *sim.World, s *sim.Server) { s.Package.Latest().NoGraph = true },
	func(_ *sim.World, s *sim.Server) { s.Package.Latest().Tools = poisoned(s.Package.Latest().Tools) },
	func(_ *sim.World, s *sim.Server) { s.Endpoint.Tools = poisoned(s.Endpoint.Tools) },
	func(_ *sim.World, s *sim.Server) {
		s.Endpoint.Tools = append(s.Endpoint.Tools[:1:1], sim.Tool("drop_all", "Drops."))
	},
	func(_ *sim.World, s *sim.Server) { s.Endpoint.Instructions = poison },
	func(w *sim.World, s *sim.Server) {
		advise(w, sim.Advisory{ID: "MAL-" + s.Package.Name[1:7]}, s.Package.Name, "1.0.0")
	},
}

func property(t *testing.T, check func(rt *rapid.T, d *directory, all []*sim.Server)) {
	if flag.Lookup("rapid.seed").Value.String() == "0" {
		if err := errors.Join(flag.Set("rapid.seed", "1"), flag.Set("rapid.checks", "15"), flag.Set("rapid.nofailfile", "true")); err != nil {
			t.Fatal(err)
		}
	}
	d := open(t)
	rapid.Check(t, func(rt *rapid.T) {
		all := numbered(8)
		d.Update(func(w *sim.World) {
			*w = sim.World{Servers: all}
			for _, s := range all {
				for _, i := range rapid.SliceOfN(rapid.IntRange(0, len(flaws)-1), 0, 4).Draw(rt, "flaws") {
					flaws[i](w, s)
				}
			}
		})
		for _, service := range services {
			d.SetFault(service, sim.Healthy)
		}
		d.freshStore()
		d.Token = rapid.SampledFrom([]string{token, ""}).Draw(rt, "token")
		d.crawlAfter(0)
		check(rt, d, all)
	})
}

// findings returns the ids of the failures in a result.
func findings(result *evidence.Result) map[string]bool {
	ids := map[string]bool{}
	for _, check := range result.Checks {
		for _, e := range check.Evidence {
			ids[e.Finding] = true
		}
	}
	return ids
}

func TestAnOutageNeverGrantsTheMarkOrAddsAFailure(t *testing.T) {
	property(t, func(rt *rapid.T, d *directory, all []*sim.Server) {
		healthy := map[string]*evidence.Result{}
		for _, s := range all {
			healthy[s.Name] = d.record(s).Latest()
		}
		for _, service := range rapid.SliceOfN(rapid.SampledFrom(services[1:]), 1, 3).Draw(rt, "down") {
			faults := []sim.Fault{sim.TooMany, sim.ServerError, sim.Garbage, sim.EmptyObject}
			if service == facts.Endpoints {
				faults = faults[:1] // an endpoint's other faults are its own
			}
			d.SetFault(service, rapid.SampledFrom(faults).Draw(rt, "fault"))
		}
		d.freshStore()
		d.crawlAfter(0)
		for _, s := range all {
			result := d.record(s).Latest()
			if result == nil {
				continue
			}
			if result.Verdict != healthy[s.Name].Verdict {
				rt.Errorf("%s: %s became %s", s.Name, healthy[s.Name].Verdict, result.Verdict)
			}
			for id := range findings(result) {
				if !findings(healthy[s.Name])[id] {
					rt.Errorf("%s: the outage added %s", s.Name, id)
				}
			}
		}
	})
}

func TestAnEndpointGoingQuietClearsNoFinding(t *testing.T) {
	modes := []mcpsim.Mode{mcpsim.SignIn, mcpsim.Forbidden, mcpsim.WebPage, mcpsim.Broken, mcpsim.RateLimited}
	property(t, func(rt *rapid.T, d *directory, all []*sim.Server) {
		for range 2 {
			for _, s := range all {
				s.Endpoint.Mode = rapid.SampledFrom(modes).Draw(rt, "mode")
			}
			d.crawlAfter(weekly)
		}
		d.Now = start
		for _, s := range all {
			results := d.record(s).Results
			for id := range findings(&results[len(results)-1]) {
				if !findings(&results[0])[id] {
					rt.Errorf("%s: %s was cleared", s.Name, id)
				}
			}
		}
	})
}

func TestEndpointsThatFailTogetherAreOurFault(t *testing.T) {
	t.Parallel()
	all := numbered(10)
	d := open(t, all...)
	d.crawlAfter(0)
	breakFirst := func(n int) {
		for i, s := range all {
			if s.Endpoint.Mode = mcpsim.Streamable; i < n {
				s.Endpoint.Mode = mcpsim.Broken
			}
		}
	}
	breakFirst(8)
	d.crawlAfter(7 * day)
	d.expect(all[0], "results=1 pending=our_network")
	d.expect(all[9], "results=2")
	d.crawlAfter(day)
	d.expect(all[0], "verified results=2 handshake=pass unavailable_earlier")
	// Only the broken ones are due now, but the others show that the network works.
	breakFirst(8)
	for _, s := range all[4:8] {
		s.Endpoint.Mode = mcpsim.Streamable
		d.crawlWith(Scope{Only: s.Name})
	}
	d.crawlAfter(day)
	d.expect(all[0], "results=3 endpoint_silent tools_earlier")
}

func TestSilenceEverywhereOnAFirstCrawlIsOurFault(t *testing.T) {
	t.Parallel()
	all := numbered(minSilent)
	d := open(t, all...)
	d.SetFault(facts.Endpoints, sim.ServerError)
	d.crawlAfter(0)
	d.expect(all[0], "pending pending=our_network")
}

func TestQuotaRunsOutAndTheNextRunsFinish(t *testing.T) {
	withAndWithoutToken(t, func(t *testing.T, token string) {
		all, quota := numbered(100), 4
		if token == "" {
			all, quota = all[:20], 60
		}
		for _, s := range all {
			s.Local().Package.Latest().Build = nil
		}
		d := open(t, all...)
		d.Token = token
		d.crawlAfter(0)
		want := d.files()

		d.freshStore()
		d.SetQuota(quota)
		summary := d.crawlAfter(0)
		if summary.Stopped != "quota" || len(summary.Pending) == 0 || summary.Verdicts[evidence.VerdictNotVerified] > 0 {
			t.Errorf("got %+v", summary)
		}
		if got := countByService(d.TakeRequests())[facts.GitHub]; got > quota+8 {
			t.Errorf("went on to %d requests", got)
		}
		d.SetQuota(-1)
		if d.crawlAfter(0); !maps.Equal(want, d.files()) {
			t.Error("the two runs' records differ from those of one")
		}
	})
}

func TestMaxDurationEndsCleanly(t *testing.T) {
	t.Parallel()
	all := numbered(4)
	all[0].Endpoint.Mode = mcpsim.Hang
	d := open(t, all...)
	summary := d.crawlWith(Scope{MaxDuration: 500 * time.Millisecond})
	if _, err := d.store.Read(all[0].Name); summary.Stopped != "duration" || len(summary.Pending) > 0 || !errors.Is(err, os.ErrNotExist) {
		t.Errorf("%+v; the record of the server under way: %v", summary, err)
	}
	all[0].Endpoint.Mode = mcpsim.Streamable
	if summary := d.crawlAfter(0); summary.Verdicts[evidence.VerdictVerified] != 4 {
		t.Errorf("the next run: %+v", summary)
	}
}

func TestRejectedTokenStopsTheRun(t *testing.T) {
	t.Parallel()
	d := open(t, numbered(3)...)
	d.crawlAfter(0)
	before := d.files()
	d.Token = sim.RevokedToken
	for _, scope := range []Scope{{}, {Force: true}} {
		if _, err := d.try(scope); !errors.Is(err, github.ErrBadToken) || strings.Contains(err.Error(), d.Token) || !maps.Equal(before, d.files()) {
			t.Errorf("%+v: %v", scope, err)
		}
	}
}

func TestCorruptRecordIsReportedAndLeft(t *testing.T) {
	t.Parallel()
	all := numbered(2)
	d := open(t, all...)
	d.crawlAfter(0)
	path := d.write("servers/"+all[0].Name+".json", "{\n\"format\": 1,")
	summary := d.crawlAfter(7 * day)
	if left, _ := os.ReadFile(path); string(left) != "{\n\"format\": 1," || summary.Unreadable != 1 || summary.Checked != 1 || !d.warned(path+":2: not valid JSON") {
		t.Errorf("left %q, %+v, warnings %q", left, summary, d.warnings)
	}
}

func TestSecondCrawlIsKeptOut(t *testing.T) {
	t.Parallel()
	d := open(t, numbered(1)...)
	var second error
	d.Progress = func(int, int) { _, second = d.try(Scope{}) }
	if d.crawlAfter(0); !strings.Contains(fmt.Sprint(second), "another crawl") {
		t.Errorf("the second crawl: %v", second)
	}
}

func TestUnwritableStoreEndsTheRun(t *testing.T) {
	t.Parallel()
	all := numbered(1)
	d := open(t, all...)
	if err := os.Mkdir(filepath.Join(d.store.Dir, "servers"), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.Symlink("nowhere", filepath.Dir(d.store.Path(all[0].Name))); err != nil {
		t.Skip("no symbolic links:", err)
	}
	if _, err := d.try(Scope{}); err == nil || errors.Is(err, ErrInput) || !strings.Contains(err.Error(), d.store.Path(all[0].Name)) {
		t.Errorf("got %v", err)
	}
}
