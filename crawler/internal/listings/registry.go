package listings

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"

	"github.com/gocolly/colly/v2"

	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/web"
)

const (
	// minSearch is the shortest text that the registry will search for.
	minSearch = 3
	// maxRegistryPages allows half a million servers.
	maxRegistryPages = 5000
)

// collector returns a colly collector that works through the shared HTTP layer, whose size cap, unlike colly's, is an error.
func collector(ctx context.Context, client *web.Client) *colly.Collector {
	c := colly.NewCollector(colly.StdlibContext(ctx), colly.MaxBodySize(0), colly.AllowURLRevisit(), colly.UserAgent("mcpassay"))
	c.SetClient(client.HTTP)
	return c
}

// visit fetches one address.
func visit(c *colly.Collector, address string) (*colly.Response, error) {
	var reply *colly.Response
	c = c.Clone()
	c.OnResponse(func(r *colly.Response) { reply = r })
	c.OnError(func(r *colly.Response, _ error) { reply = r })
	err := c.Visit(address)
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		err = wrapped.Err
	}
	if reply != nil && reply.StatusCode != 0 && reply.StatusCode != http.StatusOK {
		return nil, web.StatusError(reply.StatusCode)
	}
	return reply, err
}

type registryPage struct {
	// Servers is nil when the reply is something else than a page.
	Servers  *[]json.RawMessage
	Metadata struct{ NextCursor string }
}

// walk reads the latest version of every server. It is the whole list each time, because updated_since
// misses a version that becomes the latest when a newer one is deleted.
func (r *Reader) walk(ctx context.Context, s *source, base, search string) error {
	from := evidence.SourceRegistry
	if base == r.config.Official {
		from = evidence.SourceOfficial
	}
	query := url.Values{"limit": {"100"}, "version": {"latest"}}
	if search != "" {
		query.Set("search", search)
	}
	c := collector(ctx, r.registry)
	cursors := map[string]bool{}
	for number := 1; ; number++ {
		place := fmt.Sprintf("registry %s, page %d", base, number)
		var page registryPage
		reply, err := visit(c, base+"/v0.1/servers?"+query.Encode())
		if err == nil && (json.Unmarshal(reply.Body, &page) != nil || page.Servers == nil) {
			err = web.ErrBadReply
		}
		if err != nil {
			return fmt.Errorf("%s: %w", place, err)
		}
		for i, data := range *page.Servers {
			row, err := decodeRow(data, from)
			row.Listing.SourceURL = base + "/v0.1/servers/" + url.PathEscape(row.Name) + "/versions/latest"
			s.add(fmt.Sprintf("%s, row %d", place, i+1), row, err)
		}
		cursor := page.Metadata.NextCursor
		if cursor == "" {
			return nil
		}
		if cursors[cursor] || number == maxRegistryPages {
			return fmt.Errorf("%s: the pages do not come to an end", place)
		}
		cursors[cursor] = true
		query.Set("cursor", cursor)
	}
}
