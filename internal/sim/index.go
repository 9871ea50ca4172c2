package sim

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
	"sync"

	"github.com/mcpassay/mcpassay/internal/ecosystem"
	"github.com/mcpassay/mcpassay/internal/sim/mcpsim"
)

// index is a world arranged for look-ups. It is made anew after each change.
type index struct {
	rows       []row
	repos      map[string]*Repo // by lower-case name, former names too
	reposByID  map[int64]*Repo
	packages   map[string]*Package
	advisories map[string]*Advisory
	affecting  map[string][]*Advisory // by name@version, and by name@ for every version
	endpoints  map[string]*mcpsim.Endpoint
	files      map[string]string
	imageHosts map[string]*imageHost
	archives   sync.Map // of []byte by *Release
}

type row struct {
	name    string
	deleted bool
	json    json.RawMessage
}

// location is a URL without its scheme, query and trailing slash.
func location(address string) string {
	_, address, _ = strings.Cut(address, "://")
	address, _, _ = strings.Cut(address, "?")
	return strings.TrimSuffix(address, "/")
}

func newIndex(w *World) *index {
	x := &index{
		repos: map[string]*Repo{}, reposByID: map[int64]*Repo{}, packages: map[string]*Package{}, advisories: map[string]*Advisory{},
		affecting: map[string][]*Advisory{}, endpoints: map[string]*mcpsim.Endpoint{}, files: map[string]string{},
	}
	x.imageHosts = imageHosts(w)
	repos, packages := slices.Clone(w.Repos), slices.Clone(w.Packages)
	for _, s := range w.Servers {
		repos, packages = append(repos, s.Repo), append(packages, s.Package)
		if !s.Unlisted {
			x.rows = append(x.rows, row{s.Name, s.Deleted, registryRow(s)})
		}
		for _, remote := range s.Listing.Remotes {
			x.endpoints[location(remote.URL)] = cmp.Or(s.Endpoint, x.endpoints[location(remote.URL)])
		}
	}
	for _, raw := range w.Rows {
		var named struct{ Server struct{ Name string } }
		_ = json.Unmarshal(raw, &named) // a row may be broken on purpose
		x.rows = append(x.rows, row{name: named.Server.Name, json: raw})
	}
	for _, repo := range slices.DeleteFunc(repos, func(r *Repo) bool { return r == nil }) {
		x.reposByID[repo.ID()] = repo
		for _, asset := range repo.Assets {
			x.files[location(repo.assetURL(asset))] = string(asset.Content)
		}
		for _, path := range append([]string{repo.Path}, repo.Former...) {
			x.repos[strings.ToLower(path)] = repo
		}
	}
	for _, p := range slices.DeleteFunc(packages, func(p *Package) bool { return p == nil }) {
		x.packages[ecosystem.Key(p.Registry, p.Name)] = p
	}
	for _, a := range w.Advisories {
		x.advisories[a.ID] = a
		for _, version := range append([]string{""}, a.Versions...) {
			x.affecting[a.Package+"@"+version] = append(x.affecting[a.Package+"@"+version], a)
		}
	}
	for address, endpoint := range w.Endpoints {
		x.endpoints[location(address)] = endpoint
	}
	for address, content := range w.Files {
		x.files[location(address)] = content
	}
	return x
}

// release finds a version, or the latest for "" and "latest".
func (x *index) release(registry, name, version string) (*Package, *Release) {
	p := x.packages[ecosystem.Key(registry, name)]
	if p == nil || len(p.Releases) == 0 {
		return p, nil
	}
	if version == "" || version == "latest" {
		return p, p.Latest()
	}
	if i := slices.IndexFunc(p.Releases, func(r *Release) bool { return r.Version == version }); i >= 0 {
		return p, p.Releases[i]
	}
	return p, nil
}
