package crawler

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/mcpassay/mcpassay/crawler/internal/collect"
	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/facts"
	"github.com/mcpassay/mcpassay/internal/runlog"
	"github.com/mcpassay/mcpassay/internal/sim"
	"github.com/mcpassay/mcpassay/internal/sim/mcpsim"
)

func TestAListingsHostsCannotKeepUsWaiting(t *testing.T) {
	t.Parallel()
	var asked atomic.Int64
	busy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		asked.Add(1)
		w.Header().Set("Retry-After", "590")
		w.WriteHeader(http.StatusTooManyRequests)
	}))
	defer busy.Close()
	s := npmServer("busy/notes").Hosted().Local()
	for i := range 6 {
		s.Listing.Packages = append(s.Listing.Packages, evidence.Package{Registry: evidence.MCPB, Name: fmt.Sprintf("http://busy%d.example/x.mcpb", i), SHA256: "00"})
	}
	d := open(t, s)
	dial := d.Options.Network.Dial
	d.Options.Network.Dial = func(ctx context.Context, network, address string) (net.Conn, error) {
		if strings.HasPrefix(address, "busy") {
			return new(net.Dialer).DialContext(ctx, "tcp", busy.Listener.Addr().String())
		}
		return dial(ctx, network, address)
	}
	d.crawlWith(Scope{MaxDuration: 5 * time.Hour})
	if d.expect(s, "pending=archives_unavailable"); asked.Load() != 1 {
		t.Errorf("asked %d times", asked.Load())
	}
}

func TestAListingsEndpointsShareOneBudgetAndHoldUpNoDomain(t *testing.T) {
	t.Parallel()
	s := npmServer("slow/notes").Hosted()
	world := &sim.World{Servers: []*sim.Server{s}, Endpoints: map[string]*mcpsim.Endpoint{}}
	for n := range 98 {
		address := fmt.Sprintf("https://slow%d.example/mcp", n)
		s.Listing.Remotes, world.Endpoints[address] = append(s.Listing.Remotes, evidence.Remote{URL: address}), &mcpsim.Endpoint{Mode: mcpsim.Hang}
	}
	s.Listing.Remotes = append(s.Listing.Remotes, evidence.Remote{URL: "http://plain.example/mcp"})
	d := openWorld(t, world)
	d.Options.Network.Timeout = 150 * time.Millisecond
	if sent := d.crawlAfter(0).Requests[facts.Endpoints]; sent >= 2*98 {
		t.Errorf("every endpoint was waited for: %d requests", sent)
	}
	d.expect(s, "not_verified")

	lane := func(remotes []evidence.Remote) string {
		return job{draft: collect.NewDraft(s.Name, evidence.Listing{Remotes: remotes}, nil, facts.Known{})}.lane()
	}
	if lane(s.Listing.Remotes) == lane(s.Listing.Remotes[:1]) {
		t.Error("it takes a place in its first domain's lane")
	}
}

func TestNothingIsJudgedAfterTheGracePeriod(t *testing.T) {
	t.Parallel()
	ctx, cancel := context.WithCancel(t.Context())
	j, stop := newJudges(ctx)
	defer stop()
	ran := 0
	j.run(func() { ran++ })
	cancel()
	if <-j.grace.Done(); j.run(func() { ran++ }) || ran != 1 {
		t.Errorf("ran %d times", ran)
	}
}

func TestHeldServersTakeBoundedMemory(t *testing.T) {
	t.Parallel()
	var q quietEndpoints
	hold := func(text string) bool {
		draft := &collect.Draft{Server: facts.Server{Endpoints: []facts.Endpoint{{Outcome: facts.Answered, Instructions: text}, {Outcome: facts.Silent}}}}
		held, _ := q.holds(job{&server{}, draft})
		return held
	}
	large := strings.Repeat("a", maxHeld/2)
	if got := fmt.Sprint(hold(large), hold(large), hold(large), hold("small")); got != "true true false true" {
		t.Error(got)
	}
}

func TestANewServerThatNoRunReachesCanBeSeen(t *testing.T) {
	t.Parallel()
	all := numbered(2)
	old, unreached := all[0], all[1]
	unreached.Unlisted = true
	d := open(t, all...)
	d.crawlAfter(0)
	unreached.Unlisted, unreached.Endpoint.Mode = false, mcpsim.Hang
	d.Update(func(*sim.World) {})
	d.Now, d.Options.Network.Timeout = d.Now.Add(7*day), time.Hour
	ctx, stop := context.WithCancel(t.Context())
	d.Progress = func(int, int) { stop() }
	if _, err := Crawl(ctx, d.Options, d.store, Scope{}); err == nil {
		t.Fatal("the run was not cut short")
	}
	d.expect(old, "results=2")
	d.expect(unreached, "pending="+runlog.NotReached)
}

func TestTheWeekIsEvenAtAnyTimeOfDay(t *testing.T) {
	t.Parallel()
	const count = 700
	for hour := range 24 {
		checked := map[int]int{}
		for i := range count {
			first := start.Truncate(day).Add(time.Duration(hour)*time.Hour - 20*time.Minute)
			s := &server{name: fmt.Sprint("example.a/", i), checkedAt: first}
			for n := range 60 {
				if now := first.Add(time.Duration(n)*day + time.Duration(n*n%41)*time.Minute); s.overdue(now) || s.hasTurn(now) {
					s.checkedAt = now
					checked[n]++
				}
			}
		}
		for n := 21; n < 60; n++ {
			if checked[n] > count/4 {
				t.Fatalf("at %d o'clock, day %d checks %d", hour, n, checked[n])
			}
		}
	}
}
