package collect

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/mcpassay/mcpassay/crawler/internal/osv"
	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/ecosystem"
	"github.com/mcpassay/mcpassay/internal/facts"
	"github.com/mcpassay/mcpassay/internal/subject"
)

// maxVersions caps the versions that are spelt out for one advisory. Its ranges cover the rest.
const maxVersions = 200

// addOtherVersions adds the critical advisories on the listed version and, since registries remove
// malware, those on the version last checked of a package that has gone.
func (c *Collector) addOtherVersions(ctx context.Context, p *facts.Package) {
	versions := []string{p.Listed.Version}
	if p.Release.Value == nil {
		versions = []string{p.Version, p.Listed.Version}
	}
	e := ecosystem.Of(p.Listed.Registry)
	for _, version := range versions {
		exact, ok := e.Exact(version)
		if !ok || p.Release.Value != nil && e.Same(exact, p.Version) {
			continue
		}
		key := keyOf(p.Listed.Registry, p.Listed.Name, exact)
		found := c.older.Get(key, func() facts.Fact[[]facts.Advisory] {
			return c.osv.Advisories(ctx, key.registry, []osv.Version{{Name: key.name, Version: key.version}})[0]
		})
		if p.Advisories.Outage = cmp.Or(p.Advisories.Outage, found.Outage); found.Value == nil {
			c.older.Forget(key)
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

// addSuspects asks again about the dependencies for which some version stands accused, in case an advisory was withdrawn.
func (c *Collector) addSuspects(ctx context.Context, p *facts.Package, known *facts.Known) {
	if known.Suspects == nil {
		return
	}
	var versions []osv.Version
	for _, suspect := range known.Suspects(p.Subject()) {
		versions = append(versions, osv.Version{Name: suspect[0], Version: suspect[1]})
	}
	p.Suspects = map[[2]string]bool{}
	for i, found := range c.osv.Advisories(ctx, p.Listed.Registry, versions) {
		if found.Value != nil {
			p.Suspects[[2]string{versions[i].Name, versions[i].Version}] = slices.ContainsFunc(*found.Value, func(a facts.Advisory) bool { return a.Critical })
		}
	}
}

// matchPackages asks OSV, in one batch for each ecosystem, for the records on any version of the drafts' packages.
func (c *Collector) matchPackages(ctx context.Context, drafts []*Draft) {
	keys := map[string][]releaseKey{}
	for _, d := range drafts {
		for i, p := range d.Packages {
			if p.Unchecked == "" {
				c.noteSpelling(p.Listed, d.releases[i])
				keys[p.Listed.Registry] = append(keys[p.Listed.Registry], keyOf(p.Listed.Registry, p.Listed.Name, ""))
			}
		}
	}
	for _, some := range keys {
		c.recordsOf(ctx, some)
	}
}

func (c *Collector) recordsOf(ctx context.Context, keys []releaseKey) map[releaseKey]facts.Fact[[]string] {
	return c.recordIDs.GetAll(keys, func(missing []releaseKey) []facts.Fact[[]string] {
		packages := make([]osv.Version, len(missing))
		for i, key := range missing {
			packages[i].Name = key.name
		}
		ids, err := c.osv.Match(ctx, missing[0].registry, packages)
		found := make([]facts.Fact[[]string], len(missing))
		for i := range found {
			if err != nil {
				found[i].Outage = c.osv.Outage(err)
			} else {
				found[i].Value = &ids[i]
			}
		}
		return found
	})
}

// addCatalog adds the critical advisories on any version of a package.
func (c *Collector) addCatalog(ctx context.Context, p *facts.Package) {
	key := keyOf(p.Listed.Registry, p.Listed.Name, "")
	ids := c.recordsOf(ctx, []releaseKey{key})[key]
	if p.Catalog.Outage = cmp.Or(ids.Outage, p.Advisories.Outage); p.Catalog.Outage != nil {
		return
	}
	if p.Catalog = c.osv.Catalog(ctx, key.registry, key.name, *ids.Value); p.Catalog.Value == nil {
		return
	}
	e := ecosystem.Of(key.registry)
	for i := range *p.Catalog.Value {
		a := &(*p.Catalog.Value)[i]
		// Clients match a command exactly, so a deny list needs the versions in a range spelt out.
		var known []string
		if len(a.Ranges) > 0 {
			known = slices.Collect(maps.Keys(cmp.Or(c.history(ctx, key.registry, key.name).Value, &history{}).Published))
		}
		a.Versions = append(a.Versions, slices.DeleteFunc(known, func(v string) bool {
			_, exact := e.Exact(v)
			return !exact || !subject.Covers(e, evidence.Advisory{Ranges: a.Ranges}, v)
		})...)
		reconcile(e, a, p)
		slices.SortFunc(a.Versions, func(x, y string) int {
			order, _ := e.Compare(x, y)
			return cmp.Or(order, strings.Compare(x, y))
		})
		a.Versions = slices.Compact(a.Versions)
		if len(a.Ranges) > 0 {
			a.Versions = a.Versions[max(0, len(a.Versions)-maxVersions):]
		}
	}
}

// reconcile lets OSV's own word on the versions that it was asked about overrule our reading of the ranges.
func reconcile(e *ecosystem.Ecosystem, a *evidence.Advisory, p *facts.Package) {
	onChecked := false
	for _, own := range *cmp.Or(p.Advisories.Value, new([]facts.Advisory)) {
		if own.ID == a.ID {
			a.Versions, onChecked = append(a.Versions, own.Version), onChecked || own.Version == p.Version
		}
	}
	if p.Release.Value != nil && !onChecked && subject.Covers(e, *a, p.Version) {
		a.Versions, a.Except = slices.DeleteFunc(a.Versions, func(v string) bool { return e.Same(v, p.Version) }), []string{p.Version}
	}
}
