package checks

import (
	"slices"
	"time"

	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/facts"
)

// artifactUnread marks a check that might have failed, had an image or a bundle's release been read.
const artifactUnread = "artifact_unread"

// unexamined says why the checks of names and advisories leave an image or a bundle out.
func unexamined(code string) func(*facts.Package) []observation {
	return func(p *facts.Package) []observation {
		return observe(skipped, code, "", "package", p.Listed.Name).alone()
	}
}

func outageOf(r rank, code string, p *facts.Package, outage *facts.Outage, args ...string) observation {
	return observe(r, code, "", append(args, "package", p.Listed.Name, "service", string(outage.Service), "cause", string(outage.Cause))...)
}

// onArtifact judges an image or a bundle as far as it is known. One that is not the listing's own earns it
// nothing: no points, and none of the coverage that a failure would add.
func onArtifact(s *facts.Server, now time.Time, judge func(*facts.Server, *facts.Package) observation) func(*facts.Package) []observation {
	return func(p *facts.Package) []observation {
		a := p.Artifact
		if a.Absent == facts.ArtifactCrowdedOut {
			return observe(lapsed, a.Absent, "", "package", p.Listed.Name).alone()
		}
		o := judge(s, p)
		if own := isOwnArtifact(s, p); !own && o.rank == passed {
			o = observe(skipped, p.Listed.Registry+"_not_own", "", "package", p.Listed.Name)
		} else if !own && o.rank == failed {
			o.rank = skipped
		}
		if !a.Earlier {
			return o.alone()
		}
		// The tag may have moved. That takes no mark away at once, and gives none.
		all := []observation{o, outageOf(noted, "image_earlier", p, a.Unread, "date", date(a.At))}
		if !s.Past.Marked || now.Sub(a.At) > facts.TagLasts {
			all = append(all, outageOf(lapsed, artifactUnread, p, a.Unread))
		}
		return all
	}
}

func isOwnArtifact(s *facts.Server, p *facts.Package) bool {
	switch {
	case vouchedFor(s):
		return true
	case !p.IsImage():
		link, _ := repositoryLink(s)
		return link == evidence.LinkConfirmed
	case s.Listing.Source == evidence.SourcePage:
		// Such a listing is a repository, whose name no label can give.
		return provenanceSameness(s, p) == same || s.Repository != nil && p.Repository != nil && compare(&s.Repository.RepoRef, p.Repository) == same
	}
	return ownership(s, p) != ""
}

// imageOwnership goes by the label alone. While that cannot be read, the last proof holds.
func imageOwnership(s *facts.Server, p *facts.Package) evidence.Proof {
	switch {
	case !p.Artifact.Read:
		return s.Past.Proofs[p.Subject()]
	case p.Artifact.Server == s.Name:
		return evidence.ProofName
	}
	return ""
}

// mayBeCopy reports whether a signed image could be a stranger's copy, under tags that the stranger can move.
func mayBeCopy(s *facts.Server, p *facts.Package) bool {
	return p.IsImage() && p.Artifact.Best().Unplaced && ownership(s, p) == ""
}

func artifactRepository(s *facts.Server, p *facts.Package) observation {
	a, name := p.Artifact, p.Listed.Name
	switch {
	case a.Absent == facts.ImageMissing:
		return observe(failed, a.Absent, "", "package", name)
	case a.Absent != "":
		return observe(skipped, a.Absent, "", "package", name)
	case !p.IsImage():
		return bundleRepository(s, p)
	case a.Digest == "" && a.Unread != nil:
		return outageOf(lapsed, artifactUnread, p, a.Unread)
	case !a.Read && a.Unread != nil:
		// It exists, and no label can fail this check.
		return outageOf(skipped, "image_labels_unread", p, a.Unread)
	case p.Repository == nil:
		return observe(skipped, "image_names_no_repository", "", "package", name)
	}
	o := compareRepositories(s, p)
	if o.rank == failed {
		return observe(skipped, "image_other_repository", "", "package", name, "other", repoURL(p.Repository))
	}
	return o
}

func bundleRepository(s *facts.Server, p *facts.Package) observation {
	a, name := p.Artifact, p.Listed.Name
	if a.Served != "" && a.Served != a.Digest {
		return observe(failed, "bundle_other_digest", p.Page, "package", name, "listed", a.Digest, "served", a.Served)
	}
	if p.Repository == nil {
		return observe(skipped, "bundle_unconfirmed", p.Page, "package", name)
	}
	switch o := compareRepositories(s, p); {
	case o.rank == failed:
		return observe(failed, "bundle_other_repository", p.Page, "package", name, "other", repoURL(p.Repository), "repository", repoURL(&s.Repository.RepoRef))
	case a.Unread != nil && o.rank != errored:
		return outageOf(lapsed, artifactUnread, p, a.Unread)
	case o.rank != passed:
		return o
	case a.Served == "":
		return observe(skipped, "bundle_unconfirmed", p.Page, "package", name)
	}
	return observe(passed, "bundle_matches", p.Page, "package", name, "digest", a.Digest)
}

func artifactProvenance(s *facts.Server, p *facts.Package) observation {
	switch a := p.Artifact; {
	case p.IsImage() && !a.Searched && a.Unread != nil:
		return outageOf(lapsed, artifactUnread, p, a.Unread)
	case a.Absent != "", !p.IsImage() && a.Served != a.Digest, a.Digest == "":
		return noRelease(p)
	case a.Unasked != nil:
		return outageOf(skipped, "provenance_not_asked", p, a.Unasked)
	case p.Provenance.Value == nil:
		return observe(skipped, p.Listed.Registry+"_unsigned", p.Page, "package", p.Listed.Name)
	case p.Provenance.Value.Outcome == facts.Keyed:
		return observe(skipped, "provenance_keyed", p.Provenance.Value.Source, "package", p.Listed.Name)
	}
	o := judgeAttestation(s, p, p.Artifact.Digest)
	switch {
	case !p.Artifact.Best().Bare:
	case o.Code == "provenance_verified":
		o.Code = "provenance_signed"
	case o.Code == "provenance_not_comparable" && s.Repository != nil:
		o.Code = "provenance_signed_elsewhere"
	}
	return o
}

// hasUnreadImage reports whether an image that was not read might name a repository or be signed by one.
func hasUnreadImage(s *facts.Server) bool {
	return slices.ContainsFunc(s.Packages, func(p facts.Package) bool {
		return p.IsImage() && (!p.Artifact.Searched && p.Artifact.Unread != nil || p.Artifact.Unasked != nil)
	})
}

// isClosedImage reports whether an image is unread for a reason that does not pass, so that no earlier link stands in for it.
func isClosedImage(p facts.Package) bool {
	return p.IsImage() && (p.Artifact.Absent == facts.ImagePrivate || p.Artifact.Absent == facts.ArtifactCrowdedOut)
}

// imageAnswer is the answer for an image's digest. Its label may be its base image's, so unless it is
// tied to the repository that it names, that repository's faults do not pass to it.
func imageAnswer(seen sightings, s *facts.Server, p *facts.Package, now time.Time) *evidence.Answer {
	a := p.Artifact
	switch own := ownership(s, p) != "" || vouchedFor(s); {
	case a.Digest == "":
		return nil
	case own:
		return seen.answer(s, p, now)
	case a.Unread != nil, a.Unasked != nil:
		return nil
	}
	answer := answerAlone(s, p, now)
	if answer != nil && answer.Unproven {
		if answer.Critical = nil; answer.Verdict == evidence.VerdictNotVerified {
			answer.Verdict, answer.Score = evidence.VerdictInsufficientData, nil
		}
	}
	return answer
}

// labelOnly stands for a fault of a repository that may be a base image's.
const labelOnly = "repository_by_label"

// knownByLabel reports whether nothing but an image's label says that the repository is the server's.
func knownByLabel(s *facts.Server) bool {
	if s.Repository == nil || !s.Repository.FromPackage {
		return false
	}
	labelled := false
	for _, p := range s.Packages {
		names := p.Repository != nil && p.Repository.Address.Key() == s.Repository.Address.Key()
		if names && !p.IsImage() || provenanceSameness(s, &p) == same {
			return false
		}
		labelled = labelled || names
	}
	link, _ := repositoryLink(s)
	return labelled && link != evidence.LinkConfirmed
}

// withoutRepositoryFaults accuses nobody of what a check holds against the repository, and gives no mark while it is there.
func (d Definition) withoutRepositoryFaults(all []observation, repo *facts.RepoRef) {
	for i, o := range all {
		inRepository := d.needs == aRepository || o.Code == "hidden_in_readme" && o.subject == "" || o.Code == "provenance_other_repository"
		if inRepository && o.rank <= partial && o.rank != errored {
			all[i] = observe(unfinished, labelOnly, o.Source, "repository", repoURL(repo))
		}
	}
}
