package checks

import (
	"cmp"
	"reflect"
	"slices"

	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/facts"
)

const maxAffected = 20

func coveredRepository(s *facts.Server) *evidence.Repository {
	if s.Repository == nil || s.Repository.Address.Host == "" {
		return nil
	}
	covered := &evidence.Repository{URL: repoURL(&s.Repository.RepoRef)}
	if repo := s.Repository.GitHub.Value; repo != nil {
		covered.Commit, covered.Stars = repo.Commit, repo.Stars
	}
	return covered
}

func coveredPackages(s *facts.Server) []evidence.Release {
	var releases []evidence.Release
	for _, p := range s.Packages {
		covered := evidence.Release{Registry: p.Listed.Registry, Name: p.Listed.Name}
		if release := p.Release.Value; release != nil {
			covered.Version, covered.NamesServer = release.Version, slices.Contains(release.Servers, s.Name)
		}
		if p.IsImage() && p.Artifact.Read {
			covered.Version, covered.NamesServer = p.Version, p.Artifact.Server == s.Name
		}
		if p.Unchecked == facts.OtherHost {
			covered.BaseURL = p.Listed.BaseURL
		}
		affected := func(version string) {
			if version != covered.Version && len(covered.Affected) < maxAffected && !slices.Contains(covered.Affected, version) {
				covered.Affected = append(covered.Affected, version)
			}
		}
		for _, advisory := range *cmp.Or(p.Advisories.Value, new([]facts.Advisory)) {
			if advisory.Critical {
				affected(advisory.Version)
			}
		}
		for _, advisory := range catalog(&p) {
			for _, version := range slices.Backward(advisory.Versions) {
				if !dismissed(s.Decisions, advisory.Finding) {
					affected(version)
				}
			}
		}
		if !slices.ContainsFunc(releases, func(other evidence.Release) bool { return reflect.DeepEqual(other, covered) }) {
			releases = append(releases, covered)
		}
	}
	return releases
}

// bearing returns the decisions that had a part in a result.
func bearing(decisions []evidence.Decision, checks []evidence.Check) []evidence.Decision {
	var bore []evidence.Decision
	for _, d := range decisions {
		if d.Action == evidence.Withhold || d.Action == evidence.NoProbe || d.Action == evidence.Dismiss && holdsFinding(checks, d.Finding) {
			bore = append(bore, d)
		}
	}
	return bore
}

func holdsFinding(checks []evidence.Check, finding string) bool {
	return slices.ContainsFunc(checks, func(c evidence.Check) bool {
		return slices.ContainsFunc(c.Evidence, func(e evidence.Evidence) bool { return e.Finding == finding })
	})
}
