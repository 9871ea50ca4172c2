package nuget

import (
	"cmp"
	"context"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/mcpassay/mcpassay/crawler/internal/manifest"
	"github.com/mcpassay/mcpassay/internal/ecosystem"
	"github.com/mcpassay/mcpassay/internal/facts"
	"github.com/mcpassay/mcpassay/internal/web"
)

// maxPages is how many pages of a package's versions are fetched, newest first. A page has 64.
const maxPages = 16

// resources are the addresses that a service index gives. A feed may lack readme and search.
type resources struct{ registrations, packages, readme, search string }

// resources reads the service index once. It is never absent: without it we know nothing of any package.
func (c *Client) resources(ctx context.Context) facts.Fact[resources] {
	return c.index.Get(c.base, func() facts.Fact[resources] {
		index, err := web.GetJSON[struct {
			Resources []struct {
				ID   string        `json:"@id"`
				Type manifest.Text `json:"@type"`
			}
		}](ctx, c.Client, c.base)
		byType := map[manifest.Text]string{}
		for _, r := range slices.Backward(index.Resources) {
			byType[r.Type] = strings.TrimSuffix(r.ID, "/")
		}
		// The older kinds of registration leave out SemVer 2 versions, which would then seem not to exist.
		feed := resources{
			cmp.Or(byType["RegistrationsBaseUrl/3.6.0"], byType["RegistrationsBaseUrl/Versioned"]), byType["PackageBaseAddress/3.0.0"],
			byType["ReadmeUriTemplate/6.13.0"], cmp.Or(byType["SearchQueryService/3.5.0"], byType["SearchQueryService"]),
		}
		if err == nil && (feed.registrations == "" || feed.packages == "") {
			err = web.ErrBadReply
		}
		if err != nil {
			c.index.Forget(c.base)
			return facts.Unavailable[resources](c.Outage(err))
		}
		return facts.Found(feed)
	})
}

// page holds versions in ascending order. Without Items, they are at its ID.
type page struct {
	ID           string `json:"@id"`
	Lower, Upper string
	Items        []struct{ CatalogEntry entry }
}

type entry struct {
	ID, Version, Published, LicenseExpression string

	Listed      *bool
	Deprecation *struct{}
}

// date is zero for an unlisted version, which is dated 1900.
func (e entry) date() time.Time {
	if at, err := time.Parse(time.RFC3339, e.Published); err == nil && at.Year() > 1900 {
		return at.UTC()
	}
	return time.Time{}
}

func (e entry) listed() bool {
	return (e.Listed == nil || *e.Listed) && !strings.HasPrefix(e.Published, "1900-")
}

// fitness is highest for a version that an unpinned command takes.
func (e entry) fitness() int {
	switch {
	case !e.listed():
		return 0
	case strings.Contains(e.Version, "-"):
		return 1
	}
	return fittest
}

const fittest = 2

// walk visits a package's versions from the highest down, until visit returns false. Given a version, it
// skips the pages that cannot hold it. A missing package has none.
func (c *Client) walk(ctx context.Context, feed *resources, name, version string, visit func(entry) bool) *facts.Outage {
	index, err := web.GetJSON[struct{ Items []page }](ctx, c.Client, feed.registrations+"/"+lower(name)+"/index.json")
	if err == nil && index.Items == nil {
		err = web.ErrBadReply
	}
	if err != nil {
		return web.Failed[page](c.Client, err).Outage
	}
	fetched := 0
	for _, p := range slices.Backward(index.Items) {
		if ecosystem.NuGet.Before(version, p.Lower) || ecosystem.NuGet.Before(p.Upper, version) {
			continue
		}
		if p.Items == nil {
			if fetched++; fetched > maxPages {
				break
			}
			if p, err = web.GetJSON[page](ctx, c.Client, p.ID); err != nil {
				return c.Outage(err)
			}
		}
		if len(p.Items) == 0 {
			return c.Outage(web.ErrBadReply)
		}
		for _, item := range slices.Backward(p.Items) {
			e := item.CatalogEntry
			if e.Version, _, _ = strings.Cut(e.Version, "+"); e.Version == "" || !strings.EqualFold(e.ID, name) {
				return c.Outage(web.ErrBadReply)
			}
			if !visit(e) {
				return nil
			}
		}
	}
	return nil
}

func (c *Client) find(ctx context.Context, feed *resources, name, version string) facts.Fact[entry] {
	var found *entry
	outage := c.walk(ctx, feed, name, version, func(e entry) bool {
		if version == "" && (found == nil || e.fitness() > found.fitness()) || ecosystem.NuGet.Same(version, e.Version) {
			found = &e
		}
		return found == nil || version == "" && found.fitness() < fittest
	})
	if outage != nil {
		return facts.Unavailable[entry](outage)
	}
	return facts.Fact[entry]{Value: found}
}

// owners returns none when it cannot tell. Search lags behind a release and leaves out what is unlisted, so no check waits for it.
func (c *Client) owners(ctx context.Context, feed *resources, name string) []string {
	if feed.search == "" {
		return nil
	}
	query := url.Values{"q": {"packageid:" + name}, "prerelease": {"true"}, "semVerLevel": {"2.0.0"}}
	found, _ := web.GetJSON[struct {
		Data []struct {
			ID     string
			Owners []string
		}
	}](web.Tentative(ctx), c.Client, feed.search+"?"+query.Encode())
	var owners []string
	for _, hit := range found.Data {
		if strings.EqualFold(hit.ID, name) {
			for _, owner := range hit.Owners {
				owners = append(owners, strings.ToLower(owner))
			}
		}
	}
	return owners
}
