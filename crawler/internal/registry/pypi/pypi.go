// Package pypi reads the Python Package Index.
package pypi

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/mcpassay/mcpassay/crawler/internal/provenance"
	"github.com/mcpassay/mcpassay/crawler/internal/registry"
	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/ecosystem"
	"github.com/mcpassay/mcpassay/internal/facts"
	"github.com/mcpassay/mcpassay/internal/output/safetext"
	"github.com/mcpassay/mcpassay/internal/web"
)

// Client is a [registry.Registry].
type Client struct {
	*web.Client
	base     string
	verifier *provenance.Verifier
}

// New returns a client of the index at base.
func New(layer *web.Layer, base string, verifier *provenance.Verifier) *Client {
	return &Client{layer.Client(web.Service{Name: facts.PyPI, Trusted: []string{base}, NoHTML: true}), base, verifier}
}

// Base returns the index's address.
func (c *Client) Base() string { return c.base }

type document struct {
	Info struct {
		Version, Summary, Description, License string
		LicenseExpression                      string            `json:"license_expression"`
		HomePage                               string            `json:"home_page"`
		ProjectURLs                            map[string]string `json:"project_urls"`
		Classifiers                            []string
		RequiresDist                           []string `json:"requires_dist"`
		Yanked                                 bool
	}
	URLs      []file
	Releases  map[string][]upload
	Ownership struct {
		Roles        []struct{ User string }
		Organization string
	}
}

type upload struct {
	Uploaded time.Time `json:"upload_time_iso_8601"`
}

type file struct {
	upload
	Filename, URL, PackageType string
	Digests                    struct{ SHA256 string }
	Size                       int64
}

func normal(name string) string { return url.PathEscape(ecosystem.Normalize(evidence.PyPI, name)) }

func project(name, version string) string {
	if version == "" {
		return normal(name) + "/"
	}
	return normal(name) + "/" + url.PathEscape(version) + "/"
}

// Page returns the address of the project's page.
func (c *Client) Page(name, version string) string {
	return c.base + "/project/" + project(name, version)
}

// Release returns a version. A quarantined project is absent, like a deleted one.
func (c *Client) Release(ctx context.Context, name, version string) facts.Fact[registry.Info] {
	fact, _ := c.fetch(ctx, name, version, "")
	return fact
}

// Since returns the latest release, unless the project's document still has the given ETag.
func (c *Client) Since(ctx context.Context, name, etag string) (fact facts.Fact[registry.Info], unchanged bool) {
	return c.fetch(ctx, name, "", etag)
}

func (c *Client) fetch(ctx context.Context, name, version, etag string) (facts.Fact[registry.Info], bool) {
	header := http.Header{"Accept": {"application/json"}}
	if etag != "" {
		header.Set("If-None-Match", etag)
	}
	reply, err := c.Get(ctx, c.base+"/pypi/"+project(name, version)+"json", header)
	var doc document
	if err == nil {
		err = json.Unmarshal(reply.Body, &doc)
	}
	if err == nil && doc.Info.Version == "" {
		err = web.ErrBadReply
	}
	if err != nil {
		return web.Failed[registry.Info](c.Client, err), etag != "" && web.IsStatus(err, http.StatusNotModified)
	}

	info := c.info(name, &doc)
	if version == "" {
		info.History, info.ETag = doc.history(), reply.Header.Get("ETag")
	}
	return facts.Found(info), false
}

func (c *Client) info(name string, doc *document) registry.Info {
	urls := map[string]string{"home": doc.Info.HomePage}
	maps.Copy(urls, doc.Info.ProjectURLs)
	return registry.Info{
		Release: facts.Release{
			Version: doc.Info.Version, PublishedAt: earliest(doc.URLs), License: doc.license(),
			Deprecated: doc.Info.Yanked, Servers: registry.NamedServers(doc.Info.Description),
			SourceOnly: len(doc.URLs) > 0 && !slices.ContainsFunc(doc.URLs, isWheel), Siblings: siblingURLs(urls),
		},
		Name: name, Repository: sourceURL(urls), Mention: anyForgeURL(urls), Files: c.files(name, doc), Requires: doc.requires(),
		Readme:      registry.Readme{Path: "README", Text: doc.Info.Description},
		Description: safetext.Cap(strings.TrimSpace(doc.Info.Summary), registry.MaxDescription), Owners: doc.owners(),
	}
}

var requirementName = regexp.MustCompile(`^\s*([\w.-]*)\s*(.*)`)

func (doc *document) requires() string {
	var lines []string
	for _, requirement := range doc.Info.RequiresDist {
		m := requirementName.FindStringSubmatch(requirement)
		lines = append(lines, normal(m[1])+" "+m[2])
	}
	return registry.Requirements(lines)
}

func (doc *document) license() string {
	text := cmp.Or(doc.Info.LicenseExpression, strings.TrimSpace(doc.Info.License))
	if i := slices.IndexFunc(doc.Info.Classifiers, func(c string) bool { return strings.HasPrefix(c, "License ::") }); text == "" && i >= 0 {
		text = doc.Info.Classifiers[i]
	}
	// The field can hold a whole licence.
	return safetext.Cap(text, 300)
}

func (doc *document) owners() (all []string) {
	for _, role := range doc.Ownership.Roles {
		all = append(all, strings.ToLower(role.User))
	}
	if doc.Ownership.Organization != "" {
		all = append(all, "org:"+strings.ToLower(doc.Ownership.Organization))
	}
	return all
}

func (doc *document) history() *registry.History {
	history := registry.History{Ownership: facts.Ownership{Owners: doc.owners()}}
	for version, uploads := range doc.Releases {
		for _, u := range uploads {
			history.Note(version, u.Uploaded)
		}
	}
	return &history
}

func earliest(files []file) time.Time {
	var first time.Time
	for _, f := range files {
		if !f.Uploaded.IsZero() && (first.IsZero() || f.Uploaded.Before(first)) {
			first = f.Uploaded
		}
	}
	return first
}

func isWheel(f file) bool { return f.PackageType == "bdist_wheel" }

// files returns a wheel, one for any platform if there is such, and then the sdist.
func (c *Client) files(name string, doc *document) []registry.File {
	portable := func(f file) bool { return strings.HasSuffix(f.Filename, "-none-any.whl") }
	wheel := slices.IndexFunc(doc.URLs, portable)
	if wheel < 0 {
		wheel = slices.IndexFunc(doc.URLs, isWheel)
	}
	var files []registry.File
	for _, i := range []int{wheel, slices.IndexFunc(doc.URLs, func(f file) bool { return f.PackageType == "sdist" })} {
		if i < 0 || doc.URLs[i].Digests.SHA256 == "" {
			continue
		}
		f := doc.URLs[i]
		files = append(files, registry.File{
			Name: f.Filename, URL: f.URL, Digest: "sha256:" + strings.ToLower(f.Digests.SHA256), Size: f.Size,
			Attestation: c.base + "/integrity/" + project(name, doc.Info.Version) + url.PathEscape(f.Filename) + "/provenance",
		})
	}
	return files
}

// simpleIndex is a project's page in the Simple API, whose files do not say which version they are of.
type simpleIndex struct {
	Versions []string
	Files    []struct {
		Filename string
		Uploaded time.Time `json:"upload-time"`
	}
}

// History reads the project's document, and the Simple API if that lacks its deprecated list of releases.
func (c *Client) History(ctx context.Context, name string) facts.Fact[registry.History] {
	latest := c.Release(ctx, name, "")
	if latest.Value == nil {
		return facts.Unavailable[registry.History](latest.Outage)
	}
	history := *latest.Value.History
	if history.Published != nil {
		return facts.Found(history)
	}
	reply, err := c.Get(ctx, c.base+"/simple/"+project(name, ""), http.Header{"Accept": {"application/vnd.pypi.simple.v1+json"}})
	if err != nil && !web.IsStatus(err, http.StatusNotFound) {
		return facts.Unavailable[registry.History](c.Outage(err))
	}
	// A mirror may have only the HTML form, which has no dates. They then stay unknown.
	var index simpleIndex
	_ = json.Unmarshal(reply.Body, &index)
	for _, f := range index.Files {
		version := ""
		if m := fileVersion.FindStringSubmatch(f.Filename); m != nil && slices.Contains(index.Versions, m[1]) {
			version = m[1]
		}
		history.Note(version, f.Uploaded)
	}
	return facts.Found(history)
}

var fileVersion = regexp.MustCompile(`-(\d[^-]*?)(?:-.*\.whl|\.tar\.gz|\.zip)$`)

// Provenance verifies the attestation of the first file that has one, since PyPI keeps them by file.
func (c *Client) Provenance(ctx context.Context, info *registry.Info) facts.Fact[facts.Provenance] {
	for _, file := range info.Files {
		reply, err := c.Get(ctx, file.Attestation, http.Header{"Accept": {"application/vnd.pypi.integrity.v1+json"}})
		if web.IsStatus(err, http.StatusNotFound) {
			continue
		}
		if err != nil {
			return web.Failed[facts.Provenance](c.Client, err)
		}
		fact := c.verifier.PyPI(ctx, reply.Body, file.Name, strings.TrimPrefix(file.Digest, "sha256:"))
		if fact.Value != nil {
			fact.Value.Source = file.Attestation
		}
		return fact
	}
	return facts.Fact[facts.Provenance]{}
}
