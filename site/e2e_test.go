//go:build e2e

package site

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/site/internal/fixture"
)

func TestBrowserSearch(t *testing.T) {
	lookalike := fixture.Server("example.com/notes-mcp-pro", 1)
	lookalike.Listing.Description = "Works like @example/notes-mcp."
	browse(t, publish(t, options(t, append(fixture.Showcase(), lookalike)...)), func(t *testing.T, b *tab) {
		results := shown("#results a")
		b.open("")
		b.do(chromedp.SendKeys(chromedp.CSS("#q"), "skyl"))
		b.expect(results, "Skylark Weather")
		b.expect(shown("#results .tag, #results small, #status, #browse h2"), "Servers found: 1 | Not verified 85 | Critical finding · Hosted · npm")
		b.do(chromedp.SendKeys(chromedp.CSS("#q"), strings.Repeat(kb.Backspace, 3)+"earch tid"))
		b.expect(results, "Tide Tables")

		for typed, want := range map[string]string{
			"organise TIDES":                                 "Tide Tables",
			"ＳＫＹＬＡＲＫ":                                        "Skylark Weather",
			"@example/notes-mcp":                             "Harbour Notes | example.com/notes-mcp-pro",
			"npx -y @example/notes-mcp@1.4.2 --token SECRET": "Harbour Notes",
			"claude mcp add n -e KEY=SECRET -- cmd /c npx.cmd @example/notes-mcp":                       "Harbour Notes",
			`{"command": "npx", "args": ["-y", "@example/notes-mcp@latest"], "env": {"KEY": "SECRET"}}`: "Harbour Notes",
			"uvx --python 3.12 --from Pocket-Ledger[all]==0.9.1 ledger":                                 "Pocket Ledger",
			"docker run -i --rm -e KEY=SECRET -v /a:/b images.example/example/kiln:latest":              "example.com/kiln",
			"npx mcp-remote https://tides.example/mcp/?key=SECRET":                                      "Tide Tables",
			"https://user:SECRET@tides.example/mcp":                                                     "Tide Tables",
			"https://github.com/Example/Weather/tree/main/src":                                          "Skylark Weather",
			"git@github.com:example/weather.git":                                                        "Skylark Weather",
			"https://npm.example/package/@example/weather-mcp/v/1.0.0":                                  "Skylark Weather",
			"npx -y unlisted-server notes":                                                              "",
		} {
			b.set("#q", typed)
			if got := b.eval(results); got != want || strings.Contains(b.eval("location.href"), "SECRET") {
				t.Errorf("%s\nfinds %q at %s, want %q", typed, got, b.eval("location.search"), want)
			}
		}
		b.set("#q", "npx @example/skylark")
		b.expect(shown("#status"), "No server matches. One that is not listed here has not been checked.")
		b.set("#q", "npx @example/weather")
		b.expect(shown("#status"), "Nothing is listed as exactly “@example/weather”. Other servers that mention it: 1")

		b.set("#q", "")
		b.set("[name=verdict]", "not_verified")
		b.expect(results, "Pocket Ledger | Recipe Vault | Skylark Weather")
		b.set("[name=kind]", "pypi")
		b.expect("location.search", "?verdict=not_verified&kind=pypi")
		b.do(chromedp.Reload())
		b.expect(results, "Pocket Ledger")
		b.follow(chromedp.Click(chromedp.CSS(".language")))
		b.expect(shown("#results .tag"), "基準未達 75")
		b.follow(chromedp.Click(chromedp.CSS("#results a")))
		b.expect("location.pathname", "/checks/ja/servers/example.com/ledger/")

		b.follow(chromedp.SendKeys(chromedp.CSS(".quick input"), "npx @example/tides-mcp https://tides.example/mcp --key SECRET"+kb.Enter))
		b.expect("location.search", "?q=%40example%2Ftides-mcp")
		b.open("?verdict=nonsense&kind=oci")
		b.expect(results, "example.com/kiln")
	})
}

func TestBrowserPublishers(t *testing.T) {
	own, account, linked, relayed, none := fixture.Server("example.acme/own", 1), fixture.Server("io.github.Alice/account", 1),
		fixture.Server("io.github.bob/linked", 1), fixture.Server("example.relay/relayed", 1), fixture.Server("example.acme/none", 1)
	account.Latest().Publisher = &evidence.Publisher{Name: "github.com/alice", Proof: evidence.PublisherAccount}
	linked.Latest().Publisher = &evidence.Publisher{Name: "github.com/acme", Proof: evidence.PublisherOrganization, Domain: "acme.example"}
	relayed.Latest().Publisher.Gateway, none.Latest().Publisher = true, &evidence.Publisher{Proof: evidence.PublisherNone}
	browse(t, publish(t, options(t, own, account, linked, relayed, none)), func(t *testing.T, b *tab) {
		rows := shown("#results a, #results i:not(:empty)")
		for query, want := range map[string]string{
			"publisher=domain":       "example.acme/own | by acme.example",
			"publisher=account":      "io.github.Alice/account | by github.com/alice",
			"publisher=organization": "io.github.bob/linked | by github.com/acme",
			"publisher=gateway":      "example.relay/relayed | listed by relay.example",
			"q=acme.example":         "example.acme/own | by acme.example",
			"q=none":                 "example.acme/none",
		} {
			b.open("?" + query)
			b.expect(rows, want)
		}
		b.open("browse/organization/")
		b.expect(shown(".rows a, .rows i"), "io.github.bob/linked | by github.com/acme")

		b.do(chromedp.EmulateViewport(360, 740))
		b.open("servers/example.acme/own/")
		b.expect(shown(".publisher b"), "Published by acme.example")
		b.expect(`document.querySelector(".publisher").getBoundingClientRect().bottom <= innerHeight`, "true")
	})
}

func TestBrowserServerPage(t *testing.T) {
	browse(t, showcaseFolder(t), func(t *testing.T, b *tab) {
		b.open("servers/example.com/notes/")
		b.expect(`document.querySelector(".caveat").getBoundingClientRect().bottom <= innerHeight`, "true")
		b.expect(shown("#license p"), "")
		b.click("#license summary")
		b.expect(shown("#license p"), "The licence, MIT, is OSI approved. Source")
		b.eval(`location.hash = "advisories"`)
		b.expect(`document.querySelector("#advisories").open`, "true")

		b.eval(`navigator.clipboard.writeText = async (text) => { window.copied = text }`)
		b.click("aside button")
		b.expect("window.copied", "npx -y @example/notes-mcp@1.4.2")

		downloads := t.TempDir()
		send(b, browser.SetDownloadBehavior, browser.SetDownloadBehaviorParams{Behavior: browser.SetDownloadBehaviorBehaviorAllow, DownloadPath: downloads})
		b.click("a[download]")
		want, err := fixture.Showcase()[0].Encode()
		must(t, err)
		var got []byte
		for deadline := time.Now().Add(20 * time.Second); !bytes.Equal(got, want) && time.Now().Before(deadline); time.Sleep(50 * time.Millisecond) {
			got, _ = os.ReadFile(filepath.Join(downloads, "evidence.json"))
		}
		if !bytes.Equal(got, want) {
			t.Errorf("downloaded %.100q", got)
		}

		b.follow(chromedp.Click(chromedp.CSS(".language")))
		b.expect(`document.documentElement.lang + " " + `+shown(".card h2"), "ja 検証済み")
	})
}

func TestBrowserWithoutScripts(t *testing.T) {
	browse(t, showcaseFolder(t), func(t *testing.T, b *tab) {
		send(b, emulation.SetScriptExecutionDisabled, emulation.SetScriptExecutionDisabledParams{Value: true})
		b.open("")
		b.follow(chromedp.Click(chromedp.CSS(".tiles .not_verified a")))
		b.follow(chromedp.Click(chromedp.CSS(".rows a")))
		b.click("#source_repository summary")
		b.expect(shown("h1, #source_repository p, aside button"), "Pocket Ledger | example/ledger is a public repository. Source")
	})
}

func TestBrowserServersWithoutPages(t *testing.T) {
	o := options(t, pendingServers(40)...)
	o.Config.Site.MaxServers = 1
	browse(t, publish(t, o), func(t *testing.T, b *tab) {
		b.open("?q=example")
		b.expect(`document.querySelectorAll("#results li").length`, "10")
		b.click("#more")
		b.expect(`Promise.all([...document.querySelectorAll("#results a")].map(a => fetch(a.href))).then(all => all.filter(r => r.ok).length)`, "40")

		b.open("servers/s007/")
		b.follow(chromedp.Click(chromedp.CSS("#lookup")))
		b.expect(shown("#results a"), "example.com/s007")
		if faults := b.takeFaults(); len(faults) != 1 || !strings.Contains(faults[0], "404") {
			t.Errorf("got %q, want only the missing page's 404", faults)
		}
	})
}

func TestBrowserShowsOutsideTextAsText(t *testing.T) {
	browse(t, publish(t, options(t, hostileRecords()...)), func(t *testing.T, b *tab) {
		b.open("?verdict=verified")
		b.expect(`document.querySelectorAll("#results li").length`, strconv.Itoa(len(hostileTexts)))
		contains(t, "the results", b.eval(shown("#results p")), append(slices.Clone(hostileTexts[:3]), "<U+202E>")...)
		b.expect(`document.querySelectorAll("#results img, #results script").length`, "0")
		b.expect(`Promise.all([...document.querySelectorAll("#results a")].map(a => fetch(a.href))).then(all => all.every(r => r.ok))`, "true")
	})
}

func TestBrowserOnRealListings(t *testing.T) {
	browse(t, corpusFolder(t), func(_ *testing.T, b *tab) {
		b.open("?q=skylark")
		b.expect(shown("#results a"), "Skylark Weather")
	})
}

// What axe finds does not depend on the host, so this slow test runs once.
func TestBrowserAccessibilityAndNarrowScreens(t *testing.T) {
	long := fixture.Hostile("example.com/"+strings.Repeat("w", 90), strings.Repeat("W", 300))
	records := append(fixture.Showcase(), long)
	b := newTab(t, withServe(t, publish(t, options(t, records...))))
	paths := []string{"", "?q=example", "servers/", "stats/", "method/", "install/", "data/", "404.html", "ja/", "ja/method/", "ja/stats/", "ja/servers/example.com/ledger/"}
	for _, r := range records {
		paths = append(paths, "servers/"+evidence.Slug(r.Name)+"/")
	}
	for _, path := range paths {
		b.open(path)
		if strings.Contains(path, "?") {
			b.do(chromedp.WaitVisible(chromedp.CSS("#results li")))
		}
		b.axe()
	}
}

// BenchmarkKeystroke times each keystroke of several searches in Chromium, from the input event to the finished layout.
func BenchmarkKeystroke(b *testing.B) {
	b.Run("50000", func(b *testing.B) {
		o := options(b)
		home := serve(b, o)
		writeFile(b, filepath.Join(o.Out, "search.json"), string(realSearchIndex(b, 50000)))
		page := newTab(b, home)
		start := time.Now()
		page.open("?q=mcp")
		page.do(chromedp.WaitVisible(chromedp.CSS("#results li")))
		load := time.Since(start)
		time.Sleep(3 * time.Second) // Chromium is still busy starting
		var times []float64
		for b.Loop() {
			for _, query := range []string{"postgres database", "e", "npx -y @example/notes-mcp", "https://github.com/example/notes", "search the web for news"} {
				for i := -1; i < len(query); i++ {
					end := (i+len(query))%len(query) + 1 // pasted whole first, then typed
					ms, err := strconv.ParseFloat(page.eval(`((q, start) => { q.value = "`+query[:end]+`"; q.dispatchEvent(new Event("input", {bubbles: true}));
						document.body.offsetHeight; return performance.now() - start })(document.querySelector("#q"), performance.now())`), 64)
					must(b, err)
					times = append(times, ms)
				}
			}
		}
		slices.Sort(times)
		b.ReportMetric(times[len(times)/2], "median-ms")
		b.ReportMetric(times[len(times)*95/100], "p95-ms")
		b.ReportMetric(times[len(times)-1], "max-ms")
		b.ReportMetric(float64(load.Milliseconds()), "load-ms")
	})
}
