package osv

import (
	"cmp"
	"slices"
	"strings"

	cvss30 "github.com/pandatix/go-cvss/30"
	cvss31 "github.com/pandatix/go-cvss/31"
	cvss40 "github.com/pandatix/go-cvss/40"

	"github.com/mcpassay/mcpassay/crawler/internal/manifest"
	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/ecosystem"
	"github.com/mcpassay/mcpassay/internal/facts"
)

const (
	criticalScore = 9.0
	highScore     = 7.0
)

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
		Events []event
	}
	Versions []string
}

// event has one field set.
type event struct {
	Introduced, Fixed string
	LastAffected      string `json:"last_affected"`
}

func (e event) version() string { return cmp.Or(e.Introduced, e.Fixed, e.LastAffected) }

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
	// high is set for a critical one too.
	high bool
}

// order puts the better-founded rating higher, and then the graver one.
func (r rating) order() int {
	return 3*int(r.basis) + slices.Index([]bool{!r.high, !r.critical, true}, true)
}

func (r *record) rating() rating {
	if strings.HasPrefix(r.ID, "MAL-") {
		return rating{malicious, true, true}
	}
	if label := strings.ToUpper(string(r.DatabaseSpecific.Severity)); slices.Contains([]string{"LOW", "MODERATE", "MEDIUM", "HIGH", "CRITICAL"}, label) {
		return rating{labelled, label == "CRITICAL", label == "CRITICAL" || label == "HIGH"}
	}
	severities := slices.Clone(r.Severity)
	for _, a := range r.Affected {
		severities = append(severities, a.Severity...)
	}
	var result rating
	for _, s := range severities {
		if score, ok := cvssScore(s.Score); ok {
			result = rating{scored, result.critical || score >= criticalScore, result.high || score >= highScore}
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

// flaw is the records of one advisory, under the id of the one with the best-founded rating.
type flaw struct {
	id string
	rating
	records []*record
}

// merge makes one flaw of a group. ratedAliases lend only their rating.
func merge(group, ratedAliases []*record) flaw {
	byRating := func(a, b *record) int {
		return cmp.Or(cmp.Compare(a.rating().order(), b.rating().order()), cmp.Compare(b.ID, a.ID))
	}
	return flaw{slices.MaxFunc(group, byRating).ID, slices.MaxFunc(slices.Concat(group, ratedAliases), byRating).rating(), group}
}

// at describes the flaw in a version that it covers.
func (f flaw) at(registry string, v Version) facts.Advisory {
	advisory := facts.Advisory{ID: f.id, Critical: f.critical, High: f.high && !f.critical, Malicious: f.basis == malicious, Package: v.Name, Version: v.Version}
	e := ecosystem.Of(registry)
	for _, r := range f.extent(registry, v.Name).Ranges {
		if e.Before(v.Version, r.Fixed) && (advisory.Fixed == "" || e.Before(r.Fixed, advisory.Fixed)) {
			advisory.Fixed = r.Fixed
		}
	}
	return advisory
}

// extent returns the versions of a package that any of the records covers.
func (f flaw) extent(registry, name string) evidence.Advisory {
	e := ecosystem.Of(registry)
	advisory := evidence.Advisory{ID: f.id, Malicious: f.basis == malicious}
	for _, r := range f.records {
		for _, a := range r.Affected {
			if a.Package.Ecosystem != e.OSV || ecosystem.Key(registry, a.Package.Name) != ecosystem.Key(registry, name) {
				continue
			}
			advisory.Versions = append(advisory.Versions, a.Versions...)
			for _, span := range a.Ranges {
				if span.Type != "GIT" {
					advisory.Ranges = append(advisory.Ranges, ranges(e, span.Events)...)
				}
			}
		}
	}
	advisory.Ranges = slices.Compact(advisory.Ranges)
	return advisory
}

// ranges pairs events, which need not come in order. An "introduced" of 0 is before every version.
func ranges(e *ecosystem.Ecosystem, events []event) []evidence.Range {
	events = slices.Clone(events)
	slices.SortStableFunc(events, func(a, b event) int {
		switch {
		case a.Introduced == "0":
			return -1
		case b.Introduced == "0":
			return 1
		}
		order, _ := e.Compare(a.version(), b.version())
		return order
	})
	var all []evidence.Range
	open := false
	for _, next := range events {
		switch {
		case next.Introduced == "0" && !open:
			all, open = append(all, evidence.Range{}), true
		case next.Introduced != "" && !open:
			all, open = append(all, evidence.Range{Introduced: next.Introduced}), true
		case next.Introduced == "" && next.version() != "" && open:
			all[len(all)-1].Fixed, all[len(all)-1].Last, open = next.Fixed, next.LastAffected, false
		}
	}
	return all
}
