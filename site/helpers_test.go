package site

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/PuerkitoBio/goquery"

	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/config"
	"github.com/mcpassay/mcpassay/site/internal/fixture"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func writeFile(t testing.TB, path, text string) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(path), 0o755))
	must(t, os.WriteFile(path, []byte(text), 0o644))
}

// save stores a record without waiting for the disk, as Store.Write does.
func save(t testing.TB, store evidence.Store, record *evidence.Record) {
	t.Helper()
	data, err := record.Encode()
	must(t, err)
	writeFile(t, store.Path(record.Slug), string(data))
}

// options sets up a build of the given records in a folder of its own.
func options(t testing.TB, records ...*evidence.Record) Options {
	t.Helper()
	dir := t.TempDir()
	o := Options{
		Config: config.Default(), Builtin: os.DirFS(".."), Now: fixture.Now,
		Store: evidence.Store{Dir: filepath.Join(dir, "data")}, Out: filepath.Join(dir, "public"),
	}
	o.Config.Dir = dir
	o.Config.Site.BaseURL = "https://checks.example/"
	o.Config.Site.Repository, o.Config.Site.Contact = "https://github.com/example/directory", "mailto:reports@checks.example"
	for _, record := range records {
		save(t, o.Store, record)
	}
	return o
}

// built holds a site's files by name.
type built map[string][]byte

func build(t testing.TB, o Options) built {
	t.Helper()
	_, err := Build(t.Context(), o)
	must(t, err)
	return readAll(t, o.Out)
}

func readAll(t testing.TB, dir string) built {
	t.Helper()
	files := built{}
	must(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, d fs.DirEntry, err error) error {
		if err == nil && !d.IsDir() {
			files[name], err = os.ReadFile(filepath.Join(dir, name))
		}
		return err
	}))
	return files
}

var (
	showcaseOnce sync.Once
	showcaseSite built
)

// showcase is the site of fixture.Showcase, built once for the tests that only read it.
func showcase(t testing.TB) built {
	t.Helper()
	showcaseOnce.Do(func() { showcaseSite = build(t, options(t, fixture.Showcase()...)) })
	return showcaseSite
}

// page parses the page at a path that ends in a slash, or an HTML file.
func (b built) page(t testing.TB, path string) *goquery.Document {
	t.Helper()
	if !strings.HasSuffix(path, ".html") {
		path += "index.html"
	}
	if b[path] == nil {
		t.Fatalf("the site has no %s", path)
	}
	doc, err := goquery.NewDocumentFromReader(bytes.NewReader(b[path]))
	must(t, err)
	return doc
}

// texts joins the texts of what a selector finds with " | ".
func texts(doc *goquery.Document, selector string) string {
	return strings.Join(doc.Find(selector).Map(func(_ int, s *goquery.Selection) string {
		return strings.Join(strings.Fields(s.Text()), " ")
	}), " | ")
}

func contains(t testing.TB, what, got string, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if !strings.Contains(got, want) {
			t.Errorf("%s lacks %q:\n%.1500s", what, want, got)
		}
	}
}
