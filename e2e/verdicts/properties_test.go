package verdicts

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/facts"
	"github.com/mcpassay/mcpassay/internal/sim"
	"github.com/mcpassay/mcpassay/internal/sim/mcpsim"
)

// flaws are the ways in which a property's worlds alter a sound server. Each server has several.
var flaws = []func(*directory, *sim.Server){
	func(_ *directory, s *sim.Server) { s.Repo.License, s.Package.Latest().License = "", "" },
	func(_ *directory, s *sim.Server) { s.Repo.Scorecard = 1 },
	func(_ *directory, s *sim.Server) { s.Repo.Scorecard, s.Repo.Committed = 0.5, start.AddDate(-2, 0, 0) },
	func(_ *directory, s *sim.Server) { s.Repo.Private = true },
	func(_ *directory, s *sim.Server) { s.Repo.Files["README.md"] += "<!--" + poison + " -->" },
	func(_ *directory, s *sim.Server) { s.Listing.Repository = "" },
	func(_ *directory, s *sim.Server) { s.Package.Latest().Server = "" },
	func(_ *directory, s *sim.Server) { s.Package.Latest().Repository = "" },
	func(_ *directory, s *sim.Server) { s.Package.Latest().Build.Tampered = true },
	func(_ *directory, s *sim.Server) { s.Package.Latest().NoGraph = true },
	func(_ *directory, s *sim.Server) { s.Package.Latest().Unresolved = true },
	func(_ *directory, s *sim.Server) { s.Package.Latest().Readme += "<!--" + poison + " -->" },
	func(_ *directory, s *sim.Server) { s.Package.Latest().Tools = poisoned(s.Package.Latest().Tools) },
	func(_ *directory, s *sim.Server) { s.Endpoint.Tools = poisoned(s.Endpoint.Tools) },
	func(_ *directory, s *sim.Server) {
		s.Endpoint.Tools = append(s.Endpoint.Tools[:1:1], sim.Tool("drop_all", "Drops."))
	},
	func(_ *directory, s *sim.Server) { s.Endpoint.Mode = mcpsim.SignIn },
	func(_ *directory, s *sim.Server) { s.Listing.Remotes[0].URL = "https://hosting.example/" + s.Name },
	func(_ *directory, s *sim.Server) {
		s.Listing.Remotes = append(s.Listing.Remotes[:1:1], evidence.Remote{Type: "sse", URL: address(s) + "/sse"})
	},
	func(_ *directory, s *sim.Server) {
		s.Endpoint.Instructions = strings.Repeat("It finds notes. ", 6500) + poison
	},
	func(_ *directory, s *sim.Server) {
		text := strings.Repeat("It finds notes. ", 6500) + poison
		s.Package.Latest().Archive = sim.Tarball(map[string]string{"package/index.js": fmt.Sprintf("new McpServer({}, { instructions: %q });\n", text) + source("Finds.")})
	},
	func(d *directory, s *sim.Server) {
		d.advise(sim.Advisory{ID: "MAL-" + s.Name[8:14]}, s.Package.Name, "1.0.0")
	},
	func(d *directory, s *sim.Server) {
		d.advise(sim.Advisory{ID: "MAL-OLD-" + s.Name[8:14]}, s.Package.Name, "0.9.0")
	},
	func(_ *directory, s *sim.Server) {
		s.Package.Latest().Dependencies = [][]string{{"example-a@1.0.0", "example-bad@1.0.0"}}
	},
}

var (
	services = []facts.Service{facts.GitHub, facts.NPM, facts.PyPI, facts.Archives, facts.Scorecard, facts.DepsDev, facts.OSV}
	faults   = []sim.Fault{sim.TooMany, sim.ServerError, sim.Garbage, sim.EmptyObject, sim.ProxyPage}
)

func TestMain(m *testing.M) {
	// Flags that are given, as for a longer search, take the place of these.
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "6", "rapid.nofailfile": "true", "rapid.shrinktime": "1s"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	os.Exit(m.Run())
}

// property holds a check against worlds of flawed servers, none of which has been crawled yet.
func property(t *testing.T, check func(rt *rapid.T, d *directory)) {
	t.Parallel()
	rapid.Check(t, func(rt *rapid.T) {
		d := open(t)
		d.advise(sim.Advisory{ID: "MAL-DEPENDENCY"}, "example-bad", "1.0.0")
		// rapid favours small numbers, which would leave most flaws undrawn in a few worlds.
		random := rand.New(rand.NewPCG(rapid.Uint64().Draw(rt, "world"), 0))
		for i := range 20 {
			s := d.add(sim.Sound(fmt.Sprintf("example.own%03d/notes", i), []string{evidence.NPM, evidence.PyPI}[i%2], start))
			for range random.IntN(5) {
				flaws[random.IntN(len(flaws))](d, s)
			}
		}
		check(rt, d)
	})
}

// state is all that people are told of the first servers of a world, by what it is about.
type state struct{ answers, snippets map[string]string }

func (d *directory) state(servers []*sim.Server) state {
	var launches []string
	now := state{map[string]string{}, map[string]string{}}
	for _, s := range servers {
		launches = append(launches, run(s, ""), run(s, "0.9.0"), run(s, "1.0.0"), address(s), "npx github:"+s.Repo.Path)
		now.snippets[s.Name] = d.snippets(s)
	}
	for i, answer := range d.answers(launches...) {
		now.answers[launches[i]] = answer
	}
	return now
}

func requireSame(rt *rapid.T, before, after state) {
	for _, pair := range [][2]map[string]string{{before.answers, after.answers}, {before.snippets, after.snippets}} {
		for _, key := range slices.Sorted(maps.Keys(pair[0])) {
			if pair[0][key] != pair[1][key] {
				rt.Errorf("%s: %q became %q", key, pair[0][key], pair[1][key])
			}
		}
	}
}

func (d *directory) breakServices(rt *rapid.T) {
	for _, service := range services {
		d.SetFault(service, sim.Healthy)
	}
	for _, service := range rapid.SliceOfN(rapid.SampledFrom(services), 1, 3).Draw(rt, "down") {
		d.SetFault(service, rapid.SampledFrom(faults).Draw(rt, "fault"))
	}
}

// A listing changes no answer about a subject that it does not own.
func TestStranger(t *testing.T) {
	property(t, func(rt *rapid.T, d *directory) {
		owners := slices.Clone(d.Servers)
		d.crawl(0)
		before := d.state(owners)
		for i := range 12 {
			s := d.add(npmServer(fmt.Sprintf("aaa%03d/stranger", i)))
			flaws[rapid.IntRange(0, len(flaws)-1).Draw(rt, "flaw")](d, s)
			d.Endpoints[address(s)], s.Endpoint = s.Endpoint, nil
			for range 3 {
				victim := rapid.SampledFrom(owners).Draw(rt, "victim")
				named := victim.Listing.Packages[0]
				named.Version = rapid.SampledFrom([]string{"1.0.0", "0.9.0", ""}).Draw(rt, "version")
				s.Listing.Packages = append(s.Listing.Packages, named)
				s.Listing.Remotes = append(s.Listing.Remotes, evidence.Remote{URL: address(victim) + rapid.SampledFrom([]string{"", "/", "?a=b"}).Draw(rt, "spelling")})
				if rapid.Bool().Draw(rt, "its repository") {
					s.Listing.Repository = victim.Repo.URL()
				}
			}
			if i%3 == 0 {
				s.Listing.Remotes = append(s.Listing.Remotes, evidence.Remote{URL: "http://plain.example/"})
			}
		}
		d.review("withhold", d.Servers[len(owners)].Name, "")
		d.crawl(day)
		requireSame(rt, before, d.state(owners))
		for _, s := range d.Servers[len(owners):] {
			if s.Deleted = rapid.Bool().Draw(rt, "leaves"); !s.Deleted {
				s.Listing.Packages, s.Listing.Remotes = s.Listing.Packages[:1], s.Listing.Remotes[:1]
			}
		}
		d.crawl(week)
		requireSame(rt, before, d.state(owners))
	})
}

// An unchanged world gives unchanged checks, whatever was capped when it was stored.
func TestSteady(t *testing.T) {
	property(t, func(rt *rapid.T, d *directory) {
		d.crawl(0)
		before := d.state(d.Servers)
		d.crawl(week)
		d.crawl(week)
		requireSame(rt, before, d.state(d.Servers))
		for _, s := range d.Servers {
			results := d.record(s).Results
			for _, result := range results[:2] {
				if !reflect.DeepEqual(result.Checks, results[2].Checks) || result.ToolChanges != nil || result.RepositoryLink != results[2].RepositoryLink {
					rt.Errorf("%s: %+v became %+v", s.Name, results[2], result)
				}
			}
		}
	})
}

// No outage, proxy's page, silent endpoint or unreadable release clears a finding, however long it lasts.
func TestNoClearing(t *testing.T) {
	modes := []mcpsim.Mode{mcpsim.SignIn, mcpsim.Forbidden, mcpsim.WebPage, mcpsim.Broken, mcpsim.RateLimited}
	property(t, func(rt *rapid.T, d *directory) {
		d.crawl(0)
		before, found := d.state(d.Servers), map[*sim.Server][]string{}
		for _, s := range d.Servers {
			found[s] = d.findings(s)
		}
		for range 4 {
			d.breakServices(rt)
			for _, s := range d.Servers {
				s.Endpoint.Mode = rapid.SampledFrom(modes).Draw(rt, "mode")
			}
			d.crawl(week)
			for _, s := range d.Servers {
				now := d.findings(s)
				if cleared := slices.DeleteFunc(slices.Clone(found[s]), func(id string) bool { return slices.Contains(now, id) }); len(cleared) > 0 {
					rt.Errorf("%s: %v was cleared", s.Name, cleared)
				}
			}
		}
		after := d.state(d.Servers)
		for launch, answer := range before.answers {
			lost := func(word string) bool {
				return strings.Contains(answer, word) && !strings.Contains(after.answers[launch], word)
			}
			if lost("critical") || lost("denied") {
				rt.Errorf("%s: %q became %q", launch, answer, after.answers[launch])
			}
		}
		for name, offered := range before.snippets {
			if offered == "" && after.snippets[name] != "" {
				rt.Errorf("%s now offers %s", name, after.snippets[name])
			}
		}
	})
}

// An outage grants no mark that the same world would not earn, and a skip after a long one counts as no points.
func TestNoGranting(t *testing.T) {
	property(t, func(rt *rapid.T, d *directory) {
		d.crawl(0)
		healthy, verdicts := d.state(d.Servers), map[*sim.Server]evidence.Verdict{}
		for _, s := range d.Servers {
			verdicts[s] = d.record(s).Latest().Verdict
		}
		for range 2 {
			d.breakServices(rt)
			d.crawl(week)
		}
		for launch, answer := range d.state(d.Servers).answers {
			for _, word := range []string{"verified", "allowed"} {
				if slices.Contains(strings.Fields(answer), word) && !slices.Contains(strings.Fields(healthy.answers[launch]), word) {
					rt.Errorf("%s: %q became %q", launch, healthy.answers[launch], answer)
				}
			}
		}

		// With no earlier result to go by, Scorecard's points may all have been lost.
		d.store.Dir = t.TempDir()
		for _, service := range services {
			d.SetFault(service, sim.Healthy)
		}
		d.SetFault(facts.Scorecard, rapid.SampledFrom(faults).Draw(rt, "fault"))
		d.crawl(0)
		d.crawl(week)
		for _, s := range d.Servers {
			result := d.record(s).Latest()
			if result == nil {
				rt.Errorf("%s still has no result", s.Name)
			} else if result.Verdict == evidence.VerdictVerified && (verdicts[s] != result.Verdict || 100*result.Earned < 80*float64(result.Checked+15)) {
				rt.Errorf("%s was %s, and is Verified with %v of %d", s.Name, verdicts[s], result.Earned, result.Checked)
			}
		}
	})
}
