package view

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/ecosystem"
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
	// HasPage is false for a server past site.max_servers.
	HasPage bool

	title, description string
	// score is empty unless it decided a current verdict: in a list, 100 on a few points would mislead.
	score    string
	stars    int
	kinds    int
	keys     []string
	statuses []checkStatus
}

type checkStatus struct{ id, class string }

// Summarize reduces a record.
func Summarize(r *evidence.Record, now time.Time) *Summary {
	s := &Summary{Entry: r.Entry(now), title: line(r.Listing.Title, 60), description: line(r.Listing.Description, maxSummary)}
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
	if current(s.Entry.Verdict) {
		if latest.Verdict != evidence.VerdictInsufficientData {
			s.score = score(latest)
		}
		for _, c := range first(latest.Checks, maxChecks) {
			s.statuses = append(s.statuses, checkStatus{c.ID, statusClass(c)})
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

// ByClaimToPage orders servers for site.max_servers: critical failures, then Verified, then by stars.
func ByClaimToPage(a, b *Summary) int {
	class := func(s *Summary) int {
		switch {
		case len(s.Entry.Critical) > 0:
			return 0
		case s.Entry.Verdict == evidence.VerdictVerified:
			return 1
		}
		return 2
	}
	return cmp.Or(cmp.Compare(class(a), class(b)), cmp.Compare(b.ownStars(), a.ownStars()), ByName(a, b))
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
