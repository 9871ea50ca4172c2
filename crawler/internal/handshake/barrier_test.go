package handshake

import (
	"fmt"
	"net/http"
	"net/url"
	"testing"

	"github.com/mcpassay/mcpassay/internal/facts"
	"github.com/mcpassay/mcpassay/internal/sim/mcpsim"
	"github.com/mcpassay/mcpassay/internal/web"
)

func withHeader(name, value string, next http.Handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		w.Header().Add(name, value)
		next.ServeHTTP(w, r)
	}
}

func TestBarriers(t *testing.T) {
	challenged := func(status string) facts.Endpoint {
		return failed(facts.Restricted, status+" with a browser challenge")
	}
	run(t, []scenario{
		{name: "Vercel", server: notes(mcpsim.Challenge), want: challenged("POST 429"), asked: "initialize"},
		{name: "Vercel, legacy", server: notes(mcpsim.Challenge), transport: legacySSE, want: challenged("GET 429"), asked: "GET"},
		{name: "Cloudflare", server: withHeader("Cf-Mitigated", "challenge", status(503)), want: challenged("POST 503")},
		{name: "AWS", server: withHeader("X-Amzn-Waf-Action", "challenge", status(202)), want: challenged("POST 202")},
		{name: "a host's rate limit is none", server: withHeader("X-Vercel-Mitigated", "deny", status(429)), want: facts.Endpoint{Outage: outage(facts.RateLimited)}},
		{name: "after the opening", server: listing(notes(mcpsim.Challenge)), want: changed(whole(), unlisted)},
		{name: "access proxy", server: notes(mcpsim.AccessProxy), want: failed(facts.Restricted, "POST 302 to a sign-in page"), asked: "initialize"},
		{name: "sign-in at the second hop", server: inTurn(redirect(307, "/mcp/"), redirect(302, "http://sso.notes.example/login")),
			want: failed(facts.Restricted, "POST 302 to a sign-in page"), asked: "initialize initialize"},
		{name: "marketing page", server: notes(mcpsim.Marketing), want: failed(facts.NotMCP, "POST 405, GET 200 text/html")},
	})
}

func TestSignInAddresses(t *testing.T) {
	from := must(url.Parse(address))
	for location, want := range map[string]bool{
		"https://team.cloudflareaccess.com/x":                                  true,
		"https://id.example/o/auth?client_id=1&redirect_uri=https://a.example": true,
		"https://id.example/app?SAMLRequest=abc":                               true,
		"https://host.example/sso-api?url=x":                                   true,
		"https://auth.notes.example/?rd=" + url.QueryEscape(address):           true,
		"/account?returnTo=/mcp":                                               true,
		"/.auth/login/aad":                                                     true,
		"/oauth2/start":                                                        true,
		"/users/sign_in":                                                       true,
		"/Login.aspx":                                                          true,

		"https://www.notes.example/":                                 false,
		"https://www.notes.example/?ref=" + url.QueryEscape(address): false,
		"https://www.notes.example/blog/why-login-is-hard":           false,
		"https://www.notes.example/docs?next=":                       false,
		"https://www.notes.example/docs?next=/pricing":               false,
		"https://cloudflareaccess.com.notes.example/":                false,
		"https://login.notes.example/mcp":                            false,
		"/sso/mcp":                                                   false,
	} {
		if got := isSignIn(from, must(from.Parse(location))); got != want {
			t.Errorf("%s: %v", location, got)
		}
	}
	if named := from.JoinPath("login"); isSignIn(named, named.JoinPath("/")) {
		t.Error("an endpoint named login cannot gain a slash")
	}
}

// needsCookie answers only the requests that carry one.
func needsCookie(with, without http.Handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if len(r.Cookies()) > 0 {
			with.ServeHTTP(w, r)
			return
		}
		without.ServeHTTP(w, r)
	}
}

func TestCookies(t *testing.T) {
	legacy, flood := notes(mcpsim.LegacySSE), http.Handler(ordinary)
	for i := range 3 * maxCookies {
		flood = withHeader("Set-Cookie", fmt.Sprintf("c%d=1", i), flood)
	}
	run(t, []scenario{
		{name: "set at the opening", server: notes(mcpsim.Sticky), want: ordinaryNotes, asked: usualRequests},
		{name: "set on the legacy stream", server: except(needsCookie(legacy, status(404)), "GET", withHeader("Set-Cookie", "b=1", legacy)), transport: legacySSE, want: legacyNotes},
		{name: "set with a redirect to itself", server: needsCookie(ordinary, withHeader("Set-Cookie", "b=1", redirect(307, "/mcp"))), want: ordinaryNotes},
		{name: "set with every redirect to itself", server: withHeader("Set-Cookie", "b=1", redirect(307, "/mcp")),
			want: failed(facts.NotMCP, "POST 307 in a redirect loop, GET 307 in a redirect loop")},
		{name: "not sent to another host of the domain", want: ordinaryNotes, server: at("new.notes.example/mcp", needsCookie(status(400), ordinary),
			withHeader("Set-Cookie", "b=1; Domain=notes.example", redirect(307, "https://new.notes.example/mcp")))},
		{name: "too many", server: flood, want: ordinaryNotes},
	})

	s := serve(t, except(ordinary, "initialize", needsCookie(status(400), notes(mcpsim.Sticky))), web.Options{})
	for range 2 {
		wantEndpoint(t, s.probe(streamable), ordinaryNotes)
	}
}
