package crawler

import (
	"fmt"
	"net/http"
	"slices"
	"testing"

	"github.com/mcpassay/mcpassay/internal/sim"
)

// bare returns servers that are a listing and no more, which makes them quick to check.
func bare(count int) (servers []*sim.Server) {
	for i := range count {
		servers = append(servers, &sim.Server{Name: fmt.Sprint("example.acme/server-", i)})
	}
	return servers
}

func TestAWalkOutlastsAFailingPage(t *testing.T) {
	d := open(t, bare(201)...)
	d.SetRegistryHabits(sim.RegistryHabits{FailingPage: 3, Failures: 20})
	if summary := d.crawlWith(Scope{Limit: 1}); summary.Listed != 201 || summary.Incomplete {
		t.Errorf("%+v", summary)
	}
}

func TestAServerIsAskedForBeforeItIsDelisted(t *testing.T) {
	const first = "example.acme/server-0"
	for name, c := range map[string]struct {
		habits sim.RegistryHabits
		wiped  bool
		// delisted is which of the last two servers go: the deleted one, and the one that is removed.
		delisted []int
	}{
		"page 2 is empty":               {habits: sim.RegistryHabits{EmptyPage: 2}, delisted: []int{108, 109}},
		"the list is empty":             {habits: sim.RegistryHabits{EmptyPage: 1}, delisted: []int{108}},
		"the registry has lost all":     {wiped: true},
		"rows lose isLatest":            {habits: sim.RegistryHabits{NoLatest: []string{first}}, delisted: []int{108, 109}},
		"a gateway answers the look-up": {habits: sim.RegistryHabits{EmptyPage: 2, LookUpStatus: http.StatusNotFound}},
		"the look-up fails":             {habits: sim.RegistryHabits{NoLatest: []string{first}, LookUpStatus: http.StatusBadGateway}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			servers := bare(110)
			d := open(t, servers...)
			d.Options.Config.Listings.Files = []string{d.write("own.toml", "[[server]]\nname = 'example.own/notes'\n")}
			d.crawlAfter(0)

			servers[108].Deleted, servers[109].Unlisted = true, true
			for _, s := range servers {
				s.Unlisted = s.Unlisted || c.wiped
			}
			d.SetRegistryHabits(c.habits)
			if summary := d.crawlAfter(day); summary.Checked > 0 {
				t.Errorf("%d listings are taken to have changed", summary.Checked)
			}
			for i, s := range servers {
				if delisted := d.record(s).Delisted != nil; delisted != slices.Contains(c.delisted, i) {
					t.Errorf("%s: delisted is %v", s.Name, delisted)
				}
			}
			d.crawlAfter(7 * day)
			d.expect(servers[0], "results=2")
			d.expect(servers[107], "results=2")
		})
	}
}
