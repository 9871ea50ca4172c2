package collect

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/mcpassay/mcpassay/crawler/internal/handshake"
	"github.com/mcpassay/mcpassay/crawler/internal/parallel"
	"github.com/mcpassay/mcpassay/crawler/internal/reviews"
	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/facts"
)

const (
	// ProbesAtOnce is how many of a listing's endpoints are asked together.
	ProbesAtOnce = 4
	// maxTimeouts is how long all of them may take, in multiples of one answer's timeout. The rest are not asked.
	maxTimeouts = 30
	// maxToolBytes bounds the memory that one listing's endpoints can take between them.
	maxToolBytes = 32 << 20
)

// Probe opens a session with each of the server's endpoints.
func (c *Collector) Probe(ctx context.Context, d *Draft) {
	remotes := d.remotes()
	d.Endpoints = make([]facts.Endpoint, len(remotes))
	total, end := 0, time.Now().Add(maxTimeouts*c.Prober.Timeout())
	// The lists are counted in the listing's order, so that the same ones are cut each week.
	for first := 0; first < len(remotes); first += ProbesAtOnce {
		some := d.Endpoints[first:min(first+ProbesAtOnce, len(remotes))]
		late := time.Now().After(end)
		parallel.Each(len(some), ProbesAtOnce, func(i int) { some[i] = c.probe(ctx, d, remotes[first+i], late) })
		for i := range some {
			size := textSize(some[i].Instructions, some[i].Tools)
			if total += size; total > maxToolBytes && size > 0 {
				some[i].Tools, some[i].Instructions, some[i].Listed, some[i].Cut = nil, "", true, true
			}
		}
	}
	c.addSignIns(ctx, d)
}

func (c *Collector) probe(ctx context.Context, d *Draft, remote evidence.Remote, late bool) facts.Endpoint {
	// Plain HTTP is judged without sending anything, so a decision not to probe does not hide it.
	asks := !strings.HasPrefix(strings.ToLower(remote.URL), "http:")
	if asks && reviews.Forbids(d.Decisions, remote.URL) {
		return facts.Endpoint{URL: remote.URL, Outcome: facts.NotProbed}
	}
	if asks && late && handshake.Domain(remote) != "" {
		return facts.Endpoint{URL: remote.URL, Outage: &facts.Outage{Service: facts.Endpoints, Cause: facts.Timeout}}
	}
	if !c.shared[remote.URL] {
		defer c.sessions.Forget(remote)
	}
	return c.sessions.Get(remote, func() facts.Endpoint { return c.Prober.Probe(ctx, remote) })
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

// ToolBytes returns roughly how much memory the draft's tool lists take.
func (d *Draft) ToolBytes() (size int) {
	for _, e := range d.Endpoints {
		size += textSize(e.Instructions, e.Tools)
	}
	for _, p := range d.Packages {
		if read := p.Archive.Value; read != nil {
			size += textSize(read.Instructions, read.Tools)
		}
	}
	return size
}

func textSize(instructions string, tools []evidence.Tool) int {
	const overhead = 100
	size := len(instructions)
	for _, tool := range tools {
		size += overhead + len(tool.Name) + len(tool.Title) + len(tool.Description) + len(tool.InputSchema) + len(tool.OutputSchema)
	}
	return size
}
