// Package project turns a project's own files into a listing, for servers that no registry lists.
package project

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/mcpassay/mcpassay/crawler/internal/listings"
	"github.com/mcpassay/mcpassay/crawler/internal/manifest"
	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/files/textfile"
	"github.com/mcpassay/mcpassay/internal/output/safetext"
	"github.com/mcpassay/mcpassay/internal/pkgname"
	"github.com/mcpassay/mcpassay/internal/repourl"
)

// The manifests, in the order in which they are trusted.
const (
	ServerJSON  = "server.json"
	packageJSON = "package.json"
	pyproject   = "pyproject.toml"
)

const maxText = 300

// Files are the names of the manifests.
var Files = []string{ServerJSON, packageJSON, pyproject}

// FilesFor returns the manifests that could name a server with these packages.
func FilesFor(packages []evidence.Package) []string {
	files := []string{ServerJSON}
	for _, pair := range [][2]string{{evidence.NPM, packageJSON}, {evidence.PyPI, pyproject}} {
		if slices.ContainsFunc(packages, func(p evidence.Package) bool { return p.Registry == pair[0] }) {
			files = append(files, pair[1])
		}
	}
	return files
}

// Manifest is what one file says. Name is the server's, and is empty when the file gives only a package.
type Manifest listings.Server

// Parse reads one of Files. After an error the manifest is empty.
func Parse(name string, data []byte) (Manifest, error) {
	data, err := textfile.Normalize(name, data)
	if err == nil && name == pyproject {
		err = textfile.CheckTOML(name, data)
	} else if err == nil {
		data, err = textfile.StandardJSON(name, data)
	}
	if err != nil {
		return Manifest{}, err
	}
	var m Manifest
	switch name {
	case ServerJSON:
		var server listings.Server
		server, err = listings.ParseServerJSON(data)
		m = Manifest(server)
	case packageJSON:
		var p manifest.PackageJSON
		if err = json.Unmarshal(data, &p); err != nil {
			err = errors.New(textfile.JSONCause(err))
		}
		m = ofPackage(evidence.NPM, string(p.Name), string(p.Description), p.RepositoryURL())
		m.Name, m.Listing.Subfolder = string(p.MCPName), repourl.CleanFolder(string(p.Repository.Directory))
	default:
		var p manifest.Pyproject
		p, err = manifest.ParsePyproject(string(data))
		m = ofPackage(evidence.PyPI, p.Name, p.Description, p.Repository)
	}
	if err != nil {
		return Manifest{}, fmt.Errorf("%s: %w", name, err)
	}
	return m, nil
}

func ofPackage(registry, name, description, repository string) Manifest {
	m := Manifest{Listing: evidence.Listing{Description: safetext.Cap(description, maxText), Repository: listings.WithoutPassword(repository)}}
	if pkgname.Valid(registry, name) {
		m.Listing.Packages = []evidence.Package{{Registry: registry, Name: name}}
	}
	return m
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
}
