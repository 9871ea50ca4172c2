package web

import (
	"cmp"
	"net/http"
	"sync"
	"sync/atomic"

	"golang.org/x/time/rate"
)

// Endpoints is the transport to servers' own endpoints. It guards every address and paces each
// registered domain, and it streams replies, which may never end.
type Endpoints struct {
	layer    *Layer
	limiters sync.Map // of *rate.Limiter by domain
	requests atomic.Int64
}

// Endpoints returns a transport with a pace of its own for each domain.
func (l *Layer) Endpoints() *Endpoints { return &Endpoints{layer: l} }

// Requests returns how many requests have been sent.
func (e *Endpoints) Requests() int { return int(e.requests.Load()) }

// Rate returns how many requests a second each domain is sent at most.
func (e *Endpoints) Rate() float64 { return cmp.Or(e.layer.options.RequestsPerSecond, endpointRate) }

// RoundTrip waits for the domain's turn and sends one request.
func (e *Endpoints) RoundTrip(req *http.Request) (*http.Response, error) {
	limiter, _ := e.limiters.LoadOrStore(Domain(req.URL.Hostname()), rate.NewLimiter(rate.Limit(e.Rate()), 1))
	if err := pace(req.Context(), limiter.(*rate.Limiter)); err != nil {
		return nil, err
	}
	req = req.Clone(req.Context())
	req.Header.Set("User-Agent", e.layer.userAgent)
	e.requests.Add(1)
	return e.layer.guarded.RoundTrip(req)
}
