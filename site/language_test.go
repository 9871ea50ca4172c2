package site

import (
	"path/filepath"
	"testing"

	"github.com/PuerkitoBio/goquery"

	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/site/internal/fixture"
)

func TestAFailedHandshakeInJapanese(t *testing.T) {
	t.Parallel()
	r := fixture.Server("example.com/notes", 1)
	fixture.Set(r.Latest(), evidence.Fail, fixture.Seen("endpoint_silent", "url", "https://notes.example/timeout", "observed", "POST 503, connection refused"), "handshake")
	for _, site := range []built{build(t, options(t, r)), build(t, allBrief(t, r))} {
		contains(t, "ja", texts(site.page(t, "ja/servers/example.com/notes/"), "#handshake"), "https://notes.example/timeout", "（POST 503, 接続が拒否されました）")
		contains(t, "en", texts(site.page(t, "servers/example.com/notes/"), "#handshake"), "(POST 503, connection refused)")
	}
}

func TestBadgesInEachLanguage(t *testing.T) {
	t.Parallel()
	const folder = "servers/example.com/notes/"
	o := options(t, fixture.Server("example.com/notes", 1))
	for host, want := range map[string]struct{ file, text string }{
		"github-pages":     {"ja/" + folder + "badge.svg", "検証済み"},
		"cloudflare-pages": {folder + "badge.svg", "Verified"},
	} {
		o.Config.Site.Host = host
		site := build(t, o)
		doc := site.page(t, "ja/"+folder)
		if got := doc.Find("aside img").AttrOr("src", ""); got != "/"+want.file {
			t.Errorf("on %s the Japanese page shows %s", host, got)
		}
		contains(t, "the Markdown", texts(doc, "aside pre"), "(https://checks.example/"+want.file+")](https://checks.example/ja/"+folder+")")
		contains(t, want.file, string(site[want.file]), want.text)
		contains(t, "_headers", string(site["_headers"]), "/ja/servers/*/badge.svg\n  Cache-Control")
	}
}

// Without a script, the one page that a host shows must serve every language.
func TestTheMissingPageHasEachLanguage(t *testing.T) {
	t.Parallel()
	if got, want := texts(showcase(t).page(t, "404.html"), "h1, section[lang=ja] h2"), "No page here | ページが見つかりません"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

// The language switch keeps the place by its id.
func TestPlacesHaveOneIDInEveryLanguage(t *testing.T) {
	t.Parallel()
	for _, path := range []string{"method/", "install/", "data/", "stats/", "servers/example.com/weather/"} {
		ja := showcase(t).page(t, "ja/"+path)
		showcase(t).page(t, path).Find("[id]").Each(func(_ int, s *goquery.Selection) {
			if id := s.AttrOr("id", ""); ja.Find(`[id="`+id+`"]`).Length() != 1 {
				t.Errorf("/ja/%s lacks #%s", path, id)
			}
		})
	}
}

func TestTheOperatorsProseWinsInTheFirstLanguage(t *testing.T) {
	t.Parallel()
	o := options(t)
	o.Config.Site.Languages = []string{"ja", "en"}
	for name, title := range map[string]string{"install.md": "社内の規則", "_index.md": "社内の一覧", "data.md": "Data", "data.ja.md": "データ"} {
		writeFile(t, filepath.Join(o.Config.Dir, "content", name), "---\ntitle: "+title+"\n---\n本文")
	}
	site := build(t, o)
	for path, want := range map[string]string{"install/": "社内の規則", "": "社内の一覧", "data/": "データ", "en/data/": "Data", "method/": texts(showcase(t).page(t, "ja/method/"), "h1")} {
		if got := texts(site.page(t, path), "h1"); got != want {
			t.Errorf("/%s is %q, want %q", path, got, want)
		}
	}
}

func TestTheOperatorsLinksKeepTheBasePath(t *testing.T) {
	t.Parallel()
	links := map[string]string{
		"[x](/policy/)":                           "/checks/policy/",
		"[x](/policy/#scope)":                     "/checks/policy/#scope",
		"[x][ref]":                                "/checks/ja/policy/?a=1&b=2",
		"[x](/)":                                  "/checks/",
		"[x](/checks)":                            "/checks",
		"[x](/checksums.txt)":                     "/checks/checksums.txt",
		"![x](/logo.png)":                         "/checks/logo.png",
		"[x](../policy/)":                         "../policy/",
		"[x](//other.example/a?b=1&amp;c=2)":      "//other.example/a?b=1&c=2",
		"[x](tel:+15550100)":                      "tel:+15550100",
		"<reports@checks.example>":                "mailto:reports@checks.example",
		`[x]({{% setting "root" %}}feed.xml)`:     "/checks/feed.xml",
		`[*x*](https://other.example/ "a \"b\"")`: "https://other.example/",
	}
	o := options(t)
	o.Config.Site.BaseURL = "https://owner.example/checks/"
	var text string
	var wants []string
	for markdown, want := range links {
		text, wants = text+"("+markdown+")\n\n", append(wants, want)
	}
	writeFile(t, filepath.Join(o.Config.Dir, "content/about.md"), text+"[ref]: /ja/policy/?a=1&b=2\n")
	doc := build(t, o).page(t, "about/")
	for i, want := range wants {
		link := doc.Find("article p > *").Eq(i)
		if got := link.AttrOr("href", link.AttrOr("src", "")); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	contains(t, "the text", texts(doc, "article"), "(x)", "(reports@checks.example)")
}
