package handshake

import (
	"context"
	"net/http"
	"net/url"
	"testing"
	"time"

	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/facts"
	"github.com/mcpassay/mcpassay/internal/sim/mcpsim"
	"github.com/mcpassay/mcpassay/internal/web"
)

// With an hour for each answer, only the visit's own budget can end these.
func TestAVisitEndsWithItsBudget(t *testing.T) {
	for name, c := range map[string]struct {
		server http.Handler
		opens  bool
	}{
		"a list that drips":       {notes(mcpsim.Drip), true},
		"a later page that drips": {listing(page("a", `"1"`), notes(mcpsim.Drip)), true},
		"no opening":              {notes(mcpsim.Hang), false},
		"an answer to be polled":  {reply(200, streamType, "id: 7\nretry: 99999999\ndata:\n\n"), false},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := serve(t, c.server, web.Options{Timeout: time.Hour})
			v := s.newVisit(must(url.Parse(address)))
			v.budget = newBudget(2 * brief)
			got, failure := v.run(t.Context(), []string{streamable, legacySSE})
			if c.opens && (failure != nil || !got.Listed || !got.Cut) || !c.opens && (failure.outcome != facts.Silent || s.Requests() != 1) {
				t.Errorf("got %+v, %+v after %d requests", got, failure, s.Requests())
			}
		})
	}
}

// Each of these would wait for an hour or more.
func TestEveryWaitEndsWithTheCaller(t *testing.T) {
	for name, c := range map[string]struct {
		server http.Handler
		pace   float64
	}{
		"for the pace":     {ordinary, 1e-4},
		"for a second try": {status(503), 1e6},
		"for a body":       {notes(mcpsim.Drip), 1e6},
		"for a stream":     {except(status(405), "GET", thenSilence(reply(200, streamType, ""))), 1e6},
		"to poll":          {reply(200, streamType, "id: 7\nretry: 99999999\ndata:\n\n"), 1e6},
		"for the goodbye":  {except(withHeader("Mcp-Session-Id", "1", ordinary), "DELETE", notes(mcpsim.Hang)), 1e6},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := serve(t, c.server, web.Options{Timeout: time.Hour, Backoff: time.Hour, RequestsPerSecond: c.pace})
			ctx, cancel := context.WithTimeout(t.Context(), 3*instant)
			defer cancel()
			if got := s.Probe(ctx, evidence.Remote{URL: address}); got.Outage == nil && !got.Listed {
				t.Errorf("got %+v", got)
			}
		})
	}
}
