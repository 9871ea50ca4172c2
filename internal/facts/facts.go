// Package facts holds what collectors learn about a server and checks judge.
//
// Every fact is found, absent or unavailable. Absent data skips a check; unavailable data is our
// problem, never the server's.
package facts

import (
	"time"

	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/repourl"
)

// Fact is a value that was found, is absent (the zero Fact), or could not be had.
type Fact[T any] struct {
	Value  *T
	Outage *Outage
}

// Found returns a fact with a value.
func Found[T any](value T) Fact[T] { return Fact[T]{Value: &value} }

// Unavailable returns a fact that could not be had.
func Unavailable[T any](outage *Outage) Fact[T] { return Fact[T]{Outage: outage} }

// Outage says which service we could not ask, and why. It holds no address and no text of a reply.
type Outage struct {
	Service Service
	Cause   Cause
}

// Service names something that we ask.
type Service string

// The services.
const (
	Registry  Service = "registry"
	Pages     Service = "pages"
	GitHub    Service = "github"
	NPM       Service = "npm"
	PyPI      Service = "pypi"
	NuGet     Service = "nuget"
	Cargo     Service = "cargo"
	Images    Service = "oci"
	Archives  Service = "archives"
	Sigstore  Service = "sigstore"
	Scorecard Service = "scorecard"
	DepsDev   Service = "depsdev"
	OSV       Service = "osv"
	Endpoints Service = "endpoints"
)

// Cause is why a service could not be asked.
type Cause string

// The causes.
const (
	RateLimited Cause = "rate_limited"
	ServerError Cause = "server_error"
	Timeout     Cause = "timeout"
	Network     Cause = "network"
	Refused     Cause = "refused"
	BadReply    Cause = "bad_reply"
	NotReady    Cause = "not_ready"
)

// Server is all that the checks are given.
type Server struct {
	Name    string
	Listing evidence.Listing
	// Repository is the listing's, else a package's; nil when none is named.
	Repository *Repository
	Packages   []Package
	Endpoints  []Endpoint
	// ToolLists are the lists to judge: those read now, and the last seen of any that could not be.
	ToolLists []ToolList
	// Local is the README of a file or folder on the user's disk.
	Local *evidence.Readme
	// Gateway is set when the listing's namespace lists many other people's servers.
	Gateway bool
	// Owners are the GitHub accounts that could be its publisher, as far as they are known.
	Owners    []evidence.Owner
	Decisions []evidence.Decision
	Past      Past
}

// RepoRef is a repository as something names it.
type RepoRef struct {
	// Named is the address as it was given.
	Named string
	// Address is zero when Named cannot be parsed.
	Address repourl.Repo
	// GitHub is absent when the repository is elsewhere, missing or private.
	GitHub Fact[GitHubRepo]
}

// GitHubRepo is a repository as GitHub resolves it.
type GitHubRepo struct {
	ID int64
	// OwnerID is the id of the owning account, which outlasts its login. It is 0 if GitHub did not say.
	OwnerID int64
	// Organization is set when the owning account is one.
	Organization bool
	// FullName is owner/name in GitHub's spelling, after any rename.
	FullName string
	// Blocked is set when GitHub has disabled access. The other fields may then be empty.
	Blocked  bool
	Archived bool
	Fork     bool
	Stars    int
	// License is an SPDX id, NOASSERTION, or empty when GitHub detected none.
	License     string
	Commit      string
	CommittedAt time.Time
	ReleasedAt  time.Time
}

// Repository is the server's own repository.
type Repository struct {
	RepoRef
	// FromPackage is set when the listing names none and a package's metadata does.
	FromPackage bool
	Folder      string
	// LicenseFiles are the paths of the files that, by their name or their folder's, hold licence terms.
	LicenseFiles Fact[[]string]
	Readme       Fact[evidence.Readme]
	// Manifests holds what the server.json, package.json and pyproject.toml in Folder say.
	Manifests Fact[Manifests]
	Scorecard Fact[ScorecardResult]
}

// Manifests are the names that a repository claims as its own.
type Manifests struct {
	// Server is the name in its server.json.
	Server string
	// Packages are keyed as by ecosystem.Key.
	Packages []string
}

// ScorecardResult is an OpenSSF Scorecard result.
type ScorecardResult struct {
	// Score is out of 10, or -1 when inconclusive.
	Score  float64
	Date   time.Time
	Commit string
}

// ToolList is a list of tools with its origin.
type ToolList struct {
	evidence.ToolList
	Tools []evidence.Tool
	// Source is the public address of the list.
	Source string
	// Subject is the key of the package or endpoint that gave the list, and Release the version being checked.
	Subject, Release string
	// Earlier is set when the list could not be read now, so that the last one seen stands in.
	Earlier bool
	// Repeats is set when another of the server's lists is the very same, as over a second transport.
	Repeats bool
}
