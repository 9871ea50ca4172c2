package crawler

import (
	"fmt"
	"maps"
	"strings"
	"testing"
	"time"

	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/facts"
	"github.com/mcpassay/mcpassay/internal/sim"
	"github.com/mcpassay/mcpassay/internal/sim/mcpsim"
)

var oauth = mcpsim.OAuth{Issuer: "https://id.issuer.example", Scopes: []string{"notes:read"}, PKCE: []string{"S256"}, Dynamic: true}

func behindSignIn(t *testing.T, count int) (*directory, *sim.World) {
	t.Helper()
	world := &sim.World{Servers: numbered(count), Files: map[string]string{}}
	for _, s := range world.Servers {
		s.Endpoint.Mode = mcpsim.SignIn
		maps.Copy(world.Files, oauth.Files(s.Listing.Remotes[0].URL))
	}
	return openWorld(t, world), world
}

// metadataAsked counts the requests for metadata, and those of any kind to the issuer.
func (d *directory) metadataAsked() (all, ofIssuer int) {
	for _, r := range d.TakeRequests() {
		if strings.Contains(r.Path, "/.well-known/") {
			all++
		}
		if r.Host == "id.issuer.example" {
			ofIssuer++
		}
	}
	return all, ofIssuer
}

func (d *directory) expectSignIn(s *sim.Server, seenAt time.Time) {
	d.t.Helper()
	want := []evidence.SignIn{{
		Endpoint: s.Listing.Remotes[0].URL, AskedAt: d.Now, SeenAt: seenAt, Issuer: oauth.Issuer, Scopes: oauth.Scopes, PKCE: "s256", Registration: []string{"dynamic"},
	}}
	if got := d.record(s).SignIns; fmt.Sprint(got) != fmt.Sprint(want) {
		d.t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

func TestSignInIsReadWeeklyAndOutlastsAnOutage(t *testing.T) {
	d, world := behindSignIn(t, 3)
	s := world.Servers[0]
	d.crawlAfter(0)
	d.expectSignIn(s, start)
	if all, ofIssuer := d.metadataAsked(); all != 4 || ofIssuer != 1 {
		t.Errorf("%d requests, %d to the issuer", all, ofIssuer)
	}

	// Neither a new release nor a new listing of the endpoint asks again.
	s.Package.Publish("1.1.0", start.AddDate(0, 0, -8))
	second := npmServer("second/server")
	second.Listing.Remotes, second.Endpoint = s.Listing.Remotes, nil
	world.Servers = append(world.Servers, second)
	d.crawlAfter(24 * time.Hour)
	d.expect(s, "results=2")
	if all, _ := d.metadataAsked(); all != 0 || len(d.record(s).SignIns) != 1 || len(d.record(second).SignIns) != 1 {
		t.Errorf("%d requests; %+v", all, d.record(second).SignIns)
	}

	d.SetFault(facts.Pages, sim.ServerError)
	d.crawlAfter(weekly)
	d.expect(s, "verified results=3 !pending=endpoints_unavailable")
	d.expectSignIn(s, start)

	// An attempt that leaves the record pending counts as the week's too.
	d.SetFault(facts.Pages, sim.Healthy)
	d.SetFault(facts.OSV, sim.ServerError)
	d.crawlAfter(weekly)
	d.expect(s, "pending=osv_unavailable")
	d.expectSignIn(s, d.Now)

	d.SetFault(facts.OSV, sim.Healthy)
	s.Endpoint.Mode = mcpsim.Streamable
	d.crawlAfter(24 * time.Hour)
	if all, _ := d.metadataAsked(); all != 0 || d.record(s).SignIns != nil {
		t.Errorf("%d requests; an open endpoint has %+v", all, d.record(s).SignIns)
	}
}

func TestAProxysPageLeavesSignInStanding(t *testing.T) {
	d, world := behindSignIn(t, 1)
	d.crawlAfter(0)
	d.SetFault(facts.Pages, sim.ProxyPage)
	d.crawlAfter(weekly)
	d.expectSignIn(world.Servers[0], start)
}

func TestNoProbeCoversSignInMetadata(t *testing.T) {
	for host, want := range map[string]int{"owner0.example": 0, "issuer.example": 1} {
		d, world := behindSignIn(t, 1)
		d.write("reviews.toml", "[[no_probe]]\nendpoint = '"+host+"'\nreason = 'Its owner asked.'\n")
		d.crawlAfter(0)
		if all, ofIssuer := d.metadataAsked(); all != want || ofIssuer != 0 {
			t.Errorf("%s: %d requests, %d to the issuer", host, all, ofIssuer)
		}
		d.expect(world.Servers[0], "verified")
	}
}

func TestCheckShowsSignInWithoutTheUsersKey(t *testing.T) {
	d, world := behindSignIn(t, 1)
	address := world.Servers[0].Listing.Remotes[0].URL
	record, err := Check(t.Context(), d.Options, address+"?key=secret")
	if err != nil || len(record.SignIns) != 1 || record.SignIns[0].Endpoint != address || record.SignIns[0].Issuer != oauth.Issuer {
		t.Errorf("%+v, %v", record, err)
	}
}
