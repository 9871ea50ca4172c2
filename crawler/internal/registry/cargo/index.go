package cargo

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/mcpassay/mcpassay/crawler/internal/registry"
	"github.com/mcpassay/mcpassay/internal/ecosystem"
	"github.com/mcpassay/mcpassay/internal/facts"
	"github.com/mcpassay/mcpassay/internal/web"
)

// hosts is an index's config.json. API is empty for a mirror that has none.
type hosts struct{ DL, API string }

// config is never absent: an index that lacks it is no index, and its 404s say nothing of any crate.
func (c *Client) config(ctx context.Context) facts.Fact[hosts] {
	return c.hosts.Get(c.index, func() facts.Fact[hosts] {
		at, err := web.GetJSON[hosts](ctx, c.Client, c.index+"/config.json")
		if err == nil && at.DL == "" {
			err = web.ErrBadReply
		}
		if err != nil {
			c.hosts.Forget(c.index)
			return facts.Unavailable[hosts](c.Outage(err))
		}
		return facts.Found(hosts{strings.TrimSuffix(at.DL, "/"), strings.TrimSuffix(at.API, "/")})
	})
}

func (h *hosts) download(v *version) string {
	template := h.DL
	if !strings.Contains(template, "{") {
		template += "/{crate}/{version}/download"
	}
	// Some stores read a plus as a space.
	number := strings.ReplaceAll(url.PathEscape(v.Vers), "+", "%2B")
	return strings.NewReplacer(
		"{crate}", v.Name, "{version}", number, "{prefix}", prefix(v.Name), "{lowerprefix}", strings.ToLower(prefix(v.Name)), "{sha256-checksum}", v.Cksum,
	).Replace(template)
}

// prefix is the folder of a valid name in an index.
func prefix(name string) string {
	switch len(name) {
	case 1:
		return "1"
	case 2:
		return "2"
	case 3:
		return "3/" + name[:1]
	}
	return name[:2] + "/" + name[2:4]
}

// indexFile is one crate's file. It has at least one version.
type indexFile struct {
	versions []version
	etag     string
}

type version struct {
	Name, Vers, Cksum, Pubtime string

	Yanked bool
	Deps   []struct{ Name, Package, Req, Kind string }
}

func normal(name string) string { return ecosystem.Normalize(ecosystem.Cargo.Kind, name) }

var errNoCrate = web.StatusError(http.StatusNotFound)

// lookUp finds a crate's file. The registry takes - and _ for one character and its index does not, so
// each is tried, and the API is asked for a name that could mix them.
func (c *Client) lookUp(ctx context.Context, at *hosts, name, etag string) (indexFile, error) {
	if !ecosystem.Valid(ecosystem.Cargo.Kind, name) {
		return indexFile{}, errNoCrate
	}
	name = normal(name)
	for _, spelling := range slices.Compact([]string{name, strings.ReplaceAll(name, "-", "_")}) {
		if file, err := c.fetch(ctx, spelling, etag); !web.IsStatus(err, http.StatusNotFound) {
			return file, err
		}
	}
	if strings.Count(name, "-") < 2 || at.API == "" {
		return indexFile{}, errNoCrate
	}
	doc, err := ask[struct{ Crate struct{ Name string } }](ctx, c, at, name+"?include=")
	if err == nil && normal(doc.Crate.Name) != name {
		err = web.ErrBadReply
	}
	if err != nil {
		return indexFile{}, err
	}
	return c.fetch(ctx, strings.ToLower(doc.Crate.Name), etag)
}

func (c *Client) fetch(ctx context.Context, spelling, etag string) (indexFile, error) {
	header := http.Header{}
	if etag != "" {
		header.Set("If-None-Match", etag)
	}
	reply, err := c.Get(ctx, c.index+"/"+prefix(spelling)+"/"+spelling, header)
	if web.IsStatus(err, http.StatusGone) || web.IsStatus(err, http.StatusUnavailableForLegalReasons) {
		err = errNoCrate
	}
	if err != nil {
		return indexFile{}, err
	}
	file := indexFile{etag: reply.Header.Get("ETag")}
	for line := range bytes.Lines(bytes.TrimSpace(reply.Body)) {
		var v version
		if json.Unmarshal(line, &v) != nil || v.Vers == "" || v.Cksum == "" || !strings.EqualFold(v.Name, spelling) {
			return indexFile{}, web.ErrBadReply
		}
		file.versions = append(file.versions, v)
	}
	if len(file.versions) == 0 {
		return indexFile{}, web.ErrBadReply
	}
	return file, nil
}

// choose returns a version, or the latest for "". Lines are in the order of publishing, not of versions.
func (f indexFile) choose(wanted string) *version {
	if wanted == "" {
		return new(slices.MaxFunc(f.versions, func(a, b version) int {
			order, _ := ecosystem.Cargo.Compare(a.Vers, b.Vers)
			return cmp.Or(cmp.Compare(a.fitness(), b.fitness()), order)
		}))
	}
	if i := slices.IndexFunc(f.versions, func(v version) bool { return ecosystem.Cargo.Same(v.Vers, wanted) }); i >= 0 {
		return &f.versions[i]
	}
	return nil
}

func (v version) fitness() int {
	switch number, _, _ := strings.Cut(v.Vers, "+"); {
	case v.Yanked:
		return 0
	case strings.Contains(number, "-"):
		return 1
	}
	return 2
}

func (v version) date() time.Time {
	at, _ := time.Parse(time.RFC3339, v.Pubtime) // a mirror may give none
	return at
}

// requires leaves out what only the crate's tests need, and names a renamed dependency by its crate.
func (v version) requires() string {
	var lines []string
	for _, d := range v.Deps {
		if d.Kind != "dev" {
			lines = append(lines, normal(cmp.Or(d.Package, d.Name))+" "+d.Req)
		}
	}
	return registry.Requirements(lines)
}
