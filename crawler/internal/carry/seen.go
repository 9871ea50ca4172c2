package carry

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/mcpassay/mcpassay/checks"
	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/analysis/injection"
	"github.com/mcpassay/mcpassay/internal/analysis/lookalike"
	"github.com/mcpassay/mcpassay/internal/analysis/toolsource"
	"github.com/mcpassay/mcpassay/internal/ecosystem"
	"github.com/mcpassay/mcpassay/internal/facts"
	"github.com/mcpassay/mcpassay/internal/subject"
)

// revision is raised when a check or a collector changes what a server can be judged to be.
const revision = 3

// maxAccountRepositories caps the repositories that are remembered as a namespace's.
const maxAccountRepositories = 16

// Rules identifies our rules. A result under other rules is checked again.
func Rules() string {
	return fmt.Sprintf("%d.%d.%d.%d.%s", checks.Method, revision, injection.Version, toolsource.Version, lookalike.Version())
}

// usable is what the last result saw, less what other rules made of it. Only the rules for text and for
// source decide what reading gives, so a change of the others downloads nothing again.
func usable(seen evidence.Seen) evidence.Seen {
	var method, rev, text, source int
	_, _ = fmt.Sscanf(seen.Rules, "%d.%d.%d.%d", &method, &rev, &text, &source) // what is not read is 0, and differs
	if text != injection.Version {
		seen.Readme = nil
	}
	if text != injection.Version || source != toolsource.Version {
		seen.Packages = slices.Clone(seen.Packages)
		for i := range seen.Packages {
			seen.Packages[i].Archive, seen.Packages[i].Readme = "", nil
		}
	}
	return seen
}

// Known returns what the collector may take as read, and what it must look for.
func (m *Memory) Known(seen evidence.Seen, waited bool) facts.Known {
	seen = usable(seen)
	known := facts.Known{Readme: seen.Readme, Packages: map[string]facts.KnownPackage{}, Waited: waited, Sought: m.sought, Suspects: m.suspects, Owners: m.owners}
	known.SignInFresh = m.signIns.fresh
	for _, p := range slices.Backward(seen.Packages) {
		key := ecosystem.Key(p.Registry, p.Name)
		if p.Artifact != nil {
			known.Artifacts = append(known.Artifacts, p)
		}
		// A finding that has come to light in an earlier release must be looked for in this one.
		if slices.ContainsFunc(m.bearing(p.Registry, key, p.Version), func(f evidence.Finding) bool { return f.Version != "" && f.Version != p.Version }) {
			p.Archive = ""
		}
		known.Packages[key] = facts.KnownPackage{
			Archive: p.Archive, Version: cmp.Or(p.Version, p.LastVersion), Locks: p.Locks, Lineage: facts.Lineage{Released: p.Released, AttestedBefore: p.AttestedBefore},
		}
	}
	return known
}

// seenPackage returns what the last result saw of a package; it is zero for a new one.
func seenPackage(seen *evidence.Seen, p *facts.Package) evidence.SeenPackage {
	key := p.Subject()
	for _, before := range seen.Packages {
		if before.Registry == p.Listed.Registry && ecosystem.Key(before.Registry, before.Name) == key {
			return before
		}
	}
	return evidence.SeenPackage{}
}

// fillArchives supplies what the archives that were not downloaded gave.
func fillArchives(s *facts.Server, seen *evidence.Seen) {
	for i := range s.Packages {
		p := &s.Packages[i]
		switch archive, before := p.Archive.Value, seenPackage(seen, p); {
		case archive == nil:
		case archive.Reused:
			p.Archive = facts.Found(facts.Archive{Digest: archive.Digest, Reused: true, Unread: before.Unread, Readme: before.Readme})
		case archive.Unread == facts.ArchiveUnavailable && p.Release.Value != nil && before.Version != "" && before.Unread != facts.ArchiveUnavailable:
			// The registry served this package before, so this is its lapse.
			p.Archive = facts.Unavailable[facts.Archive](&facts.Outage{Service: facts.Archives, Cause: facts.Refused})
		}
	}
}

// nextSeen returns what the next run will compare. What could not be read now stays as it was last seen.
// cut holds the origins whose tools could not all be stored.
func nextSeen(s *facts.Server, last *evidence.Seen, cut map[string]bool, now time.Time) evidence.Seen {
	seen := evidence.Seen{Rules: Rules(), Account: nextAccount(s, now), Owners: s.Owners}
	if repo := s.Repository; repo != nil && repo.Address.OnGitHub() {
		seen.Repository, seen.Folder, seen.Readme = repo.Address.Path, repo.Folder, repo.Readme.Value
		if repo.GitHub.Outage != nil || repo.Readme.Outage != nil {
			seen.Readme = last.Readme
		}
	}
	for _, p := range s.Packages {
		before := seenPackage(last, &p)
		next := nextPackage(&p, before, cut[p.Subject()])
		switch {
		case p.Artifact != nil && p.Artifact.Absent != facts.ArtifactCrowdedOut:
			seenArtifact(&next, &p)
			seen.Packages = append(seen.Packages, next)
		case p.Release.Outage != nil && before.Name != "":
			seen.Packages = append(seen.Packages, before)
		case p.Unchecked == "" || next.Archive != "":
			seen.Packages = append(seen.Packages, next)
		}
	}
	for _, e := range s.Endpoints {
		if e.Answers() || e.Outage != nil && slices.Contains(last.Answered, e.URL) {
			seen.Answered = append(seen.Answered, e.URL)
		}
	}
	return seen
}

func nextPackage(p *facts.Package, before evidence.SeenPackage, cut bool) evidence.SeenPackage {
	next := evidence.SeenPackage{Registry: p.Listed.Registry, Name: p.Listed.Name}
	if release := p.Release.Value; release != nil {
		next.Version, next.ETag, next.Locks = release.Version, release.ETag, before.Locks
	} else {
		next.LastVersion = cmp.Or(before.Version, before.LastVersion)
	}
	if lineage := p.Lineage.Value; lineage != nil {
		next.Released, next.AttestedBefore = lineage.Released.UTC(), lineage.AttestedBefore
	}
	if read := p.Archive.Value; read != nil {
		if next.Unread, next.Readme = read.Unread, read.Readme; read.Unread == "" {
			next.Locks = len(read.Locked) > 0 || read.LockedCut
		}
		// An archive is reused only if the record holds all that it gave, so that next week's checks are this week's.
		if !cut && !next.Locks && !read.Cut {
			next.Archive = read.Digest
		}
	}
	return next
}

// nextAccount keeps the account that the namespace first stood for, and adds the repositories seen in it now.
func nextAccount(s *facts.Server, now time.Time) *evidence.Account {
	account := s.Past.Account
	var refs []*facts.RepoRef
	if s.Repository != nil {
		refs = append(refs, &s.Repository.RepoRef)
	}
	for _, p := range s.Packages {
		refs = append(refs, p.Repository)
	}
	for _, ref := range refs {
		if ref == nil || !s.InNamespace(ref) || slices.Contains(account.Repositories, ref.GitHub.Value.ID) {
			continue
		}
		if account.ID == 0 {
			account.ID, account.Since = ref.GitHub.Value.OwnerID, now
		}
		account.Repositories = append([]int64{ref.GitHub.Value.ID}, account.Repositories[:min(len(account.Repositories), maxAccountRepositories-1)]...)
	}
	if owner, _ := s.Owner(subject.LoginOf(s.Name, s.Listing.Source)); account.ID == 0 && owner.ID != 0 {
		account.ID, account.Since = owner.ID, now
	}
	if account.ID == 0 && len(account.Repositories) == 0 {
		return nil
	}
	return &account
}
