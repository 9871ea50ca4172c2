// Package osv finds advisories in the OSV database.
//
// It speaks the JSON API itself: OSV's Go bindings refuse a reply with a field that they do not know.
package osv

import (
	"context"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/mcpassay/mcpassay/crawler/internal/memo"
	"github.com/mcpassay/mcpassay/crawler/internal/parallel"
	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/ecosystem"
	"github.com/mcpassay/mcpassay/internal/facts"
	"github.com/mcpassay/mcpassay/internal/web"
)

const (
	maxQueries = 1000
	maxPages   = 20
)

// Client reads the OSV API, and each record once.
type Client struct {
	*web.Client
	spellings
	base    string
	records memo.Map[string, fetched]
}

type fetched struct {
	record *record
	err    error
}

// New returns a client of the API at base.
func New(layer *web.Layer, base string) *Client {
	return &Client{Client: layer.Client(web.Service{Name: facts.OSV, Trusted: []string{base}, NoHTML: true}), base: base}
}

// Version is a package version, or with an empty Version, all of them.
type Version struct{ Name, Version string }

type query struct {
	Package struct {
		Ecosystem string `json:"ecosystem"`
		Name      string `json:"name"`
	} `json:"package"`
	Version   string `json:"version,omitempty"`
	PageToken string `json:"page_token,omitempty"`

	index int
}

type batchReply struct {
	Results []struct {
		Vulns         []struct{ ID string }
		NextPageToken string `json:"next_page_token"`
	}
}

// Advisories returns each version's advisories, in order, without the withdrawn and with aliases merged.
func (c *Client) Advisories(ctx context.Context, registry string, versions []Version) []facts.Fact[[]facts.Advisory] {
	found := make([]facts.Fact[[]facts.Advisory], len(versions))
	ids, err := c.Match(ctx, registry, versions)
	parallel.Each(len(versions), 4, func(i int) {
		var advisories []facts.Advisory
		failure := err
		if failure == nil {
			advisories, failure = c.read(ctx, registry, versions[i], ids[i])
		}
		if found[i] = facts.Found(advisories); failure != nil {
			found[i] = facts.Unavailable[[]facts.Advisory](c.Outage(failure))
		}
	})
	return found
}

// Match returns the ids of the records that cover each version.
func (c *Client) Match(ctx context.Context, registry string, versions []Version) ([][]string, error) {
	ids := make([][]string, len(versions))
	var queries []query
	for i, v := range versions {
		for _, name := range c.of(registry, v.Name) {
			q := query{Version: v.Version, index: i}
			q.Package.Ecosystem, q.Package.Name = ecosystem.Of(registry).OSV, name
			queries = append(queries, q)
		}
	}
	for range maxPages {
		var unfinished []query
		for batch := range slices.Chunk(queries, maxQueries) {
			reply, err := web.PostJSON[batchReply](ctx, c.Client, c.base+"/v1/querybatch", map[string][]query{"queries": batch})
			if err != nil {
				return nil, err
			}
			if len(reply.Results) != len(batch) {
				return nil, web.ErrBadReply
			}
			for i, result := range reply.Results {
				q := batch[i]
				for _, vuln := range result.Vulns {
					ids[q.index] = append(ids[q.index], vuln.ID)
				}
				if q.PageToken = result.NextPageToken; q.PageToken != "" {
					unfinished = append(unfinished, q)
				}
			}
		}
		if queries = unfinished; len(queries) == 0 {
			return ids, nil
		}
	}
	return nil, web.ErrBadReply
}

func (c *Client) read(ctx context.Context, registry string, v Version, ids []string) ([]facts.Advisory, error) {
	flaws, err := c.flaws(ctx, ids)
	var advisories []facts.Advisory
	for _, f := range flaws {
		advisories = append(advisories, f.at(registry, v))
	}
	return advisories, err
}

// Catalog returns the critical ones among a package's records, with the versions that each covers.
func (c *Client) Catalog(ctx context.Context, registry, name string, ids []string) facts.Fact[[]evidence.Advisory] {
	flaws, err := c.flaws(ctx, ids)
	if err != nil {
		return facts.Unavailable[[]evidence.Advisory](c.Outage(err))
	}
	var all []evidence.Advisory
	for _, f := range flaws {
		if f.critical {
			all = append(all, f.extent(registry, name))
		}
	}
	slices.SortFunc(all, func(a, b evidence.Advisory) int { return strings.Compare(a.ID, b.ID) })
	return facts.Found(all)
}

// flaws fetches the full records, since a batch reply holds no severity.
func (c *Client) flaws(ctx context.Context, ids []string) ([]flaw, error) {
	var records []*record
	for _, id := range slices.Compact(slices.Sorted(slices.Values(ids))) {
		r, err := c.record(ctx, id)
		if err != nil {
			return nil, err
		}
		if r.Withdrawn == "" {
			records = append(records, r)
		}
	}
	var flaws []flaw
	for _, group := range groupAliases(records) {
		rated, err := c.ratedAlias(ctx, group)
		if err != nil {
			return nil, err
		}
		flaws = append(flaws, merge(group, rated))
	}
	return flaws, nil
}

// ratedAlias finds GitHub's record of a flaw whose own records have no severity.
func (c *Client) ratedAlias(ctx context.Context, group []*record) ([]*record, error) {
	if slices.ContainsFunc(group, func(r *record) bool { return r.rating().basis != unrated }) {
		return nil, nil
	}
	var rated []*record
	for _, r := range group {
		for _, alias := range r.Aliases {
			if !strings.HasPrefix(alias, "GHSA-") {
				continue
			}
			other, err := c.record(ctx, alias)
			if err != nil && !web.IsStatus(err, http.StatusNotFound) {
				return nil, err
			}
			if err == nil && other.Withdrawn == "" {
				rated = append(rated, other)
			}
		}
	}
	return rated, nil
}

// record remembers no failure but a 404, and whoever shared a failed request asks once more.
func (c *Client) record(ctx context.Context, id string) (*record, error) {
	var got fetched
	for range 2 {
		got = c.records.Get(id, func() fetched {
			r, err := web.GetJSON[record](ctx, c.Client, c.base+"/v1/vulns/"+url.PathEscape(id))
			if err == nil && r.ID == "" {
				err = web.ErrBadReply
			}
			if err != nil && !web.IsStatus(err, http.StatusNotFound) {
				c.records.Forget(id)
			}
			return fetched{&r, err}
		})
		if got.err == nil {
			break
		}
	}
	return got.record, got.err
}
