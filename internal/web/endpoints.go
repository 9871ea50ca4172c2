package web

import (
	"cmp"
	"context"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"
)

// Endpoints is the way to servers' own endpoints. It guards every address and paces each registered
// domain. Waiting and sending are separate steps, so that the wait is never timed as an endpoint's silence.
type Endpoints struct {
	layer    *Layer
	limiters sync.Map // of *rate.Limiter by domain
	requests atomic.Int64
}

// Endpoints returns a client with a pace of its own for each domain.
func (l *Layer) Endpoints() *Endpoints { return &Endpoints{layer: l} }

// Requests returns how many requests have been sent.
func (e *Endpoints) Requests() int { return int(e.requests.Load()) }

// Rate returns how many requests a second each domain is sent at most.
func (e *Endpoints) Rate() float64 { return cmp.Or(e.layer.options.RequestsPerSecond, endpointRate) }

// Timeout returns the time that an endpoint has to answer a request.
func (e *Endpoints) Timeout() time.Duration { return e.layer.options.Timeout }

// Backoff returns the pause before a second try.
func (e *Endpoints) Backoff() time.Duration { return e.layer.options.Backoff }

// Wait waits for the turn of a host's domain. Each Send needs a turn.
func (e *Endpoints) Wait(ctx context.Context, host string) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	limiter, _ := e.limiters.LoadOrStore(Domain(host), rate.NewLimiter(rate.Limit(e.Rate()), 1))
	return pace(ctx, limiter.(*rate.Limiter))
}

// Send sends one request and follows no redirect. The reply is streamed and may never end, so the caller
// bounds its time and size.
func (e *Endpoints) Send(req *http.Request) (*http.Response, error) {
	req = req.Clone(req.Context())
	req.Header.Set("User-Agent", e.layer.userAgent)
	e.requests.Add(1)
	return e.layer.guarded.RoundTrip(req)
}
