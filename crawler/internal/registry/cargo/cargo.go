// Package cargo reads a registry of Rust crates. A release takes only the sparse index and the crate's own
// files, which have no rate limit. The API, which has one, is asked for owners and in rare cases.
package cargo

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"

	"github.com/mcpassay/mcpassay/crawler/internal/memo"
	"github.com/mcpassay/mcpassay/crawler/internal/provenance"
	"github.com/mcpassay/mcpassay/crawler/internal/registry"
	"github.com/mcpassay/mcpassay/internal/config"
	"github.com/mcpassay/mcpassay/internal/ecosystem"
	"github.com/mcpassay/mcpassay/internal/facts"
	"github.com/mcpassay/mcpassay/internal/output/safetext"
	"github.com/mcpassay/mcpassay/internal/web"
)

const (
	// apiRate is the public API's limit, in requests a second.
	apiRate = 1
	// maxWaiting is how many requests may be waiting for the API before owners are done without.
	maxWaiting = 20
	// maxDownloads bounds the crates in memory at once.
	maxDownloads = 4
	maxBytes     = 16 << 20
)

// Driver reads Cargo's registry.
var Driver = registry.Driver{
	Ecosystem: ecosystem.Cargo, Manifest: cargoToml, ParseManifest: parseProject,
	Open: func(layer *web.Layer, upstream config.Upstream, _ *provenance.Verifier) registry.Registry {
		return New(layer, upstream.Crates)
	},
}

// Client is a [registry.Registry] and a [registry.Watcher].
type Client struct {
	*web.Client
	// api is any mirror's own API, and publicAPI the public one, which a mirror may also name.
	api, publicAPI *web.Client
	// limited is the address of the API that publicAPI is for.
	base, index, limited string
	hosts                memo.Map[string, facts.Fact[hosts]]
	downloads            chan struct{}
	waiting              atomic.Int64
}

// New returns a client. base is the public registry's address, or that of a mirror's sparse index. Either
// way, the index's config.json says where the archives and the API are.
func New(layer *web.Layer, base string) *Client {
	c := &Client{base: base, index: base, limited: ecosystem.Cargo.Registry, downloads: make(chan struct{}, maxDownloads)}
	if base == ecosystem.Cargo.Registry {
		c.index = ecosystem.CargoIndex
	}
	service := web.Service{Name: facts.Cargo, Trusted: []string{base, c.index}, MaxBytes: maxBytes, NoHTML: true}
	if c.index == ecosystem.CargoIndex {
		// These are the operator's choice too, and so are reached through any proxy.
		service.Trusted = append(service.Trusted, ecosystem.Cargo.Registry, strings.Replace(c.index, "//index.", "//static.", 1))
	}
	c.Client = layer.Client(service)
	service.Hasty = true
	c.api = layer.Client(service)
	service.MaxRate = apiRate
	c.publicAPI = layer.Client(service)
	return c
}

// Base returns the configured address.
func (c *Client) Base() string { return c.base }

// Requests counts those to the API too.
func (c *Client) Requests() int {
	return c.Client.Requests() + c.api.Requests() + c.publicAPI.Requests()
}

// Page returns the address at the public registry, since an index has no pages.
func (c *Client) Page(name, version string) string {
	return strings.TrimSuffix(ecosystem.Cargo.Registry+"/crates/"+url.PathEscape(ecosystem.Normalize(ecosystem.Cargo.Kind, name))+"/"+url.PathEscape(version), "/")
}

// Release returns a version. The latest is the one that "cargo install" takes: the highest that is stable
// and not yanked. Failing that it is a prerelease, and then a yanked one.
func (c *Client) Release(ctx context.Context, name, version string) facts.Fact[registry.Info] {
	fact, _ := c.release(ctx, name, version, "")
	return fact
}

// Since returns the latest release, unless the crate's file in the index still has the given ETag.
func (c *Client) Since(ctx context.Context, name, etag string) (fact facts.Fact[registry.Info], unchanged bool) {
	return c.release(ctx, name, "", etag)
}

func (c *Client) release(ctx context.Context, name, version, etag string) (facts.Fact[registry.Info], bool) {
	at := c.config(ctx)
	if at.Value == nil {
		return facts.Unavailable[registry.Info](at.Outage), false
	}
	file, err := c.lookUp(ctx, at.Value, name, etag)
	if err != nil {
		return web.Failed[registry.Info](c.Client, err), etag != "" && web.IsStatus(err, http.StatusNotModified)
	}
	v := file.choose(version)
	if v == nil {
		return facts.Fact[registry.Info]{}, false
	}
	archive := registry.File{Name: v.Name + "-" + v.Vers + ".crate", URL: at.Value.download(v), Digest: "sha256:" + strings.ToLower(v.Cksum)}
	read, err := c.contents(ctx, at.Value, v, archive)
	if err != nil {
		return facts.Unavailable[registry.Info](c.Outage(err)), false
	}
	info := registry.Info{
		Release: facts.Release{
			Version: v.Vers, PublishedAt: v.date(), License: safetext.Cap(read.license, 300), Deprecated: v.Yanked, Servers: registry.NamedServers(read.readme.Text),
		},
		Name: v.Name, Repository: read.repository, Folder: read.folder, Mention: read.mention, Requires: v.requires(), Readme: read.readme,
	}
	if version == "" {
		info.ETag = file.etag
	}
	return facts.Found(info), false
}

// contents reads a crate's own files. Of one that is too large or malformed, the API tells the licence and the repository.
func (c *Client) contents(ctx context.Context, at *hosts, v *version, archive registry.File) (contents, error) {
	read, err := c.download(ctx, archive)
	if !errors.Is(err, web.ErrTooLarge) && !errors.Is(err, errUnreadable) {
		return read, err
	}
	read = contents{readme: registry.Readme{Path: "README", Cut: true}}
	if at.API == "" {
		return read, nil
	}
	doc, err := ask[struct {
		Version struct{ Num, License, Repository string }
	}](ctx, c, at, v.Name+"/"+url.PathEscape(v.Vers))
	if err == nil && doc.Version.Num == "" {
		err = web.ErrBadReply
	}
	read.license, read.repository = expression(doc.Version.License), doc.Version.Repository
	return read, err
}

func (c *Client) download(ctx context.Context, archive registry.File) (contents, error) {
	select {
	case c.downloads <- struct{}{}:
		defer func() { <-c.downloads }()
	case <-ctx.Done():
		return contents{}, ctx.Err()
	}
	reply, err := c.Get(ctx, archive.URL, nil)
	if err != nil {
		return contents{}, err
	}
	if !archive.Matches(reply.Body) {
		return contents{}, web.ErrBadReply
	}
	return unpack(reply.Body)
}

// History returns the versions' dates, and the owners if the API can be asked soon.
func (c *Client) History(ctx context.Context, name string) facts.Fact[registry.History] {
	at := c.config(ctx)
	if at.Value == nil {
		return facts.Unavailable[registry.History](at.Outage)
	}
	file, err := c.lookUp(ctx, at.Value, name, "")
	if err != nil {
		return web.Failed[registry.History](c.Client, err)
	}
	var history registry.History
	for _, v := range file.versions {
		// A version may have no date, and an advisory's range must still find it.
		history.Note(v.Vers, v.date())
		history.Published[v.Vers] = v.date()
	}
	if at.Value.API != "" && c.waiting.Load() < maxWaiting {
		// No check depends on them, so a failure leaves them unknown.
		owners, _ := ask[struct{ Users []struct{ Login string } }](web.Tentative(ctx), c, at.Value, file.versions[0].Name+"/owners")
		for _, owner := range owners.Users {
			history.Owners = append(history.Owners, strings.ToLower(owner.Login))
		}
	}
	return facts.Found(history)
}

// ask sends one request to the API, about a crate.
func ask[T any](ctx context.Context, c *Client, at *hosts, path string) (T, error) {
	c.waiting.Add(1)
	defer c.waiting.Add(-1)
	client := c.api
	if strings.EqualFold(at.API, c.limited) {
		client = c.publicAPI
	}
	return web.GetJSON[T](ctx, client, at.API+"/api/v1/crates/"+path)
}
