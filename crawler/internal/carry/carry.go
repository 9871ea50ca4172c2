// Package carry decides all that survives from one run into the next, and does no I/O.
//
// A finding goes only when it was looked for and is gone: never because a service is down, an endpoint
// is silent, a release cannot be read, or the listing is new. [Memory.Known] tells the collector what to
// reuse and what to look for. [Memory.Apply] completes the fresh facts with what still stands, and the
// [Next] that it returns writes what the checks made of them into the record.
package carry

import (
	"cmp"
	"encoding/json"
	"regexp"
	"strings"
	"time"

	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/facts"
	"github.com/mcpassay/mcpassay/internal/subject"
)

// Memory is what all records know that bears on another's check. The zero Memory is empty.
// It must be complete before it is used, so that the order of a run changes no result.
type Memory struct {
	found, cleared map[string][]evidence.Finding
	// accounts holds the earliest for each namespace.
	accounts map[string]evidence.Account
	// owners holds the newest for each login.
	owners  map[string]evidence.Owner
	signIns signIns
}

// Add takes in a record.
func (m *Memory) Add(r *evidence.Record) {
	if m.found == nil {
		m.found, m.cleared, m.accounts = map[string][]evidence.Finding{}, map[string][]evidence.Finding{}, map[string]evidence.Account{}
		m.owners = map[string]evidence.Owner{}
	}
	for _, owner := range r.Seen.Owners {
		if old, known := m.owners[owner.Login]; !known || cmp.Or(owner.At.Compare(old.At), cmp.Compare(owner.ID, old.ID), strings.Compare(owner.Domain, old.Domain)) > 0 {
			m.owners[owner.Login] = owner
		}
	}
	m.signIns.add(r)
	for _, c := range subject.Claims(r) {
		if len(c.Findings)+len(c.Cleared) > 0 {
			m.found[c.Subject], m.cleared[c.Subject] = append(m.found[c.Subject], c.Findings...), append(m.cleared[c.Subject], c.Cleared...)
		}
	}
	if account := r.Seen.Account; account != nil {
		first, known := m.accounts[subject.Namespace(r.Name)]
		if !known || cmp.Or(account.Since.Compare(first.Since), cmp.Compare(account.ID, first.ID)) < 0 {
			m.accounts[subject.Namespace(r.Name)] = evidence.Account{ID: account.ID, Since: account.Since}
		}
	}
}

// Next is a record's next state, but for what the checks will add.
type Next struct {
	server *facts.Server
	now    time.Time
	seen   evidence.Seen
	tools  stored
	claims []evidence.Claim
	// decided are the earlier findings, by subject, that are gone unless the checks find them again.
	decided map[string][]evidence.Finding
	signIns []evidence.SignIn
}

// Apply completes a server's facts from its last record and from what is known of its subjects.
func (m *Memory) Apply(s *facts.Server, last *evidence.Record, now time.Time) *Next {
	n := &Next{server: s, now: now, claims: subject.Claims(last), decided: map[string][]evidence.Finding{}}
	s.Past = facts.Past{Proofs: map[string]evidence.Proof{}, Standing: map[string][]evidence.Finding{}}
	for _, c := range n.claims {
		s.Past.Proofs[c.Subject] = c.Proof
	}
	if s.Past.Account = m.accounts[subject.Namespace(s.Name)]; last.Seen.Account != nil {
		s.Past.Account = *last.Seen.Account
	}
	seen := usable(last.Seen)
	fillArchives(s, &seen)
	n.tools = settleTools(s, last, now)
	n.seen = nextSeen(s, &seen, n.tools.cut, now)
	n.signIns = m.signIns.next(s, last)
	m.settleFindings(n)
	bridgeOutages(s, last, n.decided, now)
	return n
}

// Tools returns the tools as the record will hold them.
func (n *Next) Tools() []evidence.Tool { return n.tools.tools }

// Seen returns what the next run will compare.
func (n *Next) Seen() evidence.Seen { return n.seen }

// Record makes a result the newest, with the listing and the tools that it was for.
func (n *Next) Record(r *evidence.Record, a *facts.Assessment) {
	r.Add(a.Result)
	r.SignIns = n.signIns
	r.Listing, r.Seen, r.ToolLists, r.Tools, r.Subjects = n.server.Listing, n.seen, n.tools.lists, n.tools.tools, n.subjects(a, true)
}

// Note leaves the last result standing, with its listing: a new one must not show under a verdict that
// it has not earned. What was learnt of its subjects is kept all the same.
func (n *Next) Note(r *evidence.Record, a *facts.Assessment) {
	n.noteSignIns(r)
	r.Subjects = n.subjects(a, r.Latest() == nil)
}

// Learns reports whether a look shows anything of the subjects but that time has passed.
func (n *Next) Learns(a *facts.Assessment) bool {
	timeless := func(claims []evidence.Claim) string {
		data, _ := json.Marshal(claims) // parts of records always encode
		return timestamp.ReplaceAllString(string(data), "")
	}
	return n.askedForSignIn() || timeless(n.claims) != timeless(n.subjects(a, false))
}

var timestamp = regexp.MustCompile(`"\d{4}-\d\d-\d\dT[^"]*"`)

// Rewind brings the times that a wrong clock put in the future back to now, and reports whether there
// were any. A result keeps its date, and is due.
func Rewind(r *evidence.Record, now time.Time) (changed bool) {
	back := func(times ...*time.Time) {
		for _, t := range times {
			if InFuture(*t, now) {
				*t, changed = now.Add(-time.Second), true
			}
		}
	}
	back(&cmp.Or(r.Pending, &evidence.Pending{}).Since, &cmp.Or(r.Delisted, &evidence.Delisted{}).Since, &cmp.Or(r.Seen.Account, &evidence.Account{}).Since)
	for i := range r.Seen.Owners {
		back(&r.Seen.Owners[i].At)
	}
	for i := range r.SignIns {
		back(&r.SignIns[i].AskedAt, &r.SignIns[i].SeenAt)
	}
	for i := range r.Subjects {
		c := &r.Subjects[i]
		back(&c.Since, &c.LookedAt, &c.AdvisedAt)
		for n := range c.Answers {
			back(&c.Answers[n].CheckedAt)
		}
		for _, findings := range [][]evidence.Finding{c.Findings, c.Cleared} {
			for n := range findings {
				back(&findings[n].At)
			}
		}
	}
	return changed
}

// InFuture reports whether a stored time is further ahead than two sound clocks can differ.
func InFuture(t, now time.Time) bool { return t.Sub(now) > time.Hour }
