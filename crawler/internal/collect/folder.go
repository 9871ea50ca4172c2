package collect

import (
	"cmp"
	"slices"

	"github.com/mcpassay/mcpassay/crawler/internal/project"
	"github.com/mcpassay/mcpassay/crawler/internal/registry"
	"github.com/mcpassay/mcpassay/crawler/internal/registry/list"
	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/analysis/injection"
	"github.com/mcpassay/mcpassay/internal/ecosystem"
	"github.com/mcpassay/mcpassay/internal/facts"
)

// LocalDraft starts on a project before its release, as the listing that it will have: its server.json, or else its package alone.
func (c *Collector) LocalDraft(local *project.Local) *Draft {
	previews, made := c.previews(local)
	var server project.Manifest
	var lent evidence.Listing
	name := ""
	for _, file := range project.Files {
		if data := local.Manifests[0][file]; data != nil {
			m, _ := project.Parse(file, data) // it was parsed when it was read
			if m.Lend(&lent); file == project.ServerJSON {
				m.Lend(&server.Listing)
			}
			name = cmp.Or(name, m.Name)
		}
	}
	listing := server.Listing
	switch {
	case len(listing.Packages)+len(listing.Remotes) > 0:
	case len(made) > 0:
		// A private package.json beside a pyproject.toml only holds the project's tooling.
		public := slices.IndexFunc(made, func(p evidence.Package) bool { return !previews[packageOrigin(p)].Private })
		listing.Packages = []evidence.Package{made[max(public, 0)]}
		listing.Description = lent.Description
	default:
		listing = lent
		listing.Packages = lent.Packages[:min(len(lent.Packages), 1)]
	}
	if name == "" && len(listing.Packages) > 0 {
		name = packageOrigin(listing.Packages[0])
	}

	d := NewDraft(cmp.Or(name, local.Path), listing, nil, facts.Known{})
	d.unreleased, d.previews = true, previews
	source := local.Source
	d.Local = injection.ReadmeFile(source.ReadmePath, source.Readme, false)
	if !slices.ContainsFunc(listing.Packages, func(p evidence.Package) bool { return c.Preview(d, p) != nil && !ecosystem.Of(p.Registry).Compiled }) {
		d.ToolLists = []facts.ToolList{{Tools: source.Tools, ToolList: evidence.ToolList{Origin: "folder", FromSource: true, Cut: source.Cut, Instructions: source.Instructions}}}
	}
	return d
}

// previews returns the releases that a project's manifests would make, by subject, and their packages in the order of trust.
func (c *Collector) previews(local *project.Local) (previews map[string]*registry.Preview, made []evidence.Package) {
	previews = map[string]*registry.Preview{}
	for _, files := range local.Manifests {
		for _, driver := range list.Drivers {
			if previewer, ok := c.registries[driver.Kind].(registry.Previewer); ok {
				if preview := previewer.Preview(files); preview != nil && ecosystem.Valid(driver.Kind, preview.Name) {
					p := evidence.Package{Registry: driver.Kind, Name: preview.Name}
					previews[packageOrigin(p)], made = preview, append(made, p)
				}
			}
		}
	}
	return previews, made
}

// Preview returns what a project's files say of one of its listed packages, or nil when they do not make it.
func (c *Collector) Preview(d *Draft, p evidence.Package) *registry.Preview {
	if !c.Checks(p) {
		return nil
	}
	return d.previews[packageOrigin(p)]
}
