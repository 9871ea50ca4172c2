// Package directory reads a site's index and decides which listing a package or address belongs to.
package directory

import (
	"cmp"
	"iter"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/mcpassay/mcpassay/audit/internal/launch"
	"github.com/mcpassay/mcpassay/evidence"
)

// Unknown is the verdict of a server that belongs to no listing.
const Unknown evidence.Verdict = "unknown"

// Claim is a listing's word that a package, image, repository or endpoint is its own.
type Claim struct {
	// Listing has the verdict that stands now.
	Listing *evidence.IndexEntry
	// Identity has the version that was checked, if any.
	Identity launch.Identity
	// Listed is the package's name or the endpoint's URL as the index spells it.
	Listed string
	// Affected are the package's other versions that have a critical advisory.
	Affected []string
	// proof is 0 when nothing but the listing says so. Of two proofs, the greater is the more specific.
	proof int
}

// Proven reports whether more than the listing's own word ties the thing to it.
func (c Claim) Proven() bool { return c.proof > 0 }

// Directory finds listings by what they name.
type Directory struct {
	claims []Claim
	byKey  map[string][]int
}

// New indexes the listings as they stand at the given time, since a copy of an index ages.
func New(index evidence.Index, now time.Time) *Directory {
	d := &Directory{byKey: map[string][]int{}}
	for _, entry := range index.Servers {
		entry.Verdict = standing(entry, now)
		for _, claim := range claims(&entry) {
			d.byKey[claim.Identity.Key] = append(d.byKey[claim.Identity.Key], len(d.claims))
			d.claims = append(d.claims, claim)
		}
	}
	return d
}

func standing(entry evidence.IndexEntry, now time.Time) evidence.Verdict {
	switch entry.Verdict {
	case evidence.VerdictPending, evidence.VerdictStale, evidence.VerdictDelisted:
	case evidence.VerdictVerified, evidence.VerdictNotVerified, evidence.VerdictInsufficientData:
		if entry.CheckedAt == nil || evidence.IsStale(*entry.CheckedAt, now) {
			return evidence.VerdictStale
		}
	default:
		return Unknown
	}
	return entry.Verdict
}

// Rank orders verdicts from not_verified, the worst, to verified. Those that say nothing rank as unknown.
func Rank(verdict evidence.Verdict) int {
	switch verdict {
	case evidence.VerdictNotVerified:
		return -1
	case evidence.VerdictInsufficientData:
		return 1
	case evidence.VerdictVerified:
		return 2
	}
	return 0
}

func claims(entry *evidence.IndexEntry) []Claim {
	var all []Claim
	for _, release := range entry.Packages {
		id, ok := launch.Package(release.Registry, release.Name, release.Version)
		if release.Registry == launch.OCI {
			id, ok = launch.Image(release.Name)
		}
		if !ok {
			continue
		}
		claim := Claim{Listing: entry, Identity: id, Listed: release.Name, Affected: release.Affected}
		if release.NamesServer {
			claim.proof = 1
		}
		all = append(all, claim)
	}
	// Anyone can name a famous repository, so only a confirmed link is a claim on it.
	if id, ok := launch.Repository(entry.Repository, ""); ok && entry.RepositoryLink == evidence.LinkConfirmed {
		all = append(all, Claim{Listing: entry, Identity: id, proof: 1})
	}
	for _, endpoint := range entry.Endpoints {
		// A template such as https://{host}/mcp has no key: it would claim everyone's address.
		if id := launch.URL(endpoint); id.Key != "" {
			all = append(all, Claim{Listing: entry, Identity: id, Listed: endpoint, proof: domainProof(entry, id.Address.Host)})
		}
	}
	return all
}

// domainProof is the length of the domain that the listing's namespace spells backwards, if host is in it.
func domainProof(entry *evidence.IndexEntry, host string) int {
	namespace, _, _ := strings.Cut(strings.ToLower(entry.Name), "/")
	labels := strings.Split(namespace, ".")
	slices.Reverse(labels)
	domain := strings.Join(labels, ".")
	if entry.Source == evidence.SourcePage || len(labels) < 2 || !strings.HasSuffix("."+host, "."+domain) {
		return 0
	}
	return len(domain)
}

// Owner returns the claim of the listing that id belongs to, or nil, and whether that is for want of proof.
// Among several, only a proven claim counts, so that a stranger can neither lend a mark nor take one away.
func (d *Directory) Owner(id launch.Identity) (owner *Claim, contested bool) {
	rivals := d.rivals(id)
	if len(rivals) == 0 {
		return nil, false
	}
	// Listings with equal proof have one owner, and the worst of their results stands.
	best := slices.MinFunc(rivals, func(a, b Claim) int {
		return cmp.Or(b.proof-a.proof, delisted(a)-delisted(b), len(b.Listing.Critical)-len(a.Listing.Critical),
			Rank(a.Listing.Verdict)-Rank(b.Listing.Verdict), strings.Compare(a.Listing.Name, b.Listing.Name))
	})
	// An impostor that has left the directory contests nothing.
	contested = slices.ContainsFunc(rivals, func(c Claim) bool { return c.Listing != best.Listing && delisted(c) == delisted(best) })
	if contested && !best.Proven() {
		return nil, true
	}
	return &best, false
}

// Empty reports whether no listing names anything.
func (d *Directory) Empty() bool { return len(d.claims) == 0 }

// Owned yields the claims whose listing is the owner of what they name.
func (d *Directory) Owned() iter.Seq[Claim] {
	return func(yield func(Claim) bool) {
		// Thousands of listings may name one address, so its owner is worked out once.
		owners := map[string]*Claim{}
		for _, claim := range d.claims {
			thing := claim.Identity.Key + "?" + claim.Identity.Address.Query.Encode()
			owner, known := owners[thing]
			if !known {
				owner, _ = d.Owner(claim.Identity)
				owners[thing] = owner
			}
			if owner != nil && owner.Listing == claim.Listing && !yield(claim) {
				return
			}
		}
	}
}

func delisted(c Claim) int {
	if c.Listing.Verdict == evidence.VerdictDelisted {
		return 1
	}
	return 0
}

// rivals returns the claims on id.
func (d *Directory) rivals(id launch.Identity) []Claim {
	var rivals []Claim
	for _, i := range d.byKey[id.Key] {
		if covers(d.claims[i].Identity.Address.Query, id.Address.Query) {
			rivals = append(rivals, d.claims[i])
		}
	}
	// Another registry may hand out any namespace, so its names prove nothing against the official one's.
	if id.Kind == launch.Remote && slices.ContainsFunc(rivals, func(c Claim) bool { return c.Listing.Source == evidence.SourceOfficial }) {
		for i := range rivals {
			if rivals[i].Listing.Source == evidence.SourceRegistry {
				rivals[i].proof = 0
			}
		}
	}
	return rivals
}

// covers reports whether a query has every fixed parameter of the listed one, by which a gateway may
// choose the server. Other parameters are the user's keys and options.
func covers(listed, query url.Values) bool {
	for name, values := range listed {
		if !strings.Contains(values[0], "{") && !slices.Equal(values, query[name]) {
			return false
		}
	}
	return true
}
