package evidence

import "time"

// VerdictUnknown is the answer for a subject, or a version of one, that was not checked.
const VerdictUnknown Verdict = "unknown"

// Subjects is a site's /api/v1/subjects.json: the answer for each thing that people run.
type Subjects struct {
	Format      int       `json:"format"`
	GeneratedAt time.Time `json:"generated_at"`
	// Site is the address of the front page. A listing's page is at "servers/SLUG/" below it.
	Site string `json:"site,omitempty"`
	// Subjects are sorted by key.
	Subjects []Subject `json:"subjects"`
}

// Subject is a package, an image, a bundle, a repository or an endpoint.
type Subject struct {
	// Key is "KIND:NAME" with the name in its normal form, "git:HOST/PATH" with "#FOLDER" if it has one,
	// or an endpoint's address in its normal form with the fixed parameters of its query.
	Key string `json:"key"`
	// Kind is a package's registry, "git" or "remote".
	Kind string `json:"kind"`
	// Name is as Listing spells it.
	Name string `json:"name"`
	// Spellings are others that listings have used. They are given only for a subject with a fault of its own.
	Spellings []string `json:"spellings,omitempty"`
	// Listing is the owner when Proof is set, and else the first to claim the subject.
	Listing string `json:"listing"`
	Proof   Proof  `json:"proof,omitempty"`
	// Publisher is the owner's, when both are proved. NamedBy are the proved publishers, gateways aside, whose
	// current listings name the subject. That shows no ownership, but a policy can take their word.
	Publisher *Publisher `json:"publisher,omitempty"`
	NamedBy   []string   `json:"named_by,omitempty"`
	// Since and Published order the claims on endpoints that nobody owns.
	Since     time.Time `json:"since,omitzero"`
	Published time.Time `json:"published,omitzero"`
	// Withheld, and a finding or an advisory that covers a version, make that version not_verified for good.
	Withheld   bool       `json:"withheld,omitempty"`
	Findings   []Finding  `json:"findings,omitempty"`
	Advisories []Advisory `json:"advisories,omitempty"`
	// Latest is what an unpinned command runs. Gone is set when the registry has no release any more.
	Latest string `json:"latest,omitempty"`
	Gone   bool   `json:"gone,omitempty"`
	// Arguments are the fixed ones with which the owner's listing starts a package.
	Arguments []string `json:"arguments,omitempty"`
	// Tags are those of an image that lead to one of Answers. An image's version is its digest.
	Tags []Tag `json:"tags,omitempty"`
	// Answers has one for each version that was checked, or one without a version for the whole subject.
	Answers []Answer `json:"answers"`
}

// Answer is the verdict on one version of a subject.
type Answer struct {
	Version string  `json:"version,omitempty"`
	Verdict Verdict `json:"verdict"`
	// Otherwise is what Verdict would be without the subject's own findings. Only a [Claim] has it.
	Otherwise Verdict `json:"otherwise,omitempty"`
	// Listing is set when the verdict is another listing's than the subject's.
	Listing        string    `json:"listing,omitempty"`
	Score          *int      `json:"score,omitempty"`
	CheckedAt      time.Time `json:"checked_at,omitzero"`
	RepositoryLink Link      `json:"repository_link,omitempty"`
	// Critical holds the ids of the checks that failed critically.
	Critical []string `json:"critical,omitempty"`
	// Alone is set when a package was judged without any listing, on the repository that it names itself.
	Alone bool `json:"alone,omitempty"`
	// Unproven is set when nothing ties the subject to the repository or the listing that was judged.
	Unproven bool `json:"unproven,omitempty"`
	// Publisher is set for a version that was judged alone, when its provenance shows one.
	Publisher *Publisher `json:"publisher,omitempty"`
	// Signals gives each one that holds with a short detail, such as advisories' ids. It leaves out
	// [SignalFresh], which follows from Released.
	Signals  map[SignalCode]string `json:"signals,omitempty"`
	Released time.Time             `json:"released,omitzero"`
	// Tools is set in a site's subjects, for the version whose tools were last seen.
	Tools *ToolSet `json:"tools,omitempty"`
}

// ToolSet stands for a list of tools. A site's /api/v1/tools.json has their names under Digest.
type ToolSet struct {
	Count int `json:"count"`
	// Digest changes with all that a model is told of the tools and with the server's instructions, but for numbers.
	Digest string `json:"digest"`
}
