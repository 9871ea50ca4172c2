package facts

import (
	"time"

	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/ecosystem"
)

// Package is one package of a listing.
type Package struct {
	Listed evidence.Package
	// Unchecked is the evidence code that says why the package checks do not apply. It is empty for
	// a package on the public registry of an ecosystem.
	Unchecked string
	// Artifact is set for an image or a bundle, which is Unchecked but for its repository and its provenance.
	Artifact *Artifact
	// Page is the package's public address.
	Page string
	// Release is absent when the package does not exist or is a security holder.
	Release Fact[Release]
	// Version is the one that is judged: the release's, else the pinned or the last one checked.
	Version string
	// Latest is the registry's latest release, which Release is unless the listing pins another.
	Latest Fact[Release]
	// Repository is the one that the package's metadata names, if any.
	Repository *RepoRef
	// Siblings are the release's. They are resolved only as far as the comparison with the listing's repository needs.
	Siblings []*RepoRef
	// Home is the repository that the package is judged on alone. It is not read for one that names the listing.
	Home       *Repository
	Provenance Fact[Provenance]
	// ProvenanceRepository is the one that a verified attestation names.
	ProvenanceRepository *RepoRef
	// Neighbours are the popular packages whose names are near this one's.
	Neighbours []Neighbour
	// Ownership is looked up only when a neighbour is near enough to matter.
	Ownership Fact[Ownership]
	// Advisories are those on the package itself; they are asked for even when it is missing.
	Advisories Fact[[]Advisory]
	// Catalog holds the critical advisories on any version.
	Catalog Fact[[]evidence.Advisory]
	// Suspects tells of each of [Known.Suspects] that OSV answered for whether it still has a critical advisory.
	Suspects map[[2]string]bool
	// Dependencies is absent when there is no usable graph.
	Dependencies Fact[Dependencies]
	Archive      Fact[Archive]
	Lineage      Fact[Lineage]
}

// OtherHost is the [Package.Unchecked] of a package that is not on its public registry.
const OtherHost = "package_other_host"

// CrowdedOut is the [Package.Unchecked] of a compiled package past the number that a listing may have read.
const CrowdedOut = "package_crowded_out"

// Subject returns the key of the package.
func (p *Package) Subject() string { return ecosystem.Key(p.Listed.Registry, p.Listed.Name) }

// Servers returns the listings that a package or an image names as its own, if it was read.
func (p *Package) Servers() (names []string, read bool) {
	switch {
	case p.Release.Value != nil:
		return p.Release.Value.Servers, true
	case p.IsImage() && p.Artifact.Read:
		return []string{p.Artifact.Server}, true
	}
	return nil, false
}

// Release is the version of a package that is checked.
type Release struct {
	Version string
	// PublishedAt is looked up on npm only when a check needs it.
	PublishedAt time.Time
	// License is the package's SPDX expression or other licence field.
	License    string
	Deprecated bool
	// Servers are the names given by mcpName or "mcp-name:" lines.
	Servers []string
	// Siblings are the addresses of other repositories that may be its source, when its metadata does not
	// say which is. They have the same owner as the one taken for it.
	Siblings []string
	// Locks is set when the registry says that its archive fixes its dependencies.
	Locks bool
	// Scripts are those that run on installation, in their order.
	Scripts []Script
	// SourceOnly is set for a Python release with no wheel, whose installation runs its build.
	SourceOnly bool
	// ETag allows a conditional request for the latest release.
	ETag string
}

// Script is a command that a package has its installer run. Command is cut to 500 bytes.
type Script struct{ Name, Command string }

// Provenance is the outcome of verifying an attestation.
type Provenance struct {
	Outcome ProvenanceOutcome
	// Repository, RepositoryID and Commit come from the certificate of a verified attestation.
	// RepositoryID is the forge's numeric id; early certificates lack it and the commit.
	Repository, RepositoryID, Commit string
	Issuer                           string
	// Subject is the artifact that the statement names, when that is another one.
	Subject string
	// Source is the public address of the attestation.
	Source string
}

// ProvenanceOutcome is how the verification of an attestation ended.
type ProvenanceOutcome string

// The outcomes.
const (
	Attested      ProvenanceOutcome = "verified"
	Invalid       ProvenanceOutcome = "invalid"
	OtherArtifact ProvenanceOutcome = "other_artifact"
	UnknownIssuer ProvenanceOutcome = "unknown_issuer"
	// Keyed is a signature made with a key, which names no repository.
	Keyed ProvenanceOutcome = "keyed"
	// Unsupported is an attestation in a form, or from a log, that our verifier does not know.
	Unsupported ProvenanceOutcome = "unsupported"
)

// Neighbour is a popular package with a name near the checked one.
type Neighbour struct {
	Name  string
	Edits int
	// Excuse is why the likeness is only a note; it is empty when ownership must decide.
	Excuse    string
	Page      string
	Ownership Fact[Ownership]
}

// Ownership is who publishes a package, by the registry's own accounts and scopes, and since when.
type Ownership struct {
	Owners       []string
	FirstRelease time.Time
}

// Dependencies is a release's resolved dependency graph, reduced to what is judged.
type Dependencies struct {
	Count      int
	Advisories []Advisory
	Source     string
	// Partial is set when some could not be resolved. Resolved then names those that were.
	Partial  bool
	Resolved []string
	// Of is the earlier version whose graph stands in for a late one. It is Partial unless both declare the same.
	Of string
}

// Advisory is one flaw in one package version, with its aliases merged.
type Advisory struct {
	ID        string
	Critical  bool
	Malicious bool
	// High is the rating below critical.
	High    bool
	Package string
	Version string
	// Path leads from the checked package to the affected one. It is empty for the package's own advisories.
	Path  []string
	Fixed string
	// Outdated is set when the graph resolved a version that no installer would take now, since all that require it admit the fix.
	Outdated bool
}
