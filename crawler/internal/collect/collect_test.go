package collect

import (
	"fmt"
	"maps"
	"reflect"
	"testing"
	"time"

	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/facts"
	"github.com/mcpassay/mcpassay/internal/sim"
	"github.com/mcpassay/mcpassay/internal/web"
)

var now = time.Date(2026, 12, 25, 4, 0, 0, 0, time.UTC)

// collect takes the first server of a world through all three stages, and counts the requests.
func collect(t *testing.T, world *sim.World, known facts.Known, down ...facts.Service) (*Draft, map[facts.Service]int) {
	t.Helper()
	services, err := sim.Start(world)
	if err != nil {
		t.Fatal(err)
	}
	defer services.Close()
	for _, service := range down {
		services.SetFault(service, sim.ServerError)
	}
	network := services.Network()
	network.RequestsPerSecond = 1e6
	c := New(web.New(network), services.Config().Upstream, "fictional", now, func(err error) { t.Error(err) })
	defer c.Close()
	d := NewDraft(world.Servers[0].Name, world.Servers[0].Listing, nil, known)
	c.Prepare(t.Context(), []*Draft{d})
	c.Inspect(t.Context(), d)
	c.Probe(t.Context(), d)
	return d, c.Requests()
}

func sound() (*sim.World, *sim.Server) {
	s := sim.Sound("example.acme/notes", evidence.NPM, now)
	return &sim.World{Servers: []*sim.Server{s}}, s
}

func TestWhatIsKnownIsNotFetchedAgain(t *testing.T) {
	t.Parallel()
	world, _ := sound()
	first, _ := collect(t, world, facts.Known{})
	p := first.Packages[0]
	if len(p.Archive.Value.Tools) != 2 || p.Dependencies.Value.Count != 3 || p.Home != nil || !first.Endpoints[0].Listed {
		t.Fatalf("%+v", p)
	}
	readme := *first.Repository.Readme.Value
	readme.Passages = []evidence.Passage{{Rule: "from the record"}}
	again, requests := collect(t, world, facts.Known{Readme: &readme, Packages: map[string]facts.KnownPackage{p.Subject(): {Archive: p.Archive.Value.Digest}}})
	if !again.Packages[0].Archive.Value.Reused || requests[facts.Archives] > 0 || len(again.Repository.Readme.Value.Passages) != 1 {
		t.Errorf("%+v after %v", again.Packages[0].Archive.Value, requests)
	}
}

func TestAnOutageIsNeverAnAbsence(t *testing.T) {
	for service, outage := range map[facts.Service]func(*Draft) *facts.Outage{
		facts.GitHub:    func(d *Draft) *facts.Outage { return d.Repository.GitHub.Outage },
		facts.Scorecard: func(d *Draft) *facts.Outage { return d.Repository.Scorecard.Outage },
		facts.NPM:       func(d *Draft) *facts.Outage { return d.Packages[0].Latest.Outage },
		facts.Archives:  func(d *Draft) *facts.Outage { return d.Packages[0].Archive.Outage },
		facts.DepsDev:   func(d *Draft) *facts.Outage { return d.Packages[0].Dependencies.Outage },
		facts.OSV:       func(d *Draft) *facts.Outage { return d.Packages[0].Catalog.Outage },
	} {
		world, _ := sound()
		if d, _ := collect(t, world, facts.Known{}, service); outage(d) == nil || outage(d).Service != service {
			t.Errorf("%s: %+v", service, outage(d))
		}
	}
}

func TestAPackageThatNamesNoListingHasItsOwnRepositoryRead(t *testing.T) {
	t.Parallel()
	world, s := sound()
	own := &sim.Repo{Path: "other_example/notes", Scorecard: 3, Committed: now, Files: map[string]string{"package.json": `{"name": "` + s.Package.Name + `"}`}}
	world.Repos, s.Package.Latest().Server, s.Package.Latest().Repository = []*sim.Repo{own}, "", own.URL()
	d, _ := collect(t, world, facts.Known{})
	if home := d.Packages[0].Home; home.GitHub.Value.FullName != own.Path || home.Scorecard.Value.Score != 3 || len(home.Manifests.Value.Packages) != 1 {
		t.Errorf("%+v", home)
	}
}

func TestTheCatalogSpellsOutRangesAndYieldsToOSV(t *testing.T) {
	t.Parallel()
	world, s := sound()
	s.Package.Publish("1.10.0", now)
	s.Package.Publish("1.2.0", now)
	// The range covers 1.2.0, the latest, and yet OSV does not list the advisory for that version.
	world.Advisories = []*sim.Advisory{
		{ID: "GHSA-1", Label: "CRITICAL", Package: s.Package.Name, Versions: []string{"0.5.0"}, Fixed: "2.0.0"},
		{ID: "GHSA-2", Label: "HIGH", Package: s.Package.Name, Versions: []string{"1.0.0"}},
	}
	d, _ := collect(t, world, facts.Known{})
	want := []evidence.Advisory{{ID: "GHSA-1", Versions: []string{"1.0.0", "1.10.0"}, Ranges: []evidence.Range{{Introduced: "0.5.0", Fixed: "2.0.0"}}, Except: []string{"1.2.0"}}}
	if got := *d.Packages[0].Catalog.Value; !reflect.DeepEqual(got, want) {
		t.Errorf("%+v", got)
	}
}

func TestOnlySomeArchivesOfAListingAreRead(t *testing.T) {
	t.Parallel()
	world, s := sound()
	for i := range maxArchives {
		other := sim.Sound(fmt.Sprint("example.other", i, "/notes"), evidence.NPM, now)
		world.Packages, s.Listing.Packages = append(world.Packages, other.Package), append(s.Listing.Packages, other.Listing.Packages...)
	}
	d, requests := collect(t, world, facts.Known{Sought: func(string) []string { return []string{"Deletes one item", "Something else"} }})
	if last := d.Packages[maxArchives].Archive.Value; requests[facts.Archives] != maxArchives || last.Unread != facts.ArchiveCrowdedOut {
		t.Errorf("%+v after %v", last, requests)
	}
	if holds := d.Packages[0].Archive.Value.Holds; !maps.Equal(holds, map[string]bool{"Deletes one item": true, "Something else": false}) {
		t.Errorf("holds %v", holds)
	}
}
