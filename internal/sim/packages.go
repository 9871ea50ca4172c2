package sim

import (
	"crypto/sha256"
	"crypto/sha512"
	"encoding/base64"
	"encoding/hex"
	"net/http"
	"net/url"
	"strings"

	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/facts"
)

func (s *Services) archiveURL(r *http.Request, p *Package, release *Release) string {
	return s.base(r, facts.Archives) + "/" + p.Registry + "/" + url.PathEscape(p.Name) + "/" + release.Version
}

func attest(w http.ResponseWriter, body []byte, err error) {
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	_, _ = w.Write(body)
}

func (s *Services) npmRoutes() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /{name}/{version}", func(w http.ResponseWriter, r *http.Request) {
		if p, release := s.index.Load().release(evidence.NPM, r.PathValue("name"), r.PathValue("version")); release != nil {
			reply(w, http.StatusOK, s.npmVersion(r, p, release))
		} else {
			reply(w, http.StatusNotFound, "version not found")
		}
	})
	mux.HandleFunc("GET /{name}", func(w http.ResponseWriter, r *http.Request) {
		switch p, latest := s.index.Load().release(evidence.NPM, r.PathValue("name"), ""); {
		case p == nil:
			reply(w, http.StatusNotFound, object{"error": "Not found"})
		case latest == nil:
			reply(w, http.StatusOK, object{"name": p.Name, "time": object{"unpublished": object{"versions": []string{}}}})
		default:
			reply(w, http.StatusOK, s.packument(r, p))
		}
	})
	mux.HandleFunc("GET /-/npm/v1/attestations/{spec}", func(w http.ResponseWriter, r *http.Request) {
		name, version := splitSpec(r.PathValue("spec"))
		x := s.index.Load()
		p, release := x.release(evidence.NPM, name, version)
		if release == nil || release.Build == nil {
			http.NotFound(w, r)
			return
		}
		sum := sha512.Sum512(x.archive(p, release))
		body, err := s.authority.NPM(*release.Build, p.Name, release.Version, sum[:])
		attest(w, body, err)
	})
	return mux
}

// splitSpec splits name@version, whose name may begin with an @.
func splitSpec(spec string) (name, version string) {
	at := max(strings.LastIndex(spec, "@"), 0)
	return spec[:at], strings.TrimPrefix(spec[at:], "@")
}

func (s *Services) npmVersion(r *http.Request, p *Package, release *Release) object {
	sum := sha512.Sum512(s.index.Load().archive(p, release))
	dist := object{"tarball": s.archiveURL(r, p, release), "integrity": "sha512-" + base64.StdEncoding.EncodeToString(sum[:])}
	if release.Build != nil {
		dist["attestations"] = object{"url": "https://npm.example/-/npm/v1/attestations/" + url.PathEscape(p.Name) + "@" + release.Version}
	}
	return object{
		"bin": orNull(!release.Library, object{"start": "index.js"}), "maintainers": p.Owners, "scripts": release.Scripts,
		"name": p.Name, "version": release.Version, "license": release.License, "mcpName": release.Server, "dist": dist,
		"description": release.Description, "dependencies": release.declared(p),
		"repository": orNull(release.Repository != "", object{"type": "git", "url": release.Repository}),
		"deprecated": orNull(release.Deprecated, "No longer supported."),
	}
}

func (s *Services) packument(r *http.Request, p *Package) object {
	versions, times := object{}, object{"created": p.Releases[0].Published, "modified": p.Latest().Published}
	for _, release := range p.Releases {
		versions[release.Version], times[release.Version] = s.npmVersion(r, p, release), release.Published
	}
	var maintainers []object
	for _, owner := range p.Owners {
		maintainers = append(maintainers, object{"name": owner})
	}
	return object{
		"name": p.Name, "dist-tags": object{"latest": p.Latest().Version}, "versions": versions, "time": times,
		"maintainers": maintainers, "readme": p.Latest().Readme,
	}
}

func (s *Services) pypiRoutes() http.Handler {
	mux := http.NewServeMux()
	document := func(w http.ResponseWriter, r *http.Request) {
		p, release := s.index.Load().release(evidence.PyPI, r.PathValue("name"), r.PathValue("version"))
		if release == nil {
			reply(w, http.StatusNotFound, message("Not Found"))
			return
		}
		etag := `"` + objectID(p.Name + release.Version)[:22] + `"`
		if w.Header().Set("ETag", etag); r.Header.Get("If-None-Match") == etag {
			w.WriteHeader(http.StatusNotModified)
			return
		}
		reply(w, http.StatusOK, s.pypiDocument(r, p, release))
	}
	mux.HandleFunc("GET /pypi/{name}/json", document)
	mux.HandleFunc("GET /pypi/{name}/{version}/json", document)
	mux.HandleFunc("GET /simple/{name}/", func(w http.ResponseWriter, r *http.Request) {
		p, latest := s.index.Load().release(evidence.PyPI, r.PathValue("name"), "")
		if latest == nil {
			http.NotFound(w, r)
			return
		}
		var versions []string
		var files []object
		for _, release := range p.Releases {
			versions, files = append(versions, release.Version), append(files, object{"filename": wheelName(p, release), "upload-time": release.Published})
		}
		reply(w, http.StatusOK, object{"name": p.Name, "versions": versions, "files": files})
	})
	mux.HandleFunc("GET /integrity/{name}/{version}/{file}/provenance", func(w http.ResponseWriter, r *http.Request) {
		x := s.index.Load()
		p, release := x.release(evidence.PyPI, r.PathValue("name"), r.PathValue("version"))
		if release == nil || release.Build == nil || r.PathValue("file") != wheelName(p, release) {
			http.NotFound(w, r)
			return
		}
		sum := sha256.Sum256(x.archive(p, release))
		body, err := s.authority.PyPI(*release.Build, wheelName(p, release), sum[:])
		attest(w, body, err)
	})
	return mux
}

func (s *Services) pypiDocument(r *http.Request, p *Package, release *Release) object {
	wheel := s.index.Load().archive(p, release)
	sum := sha256.Sum256(wheel)
	var roles []object
	for _, owner := range p.Owners {
		roles = append(roles, object{"role": "Owner", "user": owner})
	}
	releases := object{}
	for _, other := range p.Releases {
		releases[other.Version] = []object{{"upload_time_iso_8601": other.Published}}
	}
	var requires []string
	for name, requirement := range release.declared(p) {
		requires = append(requires, name+requirement)
	}
	return object{
		"info": object{
			"requires_dist": requires,
			"summary":       release.Description,
			"name":          p.Name, "version": release.Version, "description": release.description(), "yanked": release.Deprecated, "license": nil, "home_page": nil,
			"license_expression": orNull(release.License != "", release.License),
			"project_urls":       release.projectURLs(),
		},
		"urls": []object{{
			"filename": wheelName(p, release), "url": s.archiveURL(r, p, release), "packagetype": "bdist_wheel", "size": len(wheel),
			"digests": object{"sha256": hex.EncodeToString(sum[:])}, "upload_time_iso_8601": release.Published,
		}},
		"releases": orNull(!p.NoReleaseList, releases), "ownership": object{"roles": roles, "organization": nil},
	}
}

func (r *Release) projectURLs() map[string]string {
	if r.Links == nil && r.Repository != "" {
		return map[string]string{"Source Code": r.Repository}
	}
	return r.Links
}
