package web

import (
	"context"
	"sync/atomic"

	"github.com/mcpassay/mcpassay/internal/facts"
)

// queue, once it is on, lets one request at a time go to a service, whichever client sends it.
type queue struct {
	on   atomic.Bool
	turn chan struct{}
}

func (l *Layer) queue(service facts.Service) *queue {
	q, _ := l.queues.LoadOrStore(service, &queue{turn: make(chan struct{}, 1)})
	return q.(*queue)
}

func (q *queue) join(ctx context.Context) (leave func(), err error) {
	if !q.on.Load() {
		return func() {}, nil
	}
	return acquire(ctx, q.turn)
}

func acquire(ctx context.Context, slots chan struct{}) (release func(), err error) {
	select {
	case slots <- struct{}{}:
		return func() { <-slots }, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// Serialize makes every client of the service send one request at a time from now on, whatever the pace.
func (c *Client) Serialize() { c.gate.queue.on.Store(true) }

// Serial reports whether requests go one at a time.
func (c *Client) Serial() bool { return c.gate.queue.on.Load() }
