//go:build e2e

package site

import (
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
)

const whereAndLanguage = `location.pathname + location.hash + " " + document.documentElement.lang`

func TestBrowserLanguageSwitchKeepsThePlace(t *testing.T) {
	browse(t, showcaseFolder(t), func(_ *testing.T, b *tab) {
		b.open("servers/example.com/notes/#provenance")
		b.follow(chromedp.Click(chromedp.CSS(".language")))
		b.expect(whereAndLanguage, basePath+"ja/servers/example.com/notes/#provenance ja")
		b.expect(`document.querySelector("#provenance").open && scrollY > 0`, "true")
		b.expect(`fetch(document.querySelector("aside img").src).then(r => r.text()).then(svg => svg.includes("検証済み"))`, "true")

		b.open("ja/method/")
		b.click(`.contents a[href="#link"]`)
		b.expect(`document.querySelector(".language").hash`, "#link")
		b.follow(chromedp.Click(chromedp.CSS(".language")))
		b.expect(whereAndLanguage, basePath+"method/#link en")
	})
}

func TestBrowserMissingAddressKeepsItsLanguage(t *testing.T) {
	browse(t, showcaseFolder(t), func(t *testing.T, b *tab) {
		b.open("servers/notes/")
		b.expect(`document.querySelector("main").innerText.includes("ページ")`, "false")
		// The page may be replaced once more, so this waits in a way that outlasts a navigation.
		b.eval(`setTimeout(() => document.querySelector(".language").click())`)
		b.do(chromedp.WaitVisible(chromedp.CSS(`html[lang=ja] .language[href$="/servers/notes/"]`)))
		b.expect(whereAndLanguage, basePath+"ja/servers/notes/ ja")
		b.expect(shown("h1"), "ページが見つかりません")
		b.follow(chromedp.Click(chromedp.CSS("#lookup")))
		b.expect(`location.pathname + location.search`, basePath+"ja/?q=notes")
		for _, fault := range b.takeFaults() {
			if !strings.Contains(fault, "404") || !strings.HasSuffix(fault, "servers/notes/") {
				t.Error(fault)
			}
		}
	})
}
