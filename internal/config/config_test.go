package config

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func loadText(t *testing.T, content string) (Config, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "c.toml")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return Load(path)
}

func TestAKeyReplacesItsDefault(t *testing.T) {
	c, err := loadText(t, "[site]\nbase_url = 'https://a.example/sub'\nlanguages = ['JA']\ncontact = 'a@example.com'\n"+
		"[listings]\nregistries = []\nfiles = ['l.toml']\npackages = ['NPM: @a/b ']\n[upstream]\nnpm = 'https://npm.example/'\nrequests_per_second = 5\n")
	if err != nil {
		t.Fatal(err)
	}
	if c.Site.BaseURL != "https://a.example/sub/" || !slices.Equal(c.Site.Languages, []string{"ja"}) || c.Site.Contact != "mailto:a@example.com" ||
		c.Listings.Packages[0] != "npm:@a/b" || c.Listings.Popular ||
		c.Site.ResponseHours != 72 || len(c.Listings.Registries) != 0 || c.Listings.Files[0] != filepath.Join(c.Dir, "l.toml") ||
		c.Upstream.NPM != "https://npm.example" || c.Upstream.OSV != Default().Upstream.OSV || c.Upstream.RequestsPerSecond != 5 {
		t.Errorf("got %+v", c)
	}
}

func TestBadValuesNameFileLineAndKey(t *testing.T) {
	for content, want := range map[string]string{
		"[site]\nbase_url = 'example.com'":                   "c.toml:2: site.base_url: must be an http",
		"[site]\n\ncontact = 'javascript:alert(1)'":          "c.toml:3: site.contact",
		"[site]\nlanguages = ['en', 'fr']":                   `c.toml:2: site.languages: "fr" is not one of en, ja`,
		"[site]\nlanguages = []":                             "c.toml:2: site.languages: must name",
		"[upstream]\nrequests_per_second = -1":               "c.toml:2: upstream.requests_per_second",
		"[upstream]\ngithub = 'https://u:hunter2@a.example'": "c.toml:2: upstream.github",
		"[listings]\npackages = ['left-pad']":                `c.toml:2: listings.packages: "left-pad" is not like npm:NAME`,
		"[listings]\npackages = ['npm:a@1.0.0']":             "with no version",
		"[listings]\nregistry = []":                          "c.toml:2: listings.registry: unknown key",
	} {
		if _, err := loadText(t, content); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestOnlyTheDefaultFileMayBeMissing(t *testing.T) {
	t.Chdir(t.TempDir())
	if c, err := Load(""); err != nil || c.Site.Title != Default().Site.Title {
		t.Errorf("got %+v, %v", c, err)
	}
	if _, err := Load("other.toml"); err == nil {
		t.Error("a named file that is missing is no error")
	}
}
