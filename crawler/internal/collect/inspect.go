package collect

import (
	"cmp"
	"context"
	"strconv"
	"sync"

	"github.com/mcpassay/mcpassay/internal/analysis/lookalike"
	"github.com/mcpassay/mcpassay/internal/facts"
)

// Inspect asks the remaining services about a prepared server.
func (c *Collector) Inspect(ctx context.Context, d *Draft) {
	var group sync.WaitGroup
	group.Go(func() {
		c.addScorecard(ctx, d.Repository)
		for _, alone := range d.alone {
			c.addScorecard(ctx, alone.Repository)
		}
	})
	var archives []facts.Fact[facts.Archive]
	group.Go(func() { archives = c.readArchives(ctx, d) })
	for i := range d.Packages {
		p, info := &d.Packages[i], d.releases[i]
		if info != nil {
			c.inspectRelease(ctx, d, p, info)
		}
		if p.Unchecked == "" && p.Release.Outage == nil {
			c.addOtherVersions(ctx, p)
			c.addCatalog(ctx, p)
			doubtSilence(p)
			c.addSuspects(ctx, p, &d.known)
		}
	}
	group.Wait()
	for i, archive := range archives {
		if d.Packages[i].Archive = archive; d.releases[i] != nil {
			c.applyLock(ctx, &d.Packages[i], d.releases[i], &d.known)
		} else if d.Packages[i].Artifact != nil {
			c.inspectArtifact(ctx, d, &d.Packages[i])
		}
	}
	c.addAccounts(ctx, d)
	c.forget(d)
}

func (c *Collector) addScorecard(ctx context.Context, repo *facts.Repository) {
	if repo != nil && repo.GitHub.Value != nil && !repo.GitHub.Value.Blocked {
		name := repo.GitHub.Value.FullName
		repo.Scorecard = c.scorecards.Get(name, func() facts.Fact[facts.ScorecardResult] { return c.scorecard.Result(ctx, name) })
	}
}

func (c *Collector) inspectRelease(ctx context.Context, d *Draft, p *facts.Package, info *release) {
	key := keyOf(p.Listed.Registry, p.Listed.Name, info.Version)
	a := c.audits.Get(key, func() audit { return c.audit(ctx, key, info) })
	if a.advisories.Outage != nil || a.dependencies.Outage != nil {
		c.audits.Forget(key) // another listing of it may come hours later
	}
	p.Provenance, p.Advisories, p.Dependencies = a.provenance, a.advisories, a.dependencies
	p.Release.Value.PublishedAt = a.publishedAt
	if p.Dependencies.Value == nil && (a.dependencies.Outage == nil || a.dependencies.Outage.Cause == facts.NotReady) &&
		(d.known.Waited || !a.publishedAt.IsZero() && c.now.Sub(a.publishedAt) >= facts.GraphWait) {
		p.Dependencies = cmp.Or(c.earlierGraph(ctx, key, info), p.Dependencies)
	}

	c.addBuilder(ctx, d, p)
	c.addLineage(ctx, p, d.known.Packages[p.Subject()])

	c.addOwners(ctx, d, p)
	for _, match := range lookalike.Near(key.registry, key.name) {
		neighbour := facts.Neighbour{Name: match.Name, Edits: match.Edits, Excuse: match.Excuse, Page: c.registries[key.registry].Page(match.Name, "")}
		if match.Excuse == "" {
			p.Ownership, neighbour.Ownership = c.ownership(ctx, key.registry, key.name), c.ownership(ctx, key.registry, match.Name)
		}
		p.Neighbours = append(p.Neighbours, neighbour)
	}
}

// addBuilder resolves the repository that a verified attestation names.
func (c *Collector) addBuilder(ctx context.Context, d *Draft, p *facts.Package) {
	if attested := p.Provenance.Value; attested != nil && attested.Outcome == facts.Attested {
		p.ProvenanceRepository = reference(attested.Repository)
		if d.Repository != nil && !d.isOwn(p.ProvenanceRepository) && !sameID(d.Repository.GitHub.Value, attested.RepositoryID) {
			c.identify(ctx, []*facts.RepoRef{p.ProvenanceRepository})
		}
	}
}

func sameID(repo *facts.GitHubRepo, id string) bool {
	return repo != nil && strconv.FormatInt(repo.ID, 10) == id
}

func (c *Collector) ownership(ctx context.Context, registry, name string) facts.Fact[facts.Ownership] {
	history := c.history(ctx, registry, name)
	if history.Value == nil {
		return facts.Unavailable[facts.Ownership](history.Outage)
	}
	return facts.Found(history.Value.Ownership)
}
