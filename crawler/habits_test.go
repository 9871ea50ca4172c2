package crawler

import (
	"fmt"
	"slices"
	"testing"

	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/facts"
	"github.com/mcpassay/mcpassay/internal/sim"
	"github.com/mcpassay/mcpassay/internal/sim/mcpsim"
)

var queryFaults = []sim.QueryFault{sim.EmptyReply, sim.InternalError, sim.CancelledStream, sim.WentWrong}

// bareRepositories returns servers that cost little but their requests to GitHub.
func bareRepositories(count int) []*sim.Server {
	all := numbered(count)
	for _, s := range all {
		s.Local().Hosted().Repo.Scorecard = 0
	}
	return all
}

// crawlCountingGitHub crawls, and returns how many requests GitHub got and who is left without a result.
func (d *directory) crawlCountingGitHub(all []*sim.Server) (requests int, left []*sim.Server) {
	d.t.Helper()
	d.crawlAfter(0)
	requests = countByService(d.TakeRequests())[facts.GitHub]
	d.t.Logf("%d requests to GitHub", requests)
	return requests, slices.DeleteFunc(slices.Clone(all), func(s *sim.Server) bool { return d.record(s).Latest() != nil })
}

func TestAllowListedRepositoriesTakeTurns(t *testing.T) {
	for name, c := range map[string]struct {
		license string
		files   []string
	}{
		"two manifests":    {"MIT", []string{"server.json", "package.json"}},
		"a licence folder": {"", []string{"server.json", "LICENSES/MIT.txt"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			all := numbered(60)
			for _, s := range all {
				s.Local().Package.Latest().Build = nil
				s.Package.Latest().License, s.Repo.License, s.Repo.AllowList = "", c.license, true
				for _, file := range c.files {
					s.Repo.Files[file] = fmt.Sprintf(`{"name": %q}`, s.Name)
				}
			}
			d := open(t, slices.Concat(all, bareRepositories(100)[60:])...)
			for n := 1; n <= 16; n++ {
				d.SetAnonymousQuota(60)
				d.crawlAfter(day)
				for _, s := range all {
					if latest := d.record(s).Latest(); n >= 7 && (latest == nil || d.Now.Sub(latest.CheckedAt) > 7*day) {
						t.Fatalf("day %d: %s has no result of the last week", n, s.Name)
					}
				}
			}
			for _, s := range all {
				d.expect(s, "license=pass confirmed")
			}
		})
	}
}

func TestChangeDetectionLeavesTheAnonymousQuota(t *testing.T) {
	t.Parallel()
	all := bareRepositories(3)
	all[0].Repo.AllowList = true
	d := open(t, all...)
	d.crawlAfter(0)
	d.crawlAfter(day)
	if slices.ContainsFunc(d.TakeRequests(), func(r sim.Request) bool { return r.Service == facts.GitHub && !r.HasToken }) {
		t.Error("GitHub was asked without the token")
	}
	d.expect(all[0], "results=1 !pending=github_unavailable")
}

func TestHeavyQueriesAreSplit(t *testing.T) {
	for _, fault := range queryFaults {
		t.Run(string(fault), func(t *testing.T) {
			t.Parallel()
			all := bareRepositories(500)
			d := open(t, all...)
			d.Options.Config.Upstream.GitHub = "https://" + sim.PublicGitHub
			d.SetHeavyQueries(10, fault)
			if requests, left := d.crawlCountingGitHub(all); requests > 200 || len(left) > 0 {
				t.Errorf("%d requests left %d servers", requests, len(left))
			}
		})
	}
	t.Run("down to one", func(t *testing.T) {
		t.Parallel()
		all := bareRepositories(60)
		d := open(t, all...)
		d.SetHeavyQueries(1, sim.InternalError)
		if _, left := d.crawlCountingGitHub(all); len(left) > 0 {
			t.Errorf("%d servers are left", len(left))
		}
	})
}

func TestOneRepositoryThatFailsAQueryIsReadAnotherWay(t *testing.T) {
	for _, fault := range queryFaults {
		t.Run(string(fault), func(t *testing.T) {
			t.Parallel()
			all := bareRepositories(500)
			all[7].Repo.Breaks = fault
			d := open(t, all...)
			d.SetAnonymousQuota(0)
			if requests, left := d.crawlCountingGitHub(all); requests > 60 || !slices.Equal(left, all[7:8]) {
				t.Errorf("%d requests left %d servers", requests, len(left))
			}
			d.expect(all[7], "pending=github_unavailable")
			d.SetAnonymousQuota(60)
			d.crawlAfter(day)
			d.expect(all[7], "results=1 source_repository=pass")
		})
	}
}

func TestAnOutageOfGitHubIsNotSplit(t *testing.T) {
	t.Parallel()
	all := bareRepositories(500)
	d := open(t, all...)
	d.SetFault(facts.GitHub, sim.ServerError)
	if requests, left := d.crawlCountingGitHub(all); requests > 60 || len(left) != len(all) {
		t.Errorf("%d requests left %d servers", requests, len(left))
	}
}

func TestSecondaryLimit(t *testing.T) {
	for name, c := range map[string]struct {
		host, token string
		servers     int
	}{
		"github.com":                   {sim.PublicGitHub, token, 300},
		"github.com without a token":   {sim.PublicGitHub, "", 12},
		"another host":                 {"github.example", token, 300},
		"another host without a token": {"github.example", "", 12},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			all := bareRepositories(c.servers)
			for i := 0; i < len(all); i += 30 {
				all[i].Repo.AllowList = true
			}
			d := open(t, all...)
			d.Token, d.Options.Config.Upstream.GitHub = c.token, "https://"+c.host
			d.SetSecondaryLimit(1)
			_, left := d.crawlCountingGitHub(all)
			refusals := d.TakeSecondaryRefusals()
			if len(left) > 0 || refusals > 32 || c.host == sim.PublicGitHub && refusals > 0 {
				t.Errorf("%d servers are left after %d refusals", len(left), refusals)
			}
		})
	}
}

func TestWhatStandsInFrontOfAnEndpoint(t *testing.T) {
	t.Parallel()
	wants := map[mcpsim.Mode]string{
		mcpsim.Challenge:    "handshake=skip endpoint_restricted",
		mcpsim.AccessProxy:  "handshake=skip endpoint_restricted",
		mcpsim.Marketing:    "handshake=fail endpoint_not_mcp",
		mcpsim.Sticky:       "handshake=pass destructive_tools=pass",
		mcpsim.EndlessPages: "handshake=pass !destructive_tools=pass",
	}
	var all []*sim.Server
	for mode := range wants {
		s := sim.Sound(fmt.Sprintf("example.owner%d/server", mode), evidence.NPM, start).Hosted()
		s.Endpoint.Mode = mode
		all = append(all, s)
	}
	d := open(t, all...)
	d.crawlAfter(0)
	for _, s := range all {
		d.expect(s, "results=1 "+wants[s.Endpoint.Mode])
	}
	if slices.ContainsFunc(d.TakeRequests(), func(r sim.Request) bool { return r.Host == "team.access.example" }) {
		t.Error("the sign-in page was asked")
	}
}
