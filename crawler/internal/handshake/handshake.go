// Package handshake holds one anonymous MCP session with a remote: the opening, then tools/list.
// Of one behind sign-in it reads the OAuth metadata. It never calls a tool and sends no credentials.
//
// go-sdk's transports carry the messages. Its Client is not used, because that decodes results into types
// that lose absent hints and empty cursors, and drops the tools that it finds invalid.
package handshake

import (
	"context"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/mcpassay/mcpassay/crawler/internal/memo"
	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/facts"
	"github.com/mcpassay/mcpassay/internal/web"
)

// The transports, as listings name them.
const (
	streamable = "streamable-http"
	legacySSE  = "sse"
)

// Prober asks endpoints. It is safe for concurrent use.
type Prober struct {
	layer     *web.Layer
	endpoints *web.Endpoints
	// documents holds the OAuth metadata by address, and foreign counts the requests for it by domain.
	documents memo.Map[string, fetched]
	foreign   memo.Map[string, *atomic.Int64]
}

// New returns a prober with a pace of its own for each domain.
func New(layer *web.Layer) *Prober { return &Prober{layer: layer, endpoints: layer.Endpoints()} }

// Requests returns how many requests have been sent.
func (p *Prober) Requests() int { return p.endpoints.Requests() }

// Rate returns how many requests a second each domain is sent at most.
func (p *Prober) Rate() float64 { return p.endpoints.Rate() }

// Timeout returns the time that an endpoint has to answer a request.
func (p *Prober) Timeout() time.Duration { return p.endpoints.Timeout() }

// Probe opens a session with a remote and lists its tools. When an outage interrupts the list, the pages
// already read come with it as a cut list.
func (p *Prober) Probe(ctx context.Context, remote evidence.Remote) facts.Endpoint {
	address, outcome := p.admit(remote.URL)
	if outcome != "" {
		return facts.Endpoint{URL: remote.URL, Outcome: outcome}
	}
	v := p.newVisit(address)
	transports := []string{streamable, legacySSE}
	if strings.EqualFold(remote.Type, legacySSE) {
		slices.Reverse(transports)
	}
	endpoint, failed := v.run(ctx, transports)
	endpoint.URL, endpoint.Downgrade = remote.URL, v.route.downgraded.Load()
	switch {
	case failed == nil:
		endpoint.Outcome = facts.Answered
	case failed.outage != "":
		endpoint.Outage = &facts.Outage{Service: facts.Endpoints, Cause: failed.outage}
	default:
		endpoint.Outcome, endpoint.Observed, endpoint.Challenge = failed.outcome, strings.Join(v.observed, ", "), failed.challenge
	}
	return endpoint
}

// visit is all the tries at one remote.
type visit struct {
	prober   *Prober
	address  *url.URL
	route    *route
	budget   *budget
	observed []string
}

func (p *Prober) newVisit(address *url.URL) *visit {
	return &visit{
		prober: p, address: address, route: &route{layer: p.layer, moved: map[string]*url.URL{}},
		budget: newBudget(maxTimeouts * p.endpoints.Timeout()),
	}
}

// run tries each transport, and then once more the first that met silence. When all fail, the listed
// transport's failure is the one returned.
func (v *visit) run(ctx context.Context, transports []string) (facts.Endpoint, *failure) {
	var failures []*failure
	for _, transport := range transports {
		endpoint, failed := v.try(ctx, transport)
		if failed.settles() {
			return endpoint, failed
		}
		failures = append(failures, failed)
		if failed.unreached {
			break
		}
	}
	silent := slices.IndexFunc(failures, func(f *failure) bool { return f.outcome == facts.Silent })
	if silent < 0 {
		return facts.Endpoint{}, failures[0]
	}
	if web.Sleep(ctx, v.prober.endpoints.Backoff()) != nil {
		return facts.Endpoint{}, &failure{outage: facts.Timeout}
	}
	endpoint, failed := v.try(ctx, transports[silent])
	if failed.settles() {
		return endpoint, failed
	}
	failures[silent] = failed
	if len(failures) < len(transports) && !failed.unreached {
		// The host has come up since the first try, so the other transport is still owed its turn.
		if endpoint, failed := v.try(ctx, transports[1]); failed.settles() {
			return endpoint, failed
		}
	}
	return facts.Endpoint{}, failures[0]
}

// try opens a session over one transport, in whichever way the server accepts. Once one has opened, only
// an outage is a failure.
func (v *visit) try(ctx context.Context, transport string) (facts.Endpoint, *failure) {
	a := v.attempt(ctx, transport, lastWithInitialize)
	if older := a.failed.olderRevision(transport); older != "" && !a.opened {
		a = v.attempt(ctx, transport, older)
	}
	if transport == streamable && a.mayWantDiscover() {
		if next := v.attempt(ctx, transport, firstWithDiscover); !a.opened || next.opened || next.failed.isOutage() {
			a = next
		}
	}
	if a.opened && !a.failed.isOutage() {
		return a.endpoint, nil
	}
	return a.endpoint, a.failed
}

// attempt is how one session went.
type attempt struct {
	opened   bool
	endpoint facts.Endpoint
	// failed is what ended the opening or, after that, the listing.
	failed *failure
}

func (v *visit) attempt(ctx context.Context, transport, revision string) attempt {
	s := &session{caller: ctx, wire: newWire(ctx, v)}
	defer s.close()
	greeting, failed := s.open(transport, v.address, revision)
	if failed != nil {
		if failed.observed != "" && !slices.Contains(v.observed, failed.observed) {
			v.observed = append(v.observed, failed.observed)
		}
		return attempt{failed: failed}
	}
	var list toolList
	if !greeting.tooNew {
		list, failed = s.listTools(greeting)
	}
	if failed.isOutage() {
		s.wire.abort(nil) // a server that asks for fewer requests is sent no goodbye
	}
	return attempt{opened: true, failed: failed, endpoint: facts.Endpoint{
		Protocol: greeting.revision, Transport: transport, Instructions: greeting.instructions,
		Listed: list.listed, Cut: list.cut, Tools: list.tools,
	}}
}
