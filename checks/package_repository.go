package checks

import (
	"time"

	"github.com/mcpassay/mcpassay/internal/facts"
)

func packageRepository(s *facts.Server, now time.Time) []observation {
	return withPackages(s, onArtifact(s, now, artifactRepository), func(p *facts.Package) []observation {
		all := matchRepository(s, p).alone()
		if p.Release.Value != nil && p.Release.Value.Deprecated {
			all = append(all, observe(noted, "package_deprecated", p.Page, "package", p.Listed.Name))
		}
		return all
	})
}

func matchRepository(s *facts.Server, p *facts.Package) observation {
	name := p.Listed.Name
	switch {
	case p.Release.Value == nil && p.Listed.Pinned:
		return observe(failed, "package_version_missing", p.Page, "package", name, "version", p.Listed.Version)
	case p.Release.Value == nil:
		return observe(failed, "package_missing", p.Page, "package", name)
	case p.Repository == nil:
		return observe(skipped, "package_names_no_repository", p.Page, "package", name)
	}
	return compareRepositories(s, p)
}

// compareRepositories judges the repository that a package names against the listing's.
func compareRepositories(s *facts.Server, p *facts.Package) observation {
	name, named := p.Listed.Name, namedRepository(s, p)
	switch {
	case s.Repository == nil || s.Repository.FromPackage:
		return observe(skipped, "listing_names_no_repository", s.Listing.SourceURL)
	case s.Repository.GitHub.Outage != nil:
		return unavailable(s.Repository.GitHub.Outage)
	case named.GitHub.Outage != nil:
		return unavailable(named.GitHub.Outage)
	}
	switch compare(&s.Repository.RepoRef, named) {
	case same:
		return observe(passed, "package_matches", p.Page, "package", name)
	case different:
		return observe(failed, "package_other_repository", p.Page, "package", name, "other", repoURL(named), "repository", repoURL(&s.Repository.RepoRef))
	default:
		return observe(skipped, "package_not_comparable", p.Page, "package", name, "quote", named.Named)
	}
}
