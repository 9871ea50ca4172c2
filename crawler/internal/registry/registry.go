// Package registry is what the clients of package registries have in common. They fetch, and judge nothing.
package registry

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/mcpassay/mcpassay/crawler/internal/provenance"
	"github.com/mcpassay/mcpassay/internal/config"
	"github.com/mcpassay/mcpassay/internal/ecosystem"
	"github.com/mcpassay/mcpassay/internal/facts"
	"github.com/mcpassay/mcpassay/internal/web"
)

// Driver is all that the crawler needs of one ecosystem.
type Driver struct {
	*ecosystem.Ecosystem
	Open func(layer *web.Layer, upstream config.Upstream, verifier *provenance.Verifier) Registry
	// Manifest is the file in which a project describes its package, and ParseManifest reads it.
	Manifest      string
	ParseManifest func(data []byte) (Project, error)
}

// Project is what a manifest says.
type Project struct {
	Name, Description, Repository, Folder string
	// Server is the listing that it names as its own.
	Server string
}

// Registry is a package registry. It may also be an [Attester] or a [Watcher].
type Registry interface {
	// Release returns a version, or the latest when version is empty. It is absent when the package
	// or the version does not exist.
	Release(ctx context.Context, name, version string) facts.Fact[Info]
	// History returns what a release's own document may not hold. It can be a large request.
	History(ctx context.Context, name string) facts.Fact[History]
	// Page returns the public address of a version, or of the package when version is empty.
	Page(name, version string) string
	// Base is the address that is asked, which may be a mirror's.
	Base() string
	Requests() int
}

// Attester is a registry that keeps attestations.
type Attester interface {
	Provenance(ctx context.Context, info *Info) facts.Fact[facts.Provenance]
}

// Watcher is a registry that can tell cheaply that a package has not changed.
type Watcher interface {
	// Since returns the latest release, unless the package still has the given ETag.
	Since(ctx context.Context, name, etag string) (fact facts.Fact[Info], unchanged bool)
}

// Readme is a registry's copy of a README. The zero Readme is none.
type Readme struct {
	Path, Text string
	Cut        bool
}

// MaxDescription bounds [Info.Description].
const MaxDescription = 300

// Info is one release.
type Info struct {
	facts.Release
	Name string
	// Repository is the address that the metadata gives, and Folder the package's folder in it.
	Repository, Folder string
	// Mention is a repository that the metadata links without saying that it is the source.
	Mention string
	// Description is the package's own summary, cut to [MaxDescription] characters.
	Description string
	// Commands tells whether it installs any. It is nil when the registry does not say.
	Commands *bool
	// Owners are as in [facts.Ownership], as far as the release's own document tells.
	Owners []string
	// Requires holds the declared dependencies, a line each: the normal name, a space, and what is asked of it.
	Requires string
	// Files are the archives; the first is the one that an installer takes.
	Files []File
	// Readme and History are set when the release's document held them.
	Readme  Readme
	History *History
}

// File is an archive.
type File struct {
	Name, URL string
	// Digest is like "sha256:" and hex digits, or empty when the registry gives none that we can use.
	Digest string
	// Size is the compressed size, or 0 when the registry does not say.
	Size int64
	// Attestation is the address to ask for the file's provenance, if it may have any.
	Attestation string
}

// History is a package's past.
type History struct {
	facts.Ownership
	Published map[string]time.Time
	// Attested tells whether a version has an attestation. It lacks the versions of which the registry does not say.
	Attested map[string]bool
	// Readme is that of ReadmeVersion.
	Readme        Readme
	ReadmeVersion string
}

// Note takes in the date of one of a version's files. version is empty when that is not known.
func (h *History) Note(version string, at time.Time) {
	if h.Published == nil {
		h.Published = map[string]time.Time{}
	}
	earlier := func(than time.Time) bool { return !at.IsZero() && (than.IsZero() || at.Before(than)) }
	if earlier(h.FirstRelease) {
		h.FirstRelease = at
	}
	if version != "" && earlier(h.Published[version]) {
		h.Published[version] = at
	}
}

// Requirements returns [Info.Requires] for its lines.
func Requirements(lines []string) string {
	return strings.Join(slices.Sorted(slices.Values(lines)), "\n")
}

var serverLine = regexp.MustCompile(`mcp-name:\s*([\w.-]+/[\w.-]*\w)`)

// NamedServers returns the servers that a README's "mcp-name:" lines name.
func NamedServers(readme string) []string {
	var names []string
	for _, m := range serverLine.FindAllStringSubmatch(readme, 16) {
		names = append(names, strings.Clone(m[1]))
	}
	return names
}
