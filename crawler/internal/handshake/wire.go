package handshake

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"github.com/mcpassay/mcpassay/internal/analysis/toollist"
	"github.com/mcpassay/mcpassay/internal/web"
)

// The limits of one session.
const (
	maxBytes      = 8 << 20
	maxErrorBytes = 32 << 10
	maxRedirects  = 5
	maxRequests   = maxPages + 20
)

const (
	jsonType   = "application/json"
	streamType = "text/event-stream"
)

var (
	errTimeout    = errors.New("no answer in time")
	errUnresolved = errors.New("the resolver gave no answer in time")
	errOverdue    = fmt.Errorf("%w: the visit's time is up", errTimeout)
	errTooLong    = errors.New("the session is past its limit of requests")
	errRefused    = errors.New("the status is not a success")
)

// exchange is what is known of the latest request. go-sdk reports most of this only as text.
type exchange struct {
	method    string
	resolving bool
	connected bool
	status    int
	mediaType string
	challenge []string
	rpcError  *jsonrpc.Error
	err       error
}

// wire is the http.RoundTripper under one session. It follows redirects, keeps the limits, and times
// each answer from the moment that its request leaves.
type wire struct {
	ctx       context.Context
	abort     context.CancelCauseFunc
	endpoints *web.Endpoints
	route     *route
	budget    *budget
	watchdog  *time.Timer
	bytesRead atomic.Int64

	mu       sync.Mutex
	last     exchange
	opened   bool
	revision string
	requests int
	cookies  cookies
}

func newWire(ctx context.Context, v *visit) *wire {
	w := &wire{endpoints: v.prober.endpoints, route: v.route, budget: v.budget, cookies: cookies{}}
	w.ctx, w.abort = context.WithCancelCause(httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{
		DNSStart: func(httptrace.DNSStartInfo) { w.locked(func() { w.last.resolving = true }) },
		DNSDone:  func(done httptrace.DNSDoneInfo) { w.locked(func() { w.last.resolving = done.Err != nil }) },
		GotConn:  func(httptrace.GotConnInfo) { w.locked(func() { w.last.resolving, w.last.connected = false, true }) },
	}))
	w.watchdog = time.AfterFunc(w.endpoints.Timeout(), func() {
		if w.latest().resolving {
			w.abort(errUnresolved)
		}
		if w.budget.left() <= 0 {
			w.abort(errOverdue)
		}
		w.abort(errTimeout)
	})
	return w
}

func (w *wire) locked(change func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	change()
}

func (w *wire) latest() exchange {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.last
}

// agree notes that the session has opened, and the revision that later requests state.
func (w *wire) agree(revision string) { w.locked(func() { w.opened, w.revision = true, revision }) }

// close ends every request that is still open.
func (w *wire) close() {
	w.abort(nil)
	w.watchdog.Stop()
}

// RoundTrip returns a status other than 2xx as an error, which unlike the status leaves go-sdk's
// connection usable.
func (w *wire) RoundTrip(req *http.Request) (*http.Response, error) {
	if req.Body != nil {
		_ = req.Body.Close() // each hop sends a copy
	}
	resp, err := w.follow(req)
	if err != nil {
		w.locked(func() { w.last.err = err })
		return nil, err
	}
	if resp.StatusCode/100 != 2 {
		rpcError := readRefusal(resp)
		w.locked(func() { w.last.rpcError = rpcError })
		return nil, errRefused
	}
	resp.Body = &meteredBody{ReadCloser: resp.Body, wire: w}
	switch {
	case mediaType(resp) == streamType || isLegacyStream(req) && mediaType(resp) == "":
		resp.Body = w.tidyEvents(req, resp)
	case isLegacyStream(req):
		discard(resp)
		return nil, errRefused
	case mediaType(resp) == jsonType:
		resp.Body = readMessage(resp.Body)
	default:
		discard(resp)
		resp.Body = http.NoBody
	}
	return resp, nil
}

// readMessage reads a JSON reply into a form that is not too deep for go-sdk.
func readMessage(body io.ReadCloser) io.ReadCloser {
	data, _ := io.ReadAll(body) // meteredBody notes the error
	_ = body.Close()
	return io.NopCloser(bytes.NewReader(toollist.Shallow(data)))
}

// isLegacyStream tells the GET that opens the legacy transport from one that resumes a streamed answer.
func isLegacyStream(req *http.Request) bool {
	return req.Method == http.MethodGet && req.Header.Get("Last-Event-ID") == ""
}

// follow keeps the method and the body through redirects, which net/http does not for 301 and 302.
func (w *wire) follow(req *http.Request) (*http.Response, error) {
	address := w.route.current(req.Method, req.URL)
	asked := map[string]bool{}
	for hops := 0; hops <= maxRedirects && !asked[address.String()]; hops++ {
		resp, err := w.send(req, address)
		if err != nil {
			return nil, err
		}
		// A balancer may set its cookie with a redirect to the same address.
		asked[address.String()] = resp.Header.Get("Set-Cookie") == ""
		if isChallenge(resp.Header) {
			discard(resp)
			return nil, botChallenge
		}
		location := resp.Header.Get("Location")
		if resp.StatusCode/100 != 3 || location == "" {
			w.route.remember(req.Method, req.URL, address)
			return resp, nil
		}
		discard(resp)
		if address, err = w.route.redirect(address, location); err != nil {
			return nil, err
		}
	}
	return nil, inCircles
}

func (w *wire) send(original *http.Request, address *url.URL) (*http.Response, error) {
	if err := w.awaitTurn(address.Hostname()); err != nil {
		return nil, err
	}
	// The session's context replaces go-sdk's, whose deadlines would count our pacing.
	req := original.Clone(w.ctx)
	req.URL, req.Host = address, ""
	// This sends nothing. It lets net/http repeat a request that met a kept connection just as it closed.
	req.Header["Idempotency-Key"] = nil
	if original.GetBody != nil {
		req.Body, _ = original.GetBody() // a copy of bytes in memory
	}
	w.locked(func() {
		w.last = exchange{method: req.Method}
		w.cookies.addTo(req)
		if w.revision != "" {
			req.Header.Set("Mcp-Protocol-Version", w.revision)
		}
	})
	resp, err := w.endpoints.Send(req)
	if err != nil {
		return nil, err
	}
	w.locked(func() {
		w.last.status, w.last.mediaType = resp.StatusCode, mediaType(resp)
		w.last.challenge = resp.Header.Values("WWW-Authenticate")
		w.cookies.keep(address, resp)
		if w.opened {
			// Some stateless servers mint an id for every reply, which go-sdk takes for an error.
			resp.Header.Del("Mcp-Session-Id")
		}
	})
	return resp, nil
}

// awaitTurn waits for our own pacing with the clock stopped.
func (w *wire) awaitTurn(host string) error {
	w.locked(func() {
		if w.requests++; w.requests > maxRequests {
			w.abort(errTooLong)
		}
	})
	if w.budget.left() <= 0 {
		w.abort(errOverdue)
	}
	w.watchdog.Stop()
	before := time.Now()
	if err := w.endpoints.Wait(w.ctx, host); err != nil {
		return err
	}
	w.budget.refund(time.Since(before))
	w.watchdog.Reset(min(w.endpoints.Timeout(), w.budget.left()))
	return nil
}

func mediaType(resp *http.Response) string {
	name, _, _ := strings.Cut(resp.Header.Get("Content-Type"), ";")
	return strings.ToLower(strings.TrimSpace(name))
}

// readRefusal returns the JSON-RPC error that a refusal holds, if any, and closes it.
func readRefusal(resp *http.Response) *jsonrpc.Error {
	defer discard(resp)
	var reply struct{ Error *jsonrpc.Error }
	if kind := mediaType(resp); kind != jsonType && kind != "" ||
		json.NewDecoder(io.LimitReader(resp.Body, maxErrorBytes)).Decode(&reply) != nil ||
		reply.Error == nil || reply.Error.Code == 0 {
		return nil
	}
	return reply.Error
}

// discard closes a reply. A short one is read first, which lets its connection be used again.
func discard(resp *http.Response) {
	if resp.ContentLength > 0 && resp.ContentLength <= maxErrorBytes {
		_, _ = io.Copy(io.Discard, resp.Body)
	}
	_ = resp.Body.Close()
}

// meteredBody ends the session when its replies together pass maxBytes.
type meteredBody struct {
	io.ReadCloser
	wire *wire
}

func (b *meteredBody) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	if b.wire.bytesRead.Add(int64(n)) > maxBytes {
		b.wire.abort(web.ErrTooLarge)
		return 0, web.ErrTooLarge
	}
	if err != nil && !errors.Is(err, io.EOF) {
		b.wire.locked(func() { b.wire.last.err = err })
	}
	return n, err
}
