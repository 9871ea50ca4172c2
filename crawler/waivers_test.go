package crawler

import (
	"testing"
	"time"

	"github.com/mcpassay/mcpassay/checks"
	"github.com/mcpassay/mcpassay/internal/facts"
	"github.com/mcpassay/mcpassay/internal/runlog"
	"github.com/mcpassay/mcpassay/internal/sim"
)

// withMalware gives a server's latest release a malicious dependency.
func withMalware(w *sim.World, s *sim.Server) {
	s.Package.Latest().Dependencies = [][]string{{"evil@1.0.0"}}
	advise(w, sim.Advisory{ID: "MAL-1"}, "evil", "1.0.0")
}

func TestALongOutageGivesNoMarkToWhatWasNeverScreened(t *testing.T) {
	for service, flaw := range map[facts.Service]func(*sim.World, *sim.Server){
		facts.DepsDev:  withMalware,
		facts.Archives: func(_ *sim.World, s *sim.Server) { s.Package.Latest().Tools = poisoned(s.Package.Latest().Tools) },
	} {
		t.Run(string(service), func(t *testing.T) {
			t.Parallel()
			s := npmServer("acme/notes")
			world := &sim.World{Servers: []*sim.Server{s}}
			flaw(world, s)
			d := openWorld(t, world)
			d.SetFault(service, sim.ServerError)
			d.crawlAfter(0)
			d.crawlAfter(7 * day)
			d.expect(s, "insufficient_data unscreened")
			var health runlog.Health
			if health.Add(d.record(s), d.Now); health.Without[string(service)] != 1 {
				t.Errorf("the outage cannot be seen: %+v", health)
			}
			if faults, err := checks.Verify(*d.record(s).Latest()); faults != nil || err != nil {
				t.Error(faults, err)
			}
			d.SetFault(service, sim.Healthy)
			d.crawlAfter(day)
			d.expect(s, "not_verified")
		})
	}
}

func TestAShortOutageIsWaitedFor(t *testing.T) {
	t.Parallel()
	s := npmServer("acme/notes")
	d := open(t, s)
	d.crawlAfter(0)
	s.Package.Publish("1.0.1", start.Add(6*day))
	d.SetFault(facts.DepsDev, sim.ServerError)
	d.crawlAfter(7 * day)
	d.crawlAfter(time.Minute)
	d.expect(s, "results=1 pending=depsdev_unavailable")
}

func TestALateGraphGivesNoMarkToANewDependency(t *testing.T) {
	t.Parallel()
	s := npmServer("acme/notes")
	world := &sim.World{Servers: []*sim.Server{s}}
	d := openWorld(t, world)
	d.crawlAfter(0)
	s.Package.Publish("1.0.1", start.Add(7*day-time.Hour)).NoGraph = true
	withMalware(world, s)
	d.crawlAfter(7 * day)
	d.expect(s, "insufficient_data unscreened")
	s.Package.Latest().NoGraph = false
	d.crawlAfter(day)
	d.expect(s, "not_verified advisory_malicious_dependency")
}

func TestASkipForAnOutageAccusesNobody(t *testing.T) {
	t.Parallel()
	s := npmServer("acme/notes").Local()
	s.Package.Latest().Build = nil
	s.Repo.Scorecard, s.Repo.License, s.Package.Latest().License = 3, "", ""
	d := open(t, s)
	d.crawlAfter(0)
	d.expect(s, "verified")
	s.Package.Publish("1.0.1", start.Add(day))
	d.SetFault(facts.DepsDev, sim.ServerError)
	d.crawlAfter(6 * day)
	d.crawlAfter(day)
	if d.expect(s, "insufficient_data results=2"); d.record(s).Latest().Score >= checks.MinScore {
		t.Error("the skip was meant to take the score under the threshold")
	}
}
