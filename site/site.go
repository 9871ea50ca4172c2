// Package site renders records as a static site: pages, badges, a feed and an index for programs.
package site

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"runtime"
	"runtime/debug"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/config"
	"github.com/mcpassay/mcpassay/internal/runlog"
	"github.com/mcpassay/mcpassay/site/internal/outdir"
	"github.com/mcpassay/mcpassay/site/internal/render"
	"github.com/mcpassay/mcpassay/site/internal/view"
)

// The errors of bad input.
var (
	// ErrForeignFolder is returned when the output folder holds something other than an earlier site.
	ErrForeignFolder = outdir.ErrForeign
	// ErrSources is returned when a file of content/ or layouts/ cannot be used.
	ErrSources = errors.New("the site's content/ or layouts/")
)

// softMemoryLimit makes the garbage collector work harder before a build passes 1 GB. GOMEMLIMIT overrides it.
const softMemoryLimit = 800 << 20

// Options says what to build and where.
type Options struct {
	// Config.Dir may hold content/ and layouts/, whose files override those of Builtin. An empty Dir has none.
	Config config.Config
	// Builtin holds content/ and layouts/.
	Builtin fs.FS
	Store   evidence.Store
	Out     string
	// Now decides which results are stale.
	Now time.Time
	// Fictional makes every page say that its servers are fictional.
	Fictional bool
	// Warn is told of each record that cannot be read. Such a record is left as it is, and out of the site.
	// It is also told of pages that gave way to the limits of the host.
	Warn func(error)
	// Progress counts records. Neither function is called twice at once, and either may be nil.
	Progress func(done, total int)
}

// Summary counts what was built.
type Summary struct {
	Servers, Pages, Files, Unreadable int
	Bytes                             int64
}

// Build renders the site. The earlier site in o.Out stays whole until the new one is complete.
// The same options and records give the same bytes. A process that has no soft memory limit is given one meanwhile.
func Build(ctx context.Context, o Options) (Summary, error) {
	if debug.SetMemoryLimit(-1) == math.MaxInt64 {
		debug.SetMemoryLimit(softMemoryLimit)
		defer debug.SetMemoryLimit(math.MaxInt64)
	}
	return buildWithin(ctx, o, o.Config.Site.Limits())
}

func buildWithin(ctx context.Context, o Options, limits config.Limits) (Summary, error) {
	languages, err := view.Sites(o.Config, o.Now, o.Fictional)
	if err != nil {
		return Summary{}, err
	}
	src, err := readSources(o.Builtin, o.Config.Dir)
	if err != nil {
		return Summary{}, fmt.Errorf("%w: %w", ErrSources, err)
	}
	slugs, err := o.Store.Slugs()
	if err != nil {
		return Summary{}, err
	}
	out, err := outdir.Begin(o.Out, languages[0].Root)
	if err != nil {
		return Summary{}, err
	}
	defer out.Discard()

	b := &builder{Options: o, languages: languages, sources: src, out: out, limits: limits, records: len(slugs)}
	for _, step := range []func(context.Context) error{
		b.prepareBriefs, func(ctx context.Context) error { return b.survey(ctx, slugs) },
		b.writeIndex, b.writeOverview, b.writeFullPages, b.shed,
	} {
		if err := cmp.Or(step(ctx), ctx.Err()); err != nil {
			return Summary{}, err
		}
	}
	b.advance(b.steps())
	files, bytes := out.Size()
	return Summary{Servers: len(b.servers), Pages: b.pages(), Files: files, Unreadable: b.unreadable, Bytes: bytes}, out.Commit()
}

// builder is one build.
type builder struct {
	Options
	languages []*view.Site
	sources   *sources
	out       *outdir.Draft
	limits    config.Limits
	// briefs has one for each language, unless every server is to have a full page.
	briefs  []*render.Brief
	records int

	mu sync.Mutex // guards what follows, and the callbacks
	// servers are in order of name, and byClaim are the same in order of their claim to a page.
	servers []*view.Summary
	byClaim []*server
	events  []view.Event
	health  runlog.Health
	// overview names the files that link to servers' pages, and addresses are those of them that search engines should list.
	overview, addresses []string
	// full counts the first of byClaim, which have full pages.
	full, unreadable, stepsDone, reported int
}

// parallel returns a group for batches of pages. Each batch takes some 60 MB, so more cores go unused past a point.
func parallel(ctx context.Context) (*errgroup.Group, context.Context) {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(batchesAtOnce())
	return group, ctx
}

func batchesAtOnce() int { return min(runtime.GOMAXPROCS(0), 4) }

func (b *builder) render(pages []*view.Page) (map[string][]byte, error) {
	files, err := render.Pages(b.sources.layouts, pages)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrSources, err)
	}
	return files, nil
}

func (b *builder) warn(err error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.Warn != nil {
		b.Warn(err)
	}
}

// fullPageSteps is about how many records can be surveyed while one server's full pages are made.
const fullPageSteps = 6

func (b *builder) steps() int { return b.records + fullPageSteps*b.mostFull(b.records) }

// advance reports steps of work as a share of the records.
func (b *builder) advance(steps int) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.stepsDone = min(b.stepsDone+steps, b.steps())
	if done := b.records * b.stepsDone / max(b.steps(), 1); done > b.reported && b.Progress != nil {
		b.reported = done
		b.Progress(done, b.records)
	}
}

func (b *builder) pages() int {
	pages := 0
	for _, name := range b.overview {
		if _, static := b.sources.static[name]; !static && strings.HasSuffix(name, ".html") {
			pages++
		}
	}
	for _, server := range b.servers {
		if server.HasPage {
			pages += len(b.languages)
		}
	}
	return pages
}
