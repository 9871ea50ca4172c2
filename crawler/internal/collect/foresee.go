package collect

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/mcpassay/mcpassay/crawler/internal/depsdev"
	"github.com/mcpassay/mcpassay/crawler/internal/parallel"
	"github.com/mcpassay/mcpassay/crawler/internal/registry"
	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/analysis/toolsource"
	"github.com/mcpassay/mcpassay/internal/ecosystem"
	"github.com/mcpassay/mcpassay/internal/facts"
)

// maxDeclared bounds the dependencies of a project that are looked up.
const maxDeclared = 200

// Foreseen is what the registries say today of a package that a project is about to publish.
type Foreseen struct {
	*registry.Preview
	Listed evidence.Package
	// Latest is its newest published release, and Attested what verifiably built that. Either may be nil.
	Latest   *registry.Info
	Attested *facts.Provenance
	// Unresolved names the declared dependencies that no registry has, or whose own are not known.
	Unresolved []string
}

// Foresee makes the collector answer as if a project's packages were published, so that the stages
// and the checks that follow are the crawl's own. It must come before [Collector.Prepare].
func (c *Collector) Foresee(ctx context.Context, d *Draft, source toolsource.Contents) []Foreseen {
	var all []Foreseen
	for _, listed := range d.Listing.Packages {
		preview := c.Preview(d, listed)
		if preview != nil && !slices.ContainsFunc(all, func(f Foreseen) bool { return f.Preview == preview }) {
			all = append(all, c.foresee(ctx, Foreseen{Preview: preview, Listed: listed}, source))
		}
	}
	return all
}

func (c *Collector) foresee(ctx context.Context, f Foreseen, source toolsource.Contents) Foreseen {
	kind, key := f.Listed.Registry, keyOf(f.Listed.Registry, f.Listed.Name, "")
	published := c.release(ctx, key)
	if published.Outage != nil {
		return f // and the checks say so
	}
	next := release{Info: f.Info}
	next.Files = []registry.File{{Digest: "unreleased:" + key.name}}
	if published.Value == nil {
		// Whoever publishes it first shares no account with anyone, but for a scope.
		first := history{History: registry.History{Ownership: facts.Ownership{Owners: append(slices.Clone(f.Owners), ""), FirstRelease: c.now}}}
		c.histories.Get(key, func() facts.Fact[history] { return facts.Found(first) })
	} else {
		c.history(ctx, kind, key.name) // while the real release is the latest
		f.Latest, next.Owners = &published.Value.Info, published.Value.Owners
		if attester, ok := c.registries[kind].(registry.Attester); ok {
			if found := attester.Provenance(ctx, f.Latest).Value; found != nil && found.Outcome == facts.Attested {
				f.Attested = found
			}
		}
	}
	// A placeholder that the build replaces would take on every advisory that was ever fixed.
	if _, exact := ecosystem.Of(kind).Exact(next.Version); !exact || strings.HasPrefix(next.Version, "0.0.0") {
		next.Version = cmp.Or(f.Latest, &registry.Info{Release: facts.Release{Version: "0.0.0"}}).Version
	}
	c.releases.Forget(key)
	c.releases.Get(key, func() facts.Fact[release] { return facts.Found(next) })
	c.contents.Get(contentKey(next.Files[0], nil), func() facts.Fact[facts.Archive] {
		source.Readme = "" // it is the draft's own
		return facts.Found(c.archiveOf(source, next.Files[0], nil))
	})
	key.version = next.Version
	c.noteSpelling(f.Listed, &next)
	c.audits.Get(key, func() (a audit) {
		a.advisories, a.dependencies = c.advise(ctx, key, c.declaredGraph(ctx, &f))
		return a
	})
	return f
}

// declaredGraph joins the graphs of the releases that an installer would take today for a project's dependencies.
func (c *Collector) declaredGraph(ctx context.Context, f *Foreseen) facts.Fact[depsdev.Graph] {
	kind, declared := f.Listed.Registry, f.Dependencies[:min(len(f.Dependencies), maxDeclared)]
	versions, graphs := make([]facts.Fact[string], len(declared)), make([]facts.Fact[depsdev.Graph], len(declared))
	parallel.Each(len(declared), lookups, func(i int) {
		if r := declared[i]; !r.Foreign && ecosystem.Valid(kind, r.Name) {
			if versions[i] = c.Resolve(ctx, kind, r.Name, r.Range); versions[i].Value != nil {
				graphs[i] = c.depsdev.Graph(ctx, kind, r.Name, *versions[i].Value)
			}
		}
	})

	all := depsdev.Graph{Partial: len(declared) < len(f.Dependencies)}
	// Python installs one version of a name, so the project's own choice overrules its dependencies'.
	identity := func(d depsdev.Dependency) string {
		if kind == evidence.PyPI {
			return ecosystem.Normalize(kind, d.Name)
		}
		return d.Name + "@" + d.Version
	}
	var direct, indirect []depsdev.Dependency
	for i, r := range declared {
		if outage := cmp.Or(versions[i].Outage, graphs[i].Outage); outage != nil {
			return facts.Unavailable[depsdev.Graph](outage)
		}
		if versions[i].Value != nil {
			direct = append(direct, depsdev.Dependency{Name: r.Name, Version: *versions[i].Value, Path: []string{f.Name, r.Name}})
		}
		graph := cmp.Or(graphs[i].Value, &depsdev.Graph{})
		if all.Partial = all.Partial || r.Foreign || graph.Partial; graphs[i].Value == nil && !r.Foreign {
			f.Unresolved = append(f.Unresolved, r.Name)
		}
		for _, d := range graph.Dependencies {
			d.Path = slices.Concat([]string{f.Name}, d.Path)
			indirect = append(indirect, d)
		}
	}
	seen := map[string]bool{}
	for _, d := range slices.Concat(direct, indirect) {
		if !seen[identity(d)] {
			seen[identity(d)], all.Dependencies = true, append(all.Dependencies, d)
		}
	}
	return facts.Found(all)
}
