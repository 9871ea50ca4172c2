package carry

import (
	"slices"

	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/ecosystem"
	"github.com/mcpassay/mcpassay/internal/facts"
	"github.com/mcpassay/mcpassay/internal/subject"
)

// maxTags caps the tags that a claim remembers: one for each answer, and a few that the listing names beside it.
const maxTags = maxAnswers + 8

// seenArtifact notes an image or a bundle. Only one of which all is known has a version, so that a
// recheck which learns the rest counts as news.
func seenArtifact(next *evidence.SeenPackage, p *facts.Package) {
	a := p.Artifact
	next.Name, next.Artifact, next.LastVersion = facts.Reference(p.Listed), &a.Artifact, ""
	if a.Unread == nil && a.Unasked == nil {
		next.Version = a.Digest
	}
}

// sameImage reports whether an image is the one that was last seen, as far as anything shows.
func sameImage(p *facts.Package, last *evidence.Seen) bool {
	return slices.ContainsFunc(last.Packages, func(before evidence.SeenPackage) bool {
		return before.Artifact != nil && ecosystem.Key(before.Registry, before.Name) == p.Subject() &&
			(before.Artifact.Digest == p.Artifact.Digest || p.Artifact.Unread != nil || p.Artifact.Unasked != nil)
	})
}

// learnTags takes in what an image's tags were seen to lead to.
func (n *Next) learnTags(c *evidence.Claim) {
	var tags []evidence.Tag
	for _, p := range n.server.Packages {
		if !p.IsImage() || p.Subject() != c.Subject || !p.Artifact.At.Equal(n.now) || p.Artifact.Earlier {
			continue
		}
		if image := ecosystem.ListedImage(p.Listed.Name, p.Listed.Version); image.Digest == "" {
			tags = append(tags, evidence.Tag{Name: image.Reference(), Digest: p.Artifact.Digest, At: n.now})
		}
		if p.Artifact.Latest != "" {
			tags = append(tags, evidence.Tag{Name: ecosystem.LatestTag, Digest: p.Artifact.Latest, At: n.now})
		}
	}
	earlier := slices.DeleteFunc(slices.Clone(c.Tags), func(t evidence.Tag) bool { return InFuture(t.At, n.now) || n.now.Sub(t.At) > answerLasts })
	tags = subject.NewestTags(append(tags, earlier...))
	c.Tags = tags[:min(len(tags), maxTags)]
}
