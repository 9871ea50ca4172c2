package checks

import (
	"slices"

	"github.com/mcpassay/mcpassay/internal/facts"
	"github.com/mcpassay/mcpassay/internal/output/safetext"
)

// maxSources is how many addresses one observation gives.
const maxSources = 4

// withSources gives each observation that has no source of its own the addresses that its check read. One that
// read nothing has the listing's, which shows why. A finding says where it is or has no public place, and an outage read nothing.
func (d Definition) withSources(all []observation, s *facts.Server) {
	for i := range all {
		o := &all[i]
		if o.Source != "" || o.outage != nil || o.Note || o.Finding != "" && d.needs == someText {
			continue
		}
		read := webURLs(d.read(s, o.Args["package"]))
		if len(read) == 0 {
			read = webURLs([]string{s.Listing.SourceURL})
		}
		if len(read) > 0 {
			o.Source = read[0]
		}
		if len(read) > 1 {
			o.Also = read[1:]
		}
	}
}

// read returns the public addresses of what a check examines. pkg is the package that an observation names, if any.
func (d Definition) read(s *facts.Server, pkg string) []string {
	var pages, lists, readmes []string
	for _, p := range s.Packages {
		if p.Listed.Name == pkg && p.Unchecked != facts.OtherHost {
			pages = append(pages, p.Page)
		}
		if archive := p.Archive.Value; archive != nil && archive.Readme != nil {
			readmes = append(readmes, p.Page)
		}
	}
	repo := s.Repository
	switch {
	case pkg != "":
		return pages
	case d.ID == scorecardID && repo != nil && readable(&repo.RepoRef):
		return []string{scorecardPage(repo.GitHub.Value)}
	case d.needs != someText:
		return nil
	}
	for _, list := range s.ToolLists {
		lists = append(lists, list.Source)
	}
	if d.ID != hiddenID {
		return lists
	}
	if s.Local == nil && repo != nil && repo.Readme.Value != nil {
		// It comes second, so that many lists do not crowd it out.
		lists = slices.Insert(lists, min(len(lists), 1), repoFileURL(repo, repo.Readme.Value.Path))
	}
	return append(lists, readmes...)
}

func webURLs(addresses []string) []string {
	var kept []string
	for _, address := range addresses {
		if len(kept) < maxSources && len(address) <= maxArgument && safetext.WebURL(address) != "" && !slices.Contains(kept, address) {
			kept = append(kept, address)
		}
	}
	return kept
}
