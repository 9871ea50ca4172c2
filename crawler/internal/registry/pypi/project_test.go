package pypi

import (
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
