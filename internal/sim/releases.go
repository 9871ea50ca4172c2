package sim

import (
	"cmp"
	"encoding/json"
	"net/http"
	"path"
	"strconv"
	"strings"

	"github.com/golang/snappy"

	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/sim/sigsim"
)

// storageHost is where GitHub keeps attestations. It refuses a token.
const storageHost = "attestations.example"

// Asset is a file of a GitHub release.
type Asset struct {
	Tag, Name string
	Content   []byte
	// NoDigest is an asset from before GitHub kept digests.
	NoDigest bool
}

// Digest is that of the asset's content.
func (a *Asset) Digest() string { return digestOf(a.Content) }

func (r *Repo) assetURL(a *Asset) string {
	return r.URL() + "/releases/download/" + a.Tag + "/" + a.Name
}

// Attestation is one that GitHub holds for a repository.
type Attestation struct {
	Name, Digest string
	Build        *sigsim.Build
	// Predicate is provenance by default.
	Predicate string
	// Inline gives the bundle in the reply, and not only its address.
	Inline bool
}

// Bundled puts an MCPB bundle, which its repository releases and attests, in the place of the server's package, and returns the server.
func (s *Server) Bundled(tools []evidence.Tool) *Server {
	manifest := object{"manifest_version": "0.3", "name": path.Base(s.Name), "tools": tools}
	asset := &Asset{Tag: "v1.0.0", Name: path.Base(s.Name) + ".mcpb", Content: Zip(map[string]string{"manifest.json": string(encode(manifest))})}
	s.Repo.Assets, s.Repo.Attestations = []*Asset{asset}, []*Attestation{{Name: asset.Name, Digest: asset.Digest(), Build: s.Repo.Build()}}
	s.Hosted().Listing.Packages = []evidence.Package{{Registry: evidence.MCPB, Name: s.Repo.assetURL(asset), SHA256: strings.TrimPrefix(asset.Digest(), "sha256:")}}
	return s
}

func restTaggedRelease(repo *Repo, r *http.Request) (int, any) {
	var assets []object
	for _, a := range repo.Assets {
		if a.Tag == r.PathValue("tag") {
			assets = append(assets, object{"name": a.Name, "digest": orNull(!a.NoDigest, a.Digest())})
		}
	}
	if assets == nil {
		return http.StatusNotFound, message("Not Found")
	}
	return http.StatusOK, object{"tag_name": r.PathValue("tag"), "assets": assets}
}

func (s *Services) bundle(a *Attestation) []byte {
	bundle, _ := s.authority.Bundle(*a.Build, cmp.Or(a.Predicate, sigsim.Provenance), a.Name, a.Digest) // only the system's randomness can fail
	return bundle
}

// restAttestations ignores predicate_type, so that a client must tell a release's attestation by itself.
func (s *Services) restAttestations(repo *Repo, r *http.Request) (int, any) {
	var found []object
	for i, a := range repo.Attestations {
		if a.Digest == r.PathValue("digest") {
			address := "https://" + storageHost + "/" + repo.Path + "/" + strconv.Itoa(i)
			found = append(found, object{"repository_id": repo.ID(), "bundle": orNull(a.Inline, json.RawMessage(s.bundle(a))), "bundle_url": orNull(!a.Inline, address)})
		}
	}
	if found == nil {
		return http.StatusNotFound, message("Not Found")
	}
	return http.StatusOK, object{"attestations": found}
}

func (s *Services) serveStoredBundle(w http.ResponseWriter, r *http.Request) {
	repo := s.index.Load().repos[strings.ToLower(strings.TrimPrefix(path.Dir(r.URL.Path), "/"))]
	i, err := strconv.Atoi(path.Base(r.URL.Path))
	if err != nil || repo == nil || i >= len(repo.Attestations) || r.Header.Get("Authorization") != "" {
		http.Error(w, "the request is not valid", http.StatusBadRequest)
		return
	}
	_, _ = w.Write(snappy.Encode(nil, s.bundle(repo.Attestations[i])))
}
