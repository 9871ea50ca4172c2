package github

import (
	"context"
	"encoding/json"
	"net/http"
	"net/url"
	"regexp"
	"strings"

	"github.com/golang/snappy"

	"github.com/mcpassay/mcpassay/internal/facts"
	"github.com/mcpassay/mcpassay/internal/web"
)

const (
	// maxBundle caps an attestation, before and after it is unpacked.
	maxBundle = 4 << 20
	// maxBundles is how many attestations of one digest are fetched.
	maxBundles = 4
)

// getPublic asks again without the token when that is refused, since a public repository answers anyone.
func getPublic[T any](ctx context.Context, c *Client, repo, tail string) (T, error) {
	reply, err := get[T](ctx, c.releases, repo, tail)
	if c.Batched() && web.IsStatus(err, http.StatusForbidden) {
		return get[T](ctx, c.rest, repo, tail)
	}
	return reply, err
}

// Attestations returns the Sigstore bundles that a repository holds as provenance of a digest.
func (c *Client) Attestations(ctx context.Context, repo, digest string) ([][]byte, *facts.Outage) {
	reply, err := getPublic[struct {
		Attestations []struct {
			Bundle    json.RawMessage
			BundleURL string `json:"bundle_url"`
		}
	}](ctx, c, repo, "/attestations/"+digest+"?predicate_type=provenance")
	if err == nil && reply.Attestations == nil {
		err = web.ErrBadReply
	}
	if err != nil {
		return nil, web.Failed[[]byte](c.releases.web, err).Outage
	}
	var bundles [][]byte
	for _, a := range reply.Attestations[:min(len(reply.Attestations), maxBundles)] {
		bundle := []byte(a.Bundle)
		if len(bundle) == 0 || string(bundle) == "null" {
			if bundle, err = c.storedBundle(ctx, a.BundleURL); err != nil {
				return nil, c.storage.Outage(err)
			}
		}
		bundles = append(bundles, bundle)
	}
	return bundles, nil
}

// storedBundle fetches a bundle from GitHub's storage, which is another host and must not see the token.
func (c *Client) storedBundle(ctx context.Context, address string) ([]byte, error) {
	reply, err := c.storage.Get(ctx, address, nil)
	if err != nil {
		return nil, err
	}
	if size, err := snappy.DecodedLen(reply.Body); err != nil || size > maxBundle {
		return nil, web.ErrBadReply
	}
	return snappy.Decode(nil, reply.Body)
}

// Asset is a file of a release. Tag is empty for the latest release.
type Asset struct{ Repo, Tag, Name string }

var (
	assetPath   = regexp.MustCompile(`^/([\w.-]+/[\w.-]+)/releases/(?:download/(.+)|latest/download)/([^/]+)$`)
	assetDigest = regexp.MustCompile(`^sha256:[0-9a-f]{64}$`)
)

// ParseAsset reads the address from which an asset is downloaded.
func ParseAsset(address string) (Asset, bool) {
	u, err := url.Parse(address)
	// A server may take dots for steps up, into another repository than the one that the address begins with.
	if err != nil || u.Scheme != "https" || !strings.EqualFold(u.Host, "github.com") || strings.Contains(u.Path, "..") {
		return Asset{}, false
	}
	m := assetPath.FindStringSubmatch(u.Path)
	if m == nil {
		return Asset{}, false
	}
	return Asset{m[1], m[2], m[3]}, true
}

// AssetDigests returns the digests of a release's assets by name. An old asset's is empty. tag is as in [Asset].
func (c *Client) AssetDigests(ctx context.Context, repo, tag string) facts.Fact[map[string]string] {
	tail := "/releases/latest"
	if tag != "" {
		tail = "/releases/tags/" + url.PathEscape(tag)
	}
	release, err := getPublic[struct {
		Assets []struct{ Name, Digest string }
	}](ctx, c, repo, tail)
	if err == nil && release.Assets == nil {
		err = web.ErrBadReply
	}
	if err != nil {
		return web.Failed[map[string]string](c.releases.web, err)
	}
	digests := map[string]string{}
	for _, asset := range release.Assets {
		if digests[asset.Name] = ""; assetDigest.MatchString(asset.Digest) {
			digests[asset.Name] = asset.Digest
		}
	}
	return facts.Found(digests)
}
