package collect

import (
	"context"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/mcpassay/mcpassay/crawler/internal/parallel"
	"github.com/mcpassay/mcpassay/crawler/internal/reviews"
	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/facts"
)

const (
	probesAtOnce = 4
	// maxToolBytes bounds the memory that one listing's endpoints can take between them.
	maxToolBytes = 32 << 20
)

// Probe opens a session with each of the server's endpoints.
func (c *Collector) Probe(ctx context.Context, d *Draft) {
	remotes := d.remotes()
	d.Endpoints = make([]facts.Endpoint, len(remotes))
	var total atomic.Int64
	parallel.Each(len(remotes), probesAtOnce, func(i int) {
		remote := remotes[i]
		// Plain HTTP is judged without sending anything, so a decision not to probe does not hide it.
		if reviews.Forbids(d.Decisions, remote.URL) && !strings.HasPrefix(strings.ToLower(remote.URL), "http:") {
			d.Endpoints[i] = facts.Endpoint{URL: remote.URL, Outcome: facts.NotProbed}
			return
		}
		d.Endpoints[i] = c.sessions.Get(remote, func() facts.Endpoint { return c.Prober.Probe(ctx, remote) })
		if !c.shared[remote.URL] {
			c.sessions.Forget(remote)
		}
		size := len(d.Endpoints[i].Instructions)
		for _, tool := range d.Endpoints[i].Tools {
			size += toolSize(tool)
		}
		if e := &d.Endpoints[i]; total.Add(int64(size)) > maxToolBytes && size > 0 {
			e.Tools, e.Instructions, e.Listed, e.Cut = nil, "", true, true
		}
	})
}

// remotes returns each address once; a session tries both transports anyway.
func (d *Draft) remotes() []evidence.Remote {
	var remotes []evidence.Remote
	for _, remote := range d.Listing.Remotes {
		if !slices.ContainsFunc(remotes, func(r evidence.Remote) bool { return r.URL == remote.URL }) {
			remotes = append(remotes, remote)
		}
	}
	return remotes
}

func toolSize(tool evidence.Tool) int {
	const overhead = 100
	return overhead + len(tool.Name) + len(tool.Title) + len(tool.Description) + len(tool.InputSchema) + len(tool.OutputSchema)
}
