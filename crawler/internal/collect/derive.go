package collect

import (
	"cmp"
	"context"
	"path"
	"slices"

	"github.com/mcpassay/mcpassay/crawler/internal/github"
	"github.com/mcpassay/mcpassay/crawler/internal/parallel"
	"github.com/mcpassay/mcpassay/crawler/internal/project"
	"github.com/mcpassay/mcpassay/crawler/internal/registry"
	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/facts"
)

// deriveListings gives each server that is only a repository the packages and remotes that its files name.
// It returns those for which that could not be found out.
func (c *Collector) deriveListings(ctx context.Context, drafts []*Draft) map[*Draft]*facts.Outage {
	parallel.Each(len(drafts), lookups, func(i int) { c.describePackage(ctx, &drafts[i].Listing) })
	drafts = slices.DeleteFunc(slices.Clone(drafts), func(d *Draft) bool { return d.Listing.Source != evidence.SourcePage })
	var places []github.Place
	for _, d := range drafts {
		d.chooseRepository()
		places = append(places, placeOf(d.Repository.Address.Path, d.Repository.Folder))
	}
	surveys := c.survey(ctx, places)
	files := make([][]github.File, len(drafts))
	for i, d := range drafts {
		d.Repository.GitHub = surveys[places[i]].repo
		if repo := d.Repository.GitHub.Value; repo != nil && !repo.Blocked {
			for _, name := range project.Files {
				files[i] = append(files[i], github.File{Repo: repo.FullName, Path: path.Join(places[i].Folder, name)})
			}
		}
	}
	read := c.readFiles(ctx, slices.Concat(files...))

	outages := make([]*facts.Outage, len(drafts))
	parallel.Each(len(drafts), lookups, func(i int) { outages[i] = c.derive(ctx, drafts[i], files[i], read) })
	underived := map[*Draft]*facts.Outage{}
	for i, outage := range outages {
		if outage != nil {
			underived[drafts[i]] = outage
		}
	}
	return underived
}

// describePackage gives a package that is listed by itself the words of its own metadata.
func (c *Collector) describePackage(ctx context.Context, l *evidence.Listing) {
	if l.Source != evidence.SourcePackage || len(l.Packages) == 0 || !c.Checks(l.Packages[0]) {
		return
	}
	if latest := c.release(ctx, keyOf(l.Packages[0].Registry, l.Packages[0].Name, "")).Value; latest != nil {
		l.Description, l.Version = latest.Description, latest.Version
	}
}

// Checks reports whether a package gets the package checks.
func (c *Collector) Checks(p evidence.Package) bool { return c.unchecked(p) == "" }

// Latest returns a package's latest release. The answer serves the rest of the run too.
func (c *Collector) Latest(ctx context.Context, p evidence.Package) facts.Fact[registry.Info] {
	if !c.Checks(p) {
		return facts.Fact[registry.Info]{}
	}
	key := keyOf(p.Registry, p.Name, "")
	latest := c.release(ctx, key)
	if latest.Value == nil {
		c.releases.Forget(key) // the check may come hours later
		return facts.Unavailable[registry.Info](latest.Outage)
	}
	return facts.Found(latest.Value.Info)
}

// derive takes the repository's server.json, else each package that it builds and that points back at it.
func (c *Collector) derive(ctx context.Context, d *Draft, files []github.File, read map[github.File]facts.Fact[repoFile]) *facts.Outage {
	for _, file := range files {
		got := read[file]
		if got.Outage != nil {
			return got.Outage
		}
		if got.Value == nil {
			continue
		}
		m := got.Value.manifest
		if path.Base(file.Path) == project.ServerJSON && m.Name != "" {
			m.Lend(&d.Listing)
			return nil
		}
		if len(m.Listing.Packages) > 0 {
			back, outage := c.pointsBack(ctx, d, m.Listing.Packages[0])
			if outage != nil {
				return outage
			}
			if !back {
				m.Listing.Packages = nil
			}
		}
		m.Lend(&d.Listing)
	}
	return nil
}

// pointsBack reports whether the published package of a name is this repository's and not a stranger's.
func (c *Collector) pointsBack(ctx context.Context, d *Draft, p evidence.Package) (bool, *facts.Outage) {
	published := c.release(ctx, keyOf(p.Registry, p.Name, ""))
	if published.Value == nil || published.Value.Repository == "" {
		return false, published.Outage
	}
	ref := reference(published.Value.Repository)
	if !d.isOwn(ref) {
		c.identify(ctx, []*facts.RepoRef{ref})
	}
	return cmp.Or(ref.GitHub.Value, &facts.GitHubRepo{}).ID == d.Repository.GitHub.Value.ID, ref.GitHub.Outage
}
