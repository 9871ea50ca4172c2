package evidence

import "time"

// Listing is what a registry, the operator or a link page says of a server. Its text is the publisher's.
type Listing struct {
	Title       string `json:"title,omitempty"`
	Description string `json:"description,omitempty"`
	Version     string `json:"version,omitempty"`
	Website     string `json:"website,omitempty"`
	Repository  string `json:"repository,omitempty"`
	Subfolder   string `json:"subfolder,omitempty"`

	Packages []Package `json:"packages,omitempty"`
	Remotes  []Remote  `json:"remotes,omitempty"`
	// Setups are those of the packages and remotes that ask anything. SetupsCut is set when not all of it could be kept.
	Setups    []Setup `json:"setups,omitempty"`
	SetupsCut bool    `json:"setups_cut,omitempty"`

	Deprecated    bool   `json:"deprecated,omitempty"`
	StatusMessage string `json:"status_message,omitempty"`

	Source ListingSource `json:"source,omitempty"`
	// SourceURL is the public address of the listing. An operator's file has none.
	SourceURL string `json:"source_url,omitempty"`
	// Operator is set when the listing is in the operator's own TOML, and so is no stranger's claim.
	Operator bool `json:"operator,omitempty"`
	// Published is the registry's date of this version of the listing.
	Published time.Time `json:"published,omitzero"`
}

// ListingSource is the kind of place that a listing came from.
type ListingSource string

// The sources of listings. Only the official registry proves who owns a namespace.
const (
	SourceOfficial ListingSource = "official"
	SourceRegistry ListingSource = "registry"
	SourceFile     ListingSource = "file"
	SourcePage     ListingSource = "page"
	// SourcePackage is a package that no listing owns, listed by itself as "registry:name". It proves no ownership.
	SourcePackage ListingSource = "package"
)

// The registries whose packages are checked, and MCPB, whose bundles are only read for tools.
const (
	NPM  = "npm"
	PyPI = "pypi"
	MCPB = "mcpb"
)

// Package is a package as a listing names it.
type Package struct {
	// Registry is npm, pypi, oci, nuget, cargo, mcpb or whatever else the listing says.
	Registry string `json:"registry"`
	Name     string `json:"name"`
	Version  string `json:"version,omitempty"`
	// Pinned is set when the operator asks for Version to be checked instead of the latest release.
	Pinned bool `json:"pinned,omitempty"`
	// BaseURL is set when the package is on another host than its registry's public one.
	BaseURL string `json:"base_url,omitempty"`
	SHA256  string `json:"sha256,omitempty"`
}

// Remote is a hosted endpoint.
type Remote struct {
	// Type is streamable-http or sse.
	Type string `json:"type"`
	URL  string `json:"url"`
}
