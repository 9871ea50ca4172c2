package site

import (
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/PuerkitoBio/goquery"

	"github.com/mcpassay/mcpassay/site/internal/fixture"
)

var xmlAddress = regexp.MustCompile(`(?:<loc>|href=")([^<"]+)`)

// checkLinks requires every address on the site's own origin, and its fragment, to exist, and nothing to be loaded from another.
func checkLinks(t *testing.T, site built, origin, root string) {
	t.Helper()
	checked := 0
	check := func(from, ref string) (internal bool) {
		base, _ := url.Parse(origin + root + strings.TrimSuffix(from, "index.html"))
		to, err := base.Parse(ref)
		must(t, err)
		if to.Scheme+"://"+to.Host != origin {
			return false
		}
		checked++
		name, inside := strings.CutPrefix(to.Path, root)
		if name == "" || strings.HasSuffix(name, "/") {
			name += "index.html"
		}
		if !inside || site[name] == nil || to.Fragment != "" && !strings.Contains(string(site[name]), `id="`+to.Fragment+`"`) {
			t.Errorf("%s links to %s, which does not exist", from, ref)
		}
		return true
	}
	for name, data := range site {
		if strings.HasSuffix(name, ".xml") {
			for _, match := range xmlAddress.FindAllSubmatch(data, -1) {
				check(name, string(match[1]))
			}
		}
		if !strings.HasSuffix(name, ".html") {
			continue
		}
		site.page(t, name).Find("[href], [src], [action]").Each(func(_ int, s *goquery.Selection) {
			ref := s.AttrOr("href", s.AttrOr("src", s.AttrOr("action", "")))
			if !check(name, ref) && !s.Is("a") {
				t.Errorf("%s loads %s from another host", name, ref)
			}
		})
	}
	if checked < 100 {
		t.Errorf("only %d links were found", checked)
	}
}

func TestLinksAtTheRoot(t *testing.T) {
	t.Parallel()
	checkLinks(t, showcase(t), "https://checks.example", "/")
}

func TestLinksUnderASubPath(t *testing.T) {
	t.Parallel()
	o := options(t, fixture.Showcase()...)
	o.Config.Site.BaseURL, o.Config.Site.Languages = "https://owner.example/Team/MCP.checks/", []string{"ja", "en"}
	site := build(t, o)
	checkLinks(t, site, "https://owner.example", "/Team/MCP.checks/")
	doc := site.page(t, "servers/example.com/notes/")
	got := doc.Find("html").AttrOr("lang", "") + " " + doc.Find("link[hreflang=en]").AttrOr("href", "")
	if want := "ja https://owner.example/Team/MCP.checks/en/servers/example.com/notes/"; got != want {
		t.Errorf("the first language's page has %q, want %q", got, want)
	}
	contains(t, "_headers", string(site["_headers"]), "/Team/MCP.checks/servers/*/badge.svg\n")
}

func TestAnEmptyDirectory(t *testing.T) {
	t.Parallel()
	site := build(t, options(t))
	checkLinks(t, site, "https://checks.example", "/")
	contains(t, "the index", string(site["api/v1/index.json"]), `"servers":[]`)
}

// Hugo would merge or misplace these if it chose the paths.
func TestAwkwardNamesGetTheirOwnPages(t *testing.T) {
	t.Parallel()
	names := []string{
		"a", "a/b", "a/b/c", "a/b/c/d", "A/B", "a/b.md", "a/b.ja", "a/index", "a/_index", "a/index.html", "a/badge.svg",
		"2", "ja", "../up", "a b", "a-b", "例/ノート", "a/b.", "a..b/c",
	}
	o := options(t)
	slugs := map[string]string{}
	for _, name := range names {
		r := fixture.Server(name, 0)
		slugs[name] = r.Slug
		save(t, o.Store, r)
	}
	site := build(t, o)
	for name, slug := range slugs {
		for _, folder := range []string{"servers/", "ja/servers/"} {
			if got := texts(site.page(t, folder+slug+"/"), "h1"); got != name {
				t.Errorf("%s%s/ is the page of %q, want %q", folder, slug, got, name)
			}
		}
	}
	checkLinks(t, site, "https://checks.example", "/")
}
