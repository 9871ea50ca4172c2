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
	"github.com/mcpassay/mcpassay/internal/facts"
	"github.com/mcpassay/mcpassay/internal/web"
)

const (
	// minSearch is the shortest text that the registry will search for.
	minSearch = 3
	// maxRegistryPages allows half a million servers.
	maxRegistryPages = 5000
	serversRoute     = "/v0.1/servers"

	// A page is asked for again after 2, 4, 8 and up to maxBackoffs backoffs. With the default backoff that goes on
	// for four minutes where a crawl's walk is under way, and for three seconds where the registry may be plain down.
	patientRetries = 12
	briefRetries   = 2
	maxBackoffs    = 64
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

func decodePage(body []byte) (page registryPage, err error) {
	if json.Unmarshal(body, &page) != nil || page.Servers == nil {
		err = web.ErrBadReply
	}
	return page, err
}

func (r *Reader) decode(base string, data []byte) (row, error) {
	from := evidence.SourceRegistry
	if base == r.config.Official {
		from = evidence.SourceOfficial
	}
	row, err := decodeRow(data, from)
	row.Listing.SourceURL = base + serversRoute + "/" + url.PathEscape(row.Name) + "/versions/latest"
	return row, err
}

// page reads one page, and asks again after a failure that may pass.
func (r *Reader) page(ctx context.Context, c *colly.Collector, address string, patient bool) (registryPage, error) {
	retries := briefRetries
	if patient {
		retries = patientRetries
	}
	for retry := 0; ; retry++ {
		var page registryPage
		reply, err := visit(c, address)
		if err == nil {
			if page, err = decodePage(reply.Body); err == nil {
				return page, nil
			}
		}
		cause := r.registry.Outage(err).Cause
		// Silence has had its wait already.
		final := cause == facts.Refused || errors.Is(err, web.ErrTooLarge) || cause == facts.Timeout && !patient
		if final || retry == retries || web.Sleep(ctx, min(2*r.backoff<<retry, maxBackoffs*r.backoff)) != nil {
			return page, err
		}
	}
}

// walk reads the latest version of every server. It is the whole list each time, because updated_since
// misses a version that becomes the latest when a newer one is deleted. A patient walk waits out a failure
// of any page but the first.
func (r *Reader) walk(ctx context.Context, s *source, base, search string, patient bool) error {
	query := url.Values{"limit": {"100"}, "version": {"latest"}}
	if search != "" {
		query.Set("search", search)
	}
	c := collector(ctx, r.registry)
	cursors := map[string]bool{}
	for number := 1; ; number++ {
		place := fmt.Sprintf("registry %s, page %d", base, number)
		page, err := r.page(ctx, c, base+serversRoute+"?"+query.Encode(), patient && number > 1)
		if err != nil {
			return fmt.Errorf("%s: %w", place, err)
		}
		for i, data := range *page.Servers {
			row, err := r.decode(base, data)
			s.add(fmt.Sprintf("%s, row %d", place, i+1), row, err)
			r.lists[base] = true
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
