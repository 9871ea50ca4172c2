package crawler

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"net/url"
	"strings"
	"testing"

	"github.com/mcpassay/mcpassay/crawler/internal/replay"
	"github.com/mcpassay/mcpassay/internal/repourl"
	"github.com/mcpassay/mcpassay/internal/sharedtest"
	"github.com/mcpassay/mcpassay/internal/sim"
)

type realAttestation struct {
	File, Digest, Name, Version, Integrity, Subject string
	SourceRepositoryURI, GithubWorkflowRepository   string
}

// routes puts a real attestation behind a made-up release document, and returns the package as a listing names it.
func (a realAttestation) routes(t *testing.T, changeDigest bool) (map[string][]replay.Reply, string) {
	if changeDigest {
		a.Digest, a.Integrity = "00"+a.Digest[2:], "sha512-AAAA"+a.Integrity[min(len(a.Integrity), len("sha512-AAAA")):]
	}
	if a.Name != "" {
		return map[string][]replay.Reply{
			"/" + url.PathEscape(a.Name) + "/latest": {replay.Text(200, fmt.Sprintf(
				`{"version": %q, "dist": {"integrity": %q, "attestations": {"url": "https://npm.example/-/npm/v1/attestations/it"}}}`, a.Version, a.Integrity))},
			"/-/npm/v1/attestations/it": {replay.Sample(t, a.File)},
		}, fmt.Sprintf(`{"registryType": "npm", "identifier": %q}`, a.Name)
	}
	name, version, _ := strings.Cut(strings.TrimSuffix(a.Subject, ".tar.gz"), "-")
	name = strings.ReplaceAll(name, "_", "-")
	return map[string][]replay.Reply{
		"/pypi/" + name + "/json": {replay.Text(200, fmt.Sprintf(
			`{"info": {"version": %q}, "urls": [{"filename": %q, "packagetype": "sdist", "digests": {"sha256": %q}}]}`, version, a.Subject, a.Digest))},
		"/integrity/" + name + "/" + version + "/" + a.Subject + "/provenance": {replay.Sample(t, a.File)},
	}, fmt.Sprintf(`{"registryType": "pypi", "identifier": %q}`, name)
}

func TestRealAttestations(t *testing.T) {
	t.Parallel()
	samples := sharedtest.JSON[[]realAttestation](t, "upstream/samples/sigstore/expected.json")
	if len(samples) != 8 {
		t.Fatalf("%d samples", len(samples))
	}
	stranger := &sim.Repo{Path: "stranger_example/notes"}
	d := open(t)
	d.Options.Config.Upstream.SigstoreRoot = sharedtest.Path(t, "upstream/samples/sigstore/trusted_root.json")
	toServices := d.Options.Network.Dial
	d.Options.Network.Dial = func(ctx context.Context, network, address string) (net.Conn, error) {
		if strings.HasPrefix(address, "127.0.0.1:") {
			return new(net.Dialer).DialContext(ctx, network, address)
		}
		return toServices(ctx, network, address)
	}
	for _, a := range samples {
		own, _ := repourl.Parse(cmp.Or(a.SourceRepositoryURI, a.GithubWorkflowRepository))
		d.Update(func(w *sim.World) { w.Repos = []*sim.Repo{stranger, {Path: own.Path}} })
		for _, c := range []struct {
			repository   string
			changeDigest bool
			want         string
		}{
			{own.URL(), false, "provenance=pass !contradicted"},
			{own.URL(), true, "provenance=fail provenance_other_artifact"},
			{stranger.URL(), false, "provenance=fail provenance_other_repository contradicted"},
		} {
			routes, pkg := a.routes(t, c.changeDigest)
			base, _ := replay.Serve(t, routes)
			d.Options.Config.Upstream.NPM, d.Options.Config.Upstream.PyPI = base, base
			record, err := Check(t.Context(), d.Options, d.write("server.json", fmt.Sprintf(`{"name": %q, "repository": %q, "packages": [%s]}`, a.File, c.repository, pkg)))
			if err != nil {
				t.Fatal(err)
			}
			d.expectOf(record, c.want)
		}
	}
}
