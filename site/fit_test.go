package site

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/mcpassay/mcpassay/internal/config"
	"github.com/mcpassay/mcpassay/site/internal/fixture"
	"github.com/mcpassay/mcpassay/site/internal/outdir"
)

// fitted builds a site within limits, and describes each server's page with F for full, b for brief and - for none.
func fitted(t *testing.T, o Options, servers int, limits config.Limits) (pages, warnings string, size Summary) {
	t.Helper()
	o.Warn = func(err error) { warnings += err.Error() }
	size, err := buildWithin(t.Context(), o, limits)
	must(t, err)
	site := readAll(t, o.Out)
	delete(site, outdir.Marker)
	counted := Summary{Servers: servers, Files: len(site)}
	for name, data := range site {
		if counted.Bytes += int64(len(data)); strings.HasSuffix(name, ".html") {
			counted.Pages++
		}
	}
	if size != counted {
		t.Errorf("the summary is %+v, and the site %+v", size, counted)
	}
	for i := range servers {
		slug := fmt.Sprintf("example.com/s%02d", i)
		if site["servers/"+slug+"/badge.svg"] == nil || site["servers/"+slug+"/evidence.json"] == nil {
			t.Errorf("%s lost its badge or its record", slug)
		}
		switch {
		case isFull(site, slug):
			pages += "F"
		case site["ja/servers/"+slug+"/index.html"] != nil:
			pages += "b"
		default:
			pages += "-"
		}
	}
	checkLinks(t, site, "https://checks.example", "/")
	return pages, warnings, size
}

func TestSubjectsGiveWayToTheLimitOfOneFile(t *testing.T) {
	t.Parallel()
	const name = "api/v1/subjects.json"
	size := int64(len(briefShowcase(t)[name]))
	for limit, fits := range map[int64]bool{size: true, size - 1: false} {
		o, warnings := allBrief(t, fixture.Showcase()...), ""
		o.Warn = func(err error) { warnings += err.Error() }
		_, err := buildWithin(t.Context(), o, config.Limits{FileBytes: limit})
		must(t, err)
		site := readAll(t, o.Out)
		if (site[name] != nil) != fits || strings.Contains(warnings, name+" is left out") == fits || site["api/v1/index.json"] == nil {
			t.Errorf("with room for %d of its %d bytes, the site has %d, and warns %q", limit, size, len(site[name]), warnings)
		}
	}
}

func TestWhatGivesWayToAHost(t *testing.T) {
	t.Parallel()
	const servers = 24
	o := options(t)
	for i := range servers {
		r := fixture.Server(fmt.Sprintf("example.com/s%02d", i), 1)
		r.Latest().Repository.Stars = 900 - i
		save(t, o.Store, r)
	}
	size := func(host string, limit int) Summary {
		o.Config.Site.Host, o.Config.Site.MaxServers = host, limit
		_, _, size := fitted(t, o, servers, config.Limits{})
		return size
	}
	three, one, counted := size("github-pages", 3), size("github-pages", 1), size("cloudflare-pages", 3)
	full, files := (three.Bytes-one.Bytes)/2, int64(counted.Files+spareFiles)
	allBrief := one.Bytes - full
	for name, c := range map[string]struct {
		host           string
		limit          int
		limits         config.Limits
		pages, warning string
	}{
		"room for all":        {"cloudflare-pages", 3, config.Limits{Files: files}, "FFFb+", ""},
		"a file too many":     {"cloudflare-pages", 3, config.Limits{Files: files - 1}, "FFFb+-", "to fit cloudflare-pages, 1 of 24 servers have no page"},
		"files for few pages": {"cloudflare-pages", 3, config.Limits{Files: files - 44}, "FF-+", "22 of 24 servers"},
		"too few files":       {"cloudflare-pages", 3, config.Limits{Files: files - 49}, "FFFb+", ""},
		"no max_servers":      {"cloudflare-pages", 0, config.Limits{Files: files - 1, Bytes: one.Bytes}, "F+", ""},
		"a byte too many":     {"github-pages", 3, config.Limits{Bytes: three.Bytes - 1}, "FFb+", "to fit github-pages, only 2 servers have a full page, not the 3"},
		"bytes for brief":     {"github-pages", 3, config.Limits{Bytes: allBrief + full/2}, "b+", "only 0 servers"},
		"bytes for fewer":     {"github-pages", 1, config.Limits{Bytes: allBrief - 1}, "Fb+-+", "servers have no page"},
		"and fewer full ones": {"github-pages", 4, config.Limits{Bytes: allBrief - 1}, "F{2,3}b*-+", "a full page, not the 4"},
		"too few bytes":       {"github-pages", 9, config.Limits{Bytes: allBrief - 1}, "F{9}b+", ""},
	} {
		o.Config.Site.Host, o.Config.Site.MaxServers = c.host, c.limit
		pages, warnings, got := fitted(t, o, servers, c.limits)
		if !regexp.MustCompile("^"+c.pages+"$").MatchString(pages) || !strings.Contains(warnings, c.warning) || c.warning == "" && warnings != "" {
			t.Errorf("%s: pages %s with %q, want %s with %q", name, pages, warnings, c.pages, c.warning)
		}
		if c.warning != "" && int64(got.Files) > c.limits.Files && got.Bytes > c.limits.Bytes {
			t.Errorf("%s: %+v is over %+v", name, got, c.limits)
		}
	}
}
