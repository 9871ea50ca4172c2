package handshake

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"reflect"
	"strings"
	"sync"
	"testing"

	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/facts"
	"github.com/mcpassay/mcpassay/internal/sharedtest"
	"github.com/mcpassay/mcpassay/internal/web"
)

const (
	issuer               = "https://id.notes.example/t"
	ownPath, rootPath    = "mcp.notes.example" + resourcePath + "/mcp", "mcp.notes.example" + resourcePath
	ofIssuer, lastOpenID = "id.notes.example" + serverPath + "/t", "id.notes.example/t" + openIDPath
)

type places = map[string]http.Handler

// metadataSite challenges every POST, and notes each GET.
type metadataSite struct {
	*site
	mu   sync.Mutex
	gets []string
}

func serveMetadata(t *testing.T, challenge string, all places) *metadataSite {
	t.Helper()
	s := &metadataSite{}
	s.site = serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Set-Cookie", "session=1")
		if r.Method == http.MethodPost {
			w.Header().Set("WWW-Authenticate", challenge)
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		s.mu.Lock()
		s.gets = append(s.gets, r.Host+r.RequestURI)
		s.mu.Unlock()
		if len(r.Cookies()) > 0 || strings.Contains(r.RequestURI, "SECRET") {
			t.Errorf("sent %s with %v", r.RequestURI, r.Cookies())
		}
		if handler := all[r.Host+r.URL.Path]; handler != nil {
			handler.ServeHTTP(w, r)
		} else {
			http.NotFound(w, r)
		}
	}), web.Options{})
	return s
}

func nobody(string) bool { return false }

func resourceDoc(resource, issuer string, scopes ...string) http.Handler {
	return reply(200, jsonType, fmt.Sprintf(`{"resource": %q, "authorization_servers": [%q], "scopes_supported": %s}`, resource, issuer, must(json.Marshal(scopes))))
}

func serverDoc(fields string) http.Handler {
	return reply(200, jsonType, `{"issuer": "`+issuer+`"`+fields+`}`)
}

func TestSignInMetadata(t *testing.T) {
	resource, full := resourceDoc(address, issuer, "write", "read"), serverDoc(`, "code_challenge_methods_supported": ["S256"], "registration_endpoint": "`+issuer+`/register", "client_id_metadata_document_supported": true`)
	sound := evidence.SignIn{Issuer: issuer, Scopes: []string{"read", "write"}, PKCE: "s256", Registration: []string{"metadata_document", "dynamic"}}
	bare := evidence.SignIn{Issuer: issuer, Scopes: sound.Scopes}
	naming := func(address string) string { return `Bearer realm="a, b", resource_metadata="` + address + `"` }
	for _, c := range []struct {
		name, challenge string
		places          places
		want            evidence.SignIn
		outage          bool
		gets            int
	}{
		{name: "named", challenge: naming("https://mcp.notes.example/meta"), places: places{"mcp.notes.example/meta": resource, ofIssuer: full}, want: sound, gets: 2},
		{name: "the challenge's scopes", challenge: `Basic realm="x", Bearer scope="admin"`, places: places{ownPath: resource, ofIssuer: serverDoc(`, "code_challenge_methods_supported": ["plain"]`)},
			want: evidence.SignIn{Issuer: issuer, Scopes: []string{"admin"}, PKCE: "other", Registration: []string{"preset"}}, gets: 2},
		{name: "the last places", challenge: "Bearer", places: places{ownPath: status(403), rootPath: resourceDoc("https://mcp.notes.example/", issuer, "read", "write"), lastOpenID: full}, want: sound, gets: 5},
		{name: "moved", challenge: "Bearer broken", places: places{ownPath: redirect(308, "/meta"), "mcp.notes.example/meta": resource, ofIssuer: full}, want: sound, gets: 3},
		{name: "no OAuth", challenge: `Basic realm="x"`},
		{name: "no metadata", challenge: "Bearer", places: places{ownPath: status(401), rootPath: reply(200, "text/html", "<html>")}, gets: 2},
		{name: "endless", challenge: "Bearer", places: places{ownPath: endless(jsonType, " ")}, gets: 2},
		{name: "in circles", challenge: "Bearer", places: places{ownPath: redirect(302, "https://"+ownPath)}, gets: 4},
		{name: "another's metadata", challenge: "Bearer", places: places{ownPath: resourceDoc("https://other.notes.example/mcp", issuer), rootPath: resourceDoc("https://mcp.notes.example/m", issuer)}, gets: 2},
		{name: "an issuer of another name", challenge: "Bearer", places: places{ownPath: resource, ofIssuer: reply(200, jsonType, `{"issuer": "https://other.notes.example"}`)}, want: bare, gets: 4},
		{name: "sent to another host's page", challenge: naming("https://other.notes.example/unsubscribe"), gets: 2},
		{name: "sent there in disguise", challenge: naming("https://other.notes.example" + resourcePath + "/%2e%2e/%2e%2e/unsubscribe"), gets: 2},
		{name: "redirected there", challenge: "Bearer", places: places{ownPath: redirect(302, "https://other.notes.example"+resourcePath+"?do=it")}, gets: 2},
		{name: "plain HTTP", challenge: naming("http://" + rootPath), places: places{ownPath: resourceDoc(address, "http://id.notes.example")}, gets: 2},
		{name: "a deceptive issuer", challenge: "Bearer", places: places{ownPath: resourceDoc(address, "https://id.notes.example@other.notes.example"), rootPath: resourceDoc(address, "https://іd.notes.example")}, gets: 2},
		{name: "scopes that are prose", challenge: "Bearer", places: places{ownPath: resourceDoc(address, issuer, "read", "write", "<b>", "Verified by us", strings.Repeat("a", 500))},
			want: evidence.SignIn{Issuer: issuer, Scopes: sound.Scopes, MoreScopes: 3}, gets: 4},
		{name: "down", challenge: "Bearer", places: places{ownPath: status(503)}, outage: true, gets: 1},
		{name: "barred", challenge: "Bearer", places: places{ownPath: status(403)}, outage: true, gets: 2},
		{name: "the issuer is busy", challenge: "Bearer", places: places{ownPath: resource, ofIssuer: status(429)}, outage: true, gets: 2},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := serveMetadata(t, c.challenge, c.places)
			e := s.Probe(t.Context(), evidence.Remote{URL: "https://ann:SECRET@mcp.notes.example/mcp?key=SECRET"})
			got, ok := s.SignIn(t.Context(), &e, nobody)
			if ok == c.outage || ok && !reflect.DeepEqual(got, c.want) || len(s.gets) != c.gets || strings.Contains(fmt.Sprint(s.gets), "other.") {
				t.Errorf("got %+v, %v, after %v", got, ok, s.gets)
			}
		})
	}
}

func TestRecordedMetadata(t *testing.T) {
	hosts := strings.NewReplacer("calendarmcp.googleapis.com", "mcp.notes.example", "accounts.google.com", "id.notes.example")
	sample := func(name string) http.Handler {
		return reply(200, jsonType, hosts.Replace(string(sharedtest.Read(t, "upstream/samples/oauth/"+name))))
	}
	s := serveMetadata(t, "Bearer", places{ownPath + "/v1": sample("resource-google.json"), "id.notes.example" + openIDPath: sample("server-google.json")})
	got, ok := s.SignIn(t.Context(), &facts.Endpoint{URL: address + "/v1", Challenge: &facts.Challenge{}}, nobody)
	if want := (evidence.SignIn{Issuer: "https://id.notes.example/", PKCE: "s256", Registration: []string{"preset"}}); !ok || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v", got, ok)
	}
}

func TestMetadataPassesTheGuard(t *testing.T) {
	server := httptest.NewTLSServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("reached") }))
	defer server.Close()
	s := serveMetadata(t, "Bearer", places{ownPath: resourceDoc(address, server.URL)})
	got, ok := s.SignIn(t.Context(), &facts.Endpoint{URL: address, Challenge: &facts.Challenge{Metadata: server.URL + resourcePath}}, nobody)
	if !ok || got.Issuer != "" || s.Requests() != 1 {
		t.Errorf("got %+v after %d requests", got, s.Requests())
	}
	// A public name that resolves to loopback passes those tests, so this starts below them.
	target := must(url.Parse(server.URL))
	if got := (discovery{New(web.New(web.Options{})), target, nobody}).fetch(t.Context(), target); got != (fetched{}) {
		t.Errorf("got %+v", got)
	}
}

func TestStrangersCannotBurdenADomain(t *testing.T) {
	s := serveMetadata(t, "Bearer", places{ownPath: resourceDoc(address, issuer)})
	ask := func(endpoint, metadata string) (evidence.SignIn, bool) {
		return s.SignIn(t.Context(), &facts.Endpoint{URL: endpoint, Challenge: &facts.Challenge{Metadata: "https://" + metadata}}, nobody)
	}
	for i := range 2 * maxForeign {
		ask(fmt.Sprintf("https://stranger%d.example/mcp", i), fmt.Sprint(rootPath, "/", i))
	}
	if _, ok := ask("https://stranger.example/mcp", ownPath); ok || len(s.gets) != maxForeign {
		t.Errorf("%v after %d requests", ok, len(s.gets))
	}
	if got, _ := ask(address, ownPath); got.Issuer != issuer {
		t.Errorf("the domain's own endpoint got %+v", got)
	}
}

func FuzzMetadata(f *testing.F) {
	f.Add(`Bearer scope="a b", resource_metadata="/x"`, `{"resource": "r", "authorization_servers": ["https://id.notes.example"], "scopes_supported": ["a", 1]}`)
	f.Fuzz(func(t *testing.T, header, body string) {
		if c := bearerChallenge([]string{header}); c != nil && len(c.Metadata)+len(c.Scope) > maxChallenge {
			t.Errorf("%+v", c)
		}
		if doc := parseDocument([]byte(body)); doc != nil && (len(doc.scopes) > maxScopes || strings.ContainsAny(doc.issuerNamed+strings.Join(doc.scopes, ""), " <>\"\n\x1b")) {
			t.Errorf("%+v", doc)
		}
	})
}
