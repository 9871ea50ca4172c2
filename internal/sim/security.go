package sim

import (
	"encoding/json"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/mcpassay/mcpassay/evidence"
)

func (s *Services) scorecardRoutes() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /projects/github.com/{path...}", func(w http.ResponseWriter, r *http.Request) {
		// Like the real one, it minds letter case and follows no rename.
		repo := s.index.Load().repos[strings.ToLower(r.PathValue("path"))]
		if repo == nil || repo.Path != r.PathValue("path") || repo.Scorecard == 0 {
			w.WriteHeader(http.StatusNotFound)
			return
		}
		reply(w, http.StatusOK, object{
			"date": repo.Committed.Format(time.DateOnly), "score": repo.Scorecard, "checks": []object{},
			"repo": object{"name": "github.com/" + repo.Path, "commit": repo.commit()},
		})
	})
	return mux
}

func (s *Services) depsdevRoutes() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /v3/systems/{system}/packages/{name}/versions/{version}", func(w http.ResponseWriter, r *http.Request) {
		version, wantsGraph := strings.CutSuffix(r.PathValue("version"), ":dependencies")
		p, release := s.index.Load().release(r.PathValue("system"), r.PathValue("name"), version)
		if release == nil || release.NoGraph || !wantsGraph || !p.hasGraph(r.PathValue("name")) {
			http.Error(w, "package not found", http.StatusNotFound)
			return
		}
		var nodes, edges []object
		add := func(name, version string) int {
			nodes = append(nodes, object{"versionKey": object{"system": strings.ToUpper(p.Registry), "name": name, "version": version}, "errors": []string{}})
			return len(nodes) - 1
		}
		add(p.Name, release.Version)
		for _, chain := range release.Dependencies {
			from := 0
			for _, spec := range chain {
				name, version := splitSpec(spec)
				to := add(name, version)
				edges, from = append(edges, object{"fromNode": from, "toNode": to, "requirement": release.requirement(p, name, version)}), to
			}
		}
		if release.Unresolved {
			nodes[0]["errors"] = []string{"could not resolve git+https://git.example/acme/private.git"}
		}
		reply(w, http.StatusOK, object{"nodes": nodes, "edges": edges, "error": ""})
	})
	return mux
}

// requirement is what a release's graph asks of a dependency.
func (r *Release) requirement(p *Package, name, version string) string {
	if given, ok := r.Requirements[name]; ok {
		return given
	}
	if p.Registry == evidence.PyPI {
		return "==" + version
	}
	return version
}

// declared returns the direct dependencies with what is asked of each.
func (r *Release) declared(p *Package) map[string]string {
	direct := map[string]string{}
	for _, chain := range r.Dependencies {
		name, version := splitSpec(chain[0])
		direct[name] = r.requirement(p, name, version)
	}
	return direct
}

func (s *Services) osvRoutes() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("POST /v1/querybatch", s.queryBatch)
	mux.HandleFunc("GET /v1/vulns/{id}", func(w http.ResponseWriter, r *http.Request) {
		a := s.index.Load().advisories[r.PathValue("id")]
		if a == nil {
			reply(w, http.StatusNotFound, object{"code": 5, "message": "Bug not found."})
			return
		}
		if atomic.AddInt32(&a.Failures, -1) >= 0 {
			http.Error(w, "something broke", http.StatusInternalServerError)
			return
		}
		var affected []object
		for _, ecosystem := range osvEcosystems {
			entry := object{"package": object{"ecosystem": ecosystem, "name": a.Package}, "versions": a.Versions}
			if a.Fixed != "" {
				entry["versions"], entry["ranges"] = nil, []object{{"type": "ECOSYSTEM", "events": []object{{"introduced": a.Versions[0]}, {"fixed": a.Fixed}}}}
			}
			affected = append(affected, entry)
		}
		reply(w, http.StatusOK, object{
			"id": a.ID, "aliases": a.Aliases, "affected": affected, "database_specific": object{"severity": a.Label},
			"severity":  orNull(a.Vector != "", []object{{"type": "CVSS_V3", "score": a.Vector}}),
			"withdrawn": orNull(a.Withdrawn, "2026-01-01T00:00:00Z"),
		})
	})
	return mux
}

// queryBatch names withdrawn records too, as a reply cached just before their withdrawal would.
func (s *Services) queryBatch(w http.ResponseWriter, r *http.Request) {
	var batch struct {
		Queries []struct {
			Package struct{ Ecosystem, Name string }
			Version string
		}
	}
	valid := json.NewDecoder(r.Body).Decode(&batch) == nil && len(batch.Queries) <= 1000
	results := []object{}
	for _, q := range batch.Queries {
		valid = valid && q.Package.Name != "" && slices.Contains(osvEcosystems, q.Package.Ecosystem)
		var vulns []object
		for _, a := range s.index.Load().affecting[q.Package.Name+"@"+q.Version] {
			vulns = append(vulns, object{"id": a.ID, "modified": "2026-01-01T00:00:00Z"})
		}
		results = append(results, object{"vulns": vulns})
	}
	if !valid {
		reply(w, http.StatusBadRequest, object{"code": 3, "message": "Invalid query."})
		return
	}
	reply(w, http.StatusOK, object{"results": results})
}
