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

var (
	// sourceLabels are trusted on any host, and the others only on a known forge, since a home page is often no repository.
	sourceLabels = []string{"source", "repository", "sourcecode", "sourcerepository", "githubrepository", "gitrepository", "git", "code", "repo", "github", "gitlab"}
	otherLabels  = []string{"homepage", "home", "issues", "issue", "issuetracker", "bugtracker", "bugreports", "bugs", "tracker", "changelog", "download"}
	forges       = []string{"github.com", "gitlab.com", "bitbucket.org", "codeberg.org"}
)

// sourceURL picks the repository from a Python project's URLs, whose labels are free text.
func sourceURL(urls map[string]string) string {
	labels := slices.Sorted(maps.Keys(urls))
	for _, wanted := range slices.Concat(sourceLabels, otherLabels) {
		for _, label := range labels {
			if plainLabel(label) != wanted {
				continue
			}
			repo, ok := repourl.Parse(urls[label])
			if ok && strings.Contains(urls[label], ":") && (slices.Contains(sourceLabels, wanted) || slices.Contains(forges, repo.Host)) {
				return urls[label]
			}
		}
	}
	return ""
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
