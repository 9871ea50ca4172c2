package collect

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/mcpassay/mcpassay/crawler/internal/depsdev"
	"github.com/mcpassay/mcpassay/crawler/internal/osv"
	"github.com/mcpassay/mcpassay/crawler/internal/registry"
	"github.com/mcpassay/mcpassay/internal/ecosystem"
	"github.com/mcpassay/mcpassay/internal/facts"
)

const (
	// maxEarlierGraphs is how many versions are tried for a graph to stand in for a late one.
	maxEarlierGraphs = 6
	// farFuture is a version that only a requirement with no upper bound admits.
	farFuture = "999999.0.0"
)

// audit is what is learnt of one release, whoever lists it.
type audit struct {
	provenance   facts.Fact[facts.Provenance]
	advisories   facts.Fact[[]facts.Advisory]
	dependencies facts.Fact[facts.Dependencies]
	publishedAt  time.Time
}

func (c *Collector) audit(ctx context.Context, key releaseKey, info *release) audit {
	a := audit{publishedAt: info.PublishedAt}
	if attester, ok := c.registries[key.registry].(registry.Attester); ok {
		a.provenance = attester.Provenance(ctx, &info.Info)
	}
	graph := c.depsdev.Graph(ctx, key.registry, info.Name, key.version)
	a.advisories, a.dependencies = c.advise(ctx, key, graph)
	if graph == (facts.Fact[depsdev.Graph]{}) && a.publishedAt.IsZero() && ecosystem.Of(key.registry).DepsDev != "" {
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

// advise asks OSV, in one batch, about a release and the dependencies in its graph.
func (c *Collector) advise(ctx context.Context, key releaseKey, graph facts.Fact[depsdev.Graph]) (own facts.Fact[[]facts.Advisory], all facts.Fact[facts.Dependencies]) {
	nodes := cmp.Or(graph.Value, &depsdev.Graph{}).Dependencies
	versions := []osv.Version{{Name: key.name, Version: key.version}}
	for _, node := range nodes {
		versions = append(versions, osv.Version{Name: node.Name, Version: node.Version})
	}
	found := c.osv.Advisories(ctx, key.registry, versions)
	if all.Outage = graph.Outage; graph.Value == nil {
		return found[0], all
	}
	all.Value = &facts.Dependencies{Count: len(nodes), Source: graph.Value.Source, Partial: graph.Value.Partial}
	for i, node := range nodes {
		if all.Value.Partial {
			all.Value.Resolved = append(all.Value.Resolved, node.Name)
		}
		all.Outage = cmp.Or(all.Outage, found[1+i].Outage)
		for _, advisory := range *cmp.Or(found[1+i].Value, new([]facts.Advisory)) {
			outdated, outage := c.outdated(ctx, key.registry, node, advisory)
			if advisory.Path, advisory.Outdated, all.Outage = node.Path, outdated, cmp.Or(all.Outage, outage); outage == nil {
				all.Value.Advisories = append(all.Value.Advisories, advisory)
			}
		}
	}
	return found[0], all
}

// outdated reports whether an installer would take a version with the fix instead of the one in the
// graph: all that require the dependency admit the fix, and they admit any version or the fix is published.
func (c *Collector) outdated(ctx context.Context, kind string, node depsdev.Dependency, a facts.Advisory) (bool, *facts.Outage) {
	admitted := func(version string) bool {
		return !slices.ContainsFunc(node.Requirements, func(r string) bool { return !ecosystem.Of(kind).Admits(r, version) })
	}
	switch {
	case !a.Critical && !a.High || a.Fixed == "" || node.Requirements == nil || !admitted(a.Fixed):
		return false, nil
	case admitted(farFuture), a.High: // a high one is only a signal, and is not worth a request
		return true, nil
	}
	fix := c.release(ctx, keyOf(kind, node.Name, a.Fixed))
	return fix.Value != nil && !fix.Value.Deprecated, fix.Outage
}

// earlierGraph returns the dependencies of the newest earlier version that has a graph. Only those that
// this release still declares in the same way are judged, so that a flaw which it mended is not held against it.
func (c *Collector) earlierGraph(ctx context.Context, key releaseKey, info *release) facts.Fact[facts.Dependencies] {
	e := ecosystem.Of(key.registry)
	if e.DepsDev == "" {
		return facts.Fact[facts.Dependencies]{}
	}
	history := c.history(ctx, key.registry, key.name)
	if history.Value == nil {
		return facts.Unavailable[facts.Dependencies](history.Outage)
	}
	versions := slices.DeleteFunc(slices.Collect(maps.Keys(history.Value.Published)), func(v string) bool { return !e.Before(v, key.version) })
	slices.SortFunc(versions, func(a, b string) int {
		order, _ := e.Compare(b, a)
		return cmp.Or(order, strings.Compare(a, b))
	})
	for _, version := range versions[:min(len(versions), maxEarlierGraphs)] {
		graph := c.depsdev.Graph(ctx, key.registry, info.Name, version)
		if graph == (facts.Fact[depsdev.Graph]{}) {
			continue
		}
		earlier := c.release(ctx, keyOf(key.registry, key.name, version))
		if outage := cmp.Or(graph.Outage, earlier.Outage); outage != nil {
			return facts.Unavailable[facts.Dependencies](outage)
		}
		if earlier.Value == nil || earlier.Value.Requires != info.Requires {
			before := cmp.Or(earlier.Value, &release{}).Requires
			graph.Value.Partial = true
			graph.Value.Dependencies = slices.DeleteFunc(graph.Value.Dependencies, func(d depsdev.Dependency) bool {
				direct := ecosystem.Normalize(key.registry, d.Path[1])
				return declared(before, direct) == "" || declared(before, direct) != declared(info.Requires, direct)
			})
		}
		_, found := c.advise(ctx, key, graph)
		found.Value.Of = version
		return found
	}
	return facts.Fact[facts.Dependencies]{}
}

// declared returns the lines of [registry.Info.Requires] that are about one dependency.
func declared(requires, name string) string {
	return strings.Join(slices.DeleteFunc(strings.Split(requires, "\n"), func(line string) bool { return !strings.HasPrefix(line, name+" ") }), "\n")
}

// applyLock puts what a package locks in the place of what a fresh install would resolve.
func (c *Collector) applyLock(ctx context.Context, p *facts.Package, info *release, known *facts.Known) {
	read := p.Archive.Value
	if (read == nil || read.Unread != "") && (info.Locks || known.Packages[p.Subject()].Locks) {
		// With the lock unread, the graph does not show what is installed. Malware in it is not taken on trust all the same.
		graph := *cmp.Or(p.Dependencies.Value, &facts.Dependencies{})
		graph.Partial, graph.Resolved = true, nil
		graph.Advisories = slices.DeleteFunc(slices.Clone(graph.Advisories), func(a facts.Advisory) bool { return !a.Malicious })
		p.Dependencies = facts.Fact[facts.Dependencies]{Value: &graph, Outage: cmp.Or(p.Dependencies.Outage, p.Archive.Outage)}
		return
	}
	if read == nil || len(read.Locked) == 0 && !read.LockedCut {
		return
	}
	key := keyOf(p.Listed.Registry, p.Listed.Name, p.Version)
	lock, names := depsdev.Graph{Source: p.Page, Partial: true}, map[string]bool{}
	for _, locked := range read.Locked {
		lock.Dependencies, names[locked[0]] = append(lock.Dependencies, depsdev.Dependency{Name: locked[0], Version: locked[1], Path: []string{key.name, locked[0]}}), true
	}
	complete := !read.LockedCut
	for line := range strings.Lines(info.Requires) {
		name, _, _ := strings.Cut(line, " ")
		complete = complete && names[name]
	}
	resolved := p.Dependencies
	_, p.Dependencies = c.advise(ctx, key, facts.Found(lock))
	// An installer resolves whatever the lock leaves out.
	graph := cmp.Or(resolved.Value, &facts.Dependencies{Partial: true})
	for _, advisory := range graph.Advisories {
		if !names[advisory.Package] {
			p.Dependencies.Value.Advisories = append(p.Dependencies.Value.Advisories, advisory)
		}
	}
	if p.Dependencies.Value.Partial = !complete && (read.LockedCut || graph.Partial); !complete {
		p.Dependencies.Outage = cmp.Or(p.Dependencies.Outage, resolved.Outage)
	}
}
