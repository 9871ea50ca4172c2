package evidence

import "time"

// Claim is what one record knows of a subject that its listing names, or once named. A subject is
// something that people run: a package, an image, a bundle, a repository or an endpoint.
//
// Several records can hold claims on one subject. [Subjects] is the answer that they give together.
type Claim struct {
	// Subject is equal for all spellings of one subject; see [Subject.Key].
	Subject string `json:"subject"`
	Kind    string `json:"kind"`
	// Name is the listing's spelling, and Spellings the first few that it had before.
	Name      string   `json:"name"`
	Spellings []string `json:"spellings,omitempty"`
	// Since is when the claim was first stored, and Published the registry's date of the listing then.
	Since     time.Time `json:"since"`
	Published time.Time `json:"published,omitzero"`
	// Dropped is set when the listing no longer names the subject.
	Dropped bool `json:"dropped,omitempty"`
	// Proof is empty when only the listing says that the subject is its own. Owned stays set once it was proved.
	Proof Proof `json:"proof,omitempty"`
	Owned bool  `json:"owned,omitempty"`
	// Operator is set when the listing is in the operator's own TOML, and so owns what has no other owner.
	Operator bool `json:"operator,omitempty"`

	// Latest is a package's latest release as of LookedAt, or with Gone, the last that we saw.
	Latest   string    `json:"latest,omitempty"`
	Gone     bool      `json:"gone,omitempty"`
	LookedAt time.Time `json:"looked_at,omitzero"`
	// Servers are the listings that Latest names, unless that is this one alone.
	Servers []string `json:"servers,omitempty"`
	// Advisories are the critical ones on any version, as of AdvisedAt.
	Advisories []Advisory `json:"advisories,omitempty"`
	AdvisedAt  time.Time  `json:"advised_at,omitzero"`
	// Tags are what an image's tags led to, newest first.
	Tags []Tag `json:"tags,omitempty"`
	// Answers are those for the versions of a package that were checked, newest first.
	Answers []Answer `json:"answers,omitempty"`

	// Signals are as in [Answer], for a subject that has no answers of its own.
	Signals map[SignalCode]string `json:"signals,omitempty"`

	Findings []Finding `json:"findings,omitempty"`
	// Cleared are the findings, this record's or another's, that were looked for and are gone.
	Cleared []Finding `json:"cleared,omitempty"`
}

// Proof is what shows that a subject is a listing's own.
type Proof string

// The proofs.
const (
	// ProofName is a package that names the listing.
	ProofName Proof = "name"
	// ProofNamespace is a package that names no listing, and a repository in the listing's GitHub namespace.
	ProofNamespace Proof = "namespace"
	// ProofDomain is an endpoint within the domain that the official registry's namespace proves.
	ProofDomain Proof = "domain"
	// ProofLink is a repository with a confirmed link, or a bundle among its releases.
	ProofLink Proof = "link"
	// ProofRegistry is ProofDomain by another registry's word. It counts when no official listing names the endpoint.
	ProofRegistry Proof = "registry"
	// ProofOperator is that of a [Subject] whose only owner is a listing in the operator's own TOML.
	ProofOperator Proof = "operator"
)

// Finding is a critical failure of a subject itself, whoever lists it.
type Finding struct {
	Check string `json:"check"`
	// ID is the [Evidence.Finding] by which it can be dismissed.
	ID string `json:"id,omitempty"`
	// Version is empty when the finding holds for every version.
	Version string `json:"version,omitempty"`
	// From is the earlier version in which it was seen, when nothing has shown that Version is without it.
	From string `json:"from,omitempty"`
	// At is when it was last seen, or when it was seen to be gone.
	At       time.Time `json:"at,omitzero"`
	Evidence *Evidence `json:"evidence,omitempty"`
}

// Advisory is a critical advisory with the versions of one package that it covers.
type Advisory struct {
	ID        string `json:"id"`
	Malicious bool   `json:"malicious,omitempty"`
	// Finding is the id by which it can be dismissed.
	Finding string `json:"finding,omitempty"`
	// A version is covered when it is among Versions or within one of Ranges, and is not among Except.
	Versions []string `json:"versions,omitempty"`
	Ranges   []Range  `json:"ranges,omitempty"`
	Except   []string `json:"except,omitempty"`
}

// Range runs from Introduced up to Fixed, or through Last. An empty end is open.
type Range struct {
	Introduced string `json:"introduced,omitempty"`
	Fixed      string `json:"fixed,omitempty"`
	Last       string `json:"last,omitempty"`
}
