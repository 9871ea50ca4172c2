package web

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/mcpassay/mcpassay/internal/facts"
)

func listen(t *testing.T, handler http.HandlerFunc) (url string, hits *atomic.Int64) {
	t.Helper()
	hits = new(atomic.Int64)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		hits.Add(1)
		handler(w, r)
	}))
	t.Cleanup(server.Close)
	return server.URL, hits
}

func quick(o Options) *Layer {
	o.RequestsPerSecond, o.Backoff = 1e6, time.Millisecond
	return New(o)
}

func TestGuard(t *testing.T) {
	for address, want := range map[string][2]bool{ // without and with allow_private
		"93.184.215.14": {true, true}, "2606:2800:21f:cb07::1": {true, true},
		"127.0.0.1": {false, true}, "::1": {false, true}, "::ffff:127.0.0.1": {false, true}, "10.1.2.3": {false, true}, "172.16.0.1": {false, true},
		"192.168.1.1": {false, true}, "100.64.0.1": {false, true}, "fd12::1": {false, true},
		"169.254.169.254": {}, "::ffff:169.254.169.254": {}, "fd00:ec2::254": {}, "100.100.100.200": {}, "fe80::1%eth0": {}, "0.0.0.0": {}, "224.0.0.1": {}, "64:ff9b::7f00:1": {},
	} {
		ip := netip.MustParseAddr(address)
		if got := [2]bool{permitted(ip, false), permitted(ip, true)}; got != want {
			t.Errorf("%s: permitted is %v, want %v", address, got, want)
		}
	}
	for host, want := range map[string]bool{"localhost": true, "a.LOCALHOST.": true, "db.internal": true, "intranet": true, "10.0.0.1": true, "mcp.example": false} {
		if New(Options{}).Refuses(host) != want {
			t.Errorf("Refuses(%q) is not %v", host, want)
		}
	}
}

func TestRedirectsPassTheGuardAndCarryNoToken(t *testing.T) {
	var leaked atomic.Bool
	other, otherHits := listen(t, func(_ http.ResponseWriter, r *http.Request) { leaked.Store(r.Header.Get("Authorization") != "") })
	trusted, _ := listen(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer secret" || !strings.HasSuffix(r.UserAgent(), "(+https://a.example/)") {
			t.Errorf("headers: %v", r.Header)
		}
		http.Redirect(w, r, other, http.StatusFound)
	})
	service := Service{Trusted: []string{trusted}, Token: "secret"}
	if _, err := quick(Options{Contact: "https://a.example/"}).Client(service).Get(t.Context(), trusted, nil); !errors.Is(err, ErrPrivate) || otherHits.Load() != 0 {
		t.Errorf("a redirect to loopback gave %v, and %d requests arrived", err, otherHits.Load())
	}
	_, err := quick(Options{Contact: "https://a.example/", AllowPrivate: true}).Client(service).Get(t.Context(), trusted, nil)
	if err != nil || otherHits.Load() != 1 || leaked.Load() {
		t.Errorf("with allow_private: %v, %d requests, token leaked: %v", err, otherHits.Load(), leaked.Load())
	}
}

func TestFailures(t *testing.T) {
	status := func(code int, header ...string) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) {
			if header != nil {
				w.Header().Set(header[0], header[1])
			}
			w.WriteHeader(code)
		}
	}
	for name, c := range map[string]struct {
		handler http.HandlerFunc
		cause   facts.Cause
		hits    int64
	}{
		"500":              {status(500), facts.ServerError, 3},
		"429":              {status(429), facts.RateLimited, 3},
		"403":              {status(403), facts.Refused, 1},
		"long Retry-After": {status(429, "Retry-After", "3600"), facts.RateLimited, 1},
		"spent quota":      {status(403, "X-RateLimit-Remaining", "0"), facts.RateLimited, 1},
		"too large":        {func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(make([]byte, 1<<20)) }, facts.BadReply, 1},
	} {
		url, hits := listen(t, c.handler)
		client := quick(Options{}).Client(Service{Trusted: []string{url}, MaxBytes: 1000})
		_, err := client.Get(t.Context(), url, nil)
		if err == nil || client.Outage(err).Cause != c.cause || hits.Load() != c.hits {
			t.Errorf("%s: %v after %d requests, want %s after %d", name, err, hits.Load(), c.cause, c.hits)
		}
	}

	url, _ := listen(t, func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	client := quick(Options{Timeout: 5 * time.Millisecond}).Client(Service{Trusted: []string{url}})
	if _, err := client.Get(t.Context(), url, nil); client.Outage(err).Cause != facts.Timeout || client.Requests() != 2 {
		t.Errorf("silence: %v after %d requests", err, client.Requests())
	}
}

func TestRetryAfterIsWaitedOut(t *testing.T) {
	var allowed atomic.Pointer[time.Time]
	url, hits := listen(t, func(w http.ResponseWriter, _ *http.Request) {
		if allowed.CompareAndSwap(nil, new(time.Now().Add(time.Second))) || time.Now().Before(*allowed.Load()) {
			w.Header().Set("Retry-After", "1")
			w.WriteHeader(http.StatusTooManyRequests)
		}
	})
	if _, err := quick(Options{}).Client(Service{Trusted: []string{url}}).Get(t.Context(), url, nil); err != nil || hits.Load() != 2 {
		t.Errorf("%v after %d requests", err, hits.Load())
	}
}

func TestQuotaIsWaitedForOnlyWithinTheDeadline(t *testing.T) {
	client := quick(Options{}).Client(Service{Patient: true})
	reset := time.Now().Add(time.Hour)
	short, cancel := context.WithDeadline(t.Context(), reset.Add(-time.Minute))
	defer cancel()
	long, cancel := context.WithDeadline(t.Context(), reset.Add(time.Minute))
	cancel()
	if got := [3]error{client.Pause(t.Context(), reset), client.Pause(short, reset), client.Pause(long, reset)}; got != [3]error{ErrRateLimited, ErrRateLimited, context.Canceled} {
		t.Errorf("with no, a short and a long deadline: %v", got)
	}
}

func TestAServiceThatKeepsFailingIsLeftAlone(t *testing.T) {
	url, hits := listen(t, func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusBadGateway) })
	client := quick(Options{}).Client(Service{Trusted: []string{url}})
	for range 3 * tripAfter {
		if _, err := client.Get(t.Context(), url, nil); client.Outage(err).Cause != facts.ServerError {
			t.Fatal(err)
		}
	}
	if hits.Load() != tripAfter*(retries+1) {
		t.Errorf("%d requests", hits.Load())
	}
}

func TestDomain(t *testing.T) {
	for host, want := range map[string]string{"A.B.example.com.": "example.com", "a.b.co.uk": "b.co.uk", "10.0.0.1": "10.0.0.1", "localhost": "localhost"} {
		if got := Domain(host); got != want {
			t.Errorf("Domain(%q) = %q", host, got)
		}
	}
}

// Each of these would wait for a minute or more.
func TestEveryWaitEndsWithTheContext(t *testing.T) {
	url, _ := listen(t, func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/hang":
			<-r.Context().Done()
		case "/busy":
			w.Header().Set("Retry-After", "60")
			w.WriteHeader(http.StatusTooManyRequests)
		default:
			w.WriteHeader(http.StatusBadGateway)
		}
	})
	service := Service{Trusted: []string{url}}
	queued := quick(Options{}).Client(service)
	queued.Serialize()
	queued.gate.queue.turn <- struct{}{}
	for name, client := range map[string]*Client{
		"hang":    quick(Options{Timeout: time.Hour}).Client(service),
		"busy":    quick(Options{}).Client(service),
		"backoff": New(Options{Backoff: time.Hour}).Client(service),
		"pace":    New(Options{Backoff: time.Millisecond, RequestsPerSecond: 1e-4}).Client(service),
		"queue":   queued,
	} {
		ctx, cancel := context.WithCancel(t.Context())
		time.AfterFunc(50*time.Millisecond, cancel)
		if _, err := client.Get(ctx, url+"/"+name, nil); !errors.Is(err, context.Canceled) || client.Requests() > 1 {
			t.Errorf("%s: %v after %d requests", name, err, client.Requests())
		}
	}
}
