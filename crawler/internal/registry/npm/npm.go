// Package npm reads the npm registry.
package npm

import (
	"bytes"
	"cmp"
	"context"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"time"

	"github.com/mcpassay/mcpassay/crawler/internal/manifest"
	"github.com/mcpassay/mcpassay/crawler/internal/provenance"
	"github.com/mcpassay/mcpassay/crawler/internal/registry"
	"github.com/mcpassay/mcpassay/internal/facts"
	"github.com/mcpassay/mcpassay/internal/output/safetext"
	"github.com/mcpassay/mcpassay/internal/repourl"
	"github.com/mcpassay/mcpassay/internal/web"
)

const (
	// The full document of a package with thousands of versions is tens of megabytes.
	maxDocument = 96 << 20
	maxScript   = 500
	noReadme    = "ERROR: No README data found!"
)

var holderVersion = regexp.MustCompile(`^0\.0\.\d+-security`)

// Client is a [registry.Registry].
type Client struct {
	*web.Client
	base     string
	verifier *provenance.Verifier
}

// New returns a client of the registry at base.
func New(layer *web.Layer, base string, verifier *provenance.Verifier) *Client {
	return &Client{layer.Client(web.Service{Name: facts.NPM, Trusted: []string{base}, MaxBytes: maxDocument, NoHTML: true}), base, verifier}
}

// Base returns the registry's address.
func (c *Client) Base() string { return c.base }

type versionDocument struct {
	manifest.PackageJSON
	Deprecated manifest.Flag
	Shrinkwrap manifest.Flag `json:"_hasShrinkwrap"`

	Dependencies, OptionalDependencies, PeerDependencies, Scripts manifest.Texts

	Bin         json.RawMessage
	Maintainers json.RawMessage
	Dist        dist
}

type dist struct {
	Tarball, Shasum, Integrity manifest.Text
	Attestations               manifest.Reference
}

type packument struct {
	Name     manifest.Text
	DistTags map[string]manifest.Text `json:"dist-tags"`
	Versions map[string]json.RawMessage
	// Time holds dates, and an object under "unpublished".
	Time        map[string]manifest.Text
	Maintainers []manifest.Reference
	Readme      manifest.Text
}

// Page returns the address of the registry's document.
func (c *Client) Page(name, version string) string {
	if version == "" {
		return c.base + "/" + url.PathEscape(name)
	}
	return c.Page(name, "") + "/" + url.PathEscape(version)
}

// Release returns a version or dist-tag. A security holder counts as absent.
func (c *Client) Release(ctx context.Context, name, version string) facts.Fact[registry.Info] {
	version = cmp.Or(version, "latest")
	doc, err := web.GetJSON[versionDocument](ctx, c.Client, c.Page(name, version))
	if web.IsStatus(err, http.StatusNotFound) {
		// The version route also answers 404 for a version just published, and on some mirrors.
		doc, err = c.fromPackument(ctx, name, version)
	}
	if err == nil && doc.Version == "" {
		err = web.ErrBadReply
	}
	if err != nil {
		return web.Failed[registry.Info](c.Client, err)
	}
	if isHolder(&doc) {
		return facts.Fact[registry.Info]{}
	}
	return facts.Found(c.info(name, &doc))
}

func (c *Client) info(name string, doc *versionDocument) registry.Info {
	info := registry.Info{
		Release: facts.Release{Version: string(doc.Version), License: doc.LicenseText(), Deprecated: bool(doc.Deprecated), Locks: bool(doc.Shrinkwrap)},
		Name:    name, Repository: doc.RepositoryURL(), Folder: repourl.CleanFolder(string(doc.Repository.Directory)),
		Files: []registry.File{{URL: string(doc.Dist.Tarball), Digest: digest(string(doc.Dist.Integrity), string(doc.Dist.Shasum))}},
	}
	var maintainers []manifest.Reference
	_ = json.Unmarshal(doc.Maintainers, &maintainers) // another type names nobody
	info.Owners, info.Commands = owners(name, maintainers), new(bytes.Contains(doc.Bin, []byte(`"`)))
	info.Description = safetext.Cap(string(doc.Description), registry.MaxDescription)
	var required []string
	for _, declared := range []manifest.Texts{doc.Dependencies, doc.OptionalDependencies, doc.PeerDependencies} {
		for dependency, requirement := range declared {
			required = append(required, dependency+" "+string(requirement))
		}
	}
	info.Requires = registry.Requirements(required)
	for _, event := range []string{"preinstall", "install", "postinstall"} {
		if command := string(doc.Scripts[event]); command != "" {
			info.Scripts = append(info.Scripts, facts.Script{Name: event, Command: cutScript(command)})
		}
	}
	if doc.MCPName != "" {
		info.Servers = []string{string(doc.MCPName)}
	}
	// Like npm's own client, take only the path, so that a mirror is asked instead of the public host.
	if _, path, ok := strings.Cut(string(doc.Dist.Attestations.URL), "/-/npm/"); ok {
		info.Files[0].Attestation = c.base + "/-/npm/" + path
	}
	return info
}

// cutScript shows by an ellipsis that a command goes on.
func cutScript(command string) string {
	if len(command) <= maxScript {
		return command
	}
	return strings.ToValidUTF8(command[:maxScript-len("…")], "") + "…"
}

// owners takes a scope and the account of the same name for one owner.
func owners(name string, maintainers []manifest.Reference) (all []string) {
	if scope, _, scoped := strings.Cut(strings.TrimPrefix(name, "@"), "/"); scoped {
		all = append(all, strings.ToLower(scope))
	}
	for _, maintainer := range maintainers {
		if account := strings.Fields(strings.ToLower(string(cmp.Or(maintainer.Name, maintainer.Plain)))); len(account) > 0 {
			all = append(all, account[0])
		}
	}
	return all
}

func (c *Client) packument(ctx context.Context, name string) (packument, error) {
	doc, err := web.GetJSON[packument](ctx, c.Client, c.Page(name, ""))
	if err == nil && doc.Name == "" && doc.Versions == nil && doc.Time == nil {
		err = web.ErrBadReply
	}
	return doc, err
}

func (c *Client) fromPackument(ctx context.Context, name, version string) (doc versionDocument, err error) {
	all, err := c.packument(ctx, name)
	if err != nil {
		return doc, err
	}
	raw, ok := all.Versions[cmp.Or(string(all.DistTags[version]), version)]
	switch {
	case ok:
		err = json.Unmarshal(raw, &doc)
	case version == "latest" && len(all.Versions) > 0:
		err = web.ErrBadReply
	default:
		err = web.StatusError(http.StatusNotFound)
	}
	return doc, err
}

// isHolder wants npm's own marks to agree, since a publisher can copy any one of them by accident or design.
func isHolder(doc *versionDocument) bool {
	repo, _ := repourl.Parse(doc.RepositoryURL())
	version := holderVersion.MatchString(string(doc.Version))
	description := strings.Contains(strings.ToLower(string(doc.Description)), "holding package")
	repository := repo.Key() == "github.com/npm/security-holder" || repo.Key() == "github.com/npm/deprecate-holder"
	return version && (description || repository) || description && repository
}

// digest prefers SHA-512; versions from before April 2017 have only SHA-1.
func digest(integrity, shasum string) string {
	for entry := range strings.FieldsSeq(integrity) {
		if encoded, ok := strings.CutPrefix(entry, "sha512-"); ok {
			if sum, err := base64.StdEncoding.DecodeString(encoded); err == nil {
				return "sha512:" + hex.EncodeToString(sum)
			}
		}
	}
	if shasum == "" {
		return ""
	}
	return "sha1:" + strings.ToLower(shasum)
}

// History reads the package's full document.
func (c *Client) History(ctx context.Context, name string) facts.Fact[registry.History] {
	doc, err := c.packument(ctx, name)
	if err != nil {
		return web.Failed[registry.History](c.Client, err)
	}
	history := registry.History{Published: map[string]time.Time{}, Attested: map[string]bool{}}
	for version, raw := range doc.Versions {
		var release struct{ Dist *dist }
		if json.Unmarshal(raw, &release) == nil && release.Dist != nil {
			history.Attested[version] = release.Dist.Attestations.URL != ""
		}
	}
	var newest time.Time
	for key, text := range doc.Time {
		at, err := time.Parse(time.RFC3339, string(text))
		if err != nil || key == "modified" {
			continue
		}
		if history.FirstRelease.IsZero() || at.Before(history.FirstRelease) {
			history.FirstRelease = at
		}
		history.Published[key] = at
		if key != "created" && (at.After(newest) || at.Equal(newest) && key > history.ReadmeVersion) {
			newest, history.ReadmeVersion = at, key
		}
	}
	history.Owners = owners(name, doc.Maintainers)
	if doc.Readme != noReadme {
		// npm cuts this copy at 64K.
		history.Readme = registry.Readme{Path: "README.md", Text: string(doc.Readme), Cut: len(doc.Readme) >= 64_000}
	}
	return facts.Found(history)
}

// Provenance fetches and verifies the release's attestation.
func (c *Client) Provenance(ctx context.Context, info *registry.Info) facts.Fact[facts.Provenance] {
	file := info.Files[0]
	sum, isSHA512 := strings.CutPrefix(file.Digest, "sha512:")
	if file.Attestation == "" || !isSHA512 {
		return facts.Fact[facts.Provenance]{}
	}
	reply, err := c.Get(ctx, file.Attestation, nil)
	if err != nil {
		// The document says that there is one, so even a 404 is the registry's lapse.
		return facts.Unavailable[facts.Provenance](c.Outage(err))
	}
	raw, _ := hex.DecodeString(sum) // digest wrote it
	fact := c.verifier.NPM(ctx, reply.Body, info.Name, info.Version, "sha512-"+base64.StdEncoding.EncodeToString(raw))
	if fact.Value != nil {
		fact.Value.Source = file.Attestation
	}
	return fact
}
