package view

import (
	"cmp"
	"slices"
	"strings"

	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/ecosystem"
	"github.com/mcpassay/mcpassay/internal/repourl"
	"github.com/mcpassay/mcpassay/internal/subject"
)

// Fact is a line of what a result covers.
type Fact struct {
	Label  string
	Values []Link
	Tag    *Tag
	Note   string
}

func (s *Site) facts(r *evidence.Record) []Fact {
	entry := r.Entry(s.now)
	packages, endpoints := Fact{Label: s.text("fact_packages")}, Fact{Label: s.text("fact_endpoints")}
	owned := map[string]bool{}
	for _, c := range subject.Claims(r) {
		owned[c.Subject] = s.subjects.Owns(c)
	}
	add := func(fact *Fact, text, key string) {
		link := Link{Text: text, Tag: &Tag{"pass", s.text("own")}}
		if !owned[key] {
			link.Tag, fact.Note = &Tag{"skip", s.text("not_own")}, s.text("not_own_note")
		}
		if r.Latest() == nil {
			link.Tag, fact.Note = nil, ""
		}
		fact.Values = append(fact.Values, link)
	}
	for _, p := range first(releases(r), maxItems) {
		text := strings.TrimSpace(line(p.Name, maxName) + " " + line(p.Version, map[bool]int{true: len("sha256:") + 13, false: 40}[p.Registry == ecosystem.OCI]))
		key := subject.OfPackage(p.Registry, p.Name)
		if p.BaseURL != "" {
			key = ""
		}
		add(&packages, text+" ("+cmp.Or(s.T["kind_"+p.Registry], line(p.Registry, 12))+")", key)
		if p.Version != "" {
			packages.Label = s.text("fact_version")
		}
	}
	for _, endpoint := range first(entry.Endpoints, maxItems) {
		add(&endpoints, line(endpoint, maxSummary), subject.OfEndpoint(endpoint))
		// On a proved domain, that is what makes an endpoint the listing's own.
		link := &endpoints.Values[len(endpoints.Values)-1]
		if link.Place = s.domainTag(entry.Publisher, endpoint); link.Place != nil && entry.Publisher.Proof == evidence.PublisherDomain && link.Tag.Class == "pass" {
			link.Tag = nil
		}
	}
	if packages.Note != "" {
		endpoints.Note = "" // once is enough
	}
	return present(packages, endpoints, s.repository(entry, r.Latest()))
}

func present(facts ...Fact) []Fact {
	return slices.DeleteFunc(facts, func(f Fact) bool { return len(f.Values) == 0 && f.Note == "" })
}

func (s *Site) about(l evidence.Listing) []Fact {
	listing := Fact{Label: s.text("fact_listing")}
	if source, ok := s.T["source_"+string(l.Source)]; ok {
		listing.Values = append(listing.Values, Link{Text: source, Href: webURL(l.SourceURL)})
	}
	if l.Version != "" {
		listing.Note = s.text("listed_version", "version", line(l.Version, 40))
	}
	website := Fact{Label: s.text("fact_website")}
	if href := webURL(l.Website); href != "" {
		website.Values = []Link{{Text: line(bare(href), 60), Href: href}}
	}
	return present(listing, website)
}

// releases are the packages that the newest result covers, or else those of the listing.
func releases(r *evidence.Record) []evidence.Release {
	if latest := r.Latest(); latest != nil && len(latest.Packages) > 0 {
		return latest.Packages
	}
	var listed []evidence.Release
	for _, p := range r.Listing.Packages {
		listed = append(listed, evidence.Release{Registry: p.Registry, Name: p.Name})
	}
	return listed
}

func (s *Site) repository(entry evidence.IndexEntry, latest *evidence.Result) Fact {
	fact := Fact{Label: s.text("fact_repository"), Note: s.text("no_repository")}
	if entry.Repository != "" {
		link := Link{Text: line(entry.Repository, maxName)}
		if repo, ok := repourl.Parse(entry.Repository); ok {
			link = Link{Text: line(bare(repo.URL()), maxName), Href: webURL(repo.URL())}
		}
		fact.Values, fact.Note = []Link{link}, ""
	}
	if latest == nil || entry.Repository == "" && repositoryStatus(latest) != evidence.Pass {
		return fact
	}
	if latest.Repository != nil && latest.Repository.Commit != "" {
		fact.Values = append(fact.Values, Link{Text: s.text("commit", "commit", shortCommit(latest.Repository.Commit))})
	}
	switch latest.RepositoryLink {
	case evidence.LinkConfirmed:
		fact.Tag, fact.Note = &Tag{"pass", s.text("link_confirmed")}, s.T["link_basis_"+latest.LinkBasis]
	case evidence.LinkContradicted:
		fact.Tag, fact.Note = &Tag{"fail", s.text("link_contradicted")}, s.text("link_contradicted_note")
	default:
		fact.Tag, fact.Note = &Tag{"skip", s.text("link_unconfirmed")}, s.text("link_unconfirmed_note")
	}
	return fact
}

func shortCommit(commit string) string { return line(string(first([]rune(commit), 7)), maxName) }
