package subject

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/ecosystem"
)

// Listing is the little of a record that [Resolve] needs.
type Listing struct {
	Entry     evidence.IndexEntry
	Decisions []evidence.Decision
	Claims    []evidence.Claim

	tools     []seenTools
	arguments map[string][]string
}

// ListingOf reduces a record.
func ListingOf(r *evidence.Record, entry evidence.IndexEntry) Listing {
	if r.Subjects == nil {
		entry.RepositoryLink = olderLink(entry)
	}
	return Listing{entry, r.Decisions, Claims(r), toolsOf(r), fixedArguments(&r.Listing)}
}

// maxSpellings caps the spellings of one subject.
const maxSpellings = 8

// stake is one listing's claim on the subject at hand.
type stake struct {
	evidence.Claim
	*Listing
	// index is the claim's among the listing's.
	index int
}

func (s *stake) delisted() bool { return s.Entry.Verdict == evidence.VerdictDelisted }

// Resolve merges the claims of all listings into one answer for each subject and version.
func Resolve(listings []Listing, now time.Time) evidence.Subjects {
	type place struct{ listing, claim int }
	places := map[string][]place{}
	for i, l := range listings {
		for n, c := range l.Claims {
			places[c.Subject] = append(places[c.Subject], place{i, n})
		}
	}
	all := evidence.Subjects{Format: evidence.Format, GeneratedAt: now.UTC(), Subjects: make([]evidence.Subject, 0, len(places))}
	for _, key := range slices.Sorted(maps.Keys(places)) {
		stakes := make([]*stake, len(places[key]))
		for i, at := range places[key] {
			stakes[i] = &stake{listings[at.listing].Claims[at.claim], &listings[at.listing], at.claim}
		}
		if s := resolve(stakes, now); len(s.Answers)+len(s.Findings)+len(s.Advisories) > 0 || s.Withheld {
			all.Subjects = append(all.Subjects, s)
		}
	}
	return all
}

func resolve(stakes []*stake, now time.Time) evidence.Subject {
	slices.SortFunc(stakes, byClaim)
	claimants := only(stakes, func(s *stake) bool { return !s.Dropped })
	newest := slices.MaxFunc(stakes, func(a, b *stake) int { return a.LookedAt.Compare(b.LookedAt) })
	owners := ownersAmong(claimants, newest)
	s := ownFacts(stakes, owners)
	s.Gone = newest.Gone

	speaker := stakes[0]
	switch {
	case len(claimants) == 0:
	case ecosystem.Of(speaker.Kind) != nil, byDigest(claimants, owners):
		s.Answers = versionAnswers(claimants, owners, s.Latest, now)
		s.Tags = checkedTags(stakes, s.Answers)
	case len(owners) > 0:
		for _, owner := range owners {
			s.Answers = append(s.Answers, listingAnswer(owner, now))
		}
		s.Answers = []evidence.Answer{slices.MinFunc(s.Answers, worstFirst)}
	default:
		// An index does not say who came first, so there the worst of them stands.
		for _, c := range only(claimants, func(c *stake) bool {
			return c == speaker || speaker.Since.IsZero() && c.delisted() == speaker.delisted()
		}) {
			s.Answers = append(s.Answers, borrowedAnswer(c, now))
		}
		s.Answers = []evidence.Answer{slices.MinFunc(s.Answers, worstFirst)}
	}
	if len(owners) > 0 {
		// The owner that speaks is the one whose verdict an unpinned command gets.
		at := max(0, slices.IndexFunc(s.Answers, func(a evidence.Answer) bool { return a.Version == s.Latest }))
		speaker = owners[max(0, slices.IndexFunc(owners, func(o *stake) bool { return o.Entry.Name == s.Answers[at].Listing }))]
		s.Arguments = speaker.arguments[speaker.Subject]
		if s.Proof = cmp.Or(speaker.Proof, evidence.ProofOperator); Proved(speaker.Proof) {
			s.Publisher = speaker.provedPublisher()
		}
	} else if speaker.Kind == Remote {
		s.Since, s.Published = speaker.Since, speaker.Published
	}
	s.Key, s.Kind, s.Name, s.Listing = speaker.Subject, speaker.Kind, speaker.Name, speaker.Entry.Name
	s.NamedBy = namedBy(claimants)
	withTools(&s, claimants)
	for _, c := range stakes {
		for _, name := range append([]string{c.Name}, c.Spellings...) {
			if len(s.Findings)+len(s.Advisories) > 0 && len(s.Spellings) < maxSpellings && name != s.Name && !slices.Contains(s.Spellings, name) {
				s.Spellings = append(s.Spellings, name)
			}
		}
	}
	for i, answer := range s.Answers {
		if s.Answers[i] = withOwnFaults(answer, ownFaults(&s, answer.Version), s.Withheld); answer.Alone || answer.Unproven || answer.Listing == s.Listing {
			s.Answers[i].Listing = ""
		}
	}
	return s
}

func only(stakes []*stake, keep func(*stake) bool) []*stake {
	return slices.DeleteFunc(slices.Clone(stakes), func(s *stake) bool { return !keep(s) })
}

func rankOf(last bool) int {
	if last {
		return 1
	}
	return 0
}

// byClaim puts the first claimant first. One that has left gives way, unless it was withheld: a new name must not undo that.
func byClaim(a, b *stake) int {
	left := func(s *stake) int {
		return rankOf(s.delisted() && !slices.ContainsFunc(s.Decisions, func(d evidence.Decision) bool { return d.Action == evidence.Withhold && d.Subject == "" }))
	}
	return cmp.Or(rankOf(a.Dropped)-rankOf(b.Dropped), left(a)-left(b), byDate(a.Since, b.Since, a.Published, b.Published), strings.Compare(a.Entry.Name, b.Entry.Name))
}

func byDate(sinceA, sinceB, publishedA, publishedB time.Time) int {
	return cmp.Or(sinceA.Compare(sinceB), rankOf(publishedA.IsZero())-rankOf(publishedB.IsZero()), publishedA.Compare(publishedB))
}

// ownersAmong returns the claimants that own the subject. newest has had the last look at a package.
func ownersAmong(claimants []*stake, newest *stake) []*stake {
	official := slices.ContainsFunc(claimants, func(s *stake) bool { return s.Entry.Source == evidence.SourceOfficial && !s.delisted() })
	owners := only(claimants, func(s *stake) bool {
		// A listing that is no longer checked cannot know that the package has stopped naming it.
		disowned := s.Proof == evidence.ProofName && newest.LookedAt.After(s.LookedAt) && !newest.Gone && newest.Latest != s.Latest &&
			!slices.Contains(newest.Servers, s.Entry.Name)
		return Proved(s.Proof) && !disowned || s.Proof == evidence.ProofRegistry && !official
	})
	if len(owners) == 0 {
		owners = only(claimants, func(s *stake) bool { return s.Operator })
	}
	// A package that is listed by itself is judged alone once its owners have gone.
	if slices.ContainsFunc(claimants, func(s *stake) bool { return s.Entry.Source == evidence.SourcePackage && !s.delisted() }) {
		return only(owners, func(s *stake) bool { return !s.delisted() })
	}
	return owners
}

// ownFacts gathers what is true of the subject itself, whichever listing made it known.
func ownFacts(stakes, owners []*stake) evidence.Subject {
	s := evidence.Subject{Answers: []evidence.Answer{}}
	var found, cleared []evidence.Finding
	var lookedAt, advisedAt time.Time
	dismissed := map[string]bool{}
	for _, c := range stakes {
		found, cleared = append(found, c.Findings...), append(cleared, c.Cleared...)
		if c.Latest != "" && (s.Latest == "" || c.LookedAt.After(lookedAt)) {
			s.Latest, lookedAt = c.Latest, c.LookedAt
		}
		if c.AdvisedAt.After(advisedAt) {
			s.Advisories, advisedAt = c.Advisories, c.AdvisedAt
		}
		for _, d := range c.Decisions {
			switch reaches := Reaches(d, c.Claims, c.index); d.Action {
			case evidence.Dismiss:
				dismissed[d.Finding] = dismissed[d.Finding] || reaches
			case evidence.Withhold:
				s.Withheld = s.Withheld || reaches || d.Subject == "" && slices.Contains(owners, c)
			}
		}
	}
	for _, f := range Standing(found, cleared) {
		if f.Evidence = nil; !dismissed[f.ID] {
			s.Findings = append(s.Findings, f)
		}
	}
	s.Advisories = slices.DeleteFunc(slices.Clone(s.Advisories), func(a evidence.Advisory) bool { return dismissed[a.Finding] })
	return s
}

// versionAnswers gives each checked version the worst verdict of its owners, or with none, its newest verdict
// alone. An earlier version keeps that of a listing that owned it then.
func versionAnswers(claimants, owners []*stake, latest string, now time.Time) []evidence.Answer {
	judges, prefer := owners, worstFirst
	if len(owners) == 0 {
		judges, prefer = claimants, func(a, b evidence.Answer) int {
			return cmp.Or(rankOf(!IsCurrent(a.Verdict))-rankOf(!IsCurrent(b.Verdict)), b.CheckedAt.Compare(a.CheckedAt), worstFirst(a, b))
		}
	}
	best := map[string]evidence.Answer{}
	for _, c := range claimants {
		judge := len(owners) == 0 || slices.Contains(owners, c)
		for _, answer := range c.Answers {
			if counts := judge && (answer.Alone || len(owners) > 0) || c.Owned && !answer.Alone && answer.Version != latest; !counts {
				continue
			}
			// The subject's own findings are put back later, if they still stand.
			if answer.Verdict, answer.Otherwise = cmp.Or(answer.Otherwise, answer.Verdict), ""; !answer.Alone && evidence.Withheld(c.Decisions) {
				answer.Verdict = evidence.VerdictNotVerified
			}
			if answer = aged(answer, now); answer.Verdict == evidence.VerdictStale && answer.Version != latest {
				answer.Critical = nil // those were the listing's, which has moved on
			}
			if answer.Listing = c.Entry.Name; c.delisted() {
				answer.Verdict, answer.Score = evidence.VerdictDelisted, nil
			}
			if old, seen := best[answer.Version]; !seen || prefer(answer, old) < 0 {
				best[answer.Version] = answer
			}
		}
	}
	if len(best) == 0 {
		answer := evidence.Answer{Verdict: evidence.VerdictPending, Listing: judges[0].Entry.Name, Unproven: len(owners) == 0}
		if judges[0].delisted() {
			answer.Verdict = evidence.VerdictDelisted
		}
		return []evidence.Answer{answer}
	}
	return slices.SortedFunc(maps.Values(best), func(a, b evidence.Answer) int {
		return cmp.Or(b.CheckedAt.Compare(a.CheckedAt), strings.Compare(b.Version, a.Version))
	})
}

func listingAnswer(s *stake, now time.Time) evidence.Answer {
	e := &s.Entry
	return aged(evidence.Answer{
		Verdict: e.Verdict, Listing: e.Name, Score: e.Score, CheckedAt: *cmp.Or(e.CheckedAt, &time.Time{}), RepositoryLink: e.RepositoryLink, Critical: e.Critical,
		Signals: s.Signals,
	}, now)
}

// borrowedAnswer is for what nobody owns and no check covers by itself. An endpoint was at least probed for its claimant.
func borrowedAnswer(first *stake, now time.Time) evidence.Answer {
	answer := withoutFaults(listingAnswer(first, now))
	// A stranger cannot deprecate it.
	answer.Signals = maps.Clone(answer.Signals)
	delete(answer.Signals, evidence.SignalDeprecated)
	if first.Kind != Remote {
		if answer.Score, answer.RepositoryLink = nil, evidence.LinkUnconfirmed; IsCurrent(answer.Verdict) {
			answer.Verdict = evidence.VerdictInsufficientData
		}
	}
	return answer
}

// withoutFaults keeps a listing's faults from passing to what it is not shown to own.
func withoutFaults(answer evidence.Answer) evidence.Answer {
	if answer.Unproven, answer.Critical = true, nil; answer.Verdict == evidence.VerdictNotVerified {
		answer.Verdict, answer.Score = evidence.VerdictInsufficientData, nil
	}
	return answer
}

func worstFirst(a, b evidence.Answer) int {
	gone := func(x evidence.Answer) int {
		return rankOf(!IsCurrent(x.Verdict)) + rankOf(x.Verdict == evidence.VerdictDelisted)
	}
	return cmp.Or(gone(a)-gone(b), len(b.Critical)-len(a.Critical), Rank(a.Verdict)-Rank(b.Verdict),
		rankOf(a.RepositoryLink == evidence.LinkConfirmed)-rankOf(b.RepositoryLink == evidence.LinkConfirmed),
		*cmp.Or(a.Score, new(0))-*cmp.Or(b.Score, new(0)), strings.Compare(a.Listing, b.Listing))
}
