package sim

import (
	"fmt"
	"html"
	"io"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/mcpassay/mcpassay/internal/ecosystem"
	"github.com/mcpassay/mcpassay/internal/facts"
)

// A package with nugetInlined versions or more has them on pages of their own.
const (
	nugetPage    = 64
	nugetInlined = 128
)

func (s *Services) nugetRoutes() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /v3/index.json", func(w http.ResponseWriter, r *http.Request) {
		base := s.base(r, facts.NuGet)
		reply(w, http.StatusOK, object{"version": "3.0.0", "resources": []object{
			{"@type": "RegistrationsBaseUrl/3.6.0", "@id": base + "/registration/"},
			{"@type": "PackageBaseAddress/3.0.0", "@id": base + "/flat/"},
			{"@type": "ReadmeUriTemplate/6.13.0", "@id": base + "/flat/{lower_id}/{lower_version}/readme"},
			{"@type": "SearchQueryService/3.5.0", "@id": base + "/query"},
		}})
	})
	mux.HandleFunc("GET /registration/{id}/{file}", s.nugetRegistration)
	mux.HandleFunc("GET /flat/{id}/{version}/{file}", func(w http.ResponseWriter, r *http.Request) {
		p, release := s.nugetPackage(r), (*Release)(nil)
		if p != nil {
			if i := slices.IndexFunc(p.Releases, func(x *Release) bool { return strings.ToLower(x.Version) == r.PathValue("version") }); i >= 0 {
				release = p.Releases[i]
			}
		}
		switch file := r.PathValue("file"); {
		case release != nil && file == "readme" && release.description() != "":
			_, _ = io.WriteString(w, release.description())
		case release != nil && file == r.PathValue("id")+".nuspec":
			fmt.Fprintf(w, "\uFEFF"+`<?xml version="1.0" encoding="utf-8"?><package xmlns="http://schemas.example/nuspec.xsd"><metadata><id>%s</id>`+
				`<version>%s</version><owners>Anyone</owners><repository type="git" url="%s"/></metadata></package>`, p.Name, release.Version, html.EscapeString(release.Repository))
		default:
			http.NotFound(w, r)
		}
	})
	mux.HandleFunc("GET /query", func(w http.ResponseWriter, r *http.Request) {
		hits := []object{}
		if p, release := s.index.Load().release(ecosystem.NuGet.Kind, strings.TrimPrefix(r.FormValue("q"), "packageid:"), ""); release != nil {
			hits = append(hits, object{"id": p.Name, "owners": p.Owners})
		}
		reply(w, http.StatusOK, object{"totalHits": len(hits), "data": hits})
	})
	return mux
}

// nugetPackage knows a package only by its id in lower case, as the real feed does.
func (s *Services) nugetPackage(r *http.Request) *Package {
	p, latest := s.index.Load().release(ecosystem.NuGet.Kind, r.PathValue("id"), "")
	if latest == nil || strings.ToLower(p.Name) != r.PathValue("id") {
		return nil
	}
	return p
}

func (s *Services) nugetRegistration(w http.ResponseWriter, r *http.Request) {
	p := s.nugetPackage(r)
	if p == nil {
		http.NotFound(w, r)
		return
	}
	ascending := slices.SortedFunc(slices.Values(p.Releases), func(a, b *Release) int {
		order, _ := ecosystem.NuGet.Compare(a.Version, b.Version)
		return order
	})
	var pages []object
	for releases := range slices.Chunk(ascending, nugetPage) {
		var items []object
		for _, release := range releases {
			items = append(items, object{"catalogEntry": object{
				"id": p.Name, "version": release.Version, "listed": true, "published": release.Published, "licenseExpression": release.License,
				"deprecation": orNull(release.Deprecated, object{"reasons": []string{"Legacy"}}),
			}})
		}
		file := strconv.Itoa(len(pages)) + ".json"
		page := object{
			"@id": s.base(r, facts.NuGet) + "/registration/" + r.PathValue("id") + "/" + file, "items": items,
			"lower": releases[0].Version, "upper": releases[len(releases)-1].Version,
		}
		if r.PathValue("file") == file {
			reply(w, http.StatusOK, page)
			return
		}
		if pages = append(pages, page); len(ascending) >= nugetInlined {
			delete(page, "items")
		}
	}
	reply(w, http.StatusOK, object{"count": len(pages), "items": pages})
}
