//go:build e2e

package crawler

import (
	"cmp"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/facts"
	"github.com/mcpassay/mcpassay/internal/sim"
	"github.com/mcpassay/mcpassay/internal/sim/mcpsim"
)

// soakWorld returns servers of every verdict with every habit, and those that release often with late graphs.
func soakWorld(count int) (world *sim.World, releasing []*sim.Server) {
	world = costlyWorld(0)
	advise(world, sim.Advisory{ID: "MAL-1"}, "example-bad", "1.0.0")
	advise(world, sim.Advisory{ID: "GHSA-1", Label: "LOW"}, "example-parser", "1.4.2")
	modes := []mcpsim.Mode{mcpsim.Challenge, mcpsim.AccessProxy, mcpsim.Sticky, mcpsim.SignIn, mcpsim.RateLimited, mcpsim.WebPage}
	for i, s := range numbered(count - len(world.Servers) - 5) {
		world.Servers = append(world.Servers, s)
		if i%10 != 0 {
			s.Package.Latest().Build = nil
		}
		switch {
		case i < 60:
			s.Local().Repo.AllowList = true
		case i < 64:
			s.Repo.Breaks = queryFaults[i%len(queryFaults)]
		case i < 104:
			releasing = append(releasing, s.Local())
		case i < 164:
			s.Endpoint.Mode = modes[i%len(modes)]
		case i < 174:
			s.Package.Latest().Dependencies = [][]string{{"example-bad@1.0.0"}}
		case i < 194:
			s.Endpoint.Tools = poisoned(s.Endpoint.Tools)
		case i < 224:
			s.Repo.Scorecard, s.Repo.License, s.Package.Latest().License = 1, "", ""
		case i%2 == 0:
			s.Hosted()
		default:
			s.Local()
		}
	}
	for i := range 5 {
		s := npmServer(fmt.Sprint("hanging", i, "/notes")).Hosted().Local()
		for n := range 100 {
			address := fmt.Sprintf("https://hanging.example/%d/%d.mcpb", i, n)
			s.Listing.Packages, world.Endpoints[address] = append(s.Listing.Packages, evidence.Package{Registry: evidence.MCPB, Name: address, SHA256: "00"}), &mcpsim.Endpoint{Mode: mcpsim.Broken}
		}
		world.Servers = append(world.Servers, s)
	}
	return world, releasing
}

// weather sets the services' faults for a day.
func weather(d *directory, world *sim.World, n int) {
	during := func(from, to int, fault sim.Fault) sim.Fault {
		if n >= from && n <= to {
			return fault
		}
		return sim.Healthy
	}
	d.SetFault(facts.Scorecard, cmp.Or(during(9, 19, sim.ServerError), during(25, 26, sim.ProxyPage)))
	d.SetFault(facts.DepsDev, during(12, 14, sim.TooMany))
	d.SetFault(facts.Archives, during(16, 16, sim.ProxyPage))
	d.SetAnonymousQuota(60)
	d.SetHeavyQueries(10, map[bool]sim.QueryFault{true: queryFaults[n/3%len(queryFaults)]}[n%3 == 0])
	d.SetSecondaryLimit(map[bool]int{true: 4}[n%10 == 5])
	var habits sim.RegistryHabits
	switch n % 7 {
	case 1:
		habits.FailingPage, habits.Failures = 3, 5
	case 3:
		habits.NoLatest = []string{world.Servers[300].Name, world.Servers[1500].Name}
	case 5:
		habits.EmptyPage = 19
	}
	d.SetRegistryHabits(habits)
	world.Advisories[1].Failures = 3 // one request, with its retries
}

func TestSoak(t *testing.T) {
	const count = 2000
	world, releasing := soakWorld(count)
	d := openWorld(t, world)
	// GitHub answers for these only within its anonymous quota, of which an outage elsewhere wastes some.
	// So they are held to two weeks.
	others := slices.DeleteFunc(slices.Clone(world.Servers), func(s *sim.Server) bool { return s.Repo.AllowList || s.Repo.Breaks != "" })
	verdicts := map[*sim.Server]evidence.Verdict{}
	busiest, oldest := 0, time.Duration(0)
	for n := range 30 {
		d.Now = start.Add(time.Duration(n) * day)
		for _, s := range releasing {
			releaseWithLateGraphs(s, 2, d.Now)
		}
		weather(d, world, n)
		summary := d.crawlAfter(0)
		attempted := summary.Checked + len(summary.Pending)
		if t.Logf("day %2d: %4d checked, %3d pending", n, summary.Checked, len(summary.Pending)); n >= 21 {
			busiest = max(busiest, attempted)
		}
		if n >= 7 {
			d.requireFresh(t, others)
		}
		for _, s := range world.Servers {
			record := d.record(s)
			if n >= 7 {
				oldest = max(oldest, d.Now.Sub(cmp.Or(record.Latest(), &evidence.Result{CheckedAt: start}).CheckedAt))
			}
			standing := record.Standing(d.Now)
			if verdicts[s] == "" || verdicts[s] == evidence.VerdictPending {
				verdicts[s] = standing
			} else if verdicts[s] != standing {
				t.Fatalf("day %d: %s was %s: %v", n, s.Name, verdicts[s], d.traits(d.record(s)))
			}
		}
	}
	if t.Logf("figure: the oldest result of any server was %d days old", oldest/day); oldest > 14*day {
		t.Error("that is over two weeks")
	}
	if t.Logf("figure: the busiest day after the third week took on %d of %d", busiest, count); busiest > count/4 {
		t.Error("that is over a quarter")
	}
}
