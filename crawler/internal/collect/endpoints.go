package collect

import (
	"context"
	"slices"
	"strings"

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
	total := 0
	// The lists are counted in the listing's order, so that the same ones are cut each week.
	for first := 0; first < len(remotes); first += probesAtOnce {
		some := d.Endpoints[first:min(first+probesAtOnce, len(remotes))]
		parallel.Each(len(some), probesAtOnce, func(i int) { some[i] = c.probe(ctx, d, remotes[first+i]) })
		for i := range some {
			size := len(some[i].Instructions)
			for _, tool := range some[i].Tools {
				size += toolSize(tool)
			}
			if total += size; total > maxToolBytes && size > 0 {
				some[i].Tools, some[i].Instructions, some[i].Listed, some[i].Cut = nil, "", true, true
			}
		}
	}
}

func (c *Collector) probe(ctx context.Context, d *Draft, remote evidence.Remote) facts.Endpoint {
	// Plain HTTP is judged without sending anything, so a decision not to probe does not hide it.
	if reviews.Forbids(d.Decisions, remote.URL) && !strings.HasPrefix(strings.ToLower(remote.URL), "http:") {
		return facts.Endpoint{URL: remote.URL, Outcome: facts.NotProbed}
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

func toolSize(tool evidence.Tool) int {
	const overhead = 100
	return overhead + len(tool.Name) + len(tool.Title) + len(tool.Description) + len(tool.InputSchema) + len(tool.OutputSchema)
}
