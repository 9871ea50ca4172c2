package evidence

import "time"

// Artifact is what was learnt of an image or a bundle. All but At and Latest is true of Digest for good,
// so it is not asked for again.
type Artifact struct {
	// Digest is what an image's reference led to at At, or the digest that a bundle's listing gives.
	Digest string    `json:"digest"`
	At     time.Time `json:"at,omitzero"`
	// Latest is the digest of an image's "latest" tag, and Served that of a bundle by its release's word.
	Latest string `json:"latest,omitempty"`
	Served string `json:"served,omitempty"`

	// Read is set once an image's labels were read. They give Server and Source.
	Read   bool   `json:"read,omitempty"`
	Server string `json:"server,omitempty"`
	Source string `json:"source,omitempty"`
	// Searched is set once its registry was searched for signatures, and Signature is the best of them.
	Searched  bool         `json:"searched,omitempty"`
	Signature *Attestation `json:"signature,omitempty"`
	// Asked is the id of the GitHub repository that was asked for attestations, and Attestation its answer.
	Asked       int64        `json:"asked,omitempty"`
	Attestation *Attestation `json:"attestation,omitempty"`
}

// Attestation is the outcome of verifying an attestation or a signature.
type Attestation struct {
	Outcome string `json:"outcome"`
	// Repository, RepositoryID and Commit come from the certificate of one that verified.
	Repository   string `json:"repository,omitempty"`
	RepositoryID string `json:"repository_id,omitempty"`
	Commit       string `json:"commit,omitempty"`
	Issuer       string `json:"issuer,omitempty"`
	// Bare is set for a signature that says nothing of a build.
	Bare bool `json:"bare,omitempty"`
	// Unplaced is set when it gives the digest but not this image's name, as it would for a stranger's copy.
	Unplaced bool `json:"unplaced,omitempty"`
	// Source is its public address.
	Source string `json:"source,omitempty"`
}

// Tag is the digest that a tag of an image had at a time. Digest is empty when there was no such tag.
type Tag struct {
	Name   string    `json:"name"`
	Digest string    `json:"digest,omitempty"`
	At     time.Time `json:"at"`
}
