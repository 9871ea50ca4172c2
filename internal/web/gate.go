package web

import (
	"bytes"
	"context"
	"net/http"
	"strconv"
	"sync"
	"time"

	"golang.org/x/time/rate"
)

const (
	// maxPause is the longest Retry-After that is waited out, and maxBudgetedPause the same for a run with
	// a deadline or for a secondary limit. A longer one is honoured by not asking.
	maxPause         = 65 * time.Second
	maxBudgetedPause = 10 * time.Minute
	maxHastyPause    = 2 * time.Second
	// After tripAfter failures in a row a service is left alone for downFor, so that its outage costs no time.
	tripAfter = 20
	downFor   = 30 * time.Second
	// maxStrikes is how many secondary limits one request waits out. Without a Retry-After the first
	// pause is strikeBackoffs times [Options.Backoff], a minute by default.
	maxStrikes     = 4
	strikeBackoffs = 120
)

// gate decides when a service may be asked.
type gate struct {
	limiter *rate.Limiter
	slots   chan struct{}
	queue   *queue
	// patient waits out any pause that ends before the context's deadline.
	patient bool
	hasty   bool

	mu          sync.Mutex
	pausedUntil time.Time
	closedUntil time.Time
	closedBy    error
	failures    int
	// strikes counts the secondary limits since the last other reply.
	strikes int
}

// enter waits for a turn.
func (g *gate) enter(ctx context.Context) (leave func(), err error) {
	release, err := acquire(ctx, g.slots)
	if err != nil {
		return nil, err
	}
	// The queue is shared, so no pause is waited out in it, and one may begin while a request stands there.
	for err == nil {
		var leaveQueue func()
		if err = g.waitOut(ctx); err != nil {
			break
		}
		if leaveQueue, err = g.queue.join(ctx); err != nil {
			break
		}
		if !g.isShut() {
			if err = pace(ctx, g.limiter); err == nil && !g.isShut() {
				return func() { leaveQueue(); release() }, nil
			}
		}
		leaveQueue()
	}
	release()
	return nil, err
}

func (g *gate) isShut() bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	now := time.Now()
	return now.Before(g.pausedUntil) || now.Before(g.closedUntil)
}

func (g *gate) waitOut(ctx context.Context) error {
	g.mu.Lock()
	pausedUntil, closedUntil, closedBy, struck := g.pausedUntil, g.closedUntil, g.closedBy, g.strikes > 0
	g.mu.Unlock()
	if time.Now().Before(closedUntil) {
		return closedBy
	}
	deadline, bounded := ctx.Deadline()
	longest := maxPause
	switch {
	case g.hasty:
		longest = maxHastyPause
	case bounded || struck:
		longest = maxBudgetedPause
	}
	pause := time.Until(pausedUntil)
	if bounded && pausedUntil.After(deadline) || pause > longest && (!bounded || !g.patient) {
		return ErrRateLimited
	}
	return Sleep(ctx, pause)
}

// pace differs from Limiter.Wait in not failing ahead of the context's deadline.
func pace(ctx context.Context, limiter *rate.Limiter) error {
	return Sleep(ctx, limiter.Reserve().Delay())
}

// strike meets a secondary limit: one request at a time from now on, after the pause that the reply
// names, or else one that doubles with each limit in a row.
func (g *gate) strike(header http.Header, first time.Duration) {
	g.queue.on.Store(true)
	g.mu.Lock()
	if g.strikes == 0 || time.Now().After(g.pausedUntil) { // requests that left together are one strike
		g.strikes++
	}
	until, named := retryAfter(header)
	if !named {
		until = time.Now().Add(first << min(g.strikes-1, maxStrikes))
	}
	g.mu.Unlock()
	g.pause(until)
}

func (g *gate) pause(until time.Time) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if until.After(g.pausedUntil) {
		g.pausedUntil = until
	}
}

// settle notes how a request ended once its retries were spent.
func (g *gate) settle(failed, limited bool) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if !failed {
		g.failures = 0
		if time.Now().After(g.pausedUntil) {
			g.strikes = 0
		}
		return
	}
	g.failures++
	now := time.Now()
	switch {
	case now.Before(g.closedUntil):
	case limited && now.Before(g.pausedUntil):
		g.closedUntil, g.closedBy = g.pausedUntil, ErrRateLimited
	case g.failures >= tripAfter && limited:
		g.closedUntil, g.closedBy = now.Add(downFor), ErrRateLimited
	case g.failures >= tripAfter:
		g.closedUntil, g.closedBy = now.Add(downFor), errDown
	}
}

// limitedUntil reports whether a reply is a rate limit, and until when if it says. GitHub also uses 403.
func limitedUntil(resp *http.Response, body []byte) (time.Time, bool) {
	if resp.StatusCode != http.StatusTooManyRequests && resp.StatusCode != http.StatusForbidden && resp.StatusCode != http.StatusServiceUnavailable {
		return time.Time{}, false
	}
	if until, named := retryAfter(resp.Header); named {
		return until, true
	}
	if resp.Header.Get("X-Ratelimit-Remaining") == "0" && !bytes.Contains(body, []byte("access blocked")) {
		return QuotaReset(resp.Header), true
	}
	return time.Time{}, resp.StatusCode == http.StatusTooManyRequests
}

func retryAfter(header http.Header) (time.Time, bool) {
	after := header.Get("Retry-After")
	if seconds, err := strconv.ParseUint(after, 10, 31); err == nil {
		return time.Now().Add(time.Duration(seconds) * time.Second), true
	}
	date, err := http.ParseTime(after)
	return date, err == nil
}

// QuotaReset returns when a spent quota is renewed. Without a header that says, it is an hour from now.
func QuotaReset(header http.Header) time.Time {
	if epoch, err := strconv.ParseInt(header.Get("X-Ratelimit-Reset"), 10, 64); err == nil {
		return time.Unix(epoch+1, 0)
	}
	return time.Now().Add(time.Hour)
}
