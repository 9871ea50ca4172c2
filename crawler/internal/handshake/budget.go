package handshake

import (
	"sync/atomic"
	"time"
)

// maxTimeouts is how long a slow server may take over all its answers to a visit, in multiples of the timeout.
const maxTimeouts = 12

// budget is the time that a visit has left. Waiting for our own pacing takes none of it.
type budget struct {
	end    time.Time
	waited atomic.Int64
}

func newBudget(d time.Duration) *budget { return &budget{end: time.Now().Add(d)} }

func (b *budget) left() time.Duration { return time.Until(b.end) + time.Duration(b.waited.Load()) }

func (b *budget) refund(d time.Duration) { b.waited.Add(int64(d)) }
