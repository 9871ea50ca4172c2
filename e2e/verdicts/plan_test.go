package verdicts

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/sim"
	"github.com/mcpassay/mcpassay/internal/sim/mcpsim"
)

// lapses each spoil a sound server in one way.
var lapses = []struct {
	name  string
	apply func(*sim.Server)
}{
	{"dependencies", ofPackage(func(r *sim.Release) { r.Dependencies = [][]string{{"bad-one@1.0.0"}, {"bad-two@1.0.0"}} })},
	{"unattested", ofPackage(func(r *sim.Release) { r.Build = nil })},
	{"foreign", func(s *sim.Server) {
		for i := range s.Listing.Packages {
			s.Listing.Packages[i].BaseURL = "https://packages.elsewhere.example"
		}
	}},
	{"dead", func(s *sim.Server) {
		if s.Endpoint != nil {
			s.Endpoint.Mode = mcpsim.WebPage
		}
	}},
	{"unscored", func(s *sim.Server) { s.Repo.Scorecard = 0 }},
	{"careless", func(s *sim.Server) { s.Repo.Scorecard = 2 }},
	{"unlicensed", func(s *sim.Server) { s.Repo.License = "BUSL-1.1" }},
	{"idle", func(s *sim.Server) { s.Repo.Committed = start.AddDate(-2, 0, 0) }},
}

func ofPackage(change func(*sim.Release)) func(*sim.Server) {
	return func(s *sim.Server) {
		if s.Package != nil {
			change(s.Package.Latest())
		}
	}
}

// remedies are what an author does on reading a plan, who does nothing that it does not say.
var remedies = map[string]func(s *sim.Server, named string){
	`Remove (\S+) and release`: func(s *sim.Server, named string) {
		r := s.Package.Latest()
		r.Dependencies = slices.DeleteFunc(slices.Clone(r.Dependencies), func(chain []string) bool { return strings.HasPrefix(chain[0], named+"@") })
	},
	`have no critical advisory()`:             func(s *sim.Server, _ string) { s.Package.Latest().Dependencies = nil },
	`trusted publishing()`:                    func(s *sim.Server, _ string) { s.Package.Latest().Build = s.Repo.Build() },
	`attest the image()`:                      func(s *sim.Server, _ string) { s.Image.Build, s.Image.Content = s.Repo.Build(), "attested" },
	`on the public \w+ registry()`:            func(s *sim.Server, _ string) { s.Listing.Packages[0].BaseURL = "" },
	`is the MCP endpoint and that it is up()`: func(s *sim.Server, _ string) { s.Endpoint.Mode = mcpsim.Streamable },
	`(reach 7|A score of 7)`:                  func(s *sim.Server, _ string) { s.Repo.Scorecard = 7 },
	`under an OSI-approved licence()`:         func(s *sim.Server, _ string) { s.Repo.License = "MIT" },
	`Commit to the default branch()`:          func(s *sim.Server, _ string) { s.Repo.Committed = start },
}

// follow does what each server's page says, all in one go, and requires the mark wherever the page promised it.
func (d *directory) follow(servers ...*sim.Server) {
	d.t.Helper()
	d.advise(sim.Advisory{ID: "MAL-2026-1"}, "bad-one", "1.0.0")
	d.advise(sim.Advisory{ID: "MAL-2026-2"}, "bad-two", "1.0.0")
	d.crawl(0)
	plans := map[*sim.Server]string{}
	for _, s := range servers {
		if d.record(s).Latest().Verdict == evidence.VerdictVerified {
			continue
		}
		d.says(s, ".plan + p", "and the mark")
		plans[s] = textOf(d.pageOf(s).Find(".plan p"))
		if s.Package != nil {
			s.Package.Publish("1.0.1", start)
		}
		for pattern, remedy := range remedies {
			for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(plans[s], -1) {
				remedy(s, match[1])
			}
		}
	}
	if len(plans) < len(servers)/2 {
		d.t.Fatalf("only %d of %d servers needed a plan", len(plans), len(servers))
	}
	d.crawl(week)
	for s, plan := range plans {
		if result := d.record(s).Latest(); result.Verdict != evidence.VerdictVerified {
			d.t.Errorf("%s is %s, with %d on %d points, after following: %s", s.Name, result.Verdict, result.Score, result.Checked, plan)
		}
	}
}

func flawed(s *sim.Server, names string) *sim.Server {
	for _, lapse := range lapses {
		if strings.Contains(names, lapse.name) {
			lapse.apply(s)
		}
	}
	return s
}

func TestFollowingThePlanEarnsTheMark(t *testing.T) {
	t.Parallel()
	image := flawed(npmServer("dan/image").Local().Containerized("oci.example/dan/image"), "unscored")
	image.Image.Build = nil
	all := []*sim.Server{
		flawed(npmServer("acme/dependencies"), "dependencies"),
		flawed(npmServer("bob/foreign").Local(), "foreign"),
		flawed(npmServer("carol/dead").Hosted(), "dead"),
		flawed(sim.Sound("example.eve/crate", "cargo", start).Local(), "foreign unscored"),
		image,
	}
	open(t, all...).follow(all...)
}

func TestFollowingThePlanEarnsTheMarkWhateverTheLapses(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(11, 13))
	var all []*sim.Server
	for i := range 60 {
		var names []string
		for _, lapse := range lapses {
			if random.IntN(5) < 2 {
				names = append(names, lapse.name)
			}
		}
		s := npmServer(fmt.Sprintf("owner%d/is-%s-x", i, strings.Join(names, "-")))
		all = append(all, flawed([]func() *sim.Server{s.Local, s.Hosted, func() *sim.Server { return s }}[i%3](), strings.Join(names, " ")))
	}
	open(t, all...).follow(all...)
}

func TestThePlanPromisesNothingWhileAnEndpointIsSpared(t *testing.T) {
	t.Parallel()
	s := npmServer("acme/notes").Hosted()
	d := open(t, s)
	d.review("no_probe", s.Name, "")
	d.crawl(0)
	d.says(s, "#earn ~ p", "while the endpoint is not contacted", "!and the mark")
}
