// Package project turns a project's own files into a listing, for servers that no registry lists.
package project

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/mcpassay/mcpassay/crawler/internal/listings"
	"github.com/mcpassay/mcpassay/crawler/internal/registry"
	"github.com/mcpassay/mcpassay/crawler/internal/registry/list"
	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/ecosystem"
	"github.com/mcpassay/mcpassay/internal/files/textfile"
	"github.com/mcpassay/mcpassay/internal/output/safetext"
)

// ServerJSON is the manifest of a server, as opposed to those of its packages.
const ServerJSON = "server.json"

const maxText = 300

// Files are the names of the manifests, in the order in which they are trusted.
var Files = files(func(registry.Driver) bool { return true })

// FilesFor returns the manifests that could name a server with these packages.
func FilesFor(packages []evidence.Package) []string {
	return files(func(d registry.Driver) bool {
		return slices.ContainsFunc(packages, func(p evidence.Package) bool { return p.Registry == d.Kind })
	})
}

func files(wanted func(registry.Driver) bool) []string {
	names := []string{ServerJSON}
	for _, d := range list.Drivers {
		if d.Manifest != "" && wanted(d) {
			names = append(names, d.Manifest)
		}
	}
	return names
}

// Manifest is what one file says. Name is the server's, and is empty when the file gives only a package.
type Manifest listings.Server

// Parse reads one of Files. After an error the manifest is empty.
func Parse(name string, data []byte) (Manifest, error) {
	data, err := textfile.Normalize(name, data)
	if err != nil {
		return Manifest{}, err
	}
	for _, d := range list.Drivers {
		if d.Manifest == name {
			return ofPackage(d, data)
		}
	}
	if data, err = textfile.StandardJSON(name, data); err != nil {
		return Manifest{}, err
	}
	server, err := listings.ParseServerJSON(data)
	if err != nil {
		return Manifest{}, fmt.Errorf("%s: %w", name, err)
	}
	return Manifest(server), nil
}

func ofPackage(d registry.Driver, data []byte) (Manifest, error) {
	p, err := d.ParseManifest(data)
	m := Manifest{Name: p.Server, Listing: evidence.Listing{
		Description: safetext.Cap(p.Description, maxText), Repository: listings.WithoutPassword(p.Repository), Subfolder: p.Folder,
	}}
	if ecosystem.Valid(d.Kind, p.Name) {
		m.Listing.Packages = []evidence.Package{{Registry: d.Kind, Name: p.Name}}
	}
	return m, err
}

// Lend fills in what a listing lacks. The packages and remotes of two manifests add up.
func (m Manifest) Lend(l *evidence.Listing) {
	from := m.Listing
	l.Title, l.Description = cmp.Or(l.Title, from.Title), cmp.Or(l.Description, from.Description)
	l.Version, l.Website = cmp.Or(l.Version, from.Version), cmp.Or(l.Website, from.Website)
	if l.Repository == "" {
		l.Repository, l.Subfolder = from.Repository, from.Subfolder
	}
	l.Packages, l.Remotes = slices.Concat(l.Packages, from.Packages), slices.Concat(l.Remotes, from.Remotes)
	l.Setups, l.SetupsCut = slices.Concat(l.Setups, from.Setups), l.SetupsCut || from.SetupsCut
}
