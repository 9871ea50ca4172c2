package crawler

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/sim"
	"github.com/mcpassay/mcpassay/internal/sim/mcpsim"
)

func TestWhatGoesMissingClearsNoFinding(t *testing.T) {
	t.Parallel()
	graph, archive, moved := npmServer("graph/notes"), npmServer("archive/notes"), npmServer("moved/notes")
	world := &sim.World{Servers: []*sim.Server{graph, archive, moved}}
	graph.Package.Latest().Dependencies = [][]string{{"bad@1.0.0"}}
	advise(world, sim.Advisory{ID: "MAL-1"}, "bad", "1.0.0")
	archive.Package.Latest().Tools = poisoned(archive.Package.Latest().Tools)
	moved.Endpoint.Tools = poisoned(moved.Endpoint.Tools)
	d := openWorld(t, world)
	d.crawlAfter(0)

	graph.Package.Latest().NoGraph = true
	archive.Package.Publish("1.0.1", start.Add(-10*day)).NoArchive = true
	moved.Listing.Remotes[0].URL, moved.Endpoint.Mode = moved.Listing.Remotes[0].URL+"/v2", mcpsim.SignIn
	for range 2 {
		d.crawlAfter(7 * day)
		d.expect(graph, "not_verified advisory_malicious_dependency finding_stands")
		d.expect(archive, "not_verified hidden_in_source")
		d.expect(moved, "not_verified hidden_in_tool tools_earlier")
	}
}

func TestHugeToolTextCannotKeepAResultOut(t *testing.T) {
	t.Parallel()
	s := npmServer("acme/notes").Hosted()
	world := &sim.World{Servers: []*sim.Server{s}, Endpoints: map[string]*mcpsim.Endpoint{}}
	for _, name := range []string{"a", "b", "c"} {
		tool := sim.Tool(name, "Finds."+poison)
		tool.InputSchema = json.RawMessage(`{"enum":[` + strings.Repeat("1,", 2<<20) + `1]}`)
		s.Listing.Remotes = append(s.Listing.Remotes, evidence.Remote{URL: "https://big.example/" + name})
		world.Endpoints["https://big.example/"+name] = &mcpsim.Endpoint{Tools: []evidence.Tool{tool}}
	}
	d := openWorld(t, world)
	d.crawlAfter(0)
	d.expect(s, "not_verified hidden_in_tool")
	if lists := d.record(s).ToolLists; lists[0].Cut || !lists[3].Cut {
		t.Errorf("stored lists: %+v", lists)
	}
}

func TestOneHostsLimitStopsNoOtherDownloads(t *testing.T) {
	t.Parallel()
	world := &sim.World{Servers: numbered(4)}
	limited := npmServer("limited/notes")
	bundleHost(mcpsim.RateLimited)(world, limited)
	// Enough failures in a row to have the host left alone.
	for _, s := range numbered(34)[4:] {
		world.Servers = append(world.Servers, &sim.Server{Name: s.Name, Listing: evidence.Listing{
			Packages: []evidence.Package{{Registry: evidence.MCPB, Name: limited.Listing.Packages[0].Name + "?" + s.Name, SHA256: "00"}}, Repository: world.Servers[0].Repo.URL(),
		}})
	}
	if summary := openWorld(t, world).crawlAfter(0); summary.Checked != 4 || len(summary.Pending) != 30 {
		t.Errorf("%d checked, %d pending", summary.Checked, len(summary.Pending))
	}
}

func TestEndpointsThatStayDownWhileOthersAnswerFailInTheEnd(t *testing.T) {
	t.Parallel()
	all := numbered(5)
	d := open(t, all...)
	d.crawlAfter(0)
	for _, s := range all[:3] {
		s.Endpoint.Mode = mcpsim.Broken
	}
	d.crawlAfter(7 * day)
	d.expect(all[0], "pending=our_network")
	d.crawlAfter(7 * day)
	d.expect(all[0], "endpoint_silent")
}

func TestAStuckServerDoesNotStarveTheRest(t *testing.T) {
	t.Parallel()
	all := numbered(2)
	d := open(t, all...)
	d.crawlAfter(0)
	all[0].Listing.Description, all[0].Endpoint.Mode = "Changed.", mcpsim.RateLimited
	d.crawlAfter(day)
	d.Now = d.Now.Add(7 * day)
	d.crawlWith(Scope{Limit: 1})
	d.expect(all[1], "weekly")
}

func TestAnEmptyCatalogueDelistsNobody(t *testing.T) {
	t.Parallel()
	all := numbered(minVanished)
	d := open(t, all...)
	d.crawlAfter(0)
	for _, s := range all {
		s.Unlisted = true
	}
	if summary := d.crawlAfter(day); len(summary.Changes) > 0 || !d.warned("no server at all") {
		t.Errorf("%+v", summary)
	}
}
