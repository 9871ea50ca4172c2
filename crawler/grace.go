package crawler

import (
	"context"
	"runtime"
	"slices"
	"time"

	"github.com/mcpassay/mcpassay/crawler/internal/parallel"
	"github.com/mcpassay/mcpassay/internal/runlog"
)

// gracePeriod is how long a run that has been told to end goes on storing what it has gathered.
const gracePeriod = 3 * time.Second

// judges admits a few servers to their checks at once, so that little is under way when the grace period ends.
type judges struct {
	slots chan struct{}
	grace context.Context
}

func newJudges(ctx context.Context) (j judges, stop func()) {
	grace, end := context.WithCancel(context.WithoutCancel(ctx))
	context.AfterFunc(ctx, func() { time.AfterFunc(gracePeriod, end) })
	return judges{make(chan struct{}, runtime.GOMAXPROCS(0)), grace}, end
}

// run reports whether there was still time for the task.
func (j judges) run(task func()) bool {
	j.slots <- struct{}{}
	defer func() { <-j.slots }()
	if j.grace.Err() != nil {
		return false
	}
	task()
	return true
}

// markUnreached gives a record to the new servers that a run had no time for, so that their wait can be
// seen. That is only needed once overdue servers go before them, and never under the operator's own limit.
func (c *crawl) markUnreached() {
	if c.ledger.limited || !slices.ContainsFunc(c.servers, func(s *server) bool { return s.active() && s.overdue(c.Now) }) {
		return
	}
	parallel.Each(len(c.servers), inspectors, func(i int) {
		if s := c.servers[i]; s.active() && !s.stored && s.after == "" && c.judges.grace.Err() == nil {
			c.leavePending(s, runlog.NotReached)
		}
	})
}
