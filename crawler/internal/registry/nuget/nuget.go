// Package nuget reads a NuGet feed through its V3 API. It downloads no package, since those hold compiled code.
package nuget

import (
	"bytes"
	"cmp"
	"context"
	"encoding/xml"
	"errors"
	"io"
	"net/http"
	"net/url"
	"strings"

	"github.com/mcpassay/mcpassay/crawler/internal/memo"
	"github.com/mcpassay/mcpassay/crawler/internal/provenance"
	"github.com/mcpassay/mcpassay/crawler/internal/registry"
	"github.com/mcpassay/mcpassay/internal/config"
	"github.com/mcpassay/mcpassay/internal/ecosystem"
	"github.com/mcpassay/mcpassay/internal/facts"
	"github.com/mcpassay/mcpassay/internal/files/textfile"
	"github.com/mcpassay/mcpassay/internal/output/safetext"
	"github.com/mcpassay/mcpassay/internal/repourl"
	"github.com/mcpassay/mcpassay/internal/web"
)

// Driver reads NuGet. A project's file has no fixed name, so there is no manifest to look for.
var Driver = registry.Driver{
	Ecosystem: ecosystem.NuGet,
	Open: func(layer *web.Layer, upstream config.Upstream, _ *provenance.Verifier) registry.Registry {
		return New(layer, upstream.NuGet)
	},
}

// Client is a [registry.Registry].
type Client struct {
	*web.Client
	base  string
	index memo.Map[string, facts.Fact[resources]]
}

// New returns a client of the feed whose service index is at base.
func New(layer *web.Layer, base string) *Client {
	return &Client{Client: layer.Client(web.Service{Name: facts.NuGet, Trusted: []string{base}, MaxBytes: 16 << 20, NoHTML: true}), base: base}
}

// Base returns the service index's address.
func (c *Client) Base() string { return c.base }

// Page returns the address in the public gallery, since a feed need not have pages.
func (c *Client) Page(name, version string) string {
	gallery := strings.Replace(strings.TrimSuffix(ecosystem.NuGet.Registry, "/v3/index.json"), "//api.", "//www.", 1)
	return strings.TrimSuffix(gallery+"/packages/"+lower(name)+"/"+url.PathEscape(version), "/")
}

func lower(segment string) string { return url.PathEscape(strings.ToLower(segment)) }

// Release returns a version. The latest is the one that dnx takes: the highest that is listed and stable.
// Failing that it is a prerelease, and then an unlisted one, which can still be run by its number.
func (c *Client) Release(ctx context.Context, name, version string) facts.Fact[registry.Info] {
	feed := c.resources(ctx)
	if feed.Value == nil {
		return facts.Unavailable[registry.Info](feed.Outage)
	}
	found := c.find(ctx, feed.Value, name, version)
	if found.Value == nil {
		return facts.Unavailable[registry.Info](found.Outage)
	}
	entry := found.Value
	// From here on the version is known to exist, so a missing document is the feed's lapse.
	spec, err := c.nuspec(ctx, feed.Value, name, entry.Version)
	var readme registry.Readme
	if err == nil {
		readme, err = c.readme(ctx, feed.Value, name, entry.Version)
	}
	if err != nil {
		return facts.Unavailable[registry.Info](c.Outage(err))
	}
	info := registry.Info{
		Release: facts.Release{
			Version: entry.Version, PublishedAt: entry.date(), License: safetext.Cap(cmp.Or(entry.LicenseExpression, spec.license()), 300),
			Deprecated: entry.Deprecation != nil || !entry.listed(), Servers: registry.NamedServers(readme.Text),
		},
		Name: entry.ID, Repository: strings.TrimSpace(spec.Repository.URL), Readme: readme,
	}
	if home, _ := repourl.Parse(spec.ProjectURL); home.OnGitHub() {
		info.Mention = strings.TrimSpace(spec.ProjectURL)
	}
	return facts.Found(info)
}

// nuspec is a package's own manifest. Its owners are free text, and are ignored.
type nuspec struct {
	ID         string `xml:"metadata>id"`
	ProjectURL string `xml:"metadata>projectUrl"`
	LicenseURL string `xml:"metadata>licenseUrl"`
	License    struct {
		Type string `xml:"type,attr"`
		Text string `xml:",chardata"`
	} `xml:"metadata>license"`
	Repository struct {
		URL string `xml:"url,attr"`
	} `xml:"metadata>repository"`
}

// license words a file's name so that it cannot be taken for an SPDX id.
func (s *nuspec) license() string {
	if text := strings.TrimSpace(s.License.Text); s.License.Type == "expression" {
		return text
	} else if text != "" {
		return "SEE LICENSE IN " + text
	}
	return strings.TrimSpace(s.LicenseURL)
}

func (c *Client) nuspec(ctx context.Context, feed *resources, name, version string) (nuspec, error) {
	reply, err := c.Get(ctx, feed.packages+"/"+lower(name)+"/"+lower(version)+"/"+lower(name)+".nuspec", nil)
	if err != nil {
		return nuspec{}, err
	}
	return parseNuspec(reply.Body)
}

func parseNuspec(data []byte) (spec nuspec, err error) {
	// Text that is not UTF-8 is mended, since the fields that we read are ASCII in any encoding.
	if text, err := textfile.Normalize("nuspec", data); err == nil {
		data = text
	}
	decoder := xml.NewDecoder(bytes.NewReader(bytes.ToValidUTF8(data, []byte("?"))))
	decoder.CharsetReader = func(_ string, r io.Reader) (io.Reader, error) { return r, nil }
	if decoder.Decode(&spec) != nil || spec.ID == "" {
		return nuspec{}, web.ErrBadReply
	}
	return spec, nil
}

func (c *Client) readme(ctx context.Context, feed *resources, name, version string) (registry.Readme, error) {
	const path = "README"
	if feed.readme == "" {
		return registry.Readme{}, nil
	}
	reply, err := c.Get(ctx, strings.NewReplacer("{lower_id}", lower(name), "{lower_version}", lower(version)).Replace(feed.readme), nil)
	switch {
	case web.IsStatus(err, http.StatusNotFound):
		return registry.Readme{}, nil
	case errors.Is(err, web.ErrTooLarge):
		return registry.Readme{Path: path, Cut: true}, nil
	case err != nil:
		return registry.Readme{}, err
	}
	if text, err := textfile.Normalize(path, reply.Body); err == nil {
		reply.Body = text
	}
	return registry.ReadmeOf(path, reply.Body), nil
}

// History returns the dates of the versions, and the owners if the feed's search knows them.
func (c *Client) History(ctx context.Context, name string) facts.Fact[registry.History] {
	feed := c.resources(ctx)
	if feed.Value == nil {
		return facts.Unavailable[registry.History](feed.Outage)
	}
	var history registry.History
	outage := c.walk(ctx, feed.Value, name, "", func(e entry) bool {
		// An unlisted version has no date, and an advisory's range must still find it.
		history.Note(e.Version, e.date())
		history.Published[e.Version] = e.date()
		return true
	})
	if outage != nil || history.Published == nil {
		return facts.Unavailable[registry.History](outage)
	}
	history.Owners = c.owners(ctx, feed.Value, name)
	return facts.Found(history)
}
