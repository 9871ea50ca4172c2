package collect

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/mcpassay/mcpassay/crawler/internal/listings"
	"github.com/mcpassay/mcpassay/crawler/internal/parallel"
	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/ecosystem"
	"github.com/mcpassay/mcpassay/internal/facts"
	"github.com/mcpassay/mcpassay/internal/repourl"
)

// lookups is how many package documents are asked for at once.
const lookups = 32

// Prepare finds the servers' releases and repositories. It takes many at once, so that GitHub is asked in batches.
func (c *Collector) Prepare(ctx context.Context, drafts []*Draft) {
	underived := c.deriveListings(ctx, drafts)
	parallel.Each(len(drafts), lookups, func(i int) {
		c.findReleases(ctx, drafts[i])
		drafts[i].chooseRepository()
	})
	c.readRepositories(ctx, drafts)
	for _, d := range drafts {
		// A guess that leads nowhere is no evidence that a repository has gone.
		if d.guessed && d.Repository.Address.OnGitHub() && d.Repository.GitHub == (facts.Fact[facts.GitHubRepo]{}) {
			d.Repository = nil
		}
	}
	for d, outage := range underived {
		d.Repository.GitHub = facts.Unavailable[facts.GitHubRepo](outage)
	}
}

func (c *Collector) findReleases(ctx context.Context, d *Draft) {
	for _, listed := range d.Listing.Packages {
		// A listing repeats a package for each of its transports.
		if slices.ContainsFunc(d.Packages, func(p facts.Package) bool { return p.Listed == listed }) {
			continue
		}
		p := facts.Package{Listed: listed, Unchecked: c.unchecked(listed)}
		if d.unreleased {
			p.Unchecked = "package_unreleased"
		}
		var info *release
		if p.Unchecked == "" {
			found := c.release(ctx, keyOf(listed.Registry, listed.Name, pinnedVersion(listed)))
			info, p.Release.Outage = found.Value, found.Outage
			p.Page = c.registries[listed.Registry].Page(listed.Name, "")
		}
		if info != nil {
			p.Release, p.Page = facts.Found(info.Release), c.registries[listed.Registry].Page(listed.Name, info.Version)
			p.Repository = reference(info.Repository)
		}
		d.Packages, d.releases = append(d.Packages, p), append(d.releases, info)
	}
}

func pinnedVersion(p evidence.Package) string {
	if p.Pinned {
		return p.Version
	}
	return ""
}

// unchecked returns the evidence code that says why a package gets no package checks, if it gets none.
func (c *Collector) unchecked(p evidence.Package) string {
	switch {
	case c.registries[p.Registry] == nil:
		return "package_other_kind"
	case !ecosystem.Of(p.Registry).IsPublic(p.BaseURL, c.registries[p.Registry].Base()):
		return "package_other_host"
	case !ecosystem.Valid(p.Registry, p.Name):
		return "package_bad_name"
	}
	return ""
}

func reference(named string) *facts.RepoRef {
	if named == "" {
		return nil
	}
	address, _ := repourl.Parse(named)
	return &facts.RepoRef{Named: listings.WithoutPassword(named), Address: address}
}

// chooseRepository takes the listing's repository, else the first that a package names.
func (d *Draft) chooseRepository() {
	if ref := reference(d.Listing.Repository); ref != nil {
		d.Repository = &facts.Repository{RepoRef: *ref, Folder: cmp.Or(d.Listing.Subfolder, ref.Address.Folder)}
		return
	}
	for i, p := range d.Packages {
		if p.Release.Outage != nil {
			// This package may name another than the next one does.
			return
		}
		if p.Repository != nil {
			d.Repository = &facts.Repository{RepoRef: *p.Repository, FromPackage: true, Folder: cmp.Or(d.releases[i].Folder, p.Repository.Address.Folder)}
			return
		}
	}
	d.guessRepository()
}

// guessRepository takes a repository that a package merely points at, such as the one whose releases
// hold an MCPB bundle, rather than say that none is linked.
func (d *Draft) guessRepository() {
	for i, p := range d.Packages {
		address := cmp.Or(d.releases[i], &release{}).Mention
		if p.Listed.Registry == evidence.MCPB && strings.Contains(p.Listed.Name, "/releases/") {
			address = p.Listed.Name
		}
		if ref := reference(address); ref != nil && ref.Address.Host != "" {
			d.Repository, d.guessed = &facts.Repository{RepoRef: *ref, FromPackage: true}, true
			return
		}
	}
}
