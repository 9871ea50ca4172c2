package site

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"html"
	"maps"
	"slices"

	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/site/internal/view"
)

const (
	// listBatch is how many pages of lists one run of Hugo renders.
	listBatch = 200
	// sitemapSize is under the protocol's limit of 50,000 addresses a file.
	sitemapSize = 40000
)

// writeOverview writes every page that is not one server's.
func (b *builder) writeOverview(ctx context.Context) error {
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
		prose := b.sources.proseIn(language.Lang)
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

// writeFiles writes what is not a page. A file of content/ replaces ours of the same name.
func (b *builder) writeFiles() error {
	root := b.languages[0]
	files := sitemaps(root.URL(""), b.addresses)
	files["api/v1/schema.json"] = evidence.Schema()
	files["_headers"] = headers(root.Root)
	files["robots.txt"] = []byte("User-agent: *\nAllow: /\nSitemap: " + root.URL("sitemap.xml") + "\n")
	files[".nojekyll"] = nil
	index, indexErr := b.index()
	search, searchErr := view.SearchIndex(b.servers)
	if err := cmp.Or(indexErr, searchErr); err != nil {
		return err
	}
	files["api/v1/index.json"], files["search.json"] = index, search
	for _, language := range b.languages {
		feed, err := language.Feed(b.events)
		if err != nil {
			return err
		}
		files[language.Folder()+"feed.xml"] = feed
	}
	maps.Copy(files, b.sources.static)
	for name, data := range files {
		if err := b.out.Write(name, data); err != nil {
			return err
		}
	}
	return nil
}

func (b *builder) index() ([]byte, error) {
	index := evidence.Index{Format: evidence.Format, GeneratedAt: b.Now.UTC(), Servers: make([]evidence.IndexEntry, len(b.servers))}
	for i, server := range b.servers {
		index.Servers[i] = server.Entry
	}
	data, err := json.Marshal(index)
	return append(data, '\n'), err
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
func headers(root string) []byte {
	return fmt.Appendf(nil, `%s*
  Content-Security-Policy: %s; frame-ancestors 'none'
  X-Content-Type-Options: nosniff
  Referrer-Policy: no-referrer
  Access-Control-Allow-Origin: *
%[1]sservers/*/badge.svg
  Cache-Control: public, max-age=300, must-revalidate
`, root, view.Policy)
}
