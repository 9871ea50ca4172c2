package checks

import (
	"slices"
	"strconv"
	"strings"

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

// packageSameness compares the listing's repository with the one in a package's metadata.
func packageSameness(s *facts.Server, p *facts.Package) sameness {
	if s.Repository == nil || s.Repository.FromPackage || p.Repository == nil {
		return undecided
	}
	return compare(&s.Repository.RepoRef, p.Repository)
}

// provenanceSameness compares the server's repository with the one that built a package.
func provenanceSameness(s *facts.Server, p *facts.Package) sameness {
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

// repositoryLink says whether the repository is known to be the server's own, and on what basis.
func repositoryLink(s *facts.Server) (evidence.Link, string) {
	anyPackage := func(test func(*facts.Server, *facts.Package) sameness, want sameness) bool {
		return slices.ContainsFunc(s.Packages, func(p facts.Package) bool { return test(s, &p) == want })
	}
	switch {
	case s.Repository == nil:
	case anyPackage(provenanceSameness, different):
		return evidence.LinkContradicted, "provenance"
	case anyPackage(packageSameness, different):
		return evidence.LinkContradicted, "package"
	case anyPackage(provenanceSameness, same):
		return evidence.LinkConfirmed, "provenance"
	case ownsNamespace(s):
		return evidence.LinkConfirmed, "namespace"
	case claimedByManifest(s):
		return evidence.LinkConfirmed, "manifest"
	}
	return evidence.LinkUnconfirmed, ""
}

func ownsNamespace(s *facts.Server) bool {
	if s.Listing.Source != evidence.SourceOfficial || !readable(&s.Repository.RepoRef) {
		return false
	}
	namespace, _, _ := strings.Cut(s.Name, "/")
	owner, _, _ := strings.Cut(s.Repository.GitHub.Value.FullName, "/")
	return strings.EqualFold(namespace, "io.github."+owner)
}

func claimedByManifest(s *facts.Server) bool {
	claims := s.Repository.Manifests.Value
	return claims != nil && (slices.Contains(claims.Servers, s.Name) || slices.ContainsFunc(s.Packages, func(p facts.Package) bool {
		return slices.Contains(claims.Packages, ecosystem.Key(p.Listed.Registry, p.Listed.Name))
	}))
}
