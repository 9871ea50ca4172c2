package subject

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/ecosystem"
	"github.com/mcpassay/mcpassay/internal/repourl"
)

// Named returns a bare claim for each subject that a listing names, with the proof that the listing and
// its result show by themselves. Whether a package is its own takes more facts. result may be nil.
func Named(name string, l *evidence.Listing, result *evidence.Result, now time.Time) []evidence.Claim {
	var claims []evidence.Claim
	taken := map[string]bool{"": true}
	add := func(kind, key, spelling string, proof evidence.Proof) {
		if !taken[key] && (kind != Git || proof != "" || l.Operator) {
			taken[key] = true
			claims = append(claims, evidence.Claim{
				Subject: key, Kind: kind, Name: spelling, Since: now, Published: l.Published, Proof: proof, Owned: Proved(proof), Operator: l.Operator,
			})
		}
	}
	result = cmp.Or(result, &evidence.Result{})
	listed, _ := repourl.Parse(l.Repository)
	repo, hasRepo := repourl.Parse(cmp.Or(result.Repository, &evidence.Repository{URL: l.Repository}).URL)
	var linked evidence.Proof
	if result.RepositoryLink == evidence.LinkConfirmed {
		linked = evidence.ProofLink
	}

	for _, p := range l.Packages {
		var proof evidence.Proof
		if from, _ := repourl.Parse(p.Name); p.Registry == evidence.MCPB && isAsset(p.Name) && (from.Key() == repo.Key() || from.Key() == listed.Key()) {
			proof = linked
		}
		if isPublic(p, result) {
			add(p.Registry, OfPackage(p.Registry, p.Name), p.Name, proof)
		}
	}
	for _, remote := range l.Remotes {
		add(Remote, OfEndpoint(remote.URL), remote.URL, domainProof(name, l.Source, remote.URL))
	}
	// Anyone can name a famous repository, so without proof that is no claim at all.
	if hasRepo && l.Source != evidence.SourcePackage {
		add(Git, OfRepository(repo, cmp.Or(l.Subfolder, listed.Folder)), repo.URL(), linked)
	}
	return claims
}

// Proved reports whether a proof holds whatever other listings there are.
func Proved(proof evidence.Proof) bool { return proof != "" && proof != evidence.ProofRegistry }

var assetPath = regexp.MustCompile(`^https://[^/]+/[^/]+/[^/]+/releases/(download/[^?#]+|latest/download/[^/?#]+)$`)

func isAsset(address string) bool {
	return assetPath.MatchString(address) && !strings.Contains(address, "..")
}

// isPublic reports whether a package is the public one of its name. Only the crawler knows the operator's
// mirror, so its word is taken where there is a result.
func isPublic(p evidence.Package, result *evidence.Result) bool {
	if p.Registry == OCI {
		return ecosystem.ParseImage(p.Name).IsOn(p.BaseURL)
	}
	e := ecosystem.Of(p.Registry)
	return e == nil || e.IsPublic(p.BaseURL, "") || slices.ContainsFunc(result.Packages, func(r evidence.Release) bool {
		return r.Registry == p.Registry && r.Name == p.Name && r.BaseURL == "" && (r.Version != "" || len(r.Affected) > 0)
	})
}

// domainProof applies when an endpoint's host is in the domain that the listing's namespace spells backwards.
func domainProof(name string, source evidence.ListingSource, endpoint string) evidence.Proof {
	domain := Spelt(name)
	switch address, _ := ParseAddress(endpoint); {
	case source == evidence.SourcePage, !strings.Contains(domain, "."), !Within(address.Hostname, domain):
		return ""
	case source == evidence.SourceOfficial:
		return evidence.ProofDomain
	}
	return evidence.ProofRegistry
}

// Reaches reports whether a decision on a listing holds for the subject of one of its claims. A withhold
// does for what the listing owns or owned. A dismissal does for the subject whose finding it is: where
// several have that finding, as with a shared dependency, not for a stranger's that the listing named later.
func Reaches(d evidence.Decision, claims []evidence.Claim, i int) bool {
	has := func(c evidence.Claim) bool {
		return slices.ContainsFunc(c.Findings, func(f evidence.Finding) bool { return f.ID == d.Finding }) ||
			slices.ContainsFunc(c.Advisories, func(a evidence.Advisory) bool { return a.Finding == d.Finding })
	}
	switch c := claims[i]; {
	case d.Subject != "":
		return d.Subject == c.Subject
	case d.Action == evidence.Withhold:
		return c.Owned
	case d.Action != evidence.Dismiss || !has(c):
		return false
	}
	return claims[i].Owned || !slices.ContainsFunc(claims, func(other evidence.Claim) bool { return other.Since.Before(claims[i].Since) && has(other) })
}

// Claims returns a record's claims. A record that holds none, as none of the first release does, has
// them worked out from its results.
func Claims(r *evidence.Record) []evidence.Claim {
	if r.Subjects != nil {
		return r.Subjects
	}
	return fromResults(r)
}
