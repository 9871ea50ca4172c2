package carry

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/mcpassay/mcpassay/checks"
	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/analysis/injection"
	"github.com/mcpassay/mcpassay/internal/analysis/lookalike"
	"github.com/mcpassay/mcpassay/internal/analysis/toolsource"
	"github.com/mcpassay/mcpassay/internal/ecosystem"
	"github.com/mcpassay/mcpassay/internal/facts"
)

// revision is raised when a check or a collector changes what a server can be judged to be.
const revision = 1

// Rules identifies our rules. When it changes, every server is due and nothing read before is reused.
func Rules() string {
	return fmt.Sprintf("%d.%d.%d.%d.%s", checks.Method, revision, injection.Version, toolsource.Version, lookalike.Version())
}

// usable is what the last result saw, less whatever other rules made of it.
func usable(seen evidence.Seen) evidence.Seen {
	if seen.Rules != Rules() {
		seen.Readme, seen.Packages = nil, slices.Clone(seen.Packages)
		for i := range seen.Packages {
			seen.Packages[i].Archive, seen.Packages[i].Readme = "", nil
		}
	}
	return seen
}

// Known returns what the collector may take as read.
func Known(seen evidence.Seen) facts.Known {
	seen = usable(seen)
	known := facts.Known{Readme: seen.Readme, Packages: map[string]facts.KnownPackage{}}
	for _, p := range slices.Backward(seen.Packages) {
		known.Packages[ecosystem.Key(p.Registry, p.Name)] = facts.KnownPackage{Archive: p.Archive, Version: cmp.Or(p.Version, p.LastVersion)}
	}
	return known
}

// seenPackage returns what the last result saw of a package; it is zero for a new one.
func seenPackage(seen *evidence.Seen, p evidence.Package) evidence.SeenPackage {
	for _, before := range seen.Packages {
		if ecosystem.Key(before.Registry, before.Name) == originOf(p) {
			return before
		}
	}
	return evidence.SeenPackage{}
}

func originOf(p evidence.Package) string { return ecosystem.Key(p.Registry, p.Name) }

// nextSeen returns what the next run will compare. What could not be read now stays as it was last seen.
func nextSeen(s *facts.Server, last *evidence.Seen) evidence.Seen {
	seen := evidence.Seen{Rules: Rules()}
	if repo := s.Repository; repo != nil && repo.Address.OnGitHub() {
		seen.Repository, seen.Folder, seen.Readme = repo.Address.Path, repo.Folder, repo.Readme.Value
		if repo.GitHub.Outage != nil || repo.Readme.Outage != nil {
			seen.Readme = last.Readme
		}
	}
	for _, p := range s.Packages {
		before := seenPackage(last, p.Listed)
		now := evidence.SeenPackage{Registry: p.Listed.Registry, Name: p.Listed.Name}
		if release := p.Release.Value; release != nil {
			now.Version, now.ETag = release.Version, release.ETag
			now.Graph = p.Dependencies.Value != nil || p.Dependencies.Outage != nil && before.Graph && before.Version == release.Version
		} else {
			now.LastVersion = cmp.Or(before.Version, before.LastVersion)
		}
		if read := p.Archive.Value; read != nil {
			now.Archive, now.Unread, now.Readme = read.Digest, read.Unread, read.Readme
		}
		switch {
		case p.Release.Outage != nil && before.Name != "":
			seen.Packages = append(seen.Packages, before)
		case p.Unchecked == "" || now.Archive != "":
			seen.Packages = append(seen.Packages, now)
		}
	}
	for _, e := range s.Endpoints {
		if e.Answers() || e.Outage != nil && slices.Contains(last.Answered, e.URL) {
			seen.Answered = append(seen.Answered, e.URL)
		}
	}
	return seen
}
