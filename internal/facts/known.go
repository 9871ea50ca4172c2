package facts

import (
	"slices"
	"strings"
	"time"

	"github.com/mcpassay/mcpassay/evidence"
)

// Known is what a collector is told of earlier runs: what it need not fetch again, and what to look for.
type Known struct {
	// Readme stands for the repository's while its blob id holds.
	Readme *evidence.Readme
	// Packages are keyed as by ecosystem.Key.
	Packages map[string]KnownPackage
	// Artifacts are the images and bundles, each with its Artifact set.
	Artifacts []evidence.SeenPackage
	// Sought returns the passages that were found in a package's tools, to be looked for in every file of
	// a release. It may be nil.
	Sought func(key string) []string
	// Suspects returns the dependencies, as name and version, for which a package stands accused. It may be nil.
	Suspects func(key string) [][2]string
	// SignInFresh tells that an endpoint's OAuth metadata need not be asked for yet. It may be nil.
	SignInFresh func(endpoint string, now time.Time) bool
	// Owners are by login. The map is shared, and must not be changed.
	Owners map[string]evidence.Owner
	// Waited is set when the server has waited long enough for a late dependency graph.
	Waited bool
}

// GraphWait is how long a late dependency graph is waited for, less half a day for a cron's drift.
const GraphWait = 60 * time.Hour

// KnownPackage is what is known of one package.
type KnownPackage struct {
	// Archive is the digest of an archive whose tools the record holds.
	Archive string
	// Version is the last release that was checked.
	Version string
	// Locks is set when its last archive fixed its dependencies.
	Locks bool
	// Lineage is that of Version. It is zero if that could not be had.
	Lineage Lineage
}

// Past is what the checks are told of earlier runs.
type Past struct {
	// Account is what the listing's io.github namespace has stood for.
	Account evidence.Account
	// Proofs are those of the packages at the last look, by subject. They hold while there is nothing newer to go by.
	Proofs map[string]evidence.Proof
	// Standing are the subjects' own findings that could not be looked for again, by subject.
	Standing map[string][]evidence.Finding

	// Link, LinkBasis and Publisher are the last result's, if that covered the same things. They hold while an outage hides what decides them.
	Link      evidence.Link
	LinkBasis string
	Publisher *evidence.Publisher
	// Signals are the last result's, each with the date when it was seen.
	Signals []evidence.Signal

	// Checks are those of the last result. A check that cannot look keeps their findings.
	Checks []evidence.Check
	// Waived are the services that are not waited for. Where one is down, a check takes its last outcome
	// if Stands has the date of that, and is otherwise skipped.
	Waived []Service
	Stands map[string]time.Time
	// Marked is set when the server has the mark, for the same packages and endpoints. An outage can leave it that, and give it to no other.
	Marked bool
}

// InNamespace reports whether a repository belongs to the GitHub account that the listing's namespace
// proves, or did until it was transferred.
func (s *Server) InNamespace(ref *RepoRef) bool {
	repo := ref.GitHub.Value
	if s.Listing.Source != evidence.SourceOfficial || repo == nil || repo.Blocked {
		return false
	}
	namespace, _, _ := strings.Cut(s.Name, "/")
	login, _, _ := strings.Cut(repo.FullName, "/")
	account := s.Past.Account
	return slices.Contains(account.Repositories, repo.ID) ||
		strings.EqualFold(namespace, "io.github."+login) && (account.ID == 0 || account.ID == repo.OwnerID)
}
