package subject

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/ecosystem"
)

// An image's version is its digest. A tag is only a name that led to one when it was last looked up.

// byDigest reports whether an image is answered for digest by digest. Until it is read, its listing's verdict is all there is.
func byDigest(claimants, owners []*stake) bool {
	if len(owners) > 0 {
		claimants = owners
	}
	return slices.ContainsFunc(claimants, func(c *stake) bool { return c.Kind == OCI && (len(c.Answers) > 0 || Proved(c.Proof)) })
}

// NewestTags returns the latest that is known of each tag, newest first.
func NewestTags(tags []evidence.Tag) []evidence.Tag {
	tags = slices.Clone(tags)
	slices.SortStableFunc(tags, func(a, b evidence.Tag) int { return cmp.Or(b.At.Compare(a.At), strings.Compare(a.Name, b.Name)) })
	taken := map[string]bool{}
	return slices.DeleteFunc(tags, func(t evidence.Tag) bool {
		again := taken[t.Name]
		taken[t.Name] = true
		return again
	})
}

// checkedTags returns the tags that lead to a digest with an answer, whichever listing made them known.
func checkedTags(stakes []*stake, answers []evidence.Answer) []evidence.Tag {
	var all []evidence.Tag
	for _, s := range stakes {
		all = append(all, s.Tags...)
	}
	return slices.DeleteFunc(NewestTags(all), func(t evidence.Tag) bool {
		return t.Digest == "" || !slices.ContainsFunc(answers, func(a evidence.Answer) bool { return a.Version == t.Digest })
	})
}

// imageAnswer answers for a tag or a digest. An answer by a tag is no newer than what is known of the tag.
func imageAnswer(s *evidence.Subject, asked string, now time.Time) (answer evidence.Answer, other bool) {
	digest, asOf := asked, now
	if i := slices.IndexFunc(s.Tags, func(t evidence.Tag) bool { return t.Name == cmp.Or(asked, ecosystem.LatestTag) }); i >= 0 {
		digest, asOf = s.Tags[i].Digest, s.Tags[i].At
	}
	for _, answer := range s.Answers {
		if answer.Version == "" || answer.Version == digest {
			if answer.CheckedAt.After(asOf) && digest != asked {
				answer.CheckedAt = asOf
			}
			return aged(answer, now), false
		}
	}
	return evidence.Answer{Verdict: evidence.VerdictUnknown}, len(s.Answers) > 0
}
