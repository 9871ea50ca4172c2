package pypi

import (
	"slices"
	"testing"

	"github.com/mcpassay/mcpassay/crawler/internal/registry"
)

func TestSourceURL(t *testing.T) {
	const repo = "https://github.com/acme/notes"
	for want, all := range map[string][]map[string]string{
		repo:             {{"Source-Code": repo, "Homepage": "https://github.com/acme/site"}, {"homepage": repo}, {"Repository": "https://github.com/sponsors/acme", "Home": repo}},
		repo + "/issues": {{"Bug Tracker": repo + "/issues", "Homepage": "https://acme.example/products/notes"}},
		"":               {nil, {"Homepage": "https://acme.example/products/notes"}, {"Upstream": repo}, {"Source": "see/readme"}},
	} {
		for _, urls := range all {
			if got := sourceURL(urls); got != want {
				t.Errorf("%v: %q, want %q", urls, got, want)
			}
		}
	}
}

func TestSourceURLsOfOneOwner(t *testing.T) {
	const a, b, c, d, other = "https://github.com/acme/a", "https://github.com/ACME/b", "https://github.com/acme/c", "https://github.com/acme/d", "https://github.com/other/b"
	for _, tt := range []struct {
		urls map[string]string
		want []string
	}{
		{map[string]string{"home": a, "Homepage": a, "Issues": b, "Release notes": b}, []string{b, a}},
		{map[string]string{"Homepage": a, "Issues": b}, []string{a, b}},
		{map[string]string{"Homepage": a, "Issues": b, "issues": b, "Issues!": b}, []string{a, b}},
		{map[string]string{"Homepage": a, "Issues": b, "Changelog": c, "Docs": d}, []string{a, b, c}},
		{map[string]string{"Source": a, "Issues": b, "Changelog": b}, []string{a}},
		{map[string]string{"Homepage": a, "Issues": other, "Changelog": other, "Upstream": b, "Bugs": "https://gitlab.com/acme/b"}, []string{a}},
	} {
		if got := sourceURLs(tt.urls); !slices.Equal(got, tt.want) {
			t.Errorf("%v: got %v, want %v", tt.urls, got, tt.want)
		}
	}
}

func TestAnyForgeURL(t *testing.T) {
	urls := map[string]string{"Chat": "https://chat.example/a/b", "Docs": "https://github.com/acme/notes#readme"}
	if sourceURL(urls) != "" || anyForgeURL(urls) != urls["Docs"] {
		t.Errorf("source %q, any %q", sourceURL(urls), anyForgeURL(urls))
	}
}

func TestParsePyproject(t *testing.T) {
	want := registry.Project{Name: "notes", Repository: "https://github.com/acme/notes"}
	for _, text := range []string{
		"[project]\nname = 'notes'\nlicense = {text = 'MIT'}\n[project.urls]\nSource = 'https://github.com/acme/notes'\n",
		"[tool.poetry]\nname = 'notes'\nrepository = 'https://github.com/acme/notes'\n",
	} {
		if got, err := parsePyproject([]byte(text)); err != nil || got != want {
			t.Errorf("got %+v, %v", got, err)
		}
	}
}
