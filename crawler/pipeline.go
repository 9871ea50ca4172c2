package crawler

import (
	"context"
	"sync"
	"time"

	"github.com/mcpassay/mcpassay/crawler/internal/carry"
	"github.com/mcpassay/mcpassay/crawler/internal/collect"
	"github.com/mcpassay/mcpassay/crawler/internal/handshake"
	"github.com/mcpassay/mcpassay/crawler/internal/parallel"
	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/repourl"
)

// The widths of the stages. Memory follows these, not the size of the catalogue.
const (
	preparers  = 4
	inspectors = 96
	probers    = 384

	// Chunks grow from the first size to the last, so that the later stages start soon and GitHub's batches are full.
	firstChunk = 64
	lastChunk  = 256
)

// job is a server on its way through the stages.
type job struct {
	*server
	draft *collect.Draft
}

// checkAll takes servers through the collector's stages and records them.
func (c *crawl) checkAll(ctx context.Context, due []*server) {
	prioritize(due, c.Now)
	due = c.ledger.admit(due, c.Limit)
	for _, s := range due {
		c.collector.Expect(s.listing)
	}

	prepared := make(chan job)
	go func() {
		defer close(prepared)
		chunks := c.chunks(due)
		parallel.Each(len(chunks), preparers, func(i int) {
			for _, j := range c.prepare(ctx, chunks[i]) {
				prepared <- j
			}
		})
	}()

	// A few sessions at once keep a domain's pace filled; more would only wait.
	endpoints := newLanes(probers, min(max(4, int(c.collector.Prober.Rate())), probers/4))
	var group sync.WaitGroup
	for range inspectors {
		group.Go(func() {
			for j := range prepared {
				if ctx.Err() != nil {
					continue
				}
				c.collector.Inspect(ctx, j.draft)
				if lane := j.lane(); lane == "" {
					c.finish(ctx, j)
				} else {
					endpoints.run(lane, func() { c.finish(ctx, j) })
				}
			}
		})
	}
	group.Wait()
	endpoints.wait()
}

func (c *crawl) chunks(due []*server) [][]*server {
	size, largest := firstChunk, lastChunk
	switch {
	case !c.collector.GitHub.Batched():
		// Each request is one repository's, and half-read servers would waste the quota.
		size, largest = 1, 1
	case c.MaxDuration > 0 && c.MaxDuration < time.Minute:
		// Even a short run must finish some servers.
		size = 2
	}
	var chunks [][]*server
	for len(due) > 0 {
		n := min(size, len(due))
		chunks, due, size = append(chunks, due[:n]), due[n:], min(2*size, largest)
	}
	return chunks
}

func (c *crawl) prepare(ctx context.Context, chunk []*server) []job {
	var jobs []job
	var drafts []*collect.Draft
	spent := c.collector.GitHub.Spent()
	for _, s := range chunk {
		if ctx.Err() != nil {
			return nil
		}
		if s.refused {
			c.leavePending(s, "listing_unreadable")
			continue
		}
		if repo, _ := repourl.Parse(s.listing.Repository); spent && repo.OnGitHub() {
			c.leavePending(s, "github_unavailable")
			continue
		}
		draft := collect.NewDraft(s.name, s.listing, s.decisions, c.memory.Known(s.seen, carry.Waited(s.checkedAt, s.pending, c.Now)))
		draft.ToolLists = s.supplied
		draft.Gateway = c.gateways.Has(s.name, &s.listing)
		jobs, drafts = append(jobs, job{s, draft}), append(drafts, draft)
	}
	c.collector.Prepare(ctx, drafts)
	if err := c.collector.GitHub.Err(); err != nil {
		c.abort(err)
	}
	for _, j := range jobs {
		// A listing derived from its repository may have gained a subject on which there is a decision.
		if j.listing.Source == evidence.SourcePage {
			j.decisions = c.reviews.For(j.name, &j.draft.Listing)
			j.draft.Decisions = j.decisions
		}
	}
	return jobs
}

// lane is the first endpoint domain that the job will contact. Listings that take several rounds of
// sessions have one lane between them, so that they hold up no domain's other servers.
func (j job) lane() string {
	if len(j.draft.Listing.Remotes) > collect.ProbesAtOnce {
		return "many endpoints"
	}
	for _, remote := range j.draft.Listing.Remotes {
		if domain := handshake.Domain(remote); domain != "" {
			return domain
		}
	}
	return ""
}

// finish probes a server's endpoints and records it. Facts gathered as the run ended may be cut short, and are dropped.
func (c *crawl) finish(ctx context.Context, j job) {
	if ctx.Err() == nil {
		c.collector.Probe(ctx, j.draft)
	}
	if ctx.Err() == nil {
		if held, ours := c.quiet.holds(j); !held {
			c.settle(ctx, heldJob{j, time.Now()}, ours)
		}
	}
}
