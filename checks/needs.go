package checks

import (
	"time"

	"github.com/mcpassay/mcpassay/internal/facts"
)

const day = 24 * time.Hour

// need is what a check examines.
type need int

const (
	someText need = iota
	aRepository
	aPackage
	anEndpoint
)

// withRepository judges the server's repository if GitHub let us read it.
func withRepository(s *facts.Server, judge func(repo *facts.GitHubRepo, url string) []observation) []observation {
	if outage := repositoryOutage(s); outage != nil {
		return unavailable(outage).alone()
	}
	if s.Repository == nil || !readable(&s.Repository.RepoRef) {
		return observe(skipped, "no_readable_repository", "").alone()
	}
	return judge(s.Repository.GitHub.Value, repoURL(&s.Repository.RepoRef))
}

// repositoryOutage is what keeps us from the repository: GitHub, or the registry of a package that may name it.
func repositoryOutage(s *facts.Server) *facts.Outage {
	if s.Repository != nil {
		return s.Repository.GitHub.Outage
	}
	for _, p := range s.Packages {
		if p.Release.Outage != nil {
			return p.Release.Outage
		}
	}
	return nil
}

func readable(ref *facts.RepoRef) bool { return ref.GitHub.Value != nil && !ref.GitHub.Value.Blocked }

// repoURL prefers GitHub's own spelling.
func repoURL(ref *facts.RepoRef) string {
	address := ref.Address
	if readable(ref) {
		address.Path = ref.GitHub.Value.FullName
	}
	return address.URL()
}

// withPackages judges each package that its registry answered for, whether it exists or not.
// judgeArtifact takes the images and bundles.
func withPackages(s *facts.Server, judgeArtifact, judge func(p *facts.Package) []observation) []observation {
	if len(s.Packages) == 0 {
		return observe(skipped, "no_package", "").alone()
	}
	var all []observation
	for i := range s.Packages {
		switch p := &s.Packages[i]; {
		case p.Artifact != nil:
			all = append(all, judgeArtifact(p)...)
		case isUnasked(*p):
			all = append(all, observe(lapsed, p.Unchecked, "", "package", p.Listed.Name))
		case p.Unchecked != "":
			all = append(all, observe(skipped, p.Unchecked, "", "registry", p.Listed.Registry, "package", p.Listed.Name))
		case p.Release.Outage != nil:
			all = append(all, unavailable(p.Release.Outage))
		default:
			all = append(all, judge(p)...)
		}
	}
	return all
}

// isUnasked reports whether a listing left no room to look a package up at all.
func isUnasked(p facts.Package) bool { return p.Unchecked == facts.CrowdedOut }

func crowdedOut(p *facts.Package) bool {
	return p.Archive.Value != nil && p.Archive.Value.Unread == facts.ArchiveCrowdedOut
}

func noRelease(p *facts.Package) observation {
	return observe(skipped, "no_release", "", "package", p.Listed.Name)
}

func date(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.UTC().Format(time.DateOnly)
}
