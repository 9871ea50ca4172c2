package report

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/mcpassay/mcpassay/checks"
	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/subject/live"
)

// fix is something that the author can do.
type fix struct {
	checks.Fix
	text string
}

func (f fix) gain() string {
	gain := "+" + number(math.Round((float64(f.Weight)-f.Earned)*100)/100) + " points"
	if f.Required {
		gain += ", required"
	}
	return gain
}

// fixes returns the steps of the plan for which there is advice.
func (v view) fixes() []fix {
	record := *v.Record
	record.Results = []evidence.Result{v.result}
	var all []fix
	for _, step := range checks.PlanFor(&record).Fixes {
		if text := advice(step.Check, v.fixFor); text != "" && step.Status != evidence.Error {
			all = append(all, fix{step, text})
		}
	}
	return all
}

func advice(check evidence.Check, fixFor func(evidence.Evidence) string) string {
	var texts []string
	for _, e := range check.Evidence {
		if text := fixFor(e); text != "" && !e.Note && !slices.Contains(texts, text) {
			texts = append(texts, text)
		}
	}
	return strings.Join(texts, " ")
}

// fixFor words a fix for the files that the author has. The catalog's own are for a listing, which has a server.json.
func (v view) fixFor(e evidence.Evidence) string {
	project := cmp.Or(v.Project, &live.Project{})
	style, address := project.Style, english().Text("advice.any_repository")
	if i := slices.IndexFunc(v.Listing.Packages, func(p evidence.Package) bool { return cmp.Or(e.Args["package"], p.Name) == p.Name }); i >= 0 && style != "poetry" {
		style = v.Listing.Packages[i].Registry
	}
	switch {
	case v.result.Repository != nil && strings.HasPrefix(e.Code, "package_") && v.Listing.Repository != "":
		address = v.result.Repository.URL
	case project.Origin != "":
		address = english().Text("advice.origin", "address", project.Origin)
	}
	var key string
	switch e.Code {
	case "package_names_no_repository", "package_other_repository", "package_not_comparable":
		key = style
	case "repository_none", "repository_not_linked", "repository_unparsed", "provenance_not_comparable":
		if key = style; v.listed() {
			key = "server"
		}
	case "listing_names_no_repository":
		if key = "list_it"; v.listed() {
			key = "server"
		}
	default:
		if !v.listed() {
			key = withoutListing[e.Code]
		}
	}
	if english()["advice."+key] == "" {
		return english().Evidence(e).Fix
	}
	return english().Text("advice."+key, "address", address)
}

var withoutListing = map[string]string{
	"repository_missing": "make_public", "package_missing": "publish", "image_missing": "publish",
	"endpoint_not_mcp": "endpoint", "endpoint_silent": "endpoint", "endpoint_bad_address": "endpoint",
}
