package handshake

import (
	"context"
	"crypto/x509"
	"net"
	"net/http"
	"net/http/httptrace"
	"os"
	"runtime"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/facts"
	"github.com/mcpassay/mcpassay/internal/sim/mcpsim"
	"github.com/mcpassay/mcpassay/internal/web"
)

func TestWhoseFaultAFailedDialIs(t *testing.T) {
	ours := facts.Endpoint{Outage: outage(facts.Network)}
	for _, tt := range []struct {
		err  error
		want facts.Endpoint
	}{
		{&net.DNSError{IsNotFound: true}, failed(facts.Silent, "host not found")},
		{os.NewSyscallError("connect", syscall.ECONNREFUSED), failed(facts.Silent, "connection refused")},
		{os.ErrDeadlineExceeded, failed(facts.Silent, "timeout")},
		{&net.DNSError{IsTemporary: true}, ours},
		{&net.DNSError{IsTimeout: true}, ours},
		{os.NewSyscallError("connect", syscall.ENETUNREACH), ours},
		{os.NewSyscallError("connect", syscall.EHOSTUNREACH), ours},
		{os.NewSyscallError("connect", syscall.EADDRNOTAVAIL), ours},
		{os.NewSyscallError("socket", syscall.EMFILE), ours},
		{web.ErrPrivate, failed(facts.Private, "")},
	} {
		s := serve(t, ordinary, web.Options{Dial: func(context.Context, string, string) (net.Conn, error) {
			return nil, &net.OpError{Op: "dial", Err: tt.err}
		}})
		wantEndpoint(t, s.probe(streamable), tt.want)
		if want := map[bool]int{true: 2, false: 1}[tt.want.Outcome == facts.Silent]; s.Requests() != want {
			t.Errorf("%v: tried %d times, want %d", tt.err, s.Requests(), want)
		}
	}
}

func TestSilentResolverIsAnOutage(t *testing.T) {
	t.Parallel()
	s := serve(t, ordinary, web.Options{Timeout: brief, Dial: func(ctx context.Context, _, _ string) (net.Conn, error) {
		httptrace.ContextClientTrace(ctx).DNSStart(httptrace.DNSStartInfo{})
		<-t.Context().Done()
		return nil, t.Context().Err()
	}})
	wantEndpoint(t, s.probe(streamable), facts.Endpoint{Outage: outage(facts.Network)})
}

func TestHostThatComesUpIsAskedOverBothTransports(t *testing.T) {
	var s *site
	s = serve(t, notes(mcpsim.LegacySSE), web.Options{Dial: func(ctx context.Context, network, target string) (net.Conn, error) {
		if s.Requests() == 1 {
			return nil, syscall.ECONNREFUSED
		}
		return s.dial(ctx, network, target)
	}})
	wantEndpoint(t, s.probe(streamable), legacyNotes)
}

func TestUntrustedCertificate(t *testing.T) {
	s := serve(t, ordinary, web.Options{Roots: x509.NewCertPool()})
	wantEndpoint(t, s.probe(streamable), failed(facts.Silent, "TLS certificate not valid"))
}

func TestCallerLeavingIsAnOutage(t *testing.T) {
	for _, during := range []string{"initialize", "notifications/initialized", "tools/list"} {
		ctx, cancel := context.WithCancel(t.Context())
		s := serve(t, except(ordinary, during, http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
			cancel()
			<-r.Context().Done()
		})), web.Options{})
		if got := s.Probe(ctx, evidence.Remote{URL: address}); got.Outcome != "" || got.Listed || *got.Outage != *outage(facts.Timeout) {
			t.Errorf("during %s: got %+v", during, got)
		}
	}
}

// Listings on a crowded domain queue for longer than the timeout, and each is still judged on its own.
func TestPacingIsNotSilence(t *testing.T) {
	t.Parallel()
	const listings, perSecond = 30, 24
	s := serve(t, at("mcp.notes.example/mcp", ordinary, notes(mcpsim.WebPage)), web.Options{Timeout: brief, RequestsPerSecond: perSecond})
	start := time.Now()
	var probes sync.WaitGroup
	for i := range listings {
		want := ordinaryNotes
		if want.URL = address; i%3 > 0 {
			want = facts.Endpoint{URL: "https://www.notes.example/", Outcome: facts.NotMCP, Observed: "POST 405, GET 200 text/html"}
		}
		probes.Go(func() { wantEndpoint(t, s.Probe(t.Context(), evidence.Remote{URL: want.URL}), want) })
	}
	probes.Wait()
	if least := time.Duration(s.Requests()-1) * time.Second / perSecond; time.Since(start) < least || s.Rate() != perSecond {
		t.Errorf("%d requests to one domain took under %v", s.Requests(), least)
	}
}

func TestNothingIsLeftOpen(t *testing.T) {
	chatty := thenSilence(reply(200, streamType, `data: {"jsonrpc":"2.0","id":$id,"result":`+notesOpening+"}\n\n"))
	servers := []http.Handler{except(ordinary, "initialize", chatty), endless("text/html", "<p>"), listing(endless(jsonType, "        ")), sdkHandler(streamable, nil, false)}
	for mode := mcpsim.Streamable; mode <= mcpsim.StuckCursor; mode++ {
		if mode != mcpsim.Hang {
			servers = append(servers, notes(mode))
		}
	}
	sites := []*site{serve(t, notes(mcpsim.Hang), web.Options{Timeout: instant})}
	for _, server := range servers {
		sites = append(sites, serve(t, server, web.Options{}))
	}
	before := runtime.NumGoroutine()
	var probes sync.WaitGroup
	for _, s := range sites {
		probes.Go(func() { s.probe(streamable) })
		probes.Go(func() { s.probe(legacySSE) })
	}
	probes.Wait()
	for deadline := time.Now().Add(10 * time.Second); ; time.Sleep(10 * time.Millisecond) {
		var open int64
		for _, s := range sites {
			s.layer.Close()
			open += s.connections.Load()
		}
		if open == 0 && runtime.NumGoroutine() <= before {
			return
		}
		if time.Now().After(deadline) {
			stacks := make([]byte, 1<<16)
			t.Fatalf("%d connections and %d goroutines are left:\n%s", open, runtime.NumGoroutine()-before, stacks[:runtime.Stack(stacks, true)])
		}
	}
}

// BenchmarkProbe includes the simulated server's share of the work.
func BenchmarkProbe(b *testing.B) {
	for transport, mode := range map[string]mcpsim.Mode{streamable: mcpsim.Streamable, legacySSE: mcpsim.LegacySSE} {
		b.Run(transport, func(b *testing.B) {
			s := serve(b, notes(mode), web.Options{})
			b.ReportAllocs()
			for b.Loop() {
				if got := s.probe(transport); !got.Listed {
					b.Fatalf("got %+v", got)
				}
			}
			b.ReportMetric(float64(runtime.NumGoroutine()), "goroutines")
			b.ReportMetric(float64(s.connections.Load()), "connections")
		})
	}
}
