package collect

import (
	"cmp"
	"context"
	"maps"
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
		c.findImages(ctx, drafts[i])
		drafts[i].findBundles()
		drafts[i].chooseRepository()
		drafts[i].setApart()
	})
	all := slices.Clone(drafts)
	for _, d := range drafts {
		for _, i := range slices.Sorted(maps.Keys(d.alone)) {
			all = append(all, d.alone[i])
		}
	}
	c.readRepositories(ctx, all)
	for _, d := range all {
		// A guess that leads nowhere is no evidence that a repository has gone.
		if d.guessed && d.Repository.Address.OnGitHub() && d.Repository.GitHub == (facts.Fact[facts.GitHubRepo]{}) {
			d.Repository = nil
		}
	}
	for _, d := range drafts {
		for i, alone := range d.alone {
			if p := &d.Packages[i]; alone.Repository != nil {
				if p.Home = alone.Repository; p.Repository != nil && p.Repository.Address.Key() == p.Home.Address.Key() {
					p.Repository.GitHub = p.Home.GitHub
				}
			}
		}
	}
	c.matchPackages(ctx, drafts)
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
		if d.unreleased && (p.Unchecked != "" || d.previews[p.Subject()] == nil) {
			p.Unchecked = "package_unreleased"
		}
		if listed.Registry == evidence.MCPB {
			p.Page = listed.Name
		}
		if p.Unchecked == "" && !d.makeRoom(listed) {
			p.Unchecked = facts.CrowdedOut
		}
		var info *release
		if p.Unchecked == "" {
			found := c.release(ctx, keyOf(listed.Registry, listed.Name, pinnedVersion(listed)))
			info, p.Release.Outage = found.Value, found.Outage
			p.Page = c.registries[listed.Registry].Page(listed.Name, "")
			p.Version = cmp.Or(pinnedVersion(listed), d.known.Packages[p.Subject()].Version)
			if latest := c.release(ctx, keyOf(listed.Registry, listed.Name, "")); latest.Value != nil {
				p.Latest = facts.Found(latest.Value.Release)
			} else {
				p.Latest.Outage = latest.Outage
			}
		}
		if info != nil {
			p.Release, p.Page = facts.Found(info.Release), c.registries[listed.Registry].Page(listed.Name, info.Version)
			p.Version, p.Repository = info.Version, reference(info.Repository)
		}
		d.Packages, d.releases = append(d.Packages, p), append(d.releases, info)
	}
}

// setApart starts a draft for each package that may turn out not to be the listing's, so that the
// repository which it names itself is read too.
func (d *Draft) setApart() {
	for i, p := range d.Packages {
		if names, read := p.Servers(); !read || slices.Contains(names, d.Name) {
			continue
		}
		if d.alone == nil {
			d.alone = map[int]*Draft{}
		}
		alone := NewDraft(p.Subject(), evidence.Listing{Packages: []evidence.Package{p.Listed}}, nil, d.known)
		alone.Packages, alone.releases, d.alone[i] = d.Packages[i:i+1], d.releases[i:i+1], alone
		alone.chooseRepository()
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
		return facts.OtherHost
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
		if p.Repository != nil && p.Artifact == nil {
			d.Repository = &facts.Repository{RepoRef: *p.Repository, FromPackage: true, Folder: cmp.Or(d.releases[i].Folder, p.Repository.Address.Folder)}
			return
		}
	}
	d.guessRepository()
}

// guessRepository takes a repository that a package merely points at, such as the one whose releases
// hold an MCPB bundle or that an image names, rather than say that none is linked.
func (d *Draft) guessRepository() {
	var addresses, labels []string
	for i, p := range d.Packages {
		switch {
		case p.IsImage():
			addresses, labels = append(addresses, cmp.Or(p.Artifact.Signature, &evidence.Attestation{}).Repository), append(labels, p.Artifact.Source)
		case p.Listed.Registry == evidence.MCPB && strings.Contains(p.Listed.Name, "/releases/"):
			addresses = append(addresses, p.Listed.Name)
		case d.releases[i] != nil:
			addresses = append(addresses, d.releases[i].Mention)
		}
	}
	// A label may be a base image's, so it comes last, and only once no signature can name another.
	if !slices.ContainsFunc(d.Packages, func(p facts.Package) bool { return p.IsImage() && p.Artifact.Absent == "" && !p.Artifact.Searched }) {
		addresses = append(addresses, labels...)
	}
	for _, address := range addresses {
		if ref := reference(address); ref != nil && ref.Address.Host != "" {
			d.Repository, d.guessed = &facts.Repository{RepoRef: *ref, FromPackage: true}, true
			return
		}
	}
}
