package site

import (
	"io/fs"
	"maps"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/mcpassay/mcpassay/checks"
	"github.com/mcpassay/mcpassay/internal/analysis/injection"
	"github.com/mcpassay/mcpassay/internal/wording"
	"github.com/mcpassay/mcpassay/site/internal/fixture"
)

func TestWhatPagesSay(t *testing.T) {
	t.Parallel()
	const s = "servers/example.com/"
	for _, c := range []struct{ path, selector, want string }{
		{s + "notes/", "h1, .name, .card.verified h2", "Harbour Notes | example.com/notes | Verified"},
		{s + "notes/", ".figures dd, .card .legend", "94 / 100 | 100 / 100 | 25 Dec 2026 | 94 earned 6 lost"},
		{s + "notes/", ".facts dd span, .facts .tag", "@example/notes-mcp 1.4.2 (npm) | Its own | https://notes.example/mcp | Not shown to be its own | On another domain | commit 4f9c2d1 | Link confirmed"},
		{s + "notes/", ".check[open] summary", "OpenSSF Scorecard Partial 9 / 15"},
		{s + "notes/", "#earn, ins, del", "folder | workspace"},
		{s + "notes/", ".tools dt:first-child", "delete_item_1 destructive"},
		{s + "notes/", ".history tbody tr:nth-child(7)", "13 Nov 2026Verified94Open-source licence: Fail → Pass"},
		{s + "notes/", "aside pre", "npx -y @example/notes-mcp@1.4.2 | https://notes.example/mcp | " +
			"[![mcpassay](https://checks.example/servers/example.com/notes/badge.svg)](https://checks.example/servers/example.com/notes/)"},
		{s + "weather/", ".card h2, .conditions .fail, .check[open] .tag, .check code", "Not verified | No critical failure Not met | Critical | 9d41c07be52a"},
		{s + "weather/", "aside figcaption", "Markdown"},
		{s + "ledger/", "aside figure:first-of-type pre", "uvx pocket_ledger@0.9.1"},
		{s + "tides/", ".card h2, .conditions .skip, .facts .tag", "Not enough data | At least 60 points checked Not met | Not shown to be its own | On another domain | Link unconfirmed"},
		{s + "atlas/", ".card h2, .figures, .notice b", "Pending | A check has been pending since 25 Dec 2026"},
		{s + "almanac/", ".card.stale h2", "Out of date"},
		{s + "relay/", ".card h2, aside figcaption", "Delisted | Markdown"},
		{s + "vault/", ".card h2, .notice > b", "Not verified | The operator has withheld the mark | The operator dismissed a finding | The author's reply"},
		{s + "vault/", ".notice > span, .check[open] i", "Finding 51aa90e3c7f4 · until 25 Mar 2027 | The maintainers | Dismissed"},
		{"ja/" + s + "ledger/", ".card h2, time, #license .tag", "基準未達 | 2026年12月25日 | 不合格"},
		{"", ".tiles a", "1 Verified | 2 Not enough data | 3 Not verified"},
		{"browse/not-verified/", ".rows a", "Pocket Ledger | Recipe Vault | Skylark Weather"},
		{"browse/not-verified/", ".rows li:last-child small", "Critical finding · Hosted · npm"},
		{s + "ledger/", ".verdict p", "It scores 75 on the 85 points checked, and the mark needs 80. Points were lost on “Open-source licence”, " +
			"“Recent maintenance”, “OpenSSF Scorecard”, “Destructive tools are labelled”. See the evidence"},
		{"browse/oci/", ".rows a", "example.com/kiln"},
		{"stats/", ".charts:first-of-type dd:nth-of-type(6)", "Pass 3 Partial 2 No data 1"},
		{"method/", ".example > p:last-child", "100 × 74 earned ÷ 85 checked gives a score of 87. Verified"},
		{"method/", "pre", "mcpassay/dev (+https://checks.example/method/)"},
	} {
		if got := texts(showcase(t).page(t, c.path), c.selector); got != c.want {
			t.Errorf("/%s %s:\n got %q\nwant %q", c.path, c.selector, got, c.want)
		}
	}
}

func TestNeutralVerdictsLookNeutral(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"tides", "kiln", "atlas", "almanac", "relay"} {
		folder := "servers/example.com/" + name + "/"
		if n := showcase(t).page(t, folder).Find(".card .fail, .card .critical, .card.not_verified, .card.verified").Length(); n > 0 {
			t.Errorf("%s has %d marks of a failure or a pass", name, n)
		}
		contains(t, name+"'s badge", string(showcase(t)[folder+"badge.svg"]), `fill="#5f6b76"`)
	}
}

func TestBadges(t *testing.T) {
	t.Parallel()
	for name, want := range map[string]string{
		"notes": "Verified · 94, 2026-12-25", "weather": "Not verified · 85, 2026-12-25", "tides": "Not enough data, 2026-12-25",
		"atlas": "Pending", "almanac": "Out of date, 2026-11-25", "relay": "Delisted, 2026-12-25",
	} {
		contains(t, name+"'s badge", string(showcase(t)["servers/example.com/"+name+"/badge.svg"]), "<title>mcpassay: "+want+"</title>")
	}
}

func TestReportsArePrefilled(t *testing.T) {
	t.Parallel()
	const folder = "servers/example.com/weather/"
	dispute := func(site built) *url.URL {
		u, err := url.Parse(site.page(t, folder).Find("#hidden_instructions .quiet a").AttrOr("href", ""))
		must(t, err)
		return u
	}
	want := url.Values{"template": {"wrong-result.yml"}, "server": {"example.com/weather"}, "page": {"https://checks.example/" + folder}, "finding": {"9d41c07be52a"}}
	if u := dispute(showcase(t)); u.Path != "/example/directory/issues/new" || u.Query().Encode() != want.Encode() {
		t.Errorf("the dispute goes to %s", u)
	}
	contains(t, "the page", string(showcase(t)[folder+"index.html"]), "template=claim-listing.yml", "template=harmful-server.yml", "mailto:reports@checks.example")

	o := options(t, fixture.Showcase()[1])
	o.Config.Site.Repository, o.Config.Site.ResponseHours = "", 24
	site := build(t, o)
	contains(t, "the mail", dispute(site).String(), "mailto:reports@checks.example?", "9d41c07be52a", "subject=%5Bwrong-result%5D%20example.com%2Fweather")
	contains(t, "the promise", texts(site.page(t, folder), "aside")+texts(site.page(t, "method/"), "article"), "answers within 24 hours.", "answers within 24 hours,")
}

func TestFictionalSiteSaysSoEverywhere(t *testing.T) {
	t.Parallel()
	o := options(t, fixture.Server("example.com/notes", 1))
	o.Fictional = true
	for name, data := range build(t, o) {
		says := strings.Contains(string(data), "fictional") || strings.Contains(string(data), "架空")
		if !says && regexp.MustCompile(`(\.html|badge\.svg|feed\.xml)$`).MatchString(name) {
			t.Errorf("%s does not say that it is fictional", name)
		}
	}
	if strings.Contains(string(showcase(t)["index.html"]), "fictional") {
		t.Error("a real site calls itself fictional")
	}
}

func TestMethodPageFollowsTheChecks(t *testing.T) {
	t.Parallel()
	for folder, language := range map[string]string{"": "en", "ja/": "ja"} {
		doc, words := showcase(t).page(t, folder+"method/"), wording.In(language)
		for _, d := range checks.Definitions() {
			contains(t, d.ID, texts(doc, "tr#"+d.ID), words.Text("check."+d.ID+".name"), words.Text("check."+d.ID+".fails"))
		}
		for _, id := range injection.Rules() {
			contains(t, "the rules", texts(doc, "#rules + p + dl"), words.Text("rule."+id+".name"))
		}
		if doc.Find("#accuracy ~ table td").Length() == 0 {
			t.Errorf("%s has no table of accuracy", language)
		}
	}
}

// A key that no catalog has would show as itself, or as nothing.
func TestNoTranslationIsMissing(t *testing.T) {
	t.Parallel()
	used := map[string]bool{}
	key := regexp.MustCompile(`(?:\$t|\.T)\.([a-z_]+)|(?:\.text\(|\.T\[)"([a-z_]+)"[,)\]]`)
	for _, dir := range []string{"../layouts", "internal/view"} {
		for _, data := range readAll(t, dir) {
			for _, match := range key.FindAllStringSubmatch(string(data), -1) {
				used["site."+match[1]+match[2]] = true
			}
		}
	}
	if len(used) < 100 {
		t.Fatalf("found only %d keys in use", len(used))
	}
	for _, language := range wording.Languages {
		for key := range wording.In(language) {
			used[key] = used[key] || strings.HasPrefix(key, "site.")
		}
	}
	pages, err := fs.Glob(os.DirFS("../content"), "*.md")
	must(t, err)
	for _, language := range wording.Languages {
		for _, key := range slices.Sorted(maps.Keys(used)) {
			if used[key] && wording.In(language)[key] == "" {
				t.Errorf("%s has no %s", language, key)
			}
		}
		for _, page := range pages {
			stem, _, _ := strings.Cut(page, ".")
			if translated := stem + "." + language + ".md"; language != "en" && !slices.Contains(pages, translated) {
				t.Errorf("content/%s is missing", translated)
			}
		}
	}
}
