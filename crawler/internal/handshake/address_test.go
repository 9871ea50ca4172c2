package handshake

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/facts"
	"github.com/mcpassay/mcpassay/internal/sim/mcpsim"
	"github.com/mcpassay/mcpassay/internal/web"
)

func TestAddressesThatAreNotAsked(t *testing.T) {
	strict, lax := serve(t, ordinary, web.Options{}), serve(t, ordinary, web.Options{AllowPrivate: true})
	for _, tt := range []struct {
		url               string
		want, wantAllowed facts.Opening
		domain            string
	}{
		{"https://{customer_host}/mcp", facts.Templated, facts.Templated, ""},
		{"{baseUrl}/mcp", facts.Templated, facts.Templated, ""},
		{"http://mcp.notes.example:{port}/mcp", facts.Templated, facts.Templated, ""},
		{"https://mcp.notes.example/%7Btenant%7D/mcp", facts.Templated, facts.Templated, ""},
		{"https://mcp.notes.example/mcp?key=<your key>", facts.Templated, facts.Templated, ""},
		{"http://localhost:3000/mcp", facts.Private, facts.Private, "localhost"},
		{"http://App.LocalHost./mcp", facts.Private, facts.Private, "app.localhost"},
		{"ws://localhost/mcp", facts.Private, facts.Private, "localhost"},
		{"http://127.0.0.1:3000/mcp", facts.Private, facts.PlainHTTP, "127.0.0.1"},
		{"http://[::1]/mcp", facts.Private, facts.PlainHTTP, "::1"},
		{"http://notes.internal/mcp", facts.Private, facts.PlainHTTP, "notes.internal"},
		{"https://0.0.0.0/mcp", facts.Private, facts.Private, "0.0.0.0"},
		{" HTTP://MCP.Notes.example/mcp\n", facts.PlainHTTP, facts.PlainHTTP, "notes.example"},
		{"wss://mcp.notes.example/mcp", facts.BadAddress, facts.BadAddress, "notes.example"},
		{"http://127.1/mcp", facts.BadAddress, facts.BadAddress, ""},
		{"https://mcp.notes.example:70000/mcp", facts.BadAddress, facts.BadAddress, ""},
		{"mcp.notes.example/mcp", facts.BadAddress, facts.BadAddress, ""},
		{"https://mcp notes/", facts.BadAddress, facts.BadAddress, ""},
	} {
		remote := evidence.Remote{URL: tt.url}
		wantEndpoint(t, strict.Probe(t.Context(), remote), facts.Endpoint{URL: tt.url, Outcome: tt.want})
		wantEndpoint(t, lax.Probe(t.Context(), remote), facts.Endpoint{URL: tt.url, Outcome: tt.wantAllowed})
		if got := Domain(remote); got != tt.domain {
			t.Errorf("Domain(%q) = %q, want %q", tt.url, got, tt.domain)
		}
	}
	strict.wantAsked("")
	lax.wantAsked("")
}

// Every request's want of credentials is checked by the site.
func TestUserInfoIsNotSent(t *testing.T) {
	s := serve(t, inTurn(redirect(307, "https://bob:pw@other.notes.example/mcp"), ordinary), web.Options{})
	got := s.Probe(t.Context(), evidence.Remote{URL: "https://ann:secret@mcp.notes.example/mcp"})
	if got.Outcome != facts.Answered || got.URL != "https://ann:secret@mcp.notes.example/mcp" {
		t.Errorf("got %+v", got)
	}
}

func TestGuardAtDialTime(t *testing.T) {
	var reached atomic.Bool
	server := httptest.NewTLSServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { reached.Store(true) }))
	defer server.Close()
	// A public name that resolves to loopback passes admit, so this starts below it.
	p := New(web.New(web.Options{}))
	target, _ := parseAddress(server.URL)
	_, failure := p.newVisit(target).run(t.Context(), []string{streamable, legacySSE})
	if failure == nil || failure.outcome != facts.Private || reached.Load() {
		t.Errorf("got %+v, reached %v", failure, reached.Load())
	}
}

func redirect(code int, location string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Location", location)
		w.WriteHeader(code)
	}
}

// at serves one handler at a host and path, and another everywhere else.
func at(place string, there, elsewhere http.Handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if r.Host+r.URL.Path == place {
			there.ServeHTTP(w, r)
			return
		}
		elsewhere.ServeHTTP(w, r)
	}
}

func downgraded(e *facts.Endpoint) { e.Downgrade = true }

func TestRedirects(t *testing.T) {
	const slashed, once = "mcp.notes.example/mcp/", "initialize " + usualRequests
	noted := changed(ordinaryNotes, downgraded)
	run(t, []scenario{
		{name: "301 keeps the POST and is followed once", server: at(slashed, ordinary, redirect(301, "/mcp/")), want: ordinaryNotes, asked: once},
		{name: "to another host", server: at("new.notes.example/v2", ordinary, redirect(302, "https://new.notes.example/v2")), want: ordinaryNotes, asked: once},
		{name: "legacy stream", server: at(slashed, notes(mcpsim.LegacySSE), redirect(307, "/mcp/")), transport: legacySSE, want: legacyNotes, asked: "GET GET " + usualRequests},
		{name: "a proxy adds the slash over plain HTTP", server: at(slashed, ordinary, redirect(301, "http://mcp.notes.example:8080/mcp/")), want: noted, asked: once},
		{name: "a proxy names its backend", server: at(slashed, ordinary, redirect(307, "http://localhost:8080/mcp/")), want: noted, asked: once},
		{name: "the same path over plain HTTP", server: at(slashed, ordinary, redirect(301, "http://mcp.notes.example/mcp")), want: noted, asked: once},
		{name: "only plain HTTP", server: redirect(301, "http://other.notes.example/"),
			want: changed(failed(facts.NotMCP, "POST 301 to plain HTTP, GET 301 to plain HTTP"), downgraded), asked: "initialize GET"},
		{name: "to a private address", server: redirect(307, "https://localhost/mcp"), want: failed(facts.Private, ""), asked: "initialize"},
		{name: "to another scheme", server: redirect(302, "ftp://mcp.notes.example/"), want: failed(facts.NotMCP, "POST 302 to an invalid address, GET 302 to an invalid address")},
		{name: "to itself", server: redirect(308, "/mcp"), want: failed(facts.NotMCP, "POST 308 in a redirect loop, GET 308 in a redirect loop"), asked: "initialize GET"},
		{name: "ever deeper", server: redirect(308, "x/y"), want: failed(facts.NotMCP, "POST 308 in a redirect loop, GET 308 in a redirect loop"),
			asked: strings.Repeat("initialize ", 6) + "GET GET GET GET GET GET"},
	})
}

// prefixing puts text before the address in a legacy server's endpoint event.
type prefixing struct {
	http.ResponseWriter
	prefix string
}

func (p prefixing) Write(data []byte) (int, error) {
	return p.ResponseWriter.Write([]byte(strings.Replace(string(data), "data: ?", "data: "+p.prefix+"?", 1)))
}

func (p prefixing) Unwrap() http.ResponseWriter { return p.ResponseWriter }

func TestEndpointEvent(t *testing.T) {
	naming := func(prefix string) http.HandlerFunc {
		return func(w http.ResponseWriter, r *http.Request) {
			notes(mcpsim.LegacySSE).ServeHTTP(prefixing{w, prefix}, r)
		}
	}
	run(t, []scenario{
		{name: "absolute, with a user", server: naming("https://ann:pw@MCP.notes.example:443/messages"), transport: legacySSE, want: legacyNotes},
		{name: "own host over plain HTTP", server: naming("http://mcp.notes.example:8000/messages"), transport: legacySSE, want: changed(legacyNotes, downgraded)},
		{name: "private", server: naming("https://localhost/messages"), transport: legacySSE, want: failed(facts.Private, ""), asked: "GET"},
		{name: "another origin", server: naming("https://other.notes.example/messages"), transport: legacySSE,
			want: failed(facts.NotMCP, "GET 200 to another origin, POST 400"), asked: "GET initialize server/discover"},
	})
}
