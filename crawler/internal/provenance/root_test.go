package provenance

import (
	"context"
	"crypto"
	"crypto/ed25519"
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/sigstore/sigstore/pkg/signature"
	"github.com/theupdateframework/go-tuf/v2/metadata"

	"github.com/mcpassay/mcpassay/internal/facts"
	"github.com/mcpassay/mcpassay/internal/web"
)

func sigstoreOutage(cause facts.Cause) facts.Fact[facts.Provenance] {
	return facts.Unavailable[facts.Provenance](&facts.Outage{Service: facts.Sigstore, Cause: cause})
}

func TestRootFile(t *testing.T) {
	saved := "\ufeff" + strings.ReplaceAll(string(authority.TrustedRoot()), "{", "{\r\n")
	if err := CheckRoot(write(t, []byte(saved))); err != nil {
		t.Errorf("with a BOM and CRLF: %v", err)
	}
	for file, want := range map[string]string{
		filepath.Join(t.TempDir(), "root.json"): "root.json: no such file",
		write(t, []byte("{\n,")):                "root.json:2: not valid JSON",
		write(t, []byte(`{"signed":{}}`)):       "root.json: not a Sigstore trusted root",
		write(t, []byte(`{"mediaType":"application/vnd.dev.sigstore.trustedroot+json;version=0.1"}`)): `it needs "certificateAuthorities"`,
	} {
		if err := CheckRoot(file); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
		wantFact(t, want, checkNPM(t, New(nil, file), npmReply(notes)), sigstoreOutage(facts.BadReply))
	}
}

// tufFiles returns a TUF repository that holds the simulated trust root, by file name.
func tufFiles(t *testing.T) map[string][]byte {
	t.Helper()
	key, expires := ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize)), time.Now().Add(time.Hour)
	signer := must(signature.LoadSigner(key, crypto.Hash(0)))
	root, targets, snapshot, timestamp := metadata.Root(expires), metadata.Targets(expires), metadata.Snapshot(expires), metadata.Timestamp(expires)
	root.Signed.ConsistentSnapshot = false
	for _, role := range metadata.TOP_LEVEL_ROLE_NAMES {
		if err := root.Signed.AddKey(must(metadata.KeyFromPublicKey(key.Public())), role); err != nil {
			t.Fatal(err)
		}
	}
	targets.Signed.Targets["trusted_root.json"] = must(metadata.TargetFile().FromBytes("trusted_root.json", authority.TrustedRoot()))
	return map[string][]byte{
		"1.root.json": signed(root, signer), "targets.json": signed(targets, signer), "snapshot.json": signed(snapshot, signer),
		"timestamp.json": signed(timestamp, signer), "trusted_root.json": authority.TrustedRoot(),
	}
}

func signed[T metadata.Roles](role *metadata.Metadata[T], signer signature.Signer) []byte {
	must(role.Sign(signer))
	return must(role.ToBytes(false))
}

// viaTUF returns a verifier whose TUF repository is on loopback, and answers 503 while down is set.
func viaTUF(t *testing.T, files map[string][]byte, down *atomic.Bool) (*Verifier, *web.Client) {
	t.Helper()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		data, found := files[path.Base(r.URL.Path)]
		switch {
		case down.Load():
			w.WriteHeader(http.StatusServiceUnavailable)
		case !found:
			http.NotFound(w, r)
		default:
			_, _ = w.Write(data)
		}
	}))
	t.Cleanup(server.Close)
	client := web.New(web.Options{RequestsPerSecond: 1e6, Backoff: time.Millisecond}).Client(web.Service{Name: facts.Sigstore, Trusted: []string{server.URL}})
	v := New(client, "")
	v.root.tuf.WithRepositoryBaseURL(server.URL).WithRoot(files["1.root.json"])
	return v, client
}

func TestRootThroughTUFIsLoadedOnceAndNotCached(t *testing.T) {
	home := t.TempDir()
	t.Setenv("HOME", home)
	v, client := viaTUF(t, tufFiles(t), new(atomic.Bool))
	if checkNPM(t, v, []byte(`{"attestations":[]}`)); client.Requests() != 0 {
		t.Error("the root was loaded before it was needed")
	}
	reply := npmReply(notes)
	var checks sync.WaitGroup
	for range 8 {
		checks.Go(func() { wantFact(t, "through TUF", checkNPM(t, v, reply), facts.Found(attested)) })
	}
	checks.Wait()
	if got := client.Requests(); got != 5 {
		t.Errorf("sent %d requests, want one for each of the next root, three roles and the target", got)
	}
	if written := must(os.ReadDir(home)); len(written) > 0 {
		t.Errorf("wrote %v", written)
	}
}

func TestTUFOutage(t *testing.T) {
	var down atomic.Bool
	v, client := viaTUF(t, tufFiles(t), &down)
	reply := npmReply(notes)

	ended, cancel := context.WithCancel(t.Context())
	cancel()
	wantFact(t, "cancelled", v.NPM(ended, reply, "@acme/notes", "1.2.0", ""), sigstoreOutage(facts.Timeout))

	down.Store(true)
	wantFact(t, "down", checkNPM(t, v, reply), sigstoreOutage(facts.ServerError))
	down.Store(false)
	sent := client.Requests()
	wantFact(t, "just after", checkNPM(t, v, reply), sigstoreOutage(facts.ServerError))
	if client.Requests() != sent {
		t.Error("asked again at once")
	}
	v.root.failedAt = v.root.failedAt.Add(-retryAfter)
	wantFact(t, "later", checkNPM(t, v, reply), facts.Found(attested))
}

func TestTUFRefusesASwappedRoot(t *testing.T) {
	files := tufFiles(t)
	files["trusted_root.json"] = []byte(strings.Replace(string(authority.TrustedRoot()), "rekor", "recor", 1))
	v, _ := viaTUF(t, files, new(atomic.Bool))
	wantFact(t, "swapped", checkNPM(t, v, npmReply(notes)), sigstoreOutage(facts.BadReply))
}

// The HTTP layer takes only a trusted address through the proxy.
func TestTheTUFRepositoryIsTrusted(t *testing.T) {
	if address := New(nil, "").root.tuf.RepositoryBaseURL; !slices.Contains(Service().Trusted, address) {
		t.Errorf("%s is not among %q", address, Service().Trusted)
	}
}
