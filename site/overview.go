package site

import (
	"bytes"
	"context"
	"fmt"
	"html"
	"io"
	"maps"
	"slices"

	jsonv2 "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"

	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/site/internal/view"
)

const (
	// listBatch is how many pages of lists one run of Hugo renders.
	listBatch = 200
	// sitemapSize is under the protocol's limit of 50,000 addresses a file.
	sitemapSize = 40000
)

// writeOverview writes all that is not one server's, but for the index, the subjects and their shards.
func (b *builder) writeOverview(ctx context.Context) error {
	b.overview, b.addresses = nil, nil
	if err := b.writeOverviewPages(ctx); err != nil {
		return err
	}
	return b.writeFiles()
}

func (b *builder) writeOverviewPages(ctx context.Context) error {
	group, ctx := parallel(ctx)
	var pages []*view.Page
	flush := func() {
		batch := pages
		pages = nil
		group.Go(func() error {
			if err := ctx.Err(); err != nil {
				return err
			}
			return b.writePages(batch)
		})
	}
	for _, language := range b.languages {
		prose := b.sources.proseIn(language.Lang, language == b.languages[0])
		pages = append(pages, language.FrontPage(prose[""], b.servers, b.events), language.Stats(b.servers, &b.health), language.NotFound())
		delete(prose, "")
		for path, text := range prose {
			pages = append(pages, language.Prose(path, text))
		}
		for page := range language.Lists(b.servers) {
			if pages = append(pages, page); len(pages) >= listBatch {
				flush()
			}
		}
	}
	flush()
	return group.Wait()
}

func (b *builder) writePages(pages []*view.Page) error {
	files, err := b.render(pages)
	if err != nil {
		return err
	}
	b.mu.Lock()
	b.overview = slices.AppendSeq(b.overview, maps.Keys(files))
	for _, page := range pages {
		if page.Canonical != "" {
			b.addresses = append(b.addresses, page.Canonical)
		}
	}
	b.mu.Unlock()
	return b.writeAll(files)
}

func (b *builder) writeAll(files map[string][]byte) error {
	for name, data := range files {
		if err := b.out.Write(name, data); err != nil {
			return err
		}
	}
	return nil
}

// writeJSON writes what encoding/json would, without holding it in memory.
func (b *builder) writeJSON(name string, value any) error {
	if _, replaced := b.sources.static[name]; replaced {
		return nil
	}
	return b.out.Stream(name, func(w io.Writer) error {
		return jsonv2.MarshalEncode(jsontext.NewEncoder(w, jsonv1.DefaultOptionsV1()), value)
	})
}

// writeFiles writes what is not a page. A file of content/ replaces ours of the same name.
func (b *builder) writeFiles() error {
	root := b.languages[0]
	files := sitemaps(root.URL(""), append(b.serverAddresses(), b.addresses...))
	files["api/v1/schema.json"] = evidence.Schema()
	files["_headers"] = headers(b.languages)
	files["robots.txt"] = []byte("User-agent: *\nAllow: /\nSitemap: " + root.URL("sitemap.xml") + "\n")
	files[".nojekyll"] = nil
	search, err := view.SearchIndex(b.servers)
	if err != nil {
		return err
	}
	files["search.json"] = search
	for _, language := range b.languages {
		feed, err := language.Feed(b.events)
		if err != nil {
			return err
		}
		files[language.Folder()+"feed.xml"] = feed
	}
	maps.Copy(files, b.sources.static)
	b.overview = slices.AppendSeq(b.overview, maps.Keys(files))
	return b.writeAll(files)
}

func (b *builder) writeIndex(context.Context) error {
	for name, shard := range b.languages[0].Shards() {
		if err := b.writeJSON(name, shard); err != nil {
			return err
		}
	}
	index := evidence.Index{Format: evidence.Format, GeneratedAt: b.Now.UTC(), Servers: make([]evidence.IndexEntry, len(b.servers))}
	for i, server := range b.servers {
		index.Servers[i] = server.Entry
	}
	return b.writeJSON("api/v1/index.json", index)
}

func (b *builder) serverAddresses() []string {
	var addresses []string
	for _, language := range b.languages {
		for _, server := range b.servers {
			if server.HasPage {
				addresses = append(addresses, language.URL(language.Folder()+view.ServerFolder(server.Entry.Slug)))
			}
		}
	}
	return addresses
}

func sitemaps(baseURL string, addresses []string) map[string][]byte {
	slices.Sort(addresses)
	files := map[string][]byte{}
	var parts []string
	for part := range slices.Chunk(addresses, sitemapSize) {
		name := fmt.Sprintf("sitemap-%d.xml", len(parts)+1)
		files[name] = sitemap("urlset", "url", part)
		parts = append(parts, baseURL+name)
	}
	files["sitemap.xml"] = sitemap("sitemapindex", "sitemap", parts)
	return files
}

func sitemap(outer, inner string, addresses []string) []byte {
	var b bytes.Buffer
	fmt.Fprintf(&b, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<%s xmlns=\"http://www.sitemaps.org/schemas/sitemap/0.9\">\n", outer)
	for _, address := range addresses {
		fmt.Fprintf(&b, "<%s><loc>%s</loc></%[1]s>\n", inner, html.EscapeString(address))
	}
	fmt.Fprintf(&b, "</%s>\n", outer)
	return b.Bytes()
}

// headers is in the format of Netlify and Cloudflare Pages. Everything published is public, so any origin may
// read it. A badge is cached briefly, since it must follow its verdict.
func headers(languages []*view.Site) []byte {
	rules := fmt.Appendf(nil, `%s*
  Content-Security-Policy: %s; frame-ancestors 'none'
  X-Content-Type-Options: nosniff
  Referrer-Policy: no-referrer
  Access-Control-Allow-Origin: *
`, languages[0].Root, view.Policy)
	for _, language := range languages {
		rules = fmt.Appendf(rules, "%sservers/*/badge.svg\n  Cache-Control: public, max-age=300, must-revalidate\n", language.Home)
	}
	return rules
}
