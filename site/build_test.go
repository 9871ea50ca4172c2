package site

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/site/internal/fixture"
	"github.com/mcpassay/mcpassay/site/internal/outdir"
)

// differing lists the files that two sites do not share byte for byte.
func differing(a, b built) []string {
	all := maps.Clone(a)
	maps.Copy(all, b)
	return slices.DeleteFunc(slices.Sorted(maps.Keys(all)), func(name string) bool {
		return (a[name] == nil) == (b[name] == nil) && bytes.Equal(a[name], b[name])
	})
}

func pendingServers(n int) []*evidence.Record {
	records := make([]*evidence.Record, n)
	for i := range records {
		records[i] = fixture.Server(fmt.Sprintf("example.com/s%03d", i), 0)
		records[i].Tools = nil
	}
	return records
}

func TestSameRecordsGiveSameBytes(t *testing.T) {
	t.Parallel()
	o := options(t, fixture.Showcase()...)
	if diff := differing(showcase(t), build(t, o)); len(diff) > 0 {
		t.Errorf("a second build differs in %v", diff)
	}
	o.Now = o.Now.AddDate(0, 0, 1)
	want := []string{"api/v1/index.json", "api/v1/subjects.json", "ja/stats/index.html", "stats/index.html"}
	if diff := differing(showcase(t), build(t, o)); !slices.Equal(diff, want) {
		t.Errorf("the next day's build differs in %v, want only %v", diff, want)
	}
}

func TestManyBatches(t *testing.T) {
	t.Parallel()
	const servers = batchSize + 30
	o := options(t, pendingServers(servers)...)
	o.Config.Site.Languages = []string{"en"}
	var last int
	o.Progress = func(done, total int) {
		if done <= last || total != servers {
			t.Errorf("progress %d of %d after %d", done, total, last)
		}
		last = done
	}
	summary, err := Build(t.Context(), o)
	must(t, err)
	site := readAll(t, o.Out)
	delete(site, outdir.Marker)
	want := Summary{Servers: servers, Files: len(site)}
	for name, data := range site {
		want.Bytes += int64(len(data))
		if strings.HasSuffix(name, ".html") {
			want.Pages++
		}
	}
	if summary != want || last != servers {
		t.Errorf("summary %+v and progress %d, want %+v", summary, last, want)
	}

	var listed []string
	for path := "/servers/"; path != ""; {
		doc := site.page(t, path[1:])
		listed = append(listed, strings.Split(texts(doc, ".rows a"), " | ")...)
		path = doc.Find("a[rel=next]").AttrOr("href", "")
	}
	if len(slices.Compact(listed)) != servers || !slices.IsSorted(listed) {
		t.Errorf("the pages of the list name %d servers, want %d in order", len(listed), servers)
	}
	checkLinks(t, site, "https://checks.example", "/")
}

func TestCorruptRecordIsReportedAndLeft(t *testing.T) {
	t.Parallel()
	good := fixture.Server("example.com/good", 1)
	o := options(t, good)
	misplaced, err := good.Encode()
	must(t, err)
	writeFile(t, o.Store.Path("example.com/cut"), `{"format": 1, "name": "exa`)
	writeFile(t, o.Store.Path("example.com/misplaced"), string(misplaced))
	var warnings []string
	o.Warn = func(err error) { warnings = append(warnings, err.Error()) }
	before := readAll(t, o.Store.Dir)
	summary, err := Build(t.Context(), o)
	must(t, err)
	if summary.Servers != 1 || summary.Unreadable != 2 || len(warnings) != 2 {
		t.Errorf("summary %+v with warnings %q", summary, warnings)
	}
	contains(t, "the warnings", strings.Join(warnings, "\n"), "cut.json", "misplaced.json")
	if diff := differing(before, readAll(t, o.Store.Dir)); len(diff) > 0 {
		t.Errorf("the build changed %v", diff)
	}
}

func TestFailedBuildLeavesTheEarlierSite(t *testing.T) {
	t.Parallel()
	o := options(t, fixture.Server("example.com/first", 1))
	earlier := build(t, o)
	save(t, o.Store, fixture.Server("example.com/second", 1))
	intact := func() {
		t.Helper()
		if diff := differing(earlier, readAll(t, o.Out)); len(diff) > 0 {
			t.Errorf("the earlier site changed in %v", diff)
		}
		if left, _ := filepath.Glob(filepath.Join(o.Config.Dir, ".public*")); len(left) > 0 {
			t.Errorf("left behind: %v", left)
		}
	}

	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	o.Progress = func(int, int) { cancel() }
	if _, err := Build(ctx, o); !errors.Is(err, context.Canceled) {
		t.Errorf("an interrupted build gave %v", err)
	}
	intact()

	writeFile(t, filepath.Join(o.Config.Dir, "layouts/stats.html"), "{{ define \"main\" }}\n{{ .Misspelt }}{{ end }}")
	_, err := Build(t.Context(), o)
	if !errors.Is(err, ErrSources) {
		t.Fatalf("a broken template gave %v", err)
	}
	contains(t, "the error", err.Error(), filepath.FromSlash("layouts/stats.html:2"), "Misspelt")
	intact()
}

func TestATemplateThatFailsOnEveryPage(t *testing.T) {
	t.Parallel()
	o := options(t, pendingServers(40)...)
	writeFile(t, filepath.Join(o.Config.Dir, "layouts/server.html"), "{{ define \"main\" }}\n{{ .Misspelt }}{{ end }}")
	if _, err := Build(t.Context(), o); !errors.Is(err, ErrSources) || !strings.Contains(err.Error(), "server.html:2") {
		t.Errorf("got %v", err)
	}
}

func TestOperatorsFilesOverride(t *testing.T) {
	t.Parallel()
	o := options(t, fixture.Server("example.com/notes", 1))
	for name, text := range map[string]string{
		"content/install.md":            "\uFEFF---\r\ntitle: Company rules\r\n---\r\nAsk **security** first.\r\n",
		"content/about.md":              "No front matter.",
		"content/team/index.ja.md":      "+++\ntitle = \"チーム\"\n+++\n紹介",
		"content/assets/site.css":       "body{}",
		"content/CNAME":                 "checks.example\n",
		"content/.DS_Store":             "\x00",
		"layouts/_partials/footer.html": "<footer>Run by {{ .Title }}</footer>",
	} {
		writeFile(t, filepath.Join(o.Config.Dir, name), text)
	}
	site := build(t, o)
	for _, c := range []struct{ path, selector, want string }{
		{"install/", "h1, article strong", "Company rules | security"},
		{"ja/install/", "h1", "サーバーを安全に導入する"},
		{"about/", "article p", "No front matter."},
		{"ja/about/", "article p", "No front matter."},
		{"ja/team/", "h1", "チーム"},
		{"method/", "h1", "How servers are checked"},
		{"servers/example.com/notes/", "footer", "Run by MCP server checks"},
	} {
		if got := texts(site.page(t, c.path), c.selector); got != c.want {
			t.Errorf("%s has %q, want %q", c.path, got, c.want)
		}
	}
	if string(site["assets/site.css"]) != "body{}" || site["CNAME"] == nil || site[".DS_Store"] != nil {
		t.Error("the static files of content/ are not published as they should be")
	}
	checkLinks(t, site, "https://checks.example", "/")
}

func TestBadSourcesAreNamed(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ text, want string }{
		"content/about.md":    {"---\ntitle: [\n---\n", "content/about.md"},
		"content/stats.md":    {"Taken.", "/stats/"},
		"content/odd.md":      {"---\ntitle: Odd\n---\n{{< nothing >}}", "content/odd.md:4"},
		"content/setting.md":  {`{{% setting "colour" %}}`, `"colour"`},
		"layouts/server.html": {"{{ if }}", "server.html:1"},
	} {
		o := options(t)
		writeFile(t, filepath.Join(o.Config.Dir, name), c.text)
		_, err := Build(t.Context(), o)
		if !errors.Is(err, ErrSources) {
			t.Fatalf("%s gave %v", name, err)
		}
		contains(t, "the error of "+name, err.Error(), c.want)
		if _, err := os.Stat(o.Out); err == nil {
			t.Errorf("%s: a site was written", name)
		}
	}
}
