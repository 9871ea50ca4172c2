package crawler

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/runlog"
)

// ledger counts what a run has taken on and done.
type ledger struct {
	// due counts the servers that were due, and admitted those within the limit.
	due, admitted int
	limited       bool

	mu      sync.Mutex
	checked int
	pending []runlog.Pending
}

// admit returns as many of the due servers as the limit still allows; 0 is no limit.
func (l *ledger) admit(due []*server, limit int) []*server {
	l.due += len(due)
	if limit > 0 && len(due) > limit-l.admitted {
		due, l.limited = due[:limit-l.admitted], true
	}
	l.admitted += len(due)
	return due
}

// done counts a server as checked, or as pending for the given reason.
func (c *crawl) done(s *server, pendingCode string) {
	l := &c.ledger
	l.mu.Lock()
	defer l.mu.Unlock()
	if pendingCode == "" {
		l.checked++
	} else {
		l.pending = append(l.pending, runlog.Pending{Name: s.name, Code: pendingCode})
	}
	c.Progress(l.checked+len(l.pending), l.admitted)
}

func (c *crawl) summarize(ctx context.Context) runlog.Summary {
	l := &c.ledger
	summary := runlog.Summary{
		Checked: l.checked, Pending: append([]runlog.Pending{}, l.pending...), Deferred: l.due - l.checked - len(l.pending),
		Verdicts: map[evidence.Verdict]int{}, Changes: []runlog.Change{}, Requests: c.collector.Requests(),
	}
	slices.SortFunc(summary.Pending, func(a, b runlog.Pending) int { return cmp.Compare(a.Name, b.Name) })
	for _, s := range c.servers {
		switch {
		case s.corrupt:
			summary.Unreadable++
			continue
		case s.gone == "":
			summary.Listed++
		}
		if s.after != "" {
			summary.Verdicts[s.after]++
		}
		if s.stored && s.after != s.before {
			summary.Changes = append(summary.Changes, runlog.Change{Name: s.name, From: s.before, To: s.after})
		}
	}
	switch {
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		summary.Stopped = "duration"
	case c.collector.GitHub.Spent():
		summary.Stopped = "quota"
	case l.limited:
		summary.Stopped = "limit"
	}
	return summary
}
