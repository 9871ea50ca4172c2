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

const probesAtOnce = 4

// Probe opens a session with each of the server's endpoints.
func (c *Collector) Probe(ctx context.Context, d *Draft) {
	remotes := d.remotes()
	d.Endpoints = make([]facts.Endpoint, len(remotes))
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

// AnsweredBefore reports whether an endpoint answered for the last result.
func (d *Draft) AnsweredBefore(url string) bool { return slices.Contains(d.previous.Answered, url) }

// Answers reports whether an endpoint showed that it is there.
func Answers(e facts.Endpoint) bool {
	return e.Outcome == facts.Answered || e.Outcome == facts.NeedsSignIn || e.Outcome == facts.Restricted
}
