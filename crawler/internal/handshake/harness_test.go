package handshake

import (
	"bytes"
	"cmp"
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"reflect"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/facts"
	"github.com/mcpassay/mcpassay/internal/sim/mcpsim"
	"github.com/mcpassay/mcpassay/internal/web"
)

const (
	address = "https://mcp.notes.example/mcp"
	// Tests that wait for the timeout set it to brief, or to instant if no request has to beat it.
	brief, instant = time.Second, 100 * time.Millisecond
)

var notesTools = []evidence.Tool{
	{Name: "delete_note", Description: "Delete a note.", InputSchema: json.RawMessage(`{"type":"object"}`), Annotations: &evidence.Annotations{DestructiveHint: new(false)}},
	{Name: "read_note", Title: "Read", Description: "Read a note.", InputSchema: json.RawMessage(`{"type":"object","properties":{"z":{},"a":{}}}`)},
}

func notes(mode mcpsim.Mode) mcpsim.Endpoint {
	return mcpsim.Endpoint{Tools: notesTools, Instructions: "Keeps notes.", Mode: mode}
}

// listed is what a probe of notes gives.
func listed(transport, revision string) facts.Endpoint {
	return facts.Endpoint{Outcome: facts.Answered, Transport: transport, Protocol: revision, Listed: true, Tools: notesTools, Instructions: "Keeps notes."}
}

func outage(cause facts.Cause) *facts.Outage {
	return &facts.Outage{Service: facts.Endpoints, Cause: cause}
}

// site is a TLS server on loopback, and a prober whose every connection leads to it.
type site struct {
	*Prober
	t           testing.TB
	server      *httptest.Server
	connections atomic.Int64 // that are open

	mu    sync.Mutex
	asked []string
}

func serve(t testing.TB, handler http.Handler, options web.Options) *site {
	t.Helper()
	return serveOver(t, "http/1.1", handler, options)
}

func serveOver(t testing.TB, protocol string, handler http.Handler, options web.Options) *site {
	t.Helper()
	s := &site{t: t}
	s.server = httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.note(r)
		handler.ServeHTTP(w, r)
	}))
	certificate := selfSigned(t)
	s.server.TLS = &tls.Config{Certificates: []tls.Certificate{certificate}, NextProtos: []string{protocol}}
	s.server.Config.ErrorLog = log.New(io.Discard, "", 0)
	s.server.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		s.connections.Add(map[http.ConnState]int64{http.StateNew: 1, http.StateClosed: -1, http.StateHijacked: -1}[state])
	}
	s.server.StartTLS()
	t.Cleanup(s.server.Close)

	if options.Roots == nil {
		options.Roots = x509.NewCertPool()
		options.Roots.AddCert(certificate.Leaf)
	}
	if options.Dial == nil {
		options.Dial = s.dial
	}
	options.Backoff, options.RequestsPerSecond = cmp.Or(options.Backoff, time.Millisecond), cmp.Or(options.RequestsPerSecond, 1e6)
	s.Prober = New(web.New(options))
	t.Cleanup(s.layer.Close)
	return s
}

func (s *site) dial(ctx context.Context, _, _ string) (net.Conn, error) {
	return new(net.Dialer).DialContext(ctx, "tcp", s.server.Listener.Addr().String())
}

func selfSigned(t testing.TB) tls.Certificate {
	t.Helper()
	key := must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))
	template := &x509.Certificate{DNSNames: []string{"*.notes.example"}, NotAfter: time.Now().Add(time.Hour)}
	der := must(x509.CreateCertificate(rand.Reader, template, template, key.Public(), key))
	return tls.Certificate{Certificate: [][]byte{der}, PrivateKey: key, Leaf: must(x509.ParseCertificate(der))}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// note records a request, and holds it to what every request must keep to.
func (s *site) note(r *http.Request) {
	what := cmp.Or(peek(r).Method, r.Method)
	if !slices.Contains([]string{"initialize", "notifications/initialized", "server/discover", "tools/list", "GET", "DELETE"}, what) {
		s.t.Errorf("sent %s", what)
	}
	for _, name := range []string{"Authorization", "Origin", "Referer"} {
		if r.Header.Get(name) != "" {
			s.t.Errorf("sent the header %s", name)
		}
	}
	if len(r.Cookies()) > maxCookies {
		s.t.Errorf("sent %d cookies", len(r.Cookies()))
	}
	if !strings.HasPrefix(r.UserAgent(), "mcpassay/") {
		s.t.Errorf("sent the User-Agent %q", r.UserAgent())
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.asked = append(s.asked, strings.TrimPrefix(what, "notifications/"))
}

func (s *site) probe(transport string) facts.Endpoint {
	return s.Probe(s.t.Context(), evidence.Remote{Type: transport, URL: address})
}

func (s *site) wantAsked(want string) {
	s.t.Helper()
	s.mu.Lock()
	defer s.mu.Unlock()
	if got := strings.Join(s.asked, " "); got != want || s.Requests() != len(s.asked) {
		s.t.Errorf("asked %q, counted as %d; want %q", got, s.Requests(), want)
	}
}

func wantEndpoint(t testing.TB, got, want facts.Endpoint) {
	t.Helper()
	if got.Outcome == facts.NeedsSignIn {
		got.Challenge = nil // the tests of the metadata cover it
	}
	if want.URL = cmp.Or(want.URL, address); !reflect.DeepEqual(got, want) {
		t.Errorf("got  %.900s\nwant %.900s", must(json.Marshal(got)), must(json.Marshal(want)))
	}
}

type message struct {
	ID     json.RawMessage
	Method string
	Params struct {
		ProtocolVersion string
		Cursor          json.RawMessage
	}
}

// peek decodes a request and leaves its body to be read again.
func peek(r *http.Request) message {
	body, _ := io.ReadAll(r.Body)
	r.Body = io.NopCloser(bytes.NewReader(body))
	var m message
	_ = json.Unmarshal(body, &m) // a GET has none
	return m
}

// except is a server that behaves as usual but for one JSON-RPC or HTTP method.
func except(usual http.Handler, method string, instead http.Handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if r.Method == method || peek(r).Method == method {
			instead.ServeHTTP(w, r)
			return
		}
		usual.ServeHTTP(w, r)
	}
}

// reply is a fixed reply, but for $id, which stands for the request's id.
func reply(status int, contentType, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", contentType)
		id := string(peek(r).ID)
		w.WriteHeader(status)
		_, _ = io.WriteString(w, strings.ReplaceAll(body, "$id", id))
	}
}

func status(code int) http.HandlerFunc { return reply(code, "text/plain", "no") }

func result(value string) http.HandlerFunc {
	return reply(http.StatusOK, jsonType, `{"jsonrpc":"2.0","id":$id,"result":`+value+`}`)
}

func rpcError(httpStatus, code int, fields string) http.HandlerFunc {
	return reply(httpStatus, jsonType, fmt.Sprintf(`{"jsonrpc":"2.0","id":$id,"error":{"code":%d,%s}}`, code, fields))
}

// thenSilence keeps a reply open and silent after a handler has written to it.
func thenSilence(first http.Handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		first.ServeHTTP(w, r)
		_ = http.NewResponseController(w).Flush()
		<-r.Context().Done()
	}
}

func endless(contentType, chunk string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", contentType)
		for block := []byte(strings.Repeat(chunk, 1000)); ; {
			if _, err := w.Write(block); err != nil {
				return
			}
		}
	}
}

// inTurn gives each request to the next handler, and the rest to the last.
func inTurn(handlers ...http.Handler) http.HandlerFunc {
	var count atomic.Int64
	return func(w http.ResponseWriter, r *http.Request) {
		handlers[min(int(count.Add(1)), len(handlers))-1].ServeHTTP(w, r)
	}
}

// scenario is a server, what a probe of it gives, and the requests that this takes.
type scenario struct {
	name      string
	server    http.Handler
	transport string
	protocol  string
	timeout   time.Duration
	want      facts.Endpoint
	asked     string
}

func run(t *testing.T, scenarios []scenario) {
	t.Helper()
	for _, tt := range scenarios {
		t.Run(tt.name, func(t *testing.T) {
			if tt.timeout > 0 {
				t.Parallel()
			}
			s := serveOver(t, cmp.Or(tt.protocol, "http/1.1"), tt.server, web.Options{Timeout: tt.timeout})
			wantEndpoint(t, s.probe(tt.transport), tt.want)
			if tt.asked != "" {
				s.wantAsked(tt.asked)
			}
		})
	}
}
