package doctor

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"strings"

	"github.com/gocolly/colly/v2"

	"github.com/mcpassay/mcpassay/crawler/internal/listings"
	"github.com/mcpassay/mcpassay/crawler/internal/reviews"
	"github.com/mcpassay/mcpassay/internal/config"
	"github.com/mcpassay/mcpassay/internal/facts"
	"github.com/mcpassay/mcpassay/internal/output/diagnosis"
	"github.com/mcpassay/mcpassay/internal/web"
)

func (s Setup) sources() []*probe {
	var probes []*probe
	for _, base := range s.Config.Listings.Registries {
		probes = append(probes, s.registry(base))
	}
	for _, page := range s.Config.Listings.Pages {
		probes = append(probes, s.page(page))
	}
	for _, file := range s.Config.Listings.Files {
		probes = append(probes, s.file(file))
	}
	return append(probes, s.reviews())
}

func (s Setup) registry(base string) *probe {
	return &probe{string(facts.Registry), public(base), func(ctx context.Context, last func() *web.Exchange) finding {
		rows, readable, err := listings.NewReader(s.Layer, s.Config.Listings, nil).Sample(ctx, base)
		switch {
		case err != nil:
			return explain(last())
		case rows == 0:
			return finding{diagnosis.Empty, "answered, but lists no server"}
		case readable == 0:
			return finding{diagnosis.WrongShape, "no listing on its first page can be read"}
		case readable < rows:
			return finding{diagnosis.PassedOver, fmt.Sprintf("%d of the %s on its first page cannot be read", rows-readable, count(rows, "listing"))}
		}
		return finding{diagnosis.Sound, count(rows, "listing") + " on its first page"}
	}}
}

// read lists one source, and returns what it warned of.
func (s Setup) read(ctx context.Context, source config.Listings) (c listings.Catalogue, warnings []error) {
	c = listings.NewReader(s.Layer, source, func(err error) { warnings = append(warnings, err) }).Read(ctx, "")
	return c, warnings
}

func (s Setup) page(address string) *probe {
	return &probe{string(facts.Pages), public(address), func(ctx context.Context, last func() *web.Exchange) finding {
		c, warnings := s.read(ctx, config.Listings{Pages: []string{address}})
		switch reply := last(); {
		case errors.Is(errors.Join(warnings...), colly.ErrRobotsTxtBlocked):
			return finding{diagnosis.Robots, "its robots.txt forbids reading it"}
		case c.Incomplete && reply != nil && reply.Status == http.StatusNotFound:
			// A web page's own 404 is a web page too.
			return finding{diagnosis.NoRoute, "HTTP 404"}
		case c.Incomplete:
			return explain(reply)
		case len(c.Servers) == 0:
			return finding{diagnosis.Empty, "answered, but links no GitHub repository"}
		}
		return finding{diagnosis.Sound, count(len(c.Servers), "link") + " to GitHub"}
	}}
}

func (s Setup) file(path string) *probe {
	return &probe{"listings", path, func(ctx context.Context, _ func() *web.Exchange) finding {
		c, warnings := s.read(ctx, config.Listings{Files: []string{path}})
		switch {
		case c.FileErr != nil:
			return finding{diagnosis.BadFile, c.FileErr.Error()}
		case len(warnings) > 0:
			return finding{diagnosis.PassedOver, fmt.Sprintf("%s cannot be read, first %v", count(len(warnings), "listing"), warnings[0])}
		}
		return finding{diagnosis.Sound, count(len(c.Servers), "listing")}
	}}
}

func (s Setup) reviews() *probe {
	return &probe{"reviews", s.Reviews, func(context.Context, func() *web.Exchange) finding {
		decided, err := reviews.Load(s.Reviews, s.Now)
		if err != nil {
			return finding{diagnosis.BadFile, err.Error()}
		}
		if _, err := os.Stat(s.Reviews); errors.Is(err, fs.ErrNotExist) {
			return finding{diagnosis.Sound, "no such file, so no decisions"}
		}
		if preview, _ := decided.Preview(s.Store, s.Now); len(preview.Warnings) > 0 {
			detail := strings.ReplaceAll(errors.Join(preview.Warnings...).Error(), "\n", "; ")
			return finding{diagnosis.Unintended, strings.ReplaceAll(detail, "reviews.toml: ", "")}
		}
		return finding{diagnosis.Sound, "readable"}
	}}
}

func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}
