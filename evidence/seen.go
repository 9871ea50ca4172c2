package evidence

import "time"

// Seen holds what change detection compares, as of the newest result.
type Seen struct {
	// Listing, Review and Rules are digests of the listing, the operator's decisions and our own rules.
	Listing string `json:"listing,omitempty"`
	Review  string `json:"review,omitempty"`
	Rules   string `json:"rules,omitempty"`
	// Repository, as owner/name on GitHub, and Folder are where Readme was looked for.
	Repository string        `json:"repository,omitempty"`
	Folder     string        `json:"folder,omitempty"`
	Readme     *Readme       `json:"readme,omitempty"`
	Packages   []SeenPackage `json:"packages,omitempty"`
	// Answered lists the endpoints that answered.
	Answered []string `json:"answered,omitempty"`
	// Account is set once a repository has been seen in the listing's io.github namespace.
	Account *Account `json:"account,omitempty"`
	// Owners are the GitHub accounts that bear on the publisher.
	Owners []Owner `json:"owners,omitempty"`
}

// Account is the GitHub account that a namespace first stood for. A login can pass to another; an id cannot.
type Account struct {
	ID    int64     `json:"id"`
	Since time.Time `json:"since"`
	// Repositories are the ids of those that it owned. They stay the listing's when they are transferred.
	Repositories []int64 `json:"repositories,omitempty"`
}

// SeenPackage is the release last checked, with what was read from its archive.
type SeenPackage struct {
	Registry string `json:"registry"`
	Name     string `json:"name"`
	// Version is empty when the package did not exist.
	Version string `json:"version,omitempty"`
	// LastVersion is the last release checked of a package that has since gone.
	LastVersion string `json:"last_version,omitempty"`
	ETag        string `json:"etag,omitempty"`
	// Graph is held only by records of the first release.
	Graph bool `json:"graph,omitempty"`
	// Locks is set when the last archive that was read fixed its dependencies.
	Locks bool `json:"locks,omitempty"`
	// Released is Version's date. AttestedBefore is the release before, if that had an attestation and Version has none.
	Released       time.Time `json:"released,omitzero"`
	AttestedBefore string    `json:"attested_before,omitempty"`
	// Archive is the digest of the archive read. While it and the rules hold, it is not downloaded again.
	Archive string `json:"archive,omitempty"`
	// Unread is the evidence code that says why the archive gave nothing.
	Unread string  `json:"unread,omitempty"`
	Readme *Readme `json:"readme,omitempty"`
	// Artifact is set for an image or a bundle. Version is then its digest, once all is known of that.
	Artifact *Artifact `json:"artifact,omitempty"`
}

// Readme stands for a README that was read. Only its notable passages are kept.
type Readme struct {
	Path string `json:"path"`
	// Digest is the git blob id in a repository, and empty in a package.
	Digest   string    `json:"digest,omitempty"`
	Passages []Passage `json:"passages,omitempty"`
	// Cut is set when only the beginning could be read.
	Cut bool `json:"cut,omitempty"`
	// Blank is set when the file holds no text, and so counts as no README.
	Blank bool `json:"blank,omitempty"`
}

// Passage is a piece of text that a hidden-instructions rule matched.
type Passage struct {
	Rule string `json:"rule"`
	// Pattern is the id of the pattern of words that matched, like "override/discard". It is empty for a
	// passage that was known by its form. Ids may change with the rules.
	Pattern string `json:"pattern,omitempty"`
	// Note is set when the passage is worth showing but is no failure.
	Note bool `json:"note,omitempty"`
	// Tool and Field locate a passage of tool text; Field is like "inputSchema.properties.path.description".
	Tool  string `json:"tool,omitempty"`
	Field string `json:"field,omitempty"`
	// Line counts from 1 within the README or the field.
	Line int `json:"line,omitempty"`
	// Quote is the passage, capped, with invisible characters spelled out.
	Quote string `json:"quote"`
	// Decoded is what the passage says once its disguise is undone, when it had one.
	Decoded string `json:"decoded,omitempty"`
	// Digest changes whenever the whole field, or the README paragraph, that holds the passage does.
	Digest string `json:"digest,omitempty"`
}
