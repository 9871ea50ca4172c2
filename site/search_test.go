//go:build e2e

package site

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/subject"
	"github.com/mcpassay/mcpassay/site/internal/fixture"
)

var (
	titles = shown("#results li > a")
	status = shown("#status")
)

// asked is a script for the search that the address holds.
const asked = `new URLSearchParams(location.search).get("q") ?? ""`

// searching is a script for a function that puts a text in the box, as pasting does, and waits for the answer.
const searching = `(async text => {
	const box = document.querySelector("#q"), found = document.querySelector("#found"), clipboardData = new DataTransfer();
	clipboardData.setData("text/plain", text);
	box.dispatchEvent(new ClipboardEvent("paste", {clipboardData}));
	box.value = text;
	found.ariaBusy = true;
	const answered = new Promise(done => new MutationObserver((_, self) => found.ariaBusy === "false" && done(self.disconnect())).observe(found, {attributes: true}));
	box.dispatchEvent(new Event("input", {bubbles: true}));
	await answered;
})`

func (b *tab) search(text string) {
	b.t.Helper()
	b.eval(searching + "(" + b.literal(text) + ")")
}

// searchAll returns the value of a script after each of many searches.
func searchAll[T any](b *tab, texts []string, script string) []T {
	b.t.Helper()
	// Chromium ignores a page that changes its address this often.
	b.eval(`history.replaceState = (state, _, to) => { window.address = new URL(to ?? "", location).search }`)
	var values []T
	must(b.t, json.Unmarshal([]byte(b.eval(fmt.Sprintf(`(async () => {
		const values = [];
		for (const text of %s) { window.address = ""; await %s(text); values.push(%s) }
		return JSON.stringify(values);
	})()`, b.literal(texts), searching, script))), &values))
	return values
}

const longTitle = "Orrery, a clockwork model of the planets for every classroom and lecture hall"

// searchFolder is the showcase, with servers that are easily taken for others.
func searchFolder(t testing.TB) string {
	t.Helper()
	return publishOnce(t, "search", func() Options {
		records := fixture.Showcase()
		add := func(name, title string, change func(*evidence.Record)) {
			r := fixture.Server(name, 1)
			r.Listing.Title = title
			change(r)
			records = append(records, r)
		}
		byAccount := func(r *evidence.Record) {
			r.Latest().Publisher = &evidence.Publisher{Name: "github.com/mallory", Proof: evidence.PublisherAccount}
			r.Latest().Repository.Stars = 50
		}
		add("example.quill/mcp", "", func(r *evidence.Record) { r.Latest().Repository.Stars = 0 })
		add("io.github.mallory/quill", "Quill", byAccount)
		add("example.aaa/first", "Lantern", func(r *evidence.Record) { r.Latest().Publisher = &evidence.Publisher{Proof: evidence.PublisherNone} })
		add("example.aab/relayed", "Lantern", func(r *evidence.Record) { r.Latest().Publisher.Gateway = true })
		add("example.zzz/light", "Lantern", func(*evidence.Record) {})
		add("example.aac/lantern-extras", "Lantern Extras", func(r *evidence.Record) { r.Latest().Repository.Stars = 90000 })
		add("example.com/koyomi", "カレンダー連携", func(r *evidence.Record) { r.Listing.Description = "Café の予定を読み書きします。" })
		add("io.github.mallory/borrower", "Borrower", func(r *evidence.Record) {
			byAccount(r)
			r.Listing.Packages[0].Name, r.Listing.Repository = "@example/weather-mcp", "https://github.com/famous/project"
			r.Latest().Packages[0] = evidence.Release{Registry: evidence.NPM, Name: "@example/weather-mcp", Version: "1.4.2"}
			r.Latest().Repository.URL, r.Latest().RepositoryLink = r.Listing.Repository, evidence.LinkUnconfirmed
			r.Listing.Remotes = []evidence.Remote{{URL: "https://hub.example/***/mcp"}, {URL: "https://weather.example/mcp"}}
		})
		add("example.com/abacus", "Abacus", func(r *evidence.Record) {
			r.Listing.Packages[0] = evidence.Package{Registry: evidence.PyPI, Name: "Abacus_Tools"}
			r.Latest().Packages[0] = evidence.Release{Registry: evidence.PyPI, Name: "Abacus_Tools", Version: "2.0", NamesServer: true}
			r.Listing.Remotes = []evidence.Remote{{URL: "https://hub.example/Abacus2026/mcp"}, {URL: "https://gate.example/mcp?server=abacus&key={key}"}}
		})
		add("example.com/anvil", "Anvil", func(r *evidence.Record) {
			r.Subjects = subject.Claims(r)
			claim := &r.Subjects[slices.IndexFunc(r.Subjects, func(c evidence.Claim) bool { return c.Kind == evidence.NPM })]
			claim.AdvisedAt = fixture.Now
			claim.Advisories = []evidence.Advisory{{ID: "MAL-1", Ranges: []evidence.Range{{Introduced: "0.9.0", Fixed: "0.12.0"}}, Except: []string{"0.11.0"}}}
		})
		add("example.com/sluice", "Sluice", func(r *evidence.Record) {
			r.Listing.Remotes = []evidence.Remote{{URL: "https://gate.example/mcp?tenant=sluice"}}
			r.Subjects = subject.Claims(r)
			claim := &r.Subjects[slices.IndexFunc(r.Subjects, func(c evidence.Claim) bool { return c.Kind == subject.Remote })]
			claim.Findings = []evidence.Finding{{Check: "hidden_instructions", ID: "hidden_instructions:1", At: fixture.Now}}
		})
		add("example.com/long", longTitle, func(*evidence.Record) {})
		add("example.com/gone", "Gone Bad", func(r *evidence.Record) {
			fixture.Set(r.Latest(), evidence.Fail, fixture.Seen("hidden_in_readme"), "hidden_instructions")
			r.Delisted = &evidence.Delisted{Since: fixture.Now, Code: "unlisted"}
		})
		return options(t, records...)
	})
}

func TestBrowserTyping(t *testing.T) {
	browse(t, searchFolder(t), func(t *testing.T, b *tab) {
		b.open("")
		if strings.Contains(b.requests(), "search") {
			t.Errorf("search is loaded before it is used:\n%s", b.requests())
		}
		b.do(chromedp.SendKeys(chromedp.CSS("#q"), "skyl"))
		b.expect(titles, "Skylark Weather")
		b.expect(shown("#results .tag, #results small, #status, #browse h2"), "Servers found: 1 | Not verified 85 | Critical finding · Hosted · npm")
		if strings.Contains(b.requests(), "trace") {
			t.Errorf("the tracer is loaded for one word:\n%s", b.requests())
		}
		b.do(chromedp.SendKeys(chromedp.CSS("#q"), strings.Repeat(kb.Backspace, 3)+"earch tid"))
		b.expect(titles, "Tide Tables")

		for _, row := range [][2]string{
			{"organise TIDES", "Tide Tables"}, {"ＳＫＹＬＡＲＫ", "Skylark Weather"}, {"the official Skylark MCP server", "Skylark Weather"},
			{"Skylark MCP ser", "Skylark Weather"}, {"example.com/tides", "Tide Tables"}, {"cafe", "カレンダー連携"},
			{"かれんだー", "カレンダー連携"}, {"ｶﾚﾝﾀﾞｰ", "カレンダー連携"}, {"カレンダーのMCPサーバー", "カレンダー連携"}, {"公式 Skylarkサーバ", "Skylark Weather"},
			{longTitle, longTitle[:59] + "…"}, {"quill", "example.quill/mcp | Quill"}, {"skylark nonsense", ""}, {"?!", ""},
		} {
			b.search(row[0])
			if got := b.eval(titles); got != row[1] {
				t.Errorf("%s finds %q, want %q", row[0], got, row[1])
			}
		}
		b.search("Lantern MCP server")
		b.expect(shown("#results li > div > code"), "example.zzz/light | example.aaa/first | example.aab/relayed | example.aac/lantern-extras")
		b.search("abacus_tools")
		b.expect(shown("#results .matched"), "Matches pypi:abacus-tools@2.0")
		b.search("abacus2026")
		b.expect(shown("#results .matched"), "Its listing names https://hub.example/Abacus2026/mcp")
		b.search("gone bad")
		b.expect(shown("#results .critical"), "Critical finding · Delisted")
	})
}

func TestBrowserFilters(t *testing.T) {
	browse(t, searchFolder(t), func(_ *testing.T, b *tab) {
		for _, text := range []string{"skylark", "npx @example/weather-mcp"} {
			b.open("?verdict=verified")
			b.search(text)
			b.expect(shown("#status, #results a, #notes p"), "The filters hide one match")
			b.click("#clear")
			b.expect(titles+`+ location.search.includes("verdict")`, "Skylark Weatherfalse")
		}
		b.open("?q=lantern&publisher=gateway")
		b.expect(status, "Servers found: 1 · The filters hide 3 matches")

		b.open("")
		b.set("[name=verdict]", "not_verified")
		b.expect(titles, "Pocket Ledger | Recipe Vault | Skylark Weather")
		b.set("[name=kind]", "pypi")
		b.expect("location.search", "?verdict=not_verified&kind=pypi")
		b.do(chromedp.Reload())
		b.expect(titles, "Pocket Ledger")
		b.follow(chromedp.Click(chromedp.CSS(".language")))
		b.expect(shown("#results .tag"), "基準未達 75")
		b.follow(chromedp.Click(chromedp.CSS("#results a")))
		b.expect("location.pathname", "/checks/ja/servers/example.com/ledger/")
		b.open("?verdict=nonsense&kind=oci")
		b.expect(titles, "example.com/kiln")
	})
}

// topThree is a script for the pages of the first results.
const topThree = `[...document.querySelectorAll("#results li > a")].slice(0, 3).map(a => a.pathname.replace(/.*?servers\/|\/$/g, ""))`

func TestBrowserFindsRealServersByWords(t *testing.T) {
	browse(t, corpusFolder(t), func(t *testing.T, b *tab) {
		b.open("")
		for text, want := range map[string]string{
			"Context7 MCP server": "io.github.upstash/context7", "upstash context7": "io.github.upstash/context7",
			"GitHub": "io.github.github/github-mcp-server", "official GitHub MCP server": "io.github.github/github-mcp-server",
			"stripe": "com.stripe/mcp", "Notion MCP": "com.notion/mcp", "firecrawl-mcp": "io.github.firecrawl/firecrawl-mcp-server",
		} {
			b.search(text)
			if got := b.eval(topThree); !strings.HasPrefix(got+",", want+",") {
				t.Errorf("%s finds %s, want %s first", text, got, want)
			}
		}
		b.search("GitHub")
		b.expect(`parseInt(`+status+`.replace(/\D/g, "")) < 100`, "true")

		records := corpusRecords(t)
		many := slices.MaxFunc(records, func(a, b *evidence.Record) int { return len(a.Listing.Remotes) - len(b.Listing.Remotes) })
		for _, remote := range []evidence.Remote{many.Listing.Remotes[12], many.Listing.Remotes[len(many.Listing.Remotes)-1]} {
			for _, text := range []string{remote.URL, strings.Split(remote.URL, "/")[2]} {
				b.search(text)
				b.expect(topThree, many.Slug)
				contains(t, "the match", b.eval(shown("#results .matched")), text)
			}
		}
	})
}

func TestBrowserFindsRealTitles(t *testing.T) {
	records, uses := corpusRecords(t), map[string]int{}
	title := func(r *evidence.Record) string { return strings.ToLower(strings.TrimSpace(r.Listing.Title)) }
	for _, r := range records {
		uses[title(r)]++
	}
	records = slices.DeleteFunc(records, func(r *evidence.Record) bool { return title(r) == "" || uses[title(r)] > 1 })
	var texts []string
	for _, r := range records {
		texts = append(texts, r.Listing.Title+" MCP server")
	}
	b := newTab(t, withServe(t, corpusFolder(t)))
	b.open("")
	found, first := 0, 0
	for i, top := range searchAll[[]string](b, texts, topThree) {
		switch slices.Index(top, records[i].Slug) {
		case -1:
			t.Logf("%s finds %v", texts[i], top)
		case 0:
			first++
			fallthrough
		default:
			found++
		}
	}
	t.Logf("of %d distinct titles, %d are in the first three and %d first", len(texts), found, first)
	if len(texts) < 300 || found*100 < len(texts)*95 {
		t.Errorf("%d of %d are in the first three; the target is 95%%", found, len(texts))
	}
}

func TestBrowserBackKeepsThePlace(t *testing.T) {
	browse(t, corpusFolder(t), func(_ *testing.T, b *tab) {
		const rows = `document.querySelectorAll("#results li").length`
		b.open("?q=data")
		b.expect(rows, "10")
		b.click("#more")
		b.expect(rows, "60")
		b.eval(`document.querySelector("#results li:nth-child(45)").scrollIntoView()`)
		top := b.eval("scrollY")
		b.follow(chromedp.Click(chromedp.CSS("#results li:nth-child(47) a")))
		b.follow(chromedp.Evaluate[chromedp.Void]("history.back()"))
		b.expect(`[`+rows+`, scrollY]`, "60,"+top)
		b.search("database")
		b.expect(rows, "10")
	})
}

func TestBrowserSearchRecoversFromAFailedLoad(t *testing.T) {
	b := newTab(t, withServe(t, searchFolder(t)))
	b.open("")
	b.eval(`window.real = fetch`)
	for _, text := range []string{"skylark", "npx @example/weather-mcp"} {
		b.eval(`window.fetch = () => Promise.reject(new TypeError("offline"))`)
		b.search(text)
		b.expect(status+"+"+titles, "The index could not be loaded. Type again to retry, or use the lists.")
		contains(t, "the console", strings.Join(b.takeFaults(), ""), "offline")
		b.eval(`window.fetch = real`)
		b.search(text)
		b.expect(titles, "Skylark Weather")
	}
}

func TestBrowserListChipsCombine(t *testing.T) {
	browse(t, corpusFolder(t), func(t *testing.T, b *tab) {
		chip := func(path string) { b.follow(chromedp.Click(chromedp.CSS(`.chips a[href$="/` + path + `/"]`))) }
		b.open("servers/")
		chip("verified")
		chip("verified/npm")
		promised := b.eval(shown(`.chips a[href$="/verified/npm/account/"] small`))
		chip("verified/npm/account")
		b.expect(shown("h1 small"), promised)
		b.expect(`document.querySelectorAll(".chips [aria-current]").length`, "3")
		b.expect(`[...document.querySelectorAll(".rows li")].filter(li => li.querySelector(".verified") && /by github.com.*npm/.test(li.textContent)).length`, "100")
		chip("browse/npm/account")
		total := b.eval(shown("h1 small"))
		b.follow(chromedp.Click(chromedp.CSS("#rest")))
		b.expect(status, "Servers found: "+total)

		for _, path := range []string{"servers/", "browse/all/2/", "browse/verified/npm/"} {
			b.open(path)
			initials := b.eval(`[...document.querySelectorAll(".rows a")].map(a => a.textContent.toLowerCase().match(/^[a-z]{2}/)?.[0]).filter(Boolean)`)
			if list := strings.Split(initials, ","); len(list) < 50 || !slices.IsSorted(list) {
				t.Errorf("%s is not in order of what it shows: %s", path, initials)
			}
		}
	})
}

func TestBrowserAccessibilityOfSearch(t *testing.T) {
	b := newTab(t, withServe(t, searchFolder(t)))
	for _, path := range []string{"", "ja/"} {
		b.open(path + "?publisher=domain")
		b.search("npm:@example/notes_mcp ; npm:@example/notes-mcp@9.9.9 ; git:github.com/famous/project ; npm:" + strings.Repeat("w", 200) + " ; https://borrower.example/mcp")
		b.axe()
		b.expect(`[...document.querySelectorAll("#search select")].filter(select => {
			const before = select.offsetWidth;
			Object.assign(select.style, {flex: "none", fieldSizing: "content"});
			const clipped = select.offsetWidth > before;
			select.removeAttribute("style");
			return clipped;
		}).map(select => select.name)`, "")
	}
	b.open("?q=lantern&publisher=gateway")
	b.expect(shown("#clear"), "Clear the filters")
	b.axe()
	b.open("browse/verified/npm/domain/")
	b.axe()
}
