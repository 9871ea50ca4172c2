package sim

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"maps"
	"net/http"
	"path"
	"slices"
	"strings"

	"github.com/mcpassay/mcpassay/internal/ecosystem"
	"github.com/mcpassay/mcpassay/internal/facts"
)

// cargoRoutes is a mirror with a sparse index, archives and an API. Only the API takes - and _ for one character.
func (s *Services) cargoRoutes() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /config.json", func(w http.ResponseWriter, r *http.Request) {
		reply(w, http.StatusOK, object{"dl": s.base(r, facts.Cargo) + "/files", "api": s.base(r, facts.Cargo)})
	})
	mux.HandleFunc("GET /", s.cargoIndex)
	about := func(pattern string, answer func(http.ResponseWriter, *http.Request, *Package, *Release)) {
		mux.HandleFunc("GET "+pattern, func(w http.ResponseWriter, r *http.Request) {
			if p, release := s.index.Load().release(ecosystem.Cargo.Kind, r.PathValue("name"), r.PathValue("version")); release != nil {
				answer(w, r, p, release)
			} else {
				reply(w, http.StatusNotFound, object{"errors": []object{{"detail": "Not Found"}}})
			}
		})
	}
	about("/files/{name}/{version}/download", func(w http.ResponseWriter, r *http.Request, p *Package, release *Release) {
		if release.NoArchive || p.Name != r.PathValue("name") {
			w.WriteHeader(http.StatusForbidden)
			return
		}
		_, _ = w.Write(crate(p, release))
	})
	about("/api/v1/crates/{name}", func(w http.ResponseWriter, _ *http.Request, p *Package, _ *Release) {
		reply(w, http.StatusOK, object{"crate": object{"name": p.Name}})
	})
	about("/api/v1/crates/{name}/{version}", func(w http.ResponseWriter, _ *http.Request, _ *Package, release *Release) {
		reply(w, http.StatusOK, object{"version": object{"num": release.Version, "license": release.License, "repository": release.Repository}})
	})
	about("/api/v1/crates/{name}/owners", func(w http.ResponseWriter, _ *http.Request, p *Package, _ *Release) {
		var users []object
		for _, owner := range p.Owners {
			users = append(users, object{"kind": "user", "login": owner})
		}
		reply(w, http.StatusOK, object{"users": users})
	})
	return mux
}

func (s *Services) cargoIndex(w http.ResponseWriter, r *http.Request) {
	folder, name := path.Split(r.URL.Path)
	p, latest := s.index.Load().release(ecosystem.Cargo.Kind, name, "")
	if latest == nil || strings.ToLower(p.Name) != name || len(name) > 3 && folder != "/"+name[:2]+"/"+name[2:4]+"/" {
		http.NotFound(w, r)
		return
	}
	var lines bytes.Buffer
	for _, release := range p.Releases {
		deps, declared := []object{}, release.declared(p)
		for _, name := range slices.Sorted(maps.Keys(declared)) {
			deps = append(deps, object{"name": name, "req": declared[name], "kind": "normal"})
		}
		lines.Write(encode(object{
			"name": p.Name, "vers": release.Version, "deps": deps, "yanked": release.Deprecated, "pubtime": release.Published,
			"cksum": fmt.Sprintf("%x", sha256.Sum256(crate(p, release))),
		}))
	}
	etag := `"` + objectID(lines.String())[:22] + `"`
	if w.Header().Set("ETag", etag); r.Header.Get("If-None-Match") == etag {
		w.WriteHeader(http.StatusNotModified)
		return
	}
	_, _ = w.Write(lines.Bytes())
}

func crate(p *Package, release *Release) []byte {
	if release.Archive != nil {
		return release.Archive
	}
	top := p.Name + "-" + release.Version + "/"
	return Tarball(map[string]string{
		top + "Cargo.toml": fmt.Sprintf("[package]\nname = %s\nversion = %s\nreadme = \"README.md\"\nlicense = %s\nrepository = %s\n",
			literal(p.Name), literal(release.Version), literal(release.License), literal(release.Repository)),
		top + "README.md": release.description(), top + "src/main.rs": "fn main() {}\n",
	})
}
