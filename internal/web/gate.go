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
	// a deadline. A longer one is honoured by not asking.
	maxPause         = 65 * time.Second
	maxBudgetedPause = 10 * time.Minute
	// After tripAfter failures in a row a service is left alone for downFor, so that its outage costs no time.
	tripAfter = 20
	downFor   = 30 * time.Second
)

// gate decides when a service may be asked.
type gate struct {
	limiter *rate.Limiter
	slots   chan struct{}
	// patient waits out any pause that ends before the context's deadline.
	patient bool

	mu          sync.Mutex
	pausedUntil time.Time
	closedUntil time.Time
	closedBy    error
	failures    int
}

// enter waits for a turn. Unless it fails, the caller must leave.
func (g *gate) enter(ctx context.Context) error {
	select {
	case g.slots <- struct{}{}:
	case <-ctx.Done():
		return ctx.Err()
	}
	err := g.waitOut(ctx)
	if err == nil {
		err = pace(ctx, g.limiter)
	}
	if err == nil {
		// A pause may have begun while this request waited for its turn.
		err = g.waitOut(ctx)
	}
	if err != nil {
		g.leave()
	}
	return err
}

func (g *gate) leave() { <-g.slots }

func (g *gate) waitOut(ctx context.Context) error {
	g.mu.Lock()
	pausedUntil, closedUntil, closedBy := g.pausedUntil, g.closedUntil, g.closedBy
	g.mu.Unlock()
	if time.Now().Before(closedUntil) {
		return closedBy
	}
	pause := time.Until(pausedUntil)
	deadline, bounded := ctx.Deadline()
	if bounded && pausedUntil.After(deadline) || !bounded && pause > maxPause || !g.patient && pause > maxBudgetedPause {
		return ErrRateLimited
	}
	return Sleep(ctx, pause)
}

// pace differs from Limiter.Wait in not failing ahead of the context's deadline.
func pace(ctx context.Context, limiter *rate.Limiter) error {
	return Sleep(ctx, limiter.Reserve().Delay())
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
	after := resp.Header.Get("Retry-After")
	if seconds, err := strconv.ParseUint(after, 10, 31); err == nil {
		return time.Now().Add(time.Duration(seconds) * time.Second), true
	}
	if date, err := http.ParseTime(after); err == nil {
		return date, true
	}
	if resp.Header.Get("X-Ratelimit-Remaining") == "0" && !bytes.Contains(body, []byte("access blocked")) {
		return QuotaReset(resp.Header), true
	}
	if bytes.Contains(body, []byte("secondary rate limit")) {
		return time.Now().Add(time.Minute), true
	}
	return time.Time{}, resp.StatusCode == http.StatusTooManyRequests
}

// QuotaReset returns when a spent quota is renewed. Without a header that says, it is an hour from now.
func QuotaReset(header http.Header) time.Time {
	if epoch, err := strconv.ParseInt(header.Get("X-Ratelimit-Reset"), 10, 64); err == nil {
		return time.Unix(epoch+1, 0)
	}
	return time.Now().Add(time.Hour)
}
