package collect

import (
	"context"

	"github.com/mcpassay/mcpassay/crawler/internal/registry"
	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/ecosystem"
	"github.com/mcpassay/mcpassay/internal/facts"
)

// releaseKey names a release; an empty version is the latest.
type releaseKey struct{ registry, name, version string }

func keyOf(kind, name, version string) releaseKey {
	return releaseKey{kind, ecosystem.Normalize(kind, name), version}
}

// release and history may be held for the whole run, so their READMEs are reduced to passages at once.
type (
	release struct {
		registry.Info
		readme *evidence.Readme
	}
	history struct {
		registry.History
		readme *evidence.Readme
	}
)

func (c *Collector) reduce(readme *registry.Readme) *evidence.Readme {
	defer func() { *readme = registry.Readme{} }()
	return c.readme(readme.Path, readme.Text, readme.Cut)
}

func (c *Collector) releaseOf(found facts.Fact[registry.Info]) facts.Fact[release] {
	if found.Value == nil {
		return facts.Unavailable[release](found.Outage)
	}
	readme := c.reduce(&found.Value.Readme)
	return facts.Found(release{*found.Value, readme})
}

func (c *Collector) release(ctx context.Context, key releaseKey) facts.Fact[release] {
	return c.releases.Get(key, func() facts.Fact[release] {
		return c.releaseOf(c.registries[key.registry].Release(ctx, key.name, key.version))
	})
}

func (c *Collector) history(ctx context.Context, kind, name string) facts.Fact[history] {
	key := keyOf(kind, name, "")
	return c.histories.Get(key, func() facts.Fact[history] {
		if latest := c.release(ctx, key).Value; latest != nil && latest.History != nil && latest.History.Published != nil {
			return facts.Found(history{History: *latest.History})
		}
		found := c.registries[kind].History(ctx, key.name)
		if found.Value == nil {
			return facts.Unavailable[history](found.Outage)
		}
		readme := c.reduce(&found.Value.Readme)
		return facts.Found(history{*found.Value, readme})
	})
}
