package sim

import (
	"cmp"
	"crypto/sha1"
	"fmt"
	"hash/crc32"
	"path"
	"strconv"
	"strings"
	"time"

	"github.com/mcpassay/mcpassay/internal/sim/sigsim"
)

// Repo is a GitHub repository.
type Repo struct {
	// Path is owner/name, and Former holds the names that redirect to it.
	Path   string
	Former []string
	// RepoID and OwnerID are the numeric ids of the repository and its account; 0 derives one from the name.
	RepoID, OwnerID int64

	Private, Blocked, Archived, Fork bool
	// AllowList makes GitHub refuse every request that carries a token.
	AllowList bool
	// Breaks is how every GraphQL query that names the repository fails.
	Breaks QueryFault

	Stars   int
	License string
	// Committed is zero for an empty repository.
	Committed, Released time.Time
	// Files are keyed by path.
	Files map[string]string
	// Scorecard is 0 for no result.
	Scorecard float64

	Assets       []*Asset
	Attestations []*Attestation
}

// ID is the repository's numeric id, which a rename does not change.
func (r *Repo) ID() int64 {
	first := append(r.Former[:len(r.Former):len(r.Former)], r.Path)[0]
	return cmp.Or(r.RepoID, numericID(first))
}

func (r *Repo) ownerID() int64 { return cmp.Or(r.OwnerID, numericID(path.Dir(r.Path))) }

func numericID(name string) int64 {
	return 1 + int64(crc32.ChecksumIEEE([]byte(strings.ToLower(name))))
}

// URL is the repository's address.
func (r *Repo) URL() string { return "https://github.com/" + r.Path }

// Build is a build in the repository's own workflow.
func (r *Repo) Build() *sigsim.Build {
	return &sigsim.Build{Repository: r.URL(), RepositoryID: strconv.FormatInt(r.ID(), 10), Commit: r.commit()}
}

func (r *Repo) commit() string { return objectID(r.Path + r.Committed.String()) }

func objectID(content string) string { return fmt.Sprintf("%x", sha1.Sum([]byte(content))) }
