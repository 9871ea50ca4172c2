package site

import (
	"bytes"
	"encoding/xml"
	"errors"
	"io"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/PuerkitoBio/goquery"

	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/site/internal/fixture"
)

var hostileTexts = []string{
	`"'><img src=x id=planted onerror=alert(1)></title></pre><script id=planted>alert(1)</script>]]>`,
	`{{ 6 }} {{< checks >}} {{% x %}} {name} {count} **b** [l](https://linked.example)/x`,
	`javascript:alert(1)//planted`,
	"https://ok.example/\x1b[31m\x00\u202e\U000E0041\u2028\tplanted",
}

func hostileRecords() []*evidence.Record {
	var records []*evidence.Record
	for _, text := range hostileTexts {
		records = append(records, fixture.Hostile(text, text))
	}
	return records
}

func TestOutsideTextStaysText(t *testing.T) {
	t.Parallel()
	site := build(t, options(t, hostileRecords()...))
	for name, data := range site {
		if !strings.HasSuffix(name, "evidence.json") && name != "api/v1/index.json" && bytes.ContainsAny(data, "\x1b\x00\u202e\U000E0041\u2028") || !utf8.Valid(data) {
			t.Errorf("%s holds a control character", name)
		}
		switch {
		case strings.HasSuffix(name, ".html"):
			checkMarkup(t, name, site.page(t, name))
		case strings.HasSuffix(name, ".xml"), strings.HasSuffix(name, ".svg"):
			checkXML(t, name, data)
		}
	}
	for i, text := range hostileTexts {
		want := text
		if i == len(hostileTexts)-1 {
			want = "https://ok.example/<U+001B>[31m<U+0000><U+202E><U+E0041><U+2028> planted"
		}
		doc := site.page(t, "servers/"+evidence.Slug(text)+"/")
		for _, selector := range []string{"title", "h1", ".lead", ".facts", ".notice blockquote", "#destructive_tools blockquote", "#license", ".tools dd", "ins"} {
			contains(t, selector, texts(doc, selector), want)
		}
		contains(t, "the list", texts(site.page(t, "servers/"), ".rows p"), want)
		if snippets := doc.Find("aside figure").Length(); snippets != 1 {
			t.Errorf("%q has %d snippets, want only the badge's", text, snippets)
		}
	}
}

func checkMarkup(t *testing.T, name string, doc *goquery.Document) {
	t.Helper()
	if doc.Find("#planted, [onerror], [style], style, script:not([src])").Length() > 0 {
		t.Errorf("%s holds planted or inline markup", name)
	}
	doc.Find("a[href]").Each(func(_ int, s *goquery.Selection) {
		href := s.AttrOr("href", "")
		for _, bad := range []string{"javascript:", "#ZgotmplZ", "https://linked.example", "https://ok.example"} {
			if strings.HasPrefix(href, bad) {
				t.Errorf("%s links to %s", name, href)
			}
		}
	})
	contains(t, name, doc.Find("meta[http-equiv=Content-Security-Policy]").AttrOr("content", ""), "default-src 'none'; script-src 'self';")
}

func checkXML(t *testing.T, name string, data []byte) {
	t.Helper()
	for decoder := xml.NewDecoder(bytes.NewReader(data)); ; {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return
		}
		must(t, err)
		if start, ok := token.(xml.StartElement); ok && (start.Name.Local == "script" || start.Name.Local == "img") {
			t.Errorf("%s holds a planted element", name)
		}
	}
}

func TestSizeBudgets(t *testing.T) {
	t.Parallel()
	site := showcase(t)
	for name, data := range site {
		if strings.Contains(name, "servers/example.com/") && strings.HasSuffix(name, ".html") && len(data) > 20000 {
			t.Errorf("%s is %d bytes, over 20 KB", name, len(data))
		}
	}
	if size := len(site["assets/site.css"]) + len(site["assets/site.js"]); size == 0 || size > 40000 {
		t.Errorf("the styles and script are %d bytes; the budget is 40 KB", size)
	}
}

func TestHugeRecordsMakeSmallPages(t *testing.T) {
	t.Parallel()
	many := fixture.Server("example.com/many", 10)
	many.Tools = fixture.Tools(1076)
	last := many.Tools[1075].Name
	fixture.Set(many.Latest(), evidence.Fail, fixture.Seen("destructive_unlabelled", "tool", last), "destructive_tools")

	long := fixture.Hostile("example.com/long", strings.Repeat("long\u200b ", 3000))
	check := &long.Latest().Checks[3]
	for range 200 {
		check.Evidence = append(check.Evidence, evidence.Evidence{Code: "aside", Note: true})
		long.Listing.Remotes = append(long.Listing.Remotes, evidence.Remote{URL: "https://long.example/mcp"})
	}
	check.Evidence = append(check.Evidence, evidence.Evidence{Code: "license_none", Finding: "last-finding"})

	site := build(t, options(t, many, long))
	for name, limit := range map[string]int{"servers/example.com/many/": 20000, "servers/example.com/long/": 40000, "servers/": 6000} {
		if size := len(site[name+"index.html"]); size > limit {
			t.Errorf("%s is %d bytes, over %d", name, size, limit)
		}
	}
	doc := site.page(t, "servers/example.com/many/")
	contains(t, "the tools", texts(doc, "#tools, .tools dt:first-child, .others"), "1,076", last, "more in the JSON record")
	contains(t, "the check", texts(site.page(t, "servers/example.com/long/"), "#license"), "last-finding", "and 194 more")
}
