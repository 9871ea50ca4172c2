package checks

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/ecosystem"
	"github.com/mcpassay/mcpassay/internal/facts"
)

// sameness is whether two names are one repository.
type sameness int

const (
	undecided sameness = iota
	same
	different
)

// compare decides by GitHub's id, so that spelling, case and renames do not matter.
// What cannot be parsed or resolved is undecided, never different.
func compare(a, b *facts.RepoRef) sameness {
	for _, ref := range []*facts.RepoRef{a, b} {
		if ref.Address.Host == "" || ref.Address.OnGitHub() && !readable(ref) {
			return undecided
		}
	}
	if a.Address.Key() == b.Address.Key() || readable(a) && readable(b) && a.GitHub.Value.ID == b.GitHub.Value.ID {
		return same
	}
	return different
}

// packageSameness compares the listing's repository with the one in a package's metadata. An image's label
// contradicts nothing, since it may be its base image's.
func packageSameness(s *facts.Server, p *facts.Package) sameness {
	if s.Repository == nil || s.Repository.FromPackage || p.Repository == nil || p.IsImage() {
		return undecided
	}
	return compare(&s.Repository.RepoRef, namedRepository(s, p))
}

// namedRepository returns the repository of a package's metadata that is held against the listing's: of several
// that may be its source, the one that matches, or else one that could not be looked up and so might.
func namedRepository(s *facts.Server, p *facts.Package) *facts.RepoRef {
	named := p.Repository
	if s.Repository == nil {
		return named
	}
	for _, sibling := range p.Siblings {
		if compare(&s.Repository.RepoRef, named) != same && (compare(&s.Repository.RepoRef, sibling) == same || sibling.GitHub.Outage != nil) {
			named = sibling
		}
	}
	return named
}

// provenanceSameness compares the server's repository with the one that built a package. A bare
// signature from another repository contradicts nothing: it says who approved an image, not who built it.
func provenanceSameness(s *facts.Server, p *facts.Package) sameness {
	found := signerSameness(s, p)
	if found == different && p.Artifact != nil && p.Artifact.Best().Bare {
		return undecided
	}
	return found
}

func signerSameness(s *facts.Server, p *facts.Package) sameness {
	if s.Repository == nil || p.ProvenanceRepository == nil {
		return undecided
	}
	own, builder := &s.Repository.RepoRef, p.ProvenanceRepository
	byName := compare(own, builder)
	// The certificate holds the name at build time, which may since have gone or passed to another; its id has not.
	id := p.Provenance.Value.RepositoryID
	switch {
	case id == "" || !readable(own) || !builder.Address.OnGitHub():
		return byName
	case id == strconv.FormatInt(own.GitHub.Value.ID, 10):
		return same
	case byName == undecided && builder.GitHub.Outage == nil:
		return different
	}
	return byName
}

// linkStands reports whether an outage hides what decides the link, so that the last one holds.
func linkStands(s *facts.Server) bool {
	hidden := repositoryOutage(s) != nil || s.Repository != nil && s.Repository.Manifests.Outage != nil || slices.ContainsFunc(s.Packages, func(p facts.Package) bool {
		return cmp.Or(p.Release.Outage, p.Provenance.Outage, cmp.Or(namedRepository(s, &p), &facts.RepoRef{}).GitHub.Outage) != nil
	})
	return hidden && s.Past.Link != "" || s.Past.LinkBasis == "provenance" && hasUnreadImage(s)
}

// repositoryLink says whether the repository is known to be the server's own, and on what basis.
func repositoryLink(s *facts.Server) (evidence.Link, string) {
	anyPackage := func(test func(p *facts.Package) bool) bool {
		return slices.ContainsFunc(s.Packages, func(p facts.Package) bool { return test(&p) })
	}
	if linkStands(s) {
		return s.Past.Link, s.Past.LinkBasis
	}
	if s.Repository == nil {
		return evidence.LinkUnconfirmed, ""
	}
	claims := cmp.Or(s.Repository.Manifests.Value, &facts.Manifests{})
	attested := func(p *facts.Package) bool { return provenanceSameness(s, p) == same && !mayBeCopy(s, p) }
	// A package's metadata ties it to nothing, since anyone can name a famous repository there.
	tied := func(p *facts.Package) bool {
		return attested(p) || p.Unchecked != facts.OtherHost && slices.Contains(claims.Packages, ecosystem.Key(p.Listed.Registry, p.Listed.Name))
	}
	allOwnAndTied := len(s.Packages) > 0 && !anyPackage(func(p *facts.Package) bool {
		return !tied(p) || ownership(s, p) == "" && !vouchedFor(s) && s.Listing.Source != evidence.SourcePage && s.Listing.Source != evidence.SourcePackage
	})
	switch {
	case anyPackage(func(p *facts.Package) bool { return provenanceSameness(s, p) == different }):
		return evidence.LinkContradicted, "provenance"
	case anyPackage(func(p *facts.Package) bool { return packageSameness(s, p) == different }):
		return evidence.LinkContradicted, "package"
	case allOwnAndTied && anyPackage(attested):
		return evidence.LinkConfirmed, "provenance"
	case s.InNamespace(&s.Repository.RepoRef):
		return evidence.LinkConfirmed, "namespace"
	// The listing of a link page is made from the repository's own server.json, whatever name that gives.
	case allOwnAndTied, claims.Server == s.Name, claims.Server != "" && s.Listing.Source == evidence.SourcePage:
		return evidence.LinkConfirmed, "manifest"
	}
	return evidence.LinkUnconfirmed, ""
}

// ownership returns what shows that a package is the listing's own, if anything does.
func ownership(s *facts.Server, p *facts.Package) evidence.Proof {
	switch release := p.Release.Value; {
	case p.IsImage():
		return imageOwnership(s, p)
	case p.Unchecked != "", s.Listing.Source == evidence.SourcePackage:
	case release == nil:
		return s.Past.Proofs[p.Subject()]
	case slices.Contains(release.Servers, s.Name):
		return evidence.ProofName
	case len(release.Servers) > 0, p.Repository == nil:
	case p.Repository.GitHub.Outage != nil && s.Past.Proofs[p.Subject()] == evidence.ProofNamespace, s.InNamespace(p.Repository):
		return evidence.ProofNamespace
	}
	return ""
}

// vouchedFor reports whether a listing is the operator's or the user's own, and so no stranger's claim.
func vouchedFor(s *facts.Server) bool { return s.Listing.Operator || s.Listing.Source == "" }
