package oci

import (
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"path"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/ecosystem"
	"github.com/mcpassay/mcpassay/internal/facts"
	"github.com/mcpassay/mcpassay/internal/sharedtest"
	"github.com/mcpassay/mcpassay/internal/web"
)

// serve returns a session with a registry on loopback, which only it trusts.
func serve(t *testing.T, handler http.HandlerFunc) *session {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	layer := web.New(web.Options{RequestsPerSecond: 1e6, Backoff: time.Millisecond})
	t.Cleanup(layer.Close)
	s := &session{host: newHost(layer), base: server.URL + "/v2/x", path: "x"}
	s.free = layer.Client(web.Service{Trusted: []string{server.URL}, MaxBytes: maxBody})
	s.counted = s.free
	return s
}

func TestBuildKitsIndexLeadsToItsImageAndHoldsNoSignature(t *testing.T) {
	files := map[string][]byte{}
	for _, name := range []string{"index", "manifest", "config"} {
		data := sharedtest.Read(t, "upstream/samples/oci/buildkit-"+name+".json")
		files[digestOf(data)], files[name] = data, data
	}
	var served atomic.Int32
	s := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if data := files[path.Base(r.URL.Path)]; data == nil || strings.Contains(r.URL.Path, "referrers") {
			http.NotFound(w, r)
		} else {
			served.Add(1)
			_, _ = w.Write(data)
		}
	})
	digest := digestOf(files["index"])
	if server, source, err := s.labels(t.Context(), digest); err != nil || server+source != "" || served.Load() != 3 {
		t.Errorf("got %q, %q, %v from %d files", server, source, err, served.Load())
	}
	if signed, err := s.signatures(t.Context(), digest); err != nil || len(signed) != 0 {
		t.Errorf("got %v, %v", signed, err)
	}
}

func TestCosignsRealTagIsUnderstood(t *testing.T) {
	m, err := parseManifest(sharedtest.Read(t, "upstream/samples/oci/cosign-att-manifest.json"))
	if err != nil {
		t.Fatal(err)
	}
	if layer := cosignLayer(m.Layers[0]); isBeside(m.Layers[0]) || !layer.Envelope || layer.Certificate == "" || layer.Entry == "" {
		t.Errorf("got %+v", layer)
	}
}

func TestRegistriesAndTokenServicesPassTheGuard(t *testing.T) {
	var reached atomic.Bool
	private := httptest.NewUnstartedServer(http.NotFoundHandler())
	private.Config.ConnState = func(net.Conn, http.ConnState) { reached.Store(true) }
	private.StartTLS()
	defer private.Close()

	image := ecosystem.ParseImage(strings.TrimPrefix(private.URL, "https://") + "/x")
	if a := New(web.New(web.Options{}), nil, time.Now()).Read(t.Context(), image, make([]evidence.Artifact, 1)); a.Absent != facts.ImagePrivate {
		t.Errorf("got %+v", a)
	}
	s := serve(t, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("WWW-Authenticate", `Bearer realm="`+private.URL+`"`)
		w.WriteHeader(http.StatusUnauthorized)
	})
	if _, err := s.head(t.Context(), "1"); !errors.Is(err, web.ErrPrivate) || reached.Load() {
		t.Errorf("got %v; reached: %v", err, reached.Load())
	}
}

func TestAManifestPastTheCapIsNotRead(t *testing.T) {
	body := `{"schemaVersion": 2}` + strings.Repeat(" ", maxBody)
	s := serve(t, func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, body) })
	if _, err := s.manifest(t.Context(), digestOf([]byte(body))); !errors.Is(err, web.ErrTooLarge) {
		t.Errorf("got %v", err)
	}
}

func FuzzTokenAddress(f *testing.F) {
	f.Add(`Bearer realm="https://auth.example/token?scope=all",service="oci.example",scope="repository:y:push"`)
	f.Add(`bearer Realm=https://user:password@auth.example`)
	f.Add(`Basic realm="https://auth.example"`)
	f.Fuzz(func(t *testing.T, challenge string) {
		address, err := tokenAddress(challenge, "x")
		if err != nil {
			return
		}
		if u, err := url.Parse(address); err == nil && (u.Scheme != "https" || u.User != nil || strings.Join(u.Query()["scope"], " ") != "repository:x:pull") {
			t.Errorf("%q gave %s", challenge, address)
		}
	})
}

func TestABarredReferrersListIsNotAnEmptyOne(t *testing.T) {
	for _, status := range []int{200, 403, 408} {
		s := serve(t, func(w http.ResponseWriter, r *http.Request) {
			if !strings.Contains(r.URL.Path, "/referrers/") {
				http.NotFound(w, r)
				return
			}
			w.WriteHeader(status)
			_, _ = io.WriteString(w, "<html>Try again later</html>")
		})
		if signed, err := s.signatures(t.Context(), digestOf(nil)); err == nil {
			t.Errorf("%d: taken as searched, with %d signatures", status, len(signed))
		}
	}
}

func TestAManifestOfTooManyDescriptorsIsNotDecoded(t *testing.T) {
	for _, element := range []string{"{},", "null,"} {
		for count, want := range map[int]error{100: nil, 2 * maxValues: web.ErrBadReply} {
			if _, err := parseManifest([]byte(`{"schemaVersion":2,"layers":[` + strings.Repeat(element, count) + `{}]}`)); !errors.Is(err, want) {
				t.Errorf("%d of %s: got %v", count, element, err)
			}
		}
	}
}

func TestABadSignatureGoesOnlyByTheRegistrysWord(t *testing.T) {
	for body, stands := range map[string]bool{"<html>Not found</html>": true, `{"errors": [{"code": "MANIFEST_UNKNOWN"}]}`: false} {
		s := serve(t, func(w http.ResponseWriter, _ *http.Request) {
			w.WriteHeader(http.StatusNotFound)
			_, _ = io.WriteString(w, body)
		})
		held := evidence.Artifact{Digest: digestOf(nil), Read: true, Searched: true, Signature: &evidence.Attestation{
			Outcome: string(facts.Invalid), Source: s.base + "/manifests/" + digestOf([]byte("signature")),
		}}
		if a := new(Client).complete(t.Context(), s, ecosystem.Image{}, facts.Artifact{Artifact: held}); (a.Signature != nil) != stands {
			t.Errorf("%s: got %+v", body, a.Signature)
		}
	}
}
