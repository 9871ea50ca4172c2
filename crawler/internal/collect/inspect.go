package collect

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/mcpassay/mcpassay/crawler/internal/osv"
	"github.com/mcpassay/mcpassay/crawler/internal/registry"
	"github.com/mcpassay/mcpassay/internal/analysis/lookalike"
	"github.com/mcpassay/mcpassay/internal/ecosystem"
	"github.com/mcpassay/mcpassay/internal/facts"
)

// audit is what is learnt of one release, whoever lists it.
type audit struct {
	provenance   facts.Fact[facts.Provenance]
	advisories   facts.Fact[[]facts.Advisory]
	dependencies facts.Fact[facts.Dependencies]
	publishedAt  time.Time
}

// Inspect asks the remaining services about a prepared server.
func (c *Collector) Inspect(ctx context.Context, d *Draft) {
	var group sync.WaitGroup
	defer group.Wait()
	if repo := d.Repository; repo != nil && repo.GitHub.Value != nil && !repo.GitHub.Value.Blocked {
		name := repo.GitHub.Value.FullName
		group.Go(func() {
			repo.Scorecard = c.scorecards.Get(name, func() facts.Fact[facts.ScorecardResult] { return c.scorecard.Result(ctx, name) })
		})
	}
	for i := range d.Packages {
		p, info := &d.Packages[i], d.releases[i]
		group.Go(func() { c.readArchive(ctx, d, i) })
		if info != nil {
			c.inspectRelease(ctx, d, p, info)
		}
		if p.Unchecked == "" && p.Release.Outage == nil {
			c.addOtherVersions(ctx, d, p)
		}
	}
}

func (c *Collector) inspectRelease(ctx context.Context, d *Draft, p *facts.Package, info *release) {
	key := keyOf(p.Listed.Registry, p.Listed.Name, info.Version)
	a := c.audits.Get(key, func() audit { return c.audit(ctx, key, info) })
	p.Provenance, p.Advisories, p.Dependencies = a.provenance, a.advisories, a.dependencies
	p.Release.Value.PublishedAt = a.publishedAt

	if attested := p.Provenance.Value; attested != nil && attested.Outcome == facts.Attested {
		p.ProvenanceRepository = reference(attested.Repository)
		if d.Repository != nil && !d.isOwn(p.ProvenanceRepository) && !sameID(d.Repository.GitHub.Value, attested.RepositoryID) {
			c.identify(ctx, []*facts.RepoRef{p.ProvenanceRepository})
		}
	}

	for _, match := range lookalike.Near(key.registry, key.name) {
		neighbour := facts.Neighbour{Name: match.Name, Edits: match.Edits, Excuse: match.Excuse, Page: c.registries[key.registry].Page(match.Name, "")}
		if match.Excuse == "" {
			p.Ownership, neighbour.Ownership = c.ownership(ctx, key.registry, key.name), c.ownership(ctx, key.registry, match.Name)
		}
		p.Neighbours = append(p.Neighbours, neighbour)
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

func (c *Collector) audit(ctx context.Context, key releaseKey, info *release) audit {
	a := audit{publishedAt: info.PublishedAt}
	if attester, ok := c.registries[key.registry].(registry.Attester); ok {
		a.provenance = attester.Provenance(ctx, &info.Info)
	}
	graph := c.depsdev.Graph(ctx, key.registry, key.name, key.version)
	versions := []osv.Version{{Name: key.name, Version: key.version}}
	if graph.Value != nil {
		for _, dependency := range graph.Value.Dependencies {
			versions = append(versions, osv.Version{Name: dependency.Name, Version: dependency.Version})
		}
	}
	found := c.osv.Advisories(ctx, key.registry, versions)
	a.advisories, a.dependencies.Outage = found[0], graph.Outage

	switch {
	case graph.Value != nil:
		resolved := facts.Dependencies{Count: len(graph.Value.Dependencies), Source: graph.Value.Source}
		for i, fact := range found[1:] {
			if a.dependencies.Outage = cmp.Or(a.dependencies.Outage, fact.Outage); fact.Value == nil {
				continue
			}
			for _, advisory := range *fact.Value {
				advisory.Path = graph.Value.Dependencies[i].Path
				resolved.Advisories = append(resolved.Advisories, advisory)
			}
		}
		a.dependencies.Value = &resolved
	case graph.Outage == nil && a.publishedAt.IsZero():
		// Whether a missing graph is only late depends on the release's age.
		history := c.history(ctx, key.registry, key.name)
		if a.dependencies.Outage = history.Outage; history.Value != nil {
			a.publishedAt = history.Value.Published[key.version]
			if a.publishedAt.IsZero() && len(history.Value.Published) > 0 {
				// The version is newer than the registry's own list of them.
				a.dependencies.Outage = &facts.Outage{Service: facts.DepsDev, Cause: facts.NotReady}
			}
		}
	}
	return a
}

// addOtherVersions adds the critical advisories on the listed version and, since registries remove
// malware, those on the version last checked of a package that has gone.
func (c *Collector) addOtherVersions(ctx context.Context, d *Draft, p *facts.Package) {
	versions := []string{p.Listed.Version}
	checked := ""
	if p.Release.Value != nil {
		checked = p.Release.Value.Version
	} else {
		versions = append(versions, d.known.Packages[packageOrigin(p.Listed)].Version)
	}
	for _, version := range versions {
		exact, ok := ecosystem.Of(p.Listed.Registry).Exact(version)
		if !ok || exact == checked {
			continue
		}
		key := keyOf(p.Listed.Registry, p.Listed.Name, exact)
		found := c.older.Get(key, func() facts.Fact[[]facts.Advisory] {
			return c.osv.Advisories(ctx, key.registry, []osv.Version{{Name: key.name, Version: key.version}})[0]
		})
		if p.Advisories.Outage = cmp.Or(p.Advisories.Outage, found.Outage); found.Value == nil {
			continue
		}
		all := slices.Clone(*cmp.Or(p.Advisories.Value, new([]facts.Advisory)))
		for _, advisory := range *found.Value {
			if advisory.Critical && !slices.ContainsFunc(all, func(a facts.Advisory) bool { return a.ID == advisory.ID }) {
				all = append(all, advisory)
			}
		}
		p.Advisories.Value = &all
	}
}
