package collect

import (
	"cmp"
	"context"
	"slices"

	"github.com/mcpassay/mcpassay/crawler/internal/github"
	"github.com/mcpassay/mcpassay/crawler/internal/registry"
	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/facts"
)

// ReadmesChanged tells for each server whether its repository's README is another than was seen.
// What cannot be asked counts as unchanged.
func (c *Collector) ReadmesChanged(ctx context.Context, seen []*evidence.Seen) []bool {
	var places []github.Place
	for _, s := range seen {
		if s.Repository != "" {
			places = append(places, placeOf(s.Repository, s.Folder))
		}
	}
	surveys := c.surveyWith(ctx, places, c.GitHub.Glance)
	changed := make([]bool, len(seen))
	for i, s := range seen {
		place := placeOf(s.Repository, s.Folder)
		if now := surveys[place]; now.repo.Outage == nil && now.readme.Outage == nil {
			changed[i] = cmp.Or(now.readme.Value, &evidence.Readme{}).Digest != cmp.Or(s.Readme, &evidence.Readme{}).Digest
		} else {
			c.surveys.Forget(place) // the check may come hours later
		}
	}
	return changed
}

// ReleaseChanged tells whether a package of a server has another latest version, or an image another digest, than was seen.
// What cannot be asked counts as unchanged.
func (c *Collector) ReleaseChanged(ctx context.Context, listed []evidence.Package, seen *evidence.Seen) bool {
	return c.imageMoved(ctx, seen) || slices.ContainsFunc(seen.Packages, func(p evidence.SeenPackage) bool {
		pinned := slices.ContainsFunc(listed, func(l evidence.Package) bool { return l.Pinned && l.Name == p.Name })
		key := keyOf(p.Registry, p.Name, "")
		if pinned || c.registries[p.Registry] == nil || p.ETag != "" && c.notModified(ctx, key, p.ETag) {
			return false
		}
		latest := c.release(ctx, key)
		if latest.Outage != nil {
			c.releases.Forget(key) // the check may come hours later
		}
		return latest.Outage == nil && cmp.Or(latest.Value, &release{}).Version != p.Version
	})
}

// notModified asks a registry for the latest release only if it has changed.
func (c *Collector) notModified(ctx context.Context, key releaseKey, etag string) bool {
	watcher, ok := c.registries[key.registry].(registry.Watcher)
	return ok && c.unchanged.Get([2]string{key.registry + ":" + key.name, etag}, func() bool {
		latest, unchanged := watcher.Since(ctx, key.name, etag)
		if !unchanged {
			c.releases.Get(key, func() facts.Fact[release] { return c.releaseOf(latest) })
		}
		return unchanged
	})
}
