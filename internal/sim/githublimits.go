package sim

import (
	"context"
	"net/http"
	"strconv"
	"sync"
	"time"

	"github.com/mcpassay/mcpassay/internal/web"
)

// overlap is how long a request counts as under way, so that those sent together meet.
const overlap = 10 * time.Millisecond

// githubLimits are GitHub's quotas and its limits on load. The zero value has none.
type githubLimits struct {
	mu sync.Mutex
	// A nil quota has no end, and with no anonymous one every request draws on the other.
	quota, anonymousQuota *int

	heavyAbove int
	heavy      QueryFault

	atOnce, underWay, refusals int
	refusedUntil               time.Time
}

func (l *githubLimits) set(change func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	change()
}

func quotaOf(requests int) *int {
	if requests < 0 {
		return nil
	}
	return &requests
}

// SetQuota gives GitHub that many more requests before it refuses for an hour; -1 is no limit.
func (s *Services) SetQuota(requests int) {
	s.github.set(func() { s.github.quota = quotaOf(requests) })
}

// SetAnonymousQuota gives the requests without a token a quota of their own; -1 takes it away. Nothing
// renews it, so set it before each crawl.
func (s *Services) SetAnonymousQuota(requests int) {
	s.github.set(func() { s.github.anonymousQuota = quotaOf(requests) })
}

// SetHeavyQueries fails every GraphQL query that names more than that many repositories; "" fails none.
func (s *Services) SetHeavyQueries(repositories int, fault QueryFault) {
	s.github.set(func() { s.github.heavyAbove, s.github.heavy = repositories, fault })
}

// SetSecondaryLimit makes GitHub refuse everything for a second whenever more than that many requests
// come at once; 0 is no limit.
func (s *Services) SetSecondaryLimit(atOnce int) {
	s.github.set(func() { s.github.atOnce = atOnce })
}

// TakeSecondaryRefusals returns how many requests have met the secondary limit since it was last called.
func (s *Services) TakeSecondaryRefusals() (count int) {
	s.github.set(func() { count, s.github.refusals = s.github.refusals, 0 })
	return count
}

// spend counts a request, sets the rate headers, and reports whether any quota was left for it.
func (l *githubLimits) spend(header http.Header, anonymous bool) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	quota, limit := l.quota, "1000"
	if anonymous && l.anonymousQuota != nil {
		quota, limit = l.anonymousQuota, "60"
	}
	if quota == nil {
		return true
	}
	left := *quota > 0
	*quota = max(*quota-1, 0)
	header.Set("X-RateLimit-Limit", limit)
	header.Set("X-RateLimit-Remaining", strconv.Itoa(*quota))
	header.Set("X-RateLimit-Reset", strconv.FormatInt(time.Now().Add(time.Hour).Unix(), 10))
	return left
}

func (l *githubLimits) weigh(repositories int) QueryFault {
	l.mu.Lock()
	defer l.mu.Unlock()
	if repositories > l.heavyAbove {
		return l.heavy
	}
	return ""
}

// crowded reports whether a request meets the secondary limit.
func (l *githubLimits) crowded(ctx context.Context) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.atOnce == 0 {
		return false
	}
	now := time.Now()
	if l.underWay >= l.atOnce && now.After(l.refusedUntil) {
		l.refusedUntil = now.Add(time.Second)
	}
	if now.Before(l.refusedUntil) {
		l.refusals++
		return true
	}
	l.underWay++
	l.mu.Unlock()
	_ = web.Sleep(ctx, overlap) // a client that has left needs no answer
	l.mu.Lock()
	l.underWay--
	return false
}
