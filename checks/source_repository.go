package checks

import (
	"slices"
	"time"

	"github.com/mcpassay/mcpassay/internal/facts"
)

func sourceRepository(s *facts.Server, _ time.Time) []observation {
	all := findRepository(s).alone()
	if s.Repository != nil && readable(&s.Repository.RepoRef) && s.Repository.GitHub.Value.Archived {
		all = append(all, observe(noted, "repository_archived", repoURL(&s.Repository.RepoRef)))
	}
	if s.Listing.Deprecated {
		all = append(all, observe(noted, "listing_deprecated", s.Listing.SourceURL, "quote", s.Listing.StatusMessage))
	}
	return all
}

func findRepository(s *facts.Server) observation {
	if outage := repositoryOutage(s); outage != nil {
		return unavailable(outage)
	}
	if s.Repository == nil {
		if len(s.Packages) == 0 {
			return observe(skipped, "repository_none", s.Listing.SourceURL)
		}
		if hasUnreadImage(s) || slices.ContainsFunc(s.Packages, isClosedImage) || s.Listing.Source == "" && s.Packages[0].IsImage() {
			return observe(skipped, "repository_not_in_image", s.Listing.SourceURL)
		}
		if i := slices.IndexFunc(s.Packages, isUnasked); i >= 0 {
			return observe(lapsed, facts.CrowdedOut, "", "package", s.Packages[i].Listed.Name)
		}
		return observe(failed, "repository_not_linked", s.Listing.SourceURL)
	}
	ref := &s.Repository.RepoRef
	switch url := repoURL(ref); {
	case ref.Address.Host == "":
		return observe(skipped, "repository_unparsed", s.Listing.SourceURL, "quote", ref.Named)
	case !ref.Address.OnGitHub():
		return observe(skipped, "repository_elsewhere", url, "host", ref.Address.Host)
	case ref.GitHub.Value == nil:
		return observe(failed, "repository_missing", url, "repository", ref.Address.Path)
	case ref.GitHub.Value.Blocked:
		return observe(failed, "repository_blocked", url, "repository", ref.Address.Path)
	case s.Repository.Manifests.Outage != nil:
		// The repository link depends on them, and must not be recorded on half the facts.
		return unavailable(s.Repository.Manifests.Outage)
	case s.Repository.FromPackage:
		return observe(passed, "repository_from_package", url, "repository", ref.GitHub.Value.FullName)
	default:
		return observe(passed, "repository_public", url, "repository", ref.GitHub.Value.FullName)
	}
}
