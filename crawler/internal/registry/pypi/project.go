package pypi

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/BurntSushi/toml"

	"github.com/mcpassay/mcpassay/crawler/internal/provenance"
	"github.com/mcpassay/mcpassay/crawler/internal/registry"
	"github.com/mcpassay/mcpassay/internal/config"
	"github.com/mcpassay/mcpassay/internal/ecosystem"
	"github.com/mcpassay/mcpassay/internal/files/textfile"
	"github.com/mcpassay/mcpassay/internal/repourl"
	"github.com/mcpassay/mcpassay/internal/web"
)

const pyproject = "pyproject.toml"

// Driver reads PyPI.
var Driver = registry.Driver{
	Ecosystem: ecosystem.PyPI, Manifest: pyproject, ParseManifest: parsePyproject,
	Open: func(layer *web.Layer, upstream config.Upstream, verifier *provenance.Verifier) registry.Registry {
		return New(layer, upstream.PyPI, verifier)
	},
}

// parsePyproject reads the standard [project] table, or Poetry's older one.
func parsePyproject(data []byte) (registry.Project, error) {
	if err := textfile.CheckTOML(pyproject, data); err != nil {
		return registry.Project{}, err
	}
	type table struct {
		Name, Description, Repository string
		URLs                          map[string]string
	}
	var file struct {
		Project table
		Tool    struct{ Poetry table }
	}
	if _, err := toml.Decode(string(data), &file); err != nil {
		return registry.Project{}, fmt.Errorf("%s: %w", pyproject, err)
	}
	t := file.Project
	if t.Name == "" {
		t = file.Tool.Poetry
	}
	return registry.Project{Name: t.Name, Description: t.Description, Repository: cmp.Or(t.Repository, sourceURL(t.URLs))}, nil
}

// maxSiblings bounds the repositories that one package can have us look up.
const maxSiblings = 2

var (
	// sourceLabels are trusted on any host, and the others only on a known forge, since a home page is often no repository.
	sourceLabels = []string{"source", "repository", "sourcecode", "sourcerepository", "githubrepository", "gitrepository", "git", "code", "repo", "github", "gitlab"}
	homeLabels   = []string{"homepage", "home"}
	otherLabels  = []string{"issues", "issue", "issuetracker", "bugtracker", "bugreports", "bugs", "tracker", "changelog", "download"}
	// weakLabels name no repository by themselves, but count between those of one owner.
	weakLabels = []string{"changes", "releasenotes", "releases", "history", "documentation", "docs"}
	forges     = []string{"github.com", "gitlab.com", "bitbucket.org", "codeberg.org"}
)

// link is a project URL that leads into a repository.
type link struct {
	label, url string
	repo       repourl.Repo
}

// links returns the first URL under each of the labels that has one, in the labels' order.
func links(urls map[string]string, labels []string) (found []link) {
	given := slices.Sorted(maps.Keys(urls))
	for _, wanted := range labels {
		for _, label := range given {
			if plainLabel(label) != wanted {
				continue
			}
			repo, ok := repourl.Parse(urls[label])
			if ok && strings.Contains(urls[label], ":") && (slices.Contains(sourceLabels, wanted) || slices.Contains(forges, repo.Host)) {
				found = append(found, link{wanted, urls[label], repo})
				break
			}
		}
	}
	return found
}

// sourceURLs returns the repositories that may be a Python project's source, the likeliest first. One that is
// labelled as the source stands alone. Otherwise the home page may be an umbrella project's, so its owner's
// repositories are ranked by how many links lead to each. Another owner's never counts: a fork keeps the
// original's tracker.
func sourceURLs(urls map[string]string) (ranked []string) {
	if stated := links(urls, sourceLabels); stated != nil {
		return []string{stated[0].url}
	}
	all := links(urls, slices.Concat(homeLabels, otherLabels, weakLabels))
	if all == nil || slices.Contains(weakLabels, all[0].label) {
		return nil
	}
	var owned []link
	votes := map[string]int{}
	for _, l := range all {
		key := l.repo.Key()
		if l.repo.Host != all[0].repo.Host || !strings.EqualFold(l.repo.Owner(), all[0].repo.Owner()) {
			continue
		}
		if votes[key] == 0 {
			owned = append(owned, l)
		}
		if votes[key] == 0 || !slices.Contains(homeLabels, l.label) { // the home page is often given twice
			votes[key]++
		}
	}
	slices.SortStableFunc(owned, func(a, b link) int { return cmp.Compare(votes[b.repo.Key()], votes[a.repo.Key()]) })
	for _, l := range owned[:min(len(owned), 1+maxSiblings)] {
		ranked = append(ranked, l.url)
	}
	return ranked
}

// sourceURL picks the repository from a Python project's URLs, whose labels are free text.
func sourceURL(urls map[string]string) string { return cmp.Or(sourceURLs(urls)...) }

// siblingURLs returns the others that may be its repository.
func siblingURLs(urls map[string]string) []string {
	ranked := sourceURLs(urls)
	return ranked[min(len(ranked), 1):]
}

// anyForgeURL returns a project URL on a known forge, whatever its label. It may be another project's.
func anyForgeURL(urls map[string]string) string {
	for _, label := range slices.Sorted(maps.Keys(urls)) {
		if repo, _ := repourl.Parse(urls[label]); strings.Contains(urls[label], ":") && slices.Contains(forges, repo.Host) {
			return urls[label]
		}
	}
	return ""
}

func plainLabel(label string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, label)
}
