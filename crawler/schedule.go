package crawler

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"github.com/mcpassay/mcpassay/crawler/internal/carry"
	"github.com/mcpassay/mcpassay/crawler/internal/parallel"
	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/ecosystem"
	"github.com/mcpassay/mcpassay/internal/runlog"
)

const (
	day = 24 * time.Hour
	// daily is cut a little short, since a cron drifts.
	daily = 20 * time.Hour
	// earliest is the age before which no result is renewed just to even out the week.
	earliest = 3 * day
	// minSpread is the fewest servers that are worth spreading over a week.
	minSpread = 28
)

// readmeChunk is how many READMEs are looked at before the results are put to use.
const readmeChunk = 2000

func (s *server) active() bool { return s.gone == "" && !s.corrupt }

// overdue reports whether a server has gone a week without a result that can be believed.
func (s *server) overdue(now time.Time) bool {
	return !s.checkedAt.IsZero() && (now.Sub(s.checkedAt) >= carry.Week || carry.InFuture(s.checkedAt, now))
}

// hasTurn reports whether a server's own day of the week has come, which evens out the work. When that
// day is too soon after its last check and a week more too late, it goes there in two steps.
func (s *server) hasTurn(now time.Time) bool {
	// Each server's week starts at its own hour, so that no time of day is bad for a cron that drifts.
	const seconds = int64(day / time.Second)
	days := 7 - (s.checkedAt.Unix()+int64(scatter(s.name)%uint64(7*seconds)))/seconds%7
	if days < 3 {
		days += 3
	}
	return now.Sub(s.checkedAt) >= max(earliest, time.Duration(days)*day-day/2)
}

// triggerOf says why a server is due, from what is known without asking any service.
func (c *crawl) triggerOf(s *server) evidence.Trigger {
	turn := s.overdue(c.Now) || c.spread && s.hasTurn(c.Now)
	// New rules wait for a server's turn, unless the old ones accused it.
	newRules := s.seen.Rules != carry.Rules() && (turn || !c.spread || len(s.critical) > 0)
	switch {
	case s.checkedAt.IsZero():
		return evidence.TriggerNew
	case c.Force:
		return evidence.TriggerForced
	case s.wasGone != "", s.seen.Listing != s.digest, s.seen.Review != reviewDigest(s.decisions), newRules,
		s.gateway != nil && *s.gateway != c.gateways.Has(s.name, &s.listing):
		return evidence.TriggerChanged
	case turn:
		return evidence.TriggerWeekly
	case s.refused, s.pending != nil, s.hasError, !s.quietSince.IsZero(), s.daily && c.Now.Sub(s.checkedAt) >= daily:
		return evidence.TriggerRecheck
	}
	return ""
}

// work checks the due servers.
func (c *crawl) work(ctx context.Context) {
	active := slices.DeleteFunc(slices.Clone(c.servers), func(s *server) bool { return !s.active() })
	for _, s := range active {
		s.trigger = c.triggerOf(s)
	}
	isDue := func(s *server) bool { return s.trigger != "" }
	undecided := slices.DeleteFunc(slices.Clone(active), func(s *server) bool {
		return isDue(s) && s.trigger != evidence.TriggerWeekly && s.trigger != evidence.TriggerRecheck
	})
	// Each day starts somewhere else, so that a budget does not always cut off the same servers.
	shuffle(undecided, c.Now.Format(time.DateOnly))

	// Without a token a look at a README costs as much quota as a check, so those that are due anyway go first.
	batched := c.collector.GitHub.Batched()
	c.detect(ctx, undecided, batched)
	c.checkAll(ctx, slices.DeleteFunc(slices.Clone(active), func(s *server) bool { return !isDue(s) }))
	if !batched && !c.ledger.limited {
		rest := slices.DeleteFunc(undecided, isDue)
		c.detectReadmes(ctx, rest, func() bool { return ctx.Err() == nil })
		c.checkAll(ctx, slices.DeleteFunc(rest, func(s *server) bool { return !isDue(s) }))
	}
	c.settleQuiet(ctx)
	c.markUnreached()
}

// shuffle orders servers by a hash, which also spreads the listings of one host over the run.
func shuffle(servers []*server, seed string) {
	keys := make(map[*server]uint64, len(servers))
	for _, s := range servers {
		keys[s] = scatter(seed + s.name)
	}
	slices.SortFunc(servers, func(a, b *server) int { return cmp.Compare(keys[a], keys[b]) })
}

// detect marks the servers whose package or README has changed. It may take half of the time budget.
func (c *crawl) detect(ctx context.Context, servers []*server, readmes bool) {
	// Requests under way at half time may finish, since their answers are kept for the checks.
	inTime := func() bool { return ctx.Err() == nil }
	if deadline, bounded := ctx.Deadline(); bounded {
		halfTime := time.Now().Add(time.Until(deadline) / 2)
		inTime = func() bool { return ctx.Err() == nil && time.Now().Before(halfTime) }
	}
	released := make([]bool, len(servers))
	var group sync.WaitGroup
	// Each registry has its own pace, so neither waits for the other.
	kinds := []string{ecosystem.OCI}
	for _, e := range ecosystem.All() {
		kinds = append(kinds, e.Kind)
	}
	for _, kind := range kinds {
		group.Go(func() {
			parallel.Each(len(servers), 32, func(i int) {
				if s := servers[i]; s.firstRegistry() == kind && inTime() {
					released[i] = c.collector.ReleaseChanged(ctx, s.listing.Packages, &s.seen)
				}
			})
		})
	}
	if readmes {
		c.detectReadmes(ctx, servers, inTime)
	}
	group.Wait()
	for i, s := range servers {
		if released[i] {
			s.trigger = evidence.TriggerChanged
		}
	}
}

func (s *server) firstRegistry() string {
	for _, p := range s.seen.Packages {
		if ecosystem.Of(p.Registry) != nil || p.Registry == ecosystem.OCI {
			return p.Registry
		}
	}
	return ""
}

func (c *crawl) detectReadmes(ctx context.Context, servers []*server, inTime func() bool) {
	size := readmeChunk
	if !c.collector.GitHub.Batched() {
		size = 8
	}
	for chunk := range slices.Chunk(servers, size) {
		if !inTime() || c.collector.GitHub.Spent() {
			return
		}
		seen := make([]*evidence.Seen, len(chunk))
		for i, s := range chunk {
			seen[i] = &s.seen
		}
		for i, changed := range c.collector.ReadmesChanged(ctx, seen) {
			if changed {
				chunk[i].trigger = evidence.TriggerChanged
			}
		}
		if err := c.collector.GitHub.Err(); err != nil {
			c.abort(err)
		}
	}
}

// urgency orders the triggers: a change can turn a marked server bad, and a critical advisory may have been withdrawn.
var urgency = []evidence.Trigger{evidence.TriggerChanged, evidence.TriggerRecheck, evidence.TriggerWeekly, evidence.TriggerForced}

// prioritize puts due servers in the order of their checking, for a run that has no room for all. Those
// that are a week without a result come first and new ones next, so that servers which change every day
// starve no other. One that was tried in vain follows them, so that it cannot use up every run's budget.
func prioritize(due []*server, now time.Time) {
	shuffle(due, now.Format(time.DateOnly))
	need := func(s *server) int {
		untried := s.pending == nil || s.pending.Code == runlog.NotReached
		return slices.Index([]bool{
			untried && s.overdue(now), untried && s.checkedAt.IsZero(), s.overdue(now) || s.checkedAt.IsZero(), untried, true,
		}, true)
	}
	slices.SortStableFunc(due, func(a, b *server) int {
		return cmp.Or(need(a)-need(b), slices.Index(urgency, a.trigger)-slices.Index(urgency, b.trigger), a.checkedAt.Compare(b.checkedAt))
	})
}
