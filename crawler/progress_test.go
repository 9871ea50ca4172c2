package crawler

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/mcpassay/mcpassay/checks"
	"github.com/mcpassay/mcpassay/crawler/internal/carry"
	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/facts"
	"github.com/mcpassay/mcpassay/internal/sim"
)

// requireFresh holds that each server has a result of the last seven days.
func (d *directory) requireFresh(t interface{ Fatalf(string, ...any) }, all []*sim.Server) {
	for _, s := range all {
		record, err := d.store.Read(evidence.Slug(s.Name))
		if err != nil || record.Latest() == nil || d.Now.Sub(record.Latest().CheckedAt) > 7*day {
			t.Fatalf("day %d: %s has no result of the last week: %v, %v", d.Now.Sub(start)/day, s.Name, err, d.traits(cmp.Or(record, &evidence.Record{})))
		}
	}
}

// releaseWithLateGraphs publishes a version every few days, and gives each its graph three days later.
func releaseWithLateGraphs(s *sim.Server, every int, now time.Time) {
	if days := int(now.Sub(start) / day); days > 0 && days%every == 0 {
		s.Package.Publish(fmt.Sprint("1.1.", days), now)
	}
	for _, release := range s.Package.Releases {
		release.NoGraph = now.Sub(release.Published) < 3*day
	}
}

// With room for a seventh of the servers a day, each gets a result within 7 days, however often it releases.
func TestProgress(t *testing.T) {
	t.Parallel()
	for seed := range uint64(3) {
		random := rand.New(rand.NewPCG(seed, 0))
		all, every := numbered(42), map[*sim.Server]int{}
		d := open(t, all...)
		for _, s := range all {
			if s.Package.Latest().Build = nil; random.IntN(2) == 0 {
				every[s] = 1 + random.IntN(3)
			}
		}
		for n := range 24 {
			d.Now = start.Add(time.Duration(n) * day)
			d.Update(func(*sim.World) {
				for s, days := range every {
					releaseWithLateGraphs(s, days, d.Now)
				}
			})
			// A new server with a late graph loses its first turn, so that of the first week comes in time.
			if n < 7 {
				for _, s := range all {
					s.Package.Latest().NoGraph = false
				}
			}
			if n > 7 {
				d.SetFault(facts.Scorecard, []sim.Fault{sim.Healthy, sim.ServerError, sim.ProxyPage}[random.IntN(3)])
			}
			if d.crawlWith(Scope{Limit: len(all) / 7}); n >= 6 {
				d.requireFresh(t, all)
			}
		}
	}
}

func TestAServiceThatAResultCanDoWithoutHoldsUpNone(t *testing.T) {
	for _, service := range []facts.Service{facts.Scorecard, facts.DepsDev, facts.Archives, facts.Endpoints} {
		t.Run(string(service), func(t *testing.T) {
			t.Parallel()
			all := numbered(3)
			d := open(t, all[:2]...)
			d.crawlAfter(0)
			d.SetFault(service, sim.TooMany)
			d.Update(func(w *sim.World) { w.Servers = all })
			all[1].Package.Publish("1.0.1", start.Add(-10*day)).Readme = "New."
			for n := 1; n <= 17; n++ {
				if d.crawlAfter(day); n >= 8 {
					d.requireFresh(t, all)
				}
				d.expect(all[0], "verified")
			}
			d.expect(all[2], "unavailable_skipped")
		})
	}
}

func TestALateGraph(t *testing.T) {
	t.Parallel()
	steady, changed, mended, flawed := npmServer("steady/notes"), pypiServer("changed/notes"), npmServer("mended/notes"), npmServer("flawed/notes")
	all := []*sim.Server{steady, changed, mended, flawed}
	world := &sim.World{Servers: all}
	mended.Package.Latest().Dependencies = [][]string{{"a@1.0.0", "bad@1.0.0"}}
	flawed.Package.Latest().Dependencies = mended.Package.Latest().Dependencies
	d := openWorld(t, world)
	d.crawlAfter(0)
	for _, s := range all {
		s.Package.Publish("1.0.1", start.Add(day)).NoGraph = true
	}
	changed.Package.Latest().Dependencies, mended.Package.Latest().Dependencies = [][]string{{"other@1.0.0"}}, [][]string{{"a@2.0.0"}}
	advise(world, sim.Advisory{ID: "MAL-1"}, "bad", "1.0.0")
	d.crawlAfter(day)
	d.crawlAfter(2 * day)
	d.expect(steady, "results=1 pending=graph_not_ready")
	d.crawlAfter(day)
	d.expect(steady, "results=2 advisories=pass advisories_earlier_graph")
	d.expect(changed, "results=2 advisories=skip advisories_earlier_graph")
	d.expect(mended, "results=2 advisories=skip")
	d.expect(flawed, "not_verified advisory_malicious_dependency")

	// Nor does it wait for ever when each release comes before the last one's graph.
	for range 20 {
		releaseWithLateGraphs(steady, 2, d.Now.Add(day))
		d.crawlAfter(day)
		d.requireFresh(t, all[:1])
	}
	d.expect(steady, "verified advisories=pass")
}

func TestScorecardsLastResultStandsForSixtyDays(t *testing.T) {
	t.Parallel()
	low, thin, late := npmServer("low/notes"), npmServer("thin/notes").Local(), npmServer("late/notes")
	low.Repo.Scorecard, thin.Repo.Committed, late.Unlisted = 4, start.AddDate(-2, 0, 0), true
	d := open(t, low, thin, late)
	d.crawlAfter(0)
	d.SetFault(facts.Scorecard, sim.ServerError)
	late.Unlisted = false
	d.crawlAfter(day)
	d.crawlAfter(6 * day)
	d.expect(late, "pending pending=scorecard_unavailable")
	for range 7 {
		d.crawlAfter(7 * day)
		check := checkOf(d.record(low).Latest(), "scorecard")
		if check.Earned != 6 || check.Evidence[0].Code != "scorecard_low" || check.Evidence[1].Args["date"] != "2026-12-25" || d.record(low).Pending != nil {
			t.Fatalf("%+v", check)
		}
		d.expect(late, "verified scorecard=skip unavailable_skipped")
	}
	d.crawlAfter(7 * day)
	d.crawlAfter(day)
	d.expect(low, "verified scorecard=skip")
	// It would score 93 without Scorecard, but 78 with none of its points.
	d.expect(thin, "insufficient_data scorecard=skip")
	if faults, err := checks.Verify(*d.record(thin).Latest()); faults != nil || err != nil {
		t.Error(faults, err)
	}
}

func TestARecordOfOSVThatFailedIsAskedForAgain(t *testing.T) {
	t.Parallel()
	all := numbered(100)
	world := &sim.World{Servers: all}
	for _, s := range all {
		s.Local().Package.Latest().Build = nil
	}
	// A request is made three times.
	advise(world, sim.Advisory{ID: "GHSA-1", Label: "LOW", Failures: 3}, "example-parser", "1.4.2")
	if summary := openWorld(t, world).crawlAfter(0); len(summary.Pending) > 0 {
		t.Errorf("pending: %v", summary.Pending)
	}
}

func TestTheFirstReleaseIsKnownWithoutPyPIsListOfThem(t *testing.T) {
	t.Parallel()
	s := pypiServer("acme/notes").Local()
	s.Package.Name, s.Listing.Packages[0].Name, s.Package.NoReleaseList = "beautifulsuop4", "beautifulsuop4", true
	s.Package.Latest().Published = start.AddDate(-9, 0, 0)
	s.Package.Publish("2.0.0", start.Add(-10*day))
	d := openWorld(t, &sim.World{Servers: []*sim.Server{s}, Packages: []*sim.Package{{
		Registry: evidence.PyPI, Name: "beautifulsoup4", Owners: []string{"them"}, NoReleaseList: true,
		Releases: []*sim.Release{{Version: "4.0.0", Published: start.AddDate(-5, 0, 0)}},
	}}})
	d.crawlAfter(0)
	d.expect(s, "verified name_older")
}

func TestTheWeekIsEvenedOut(t *testing.T) {
	t.Parallel()
	all := bareRepositories(280)
	d := open(t, all...)
	d.crawlAfter(0)
	for n := 1; n <= 21; n++ {
		// A cron drifts.
		d.Now = start.Add(time.Duration(n)*day - time.Duration(n*7%40)*time.Minute)
		if checked := d.crawlAfter(0).Checked; n > 9 && checked > len(all)/4 {
			t.Errorf("day %d checked %d", n, checked)
		}
	}
	for _, s := range all {
		results := d.record(s).Results
		for i := range results[1:] {
			if age := results[i].CheckedAt.Sub(results[i+1].CheckedAt); age < 3*day || age > 7*day+time.Hour {
				t.Errorf("%s was checked after %v", s.Name, age)
			}
		}
	}
}

func TestNewRulesAreSpreadAndDownloadOnlyWhatTheyAffect(t *testing.T) {
	t.Parallel()
	all := numbered(56)
	for _, s := range all {
		s.Local().Package.Latest().Build = nil
	}
	d := open(t, all...)
	for range 11 {
		d.crawlAfter(day)
	}
	// The parts are the method, the checks, the rules for text, the reading of source, and the popular names.
	for part, downloads := range map[int]bool{1: false, 3: true, 4: false} {
		for _, s := range all {
			record := d.record(s)
			parts := strings.Split(carry.Rules(), ".")
			parts[part] = "0"
			record.Seen.Rules = strings.Join(parts, ".")
			if err := d.store.Write(record); err != nil {
				t.Fatal(err)
			}
		}
		checked, archives := 0, 0
		for range 7 {
			summary := d.crawlAfter(day)
			if checked, archives = checked+summary.Checked, archives+summary.Requests[facts.Archives]; summary.Checked > len(all)/3 {
				t.Errorf("part %d: one day checked %d", part, summary.Checked)
			}
		}
		if checked != len(all) || (archives == len(all)) != downloads || !downloads && archives > 0 {
			t.Errorf("part %d: %d checks and %d downloads", part, checked, archives)
		}
	}
}
