package crawler

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mcpassay/mcpassay/crawler/internal/carry"
	"github.com/mcpassay/mcpassay/crawler/internal/parallel"
	"github.com/mcpassay/mcpassay/crawler/internal/reviews"
	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/facts"
)

const (
	// minTogether is the fewest endpoints whose failure can be put down to us.
	minTogether = 3
	// minSilent is how many must be silent, with none answering, when there is no last time to go by.
	minSilent = 8
	// controls is how many endpoints that are not due are asked when the fault may be ours.
	controls = 10
	// secondChanceAfter covers an outage of ours that lasted for only part of a long run.
	secondChanceAfter = 5 * time.Minute
	// secondChances is how many are asked at once. Most only wait for the timeout again.
	secondChances = 1024
	// Once the held servers have maxHeld of tool text between them, one with over largeText is not held.
	maxHeld   = 64 << 20
	largeText = 64 << 10
)

const ourNetwork = "our_network"

// quietEndpoints holds back the servers whose endpoint failed until the run can tell whose fault that is.
type quietEndpoints struct {
	mu   sync.Mutex
	held []heldJob
	text int
	// known tells, for each endpoint that answered last time and was asked now, whether it failed.
	known      map[string]bool
	silent     map[string]bool
	anyReached bool
}

type heldJob struct {
	job
	at time.Time
}

func (s *server) answeredBefore(url string) bool { return slices.Contains(s.seen.Answered, url) }

func failed(e facts.Endpoint) bool { return e.Outcome == facts.Silent || e.Outcome == facts.NotMCP }

// unreached also counts what is already known to be our trouble.
func unreached(e facts.Endpoint) bool {
	return failed(e) || e.Outage != nil && e.Outage.Cause != facts.RateLimited
}

// holds counts a job's endpoints, and keeps the job if one of them failed. For one that is too large to
// keep, ours says whether the fault looks like ours so far.
func (q *quietEndpoints) holds(j job) (held, ours bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.known == nil {
		q.known, q.silent = map[string]bool{}, map[string]bool{}
	}
	for _, e := range j.draft.Endpoints {
		if j.answeredBefore(e.URL) && (unreached(e) || e.Answers()) {
			q.known[e.URL] = unreached(e)
		}
		if e.Outcome == facts.Silent {
			q.silent[e.URL] = true
		}
		q.anyReached = q.anyReached || e.Answers() || e.Outcome == facts.NotMCP
	}
	if !slices.ContainsFunc(j.draft.Endpoints, failed) {
		return false, false
	}
	text := j.draft.ToolBytes()
	if text > largeText && q.text+text > maxHeld {
		asked, down := q.counts()
		return false, !q.anyReached || down >= minTogether && 2*down > asked
	}
	q.held, q.text = append(q.held, heldJob{j, time.Now()}), q.text+text
	return true, false
}

// counts returns how many endpoints that answered last time were asked, and how many of them failed.
func (q *quietEndpoints) counts() (asked, down int) {
	for _, isDown := range q.known {
		if isDown {
			down++
		}
	}
	return len(q.known), down
}

// settleQuiet records the servers that were held back.
func (c *crawl) settleQuiet(ctx context.Context) {
	ours := c.faultIsOurs(ctx)
	parallel.Each(len(c.quiet.held), secondChances, func(i int) { c.settle(ctx, c.quiet.held[i], ours) })
}

// settle records a server. ours says that its endpoints' failures are our network's.
func (c *crawl) settle(ctx context.Context, j heldJob, ours bool) {
	code := ""
	if ours && !c.outOfExcuses(j.server) {
		code = ourNetwork
	}
	for n, e := range j.draft.Endpoints {
		switch {
		case !failed(e):
		case code != "":
			j.draft.Endpoints[n] = facts.Endpoint{URL: e.URL, Outage: &facts.Outage{Service: facts.Endpoints, Cause: facts.Network}}
		case time.Since(j.at) > secondChanceAfter && (e.Outcome == facts.Silent || j.answeredBefore(e.URL)):
			again := c.collector.Prober.Probe(ctx, evidence.Remote{URL: e.URL})
			if again.Answers() || again.Outage != nil && j.answeredBefore(e.URL) {
				j.draft.Endpoints[n] = again
			}
		}
	}
	c.record(j.job, code)
}

// outOfExcuses reports whether a server has been down for a week of runs in which our network reached others.
func (c *crawl) outOfExcuses(s *server) bool {
	c.quiet.mu.Lock()
	defer c.quiet.mu.Unlock()
	return c.quiet.anyReached && !s.quietSince.IsZero() && c.Now.Sub(s.quietSince) >= carry.Week
}

// quietSince returns when a record's endpoints were first excused by our network, if they still are.
func quietSince(r *evidence.Record) time.Time {
	for _, check := range cmp.Or(r.Latest(), &evidence.Result{}).Checks {
		if slices.ContainsFunc(check.Evidence, func(e evidence.Evidence) bool {
			return e.Args["service"] == string(facts.Endpoints) && e.Args["cause"] == string(facts.Network)
		}) {
			return r.Latest().CheckedAt
		}
	}
	if r.Pending != nil && r.Pending.Code == ourNetwork {
		return r.Pending.Since
	}
	return time.Time{}
}

// faultIsOurs reports whether most of the endpoints that answered last time fail together.
func (c *crawl) faultIsOurs(ctx context.Context) bool {
	asked, down := c.quiet.counts()
	if !c.quiet.anyReached && len(c.quiet.silent) >= minSilent && len(c.unaskedEndpoints()) == 0 {
		return true
	}
	if len(c.quiet.held) == 0 || down < minTogether || 2*down <= asked {
		return false
	}
	// The due servers may be just those that really are down, so a sample stands for the others.
	others := c.unaskedEndpoints()
	sample := others[:min(len(others), controls)]
	var sampleDown atomic.Int64
	parallel.Each(len(sample), controls, func(i int) {
		if unreached(c.collector.Prober.Probe(ctx, sample[i])) {
			sampleDown.Add(1)
		}
	})
	c.quiet.anyReached = c.quiet.anyReached || int(sampleDown.Load()) < len(sample)
	down += len(others) * int(sampleDown.Load()) / max(len(sample), 1)
	return 2*down > asked+len(others)
}

// unaskedEndpoints returns the endpoints that answered last time and that this run has not asked.
func (c *crawl) unaskedEndpoints() []evidence.Remote {
	servers := slices.Clone(c.servers)
	shuffle(servers, c.Now.String())
	var remotes []evidence.Remote
	taken := map[string]bool{}
	for _, s := range servers {
		for _, remote := range s.listing.Remotes {
			_, asked := c.quiet.known[remote.URL]
			if s.active() && !asked && !taken[remote.URL] && s.answeredBefore(remote.URL) && !reviews.Forbids(s.decisions, remote.URL) {
				remotes, taken[remote.URL] = append(remotes, remote), true
			}
		}
	}
	return remotes
}
