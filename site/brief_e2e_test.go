//go:build e2e

package site

import (
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/site/internal/fixture"
)

func TestBrowserServerPastTheLimit(t *testing.T) {
	dir := corpusFolder(t)
	site, records := readAll(t, dir), corpusRecords(t)
	brief := slices.DeleteFunc(slices.Clone(records), func(r *evidence.Record) bool { return isFull(site, r.Slug) })
	if len(brief) < len(records)-100 {
		t.Fatalf("only %d of %d servers have a brief page", len(brief), len(records))
	}
	for _, r := range brief {
		contains(t, r.Name, string(site["ja/servers/"+r.Slug+"/index.html"]), `class="card `+string(r.Latest().Verdict)+`"`)
	}
	r := brief[slices.IndexFunc(brief, func(r *evidence.Record) bool { return r.Latest().Verdict == evidence.VerdictNotVerified })]
	browse(t, dir, func(_ *testing.T, b *tab) {
		b.open("")
		b.set("#q", r.Name)
		b.expect(`document.querySelector("#results a")?.pathname`, basePath+"servers/"+r.Slug+"/")
		b.follow(chromedp.Click(chromedp.CSS("#results a")))
		b.expect(shown(".verdict h2, #license b, #install"), "Not verified | Open-source licence")
		b.expect(`fetch(document.querySelector(".button").href).then(r => r.json()).then(record => record.name)`, r.Name)
		b.expect(`fetch("badge.svg").then(r => r.text()).then(svg => svg.includes("Not verified"))`, "true")
		b.follow(chromedp.Click(chromedp.CSS(".language")))
		b.expect(shown(".verdict h2"), "基準未達")
	})
}

func TestBrowserAccessibilityOfBriefPages(t *testing.T) {
	long := fixture.Hostile("example.com/"+strings.Repeat("w", 90), strings.Repeat("W", 300))
	b := newTab(t, withServe(t, publish(t, allBrief(t, append(fixture.Showcase(), long)...))))
	for _, path := range []string{"ja/servers/example.com/weather", "servers/example.com/tides", "servers/example.com/vault", "servers/" + long.Slug} {
		b.open(path + "/")
		b.axe()
	}
}
