package view

import (
	"cmp"
	"slices"
	"strings"
	"time"
	"unique"

	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/ecosystem"
	"github.com/mcpassay/mcpassay/internal/subject"
)

// verdicts are in display order. The search index names them by position.
var verdicts = []evidence.Verdict{
	evidence.VerdictVerified, evidence.VerdictInsufficientData, evidence.VerdictNotVerified,
	evidence.VerdictPending, evidence.VerdictStale, evidence.VerdictDelisted,
}

// kinds are the ways in which a server is offered. A Summary has one bit for each.
var kinds = func() []string {
	all := []string{"remote"}
	for _, e := range ecosystem.All() {
		all = append(all, e.Kind)
	}
	return append(all, ecosystem.OCI, evidence.MCPB, "other")
}()

// Summary is the little that lists, statistics and search keep of each record.
type Summary struct {
	Entry evidence.IndexEntry
	// HasPage is false only for a server whose pages the host has no room for.
	HasPage bool

	title, description string
	// score is empty unless it decided a current verdict: in a list, 100 on a few points would mislead.
	score    string
	stars    int
	kinds    int
	keys     []string
	statuses []unique.Handle[checkStatus]
	claim    claim
}

// claim is a reason for a server to have a full page, the strongest first. Only a decision cannot be brought about by a listing.
type claim int

const (
	claimDecision claim = iota
	claimCritical
	claimLostMark
	claimNone
)

// lossDays is how long a lost mark is news: about as long as its result stays in the history.
const lossDays = 70

func claimOf(r *evidence.Record, entry evidence.IndexEntry, now time.Time) claim {
	switch {
	case len(inForce(r, now)) > 0:
		return claimDecision
	case len(entry.Critical) > 0:
		return claimCritical
	}
	if loss := lostMark(r, now); loss != nil && now.Before(loss.At.AddDate(0, 0, lossDays)) {
		return claimLostMark
	}
	return claimNone
}

type checkStatus struct{ id, class string }

// Summarize reduces a record.
func Summarize(r *evidence.Record, now time.Time) *Summary {
	s := &Summary{Entry: r.Entry(now), HasPage: true, title: line(r.Listing.Title, 60), description: line(r.Listing.Description, maxSummary)}
	s.claim = claimOf(r, s.Entry, now)
	if len(r.Listing.Remotes) > 0 {
		s.kinds = kindBit("remote")
	}
	for _, p := range releases(r) {
		s.kinds |= kindBit(p.Registry)
	}
	s.kinds = cmp.Or(s.kinds, kindBit("other"))
	s.keys = searchKeys(r, s.Entry)
	latest := r.Latest()
	if latest == nil {
		return s
	}
	if latest.Repository != nil {
		s.stars = latest.Repository.Stars
	}
	if subject.IsCurrent(s.Entry.Verdict) {
		if latest.Verdict != evidence.VerdictInsufficientData {
			s.score = score(latest)
		}
		for _, c := range first(latest.Checks, maxChecks) {
			s.statuses = append(s.statuses, unique.Make(checkStatus{c.ID, statusClass(c)}))
		}
	}
	return s
}

func kindBit(kind string) int {
	if i := slices.Index(kinds, kind); i >= 0 {
		return 1 << i
	}
	return kindBit("other")
}

// ByClaimToPage orders servers for site.max_servers: by their claim, then the listed ones by their own stars, then Verified.
func ByClaimToPage(a, b *Summary) int {
	is := func(s *Summary, v evidence.Verdict) int {
		if s.Entry.Verdict == v {
			return 1
		}
		return 0
	}
	return cmp.Or(cmp.Compare(a.claim, b.claim), is(a, evidence.VerdictDelisted)-is(b, evidence.VerdictDelisted),
		cmp.Compare(b.ownStars(), a.ownStars()), is(b, evidence.VerdictVerified)-is(a, evidence.VerdictVerified), ByName(a, b))
}

// ByName is the order of the index and the lists.
func ByName(a, b *Summary) int { return strings.Compare(a.Entry.Name, b.Entry.Name) }

// ownStars counts only the stars of a repository known to be the server's own, since anyone can name a famous one.
func (s *Summary) ownStars() int {
	if s.Entry.RepositoryLink != evidence.LinkConfirmed {
		return 0
	}
	return max(s.stars, 0)
}

// path is the server's page within the site, or its record when it has no page.
func (s *Summary) path(site *Site) string {
	if s.HasPage {
		return site.folder + ServerFolder(s.Entry.Slug)
	}
	return ServerFolder(s.Entry.Slug) + "evidence.json"
}
