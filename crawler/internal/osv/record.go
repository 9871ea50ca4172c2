package osv

import (
	"cmp"
	"slices"
	"strings"

	cvss30 "github.com/pandatix/go-cvss/30"
	cvss31 "github.com/pandatix/go-cvss/31"
	cvss40 "github.com/pandatix/go-cvss/40"

	"github.com/mcpassay/mcpassay/crawler/internal/manifest"
	"github.com/mcpassay/mcpassay/internal/ecosystem"
	"github.com/mcpassay/mcpassay/internal/facts"
)

const criticalScore = 9.0

type record struct {
	ID, Withdrawn    string
	Aliases          []string
	Severity         []severity
	Affected         []affected
	DatabaseSpecific struct{ Severity manifest.Text } `json:"database_specific"`
}

type severity struct{ Score string }

type affected struct {
	Package  struct{ Ecosystem, Name string }
	Severity []severity
	Ranges   []struct {
		Type   string
		Events []struct{ Fixed string }
	}
}

// basis is what a rating rests on. A higher one overrules a lower.
type basis int

const (
	unrated basis = iota
	scored
	labelled
	malicious
)

type rating struct {
	basis    basis
	critical bool
}

// order puts the better-founded rating higher, and then the critical one.
func (r rating) order() int {
	if r.critical {
		return 2*int(r.basis) + 1
	}
	return 2 * int(r.basis)
}

func (r *record) rating() rating {
	if strings.HasPrefix(r.ID, "MAL-") {
		return rating{malicious, true}
	}
	if label := strings.ToUpper(string(r.DatabaseSpecific.Severity)); slices.Contains([]string{"LOW", "MODERATE", "MEDIUM", "HIGH", "CRITICAL"}, label) {
		return rating{labelled, label == "CRITICAL"}
	}
	severities := slices.Clone(r.Severity)
	for _, a := range r.Affected {
		severities = append(severities, a.Severity...)
	}
	var result rating
	for _, s := range severities {
		if score, ok := cvssScore(s.Score); ok {
			result = rating{scored, result.critical || score >= criticalScore}
		}
	}
	return result
}

// cvssScore scores a v3 or v4 vector. Each parser accepts only its own prefix.
func cvssScore(vector string) (float64, bool) {
	if v, err := cvss31.ParseVector(vector); err == nil {
		return v.BaseScore(), true
	}
	if v, err := cvss30.ParseVector(vector); err == nil {
		return v.BaseScore(), true
	}
	if v, err := cvss40.ParseVector(vector); err == nil {
		return v.Score(), true
	}
	return 0, false
}

// groupAliases gathers the records that describe one flaw. Aliases are transitive.
func groupAliases(records []*record) [][]*record {
	names := func(r *record) []string { return append([]string{r.ID}, r.Aliases...) }
	var groups [][]*record
	for _, r := range records {
		own, joined := names(r), []*record{r}
		groups = slices.DeleteFunc(groups, func(group []*record) bool {
			overlaps := slices.ContainsFunc(group, func(other *record) bool {
				return slices.ContainsFunc(names(other), func(name string) bool { return slices.Contains(own, name) })
			})
			if overlaps {
				joined = slices.Concat(group, joined)
			}
			return overlaps
		})
		groups = append(groups, joined)
	}
	return groups
}

// merge makes one advisory of a group, under the id of the member with the best-founded rating.
// ratedAliases lend only their rating.
func merge(group, ratedAliases []*record, registry string, v Version) facts.Advisory {
	byRating := func(a, b *record) int {
		return cmp.Or(cmp.Compare(a.rating().order(), b.rating().order()), cmp.Compare(b.ID, a.ID))
	}
	rated := slices.MaxFunc(slices.Concat(group, ratedAliases), byRating).rating()
	advisory := facts.Advisory{
		ID: slices.MaxFunc(group, byRating).ID, Critical: rated.critical, Malicious: rated.basis == malicious,
		Package: v.Name, Version: v.Version,
	}
	for _, r := range group {
		for _, fixed := range r.fixes(registry, v.Name) {
			if e := ecosystem.Of(registry); e.Before(v.Version, fixed) && (advisory.Fixed == "" || e.Before(fixed, advisory.Fixed)) {
				advisory.Fixed = fixed
			}
		}
	}
	return advisory
}

// fixes returns the versions of a package in which one of the record's ranges ends.
func (r *record) fixes(registry, name string) []string {
	var versions []string
	for _, a := range r.Affected {
		if a.Package.Ecosystem != ecosystem.Of(registry).OSV || ecosystem.Key(registry, a.Package.Name) != ecosystem.Key(registry, name) {
			continue
		}
		for _, span := range a.Ranges {
			for _, event := range span.Events {
				if event.Fixed != "" && span.Type != "GIT" {
					versions = append(versions, event.Fixed)
				}
			}
		}
	}
	return versions
}
