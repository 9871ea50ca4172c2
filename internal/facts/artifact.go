package facts

import (
	"time"

	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/ecosystem"
)

// Artifact is an image or a bundle: one file, known by its digest. What cannot be had of it makes no server wait.
type Artifact struct {
	evidence.Artifact
	// Absent is the evidence code that says why there is nothing to read, if so.
	Absent string
	// Unread is why a part of it could not be read now.
	Unread *Outage
	// Earlier is set when its registry did not say what its tag leads to, so that the last answer stands in.
	Earlier bool
	// Unasked is why GitHub was not asked for its attestations.
	Unasked *Outage
}

// TagLasts is how long what a tag led to stands in while its registry does not answer.
const TagLasts = 21 * 24 * time.Hour

// The values of [Artifact.Absent].
const (
	ImageMissing = "image_missing"
	ImagePrivate = "image_private"
	// ArtifactCrowdedOut is one past the number that a listing may have looked up.
	ArtifactCrowdedOut = "artifact_crowded_out"
)

// IsImage reports whether the package is an image that was looked for.
func (p *Package) IsImage() bool { return p.Artifact != nil && p.Listed.Registry == ecosystem.OCI }

// Best returns the attestation to judge: the registry's, unless that settles nothing and GitHub has one.
func (a *Artifact) Best() *evidence.Attestation {
	if a.Attestation != nil && !a.Settled() {
		return a.Attestation
	}
	return a.Signature
}

// Settled reports whether the registry holds a signature that verifies, or one that is shown to be bad.
func (a *Artifact) Settled() bool {
	return a.Signature != nil && (a.Signature.Outcome == string(Attested) || a.Signature.Outcome == string(Invalid))
}

// Reference returns the name under which an artifact is remembered. An image's holds its tag or digest.
func Reference(p evidence.Package) string {
	if image := ecosystem.ListedImage(p.Name, p.Version); p.Registry == ecosystem.OCI && image.Tag != "" && image.Digest == "" {
		return image.Name + ":" + image.Tag
	}
	return p.Name
}
