// Package site renders records as a static site: pages, badges, a feed and an index for programs.
package site

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"runtime"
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
// The same options and records give the same bytes.
func Build(ctx context.Context, o Options) (Summary, error) {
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

	b := &builder{Options: o, languages: languages, sources: src, out: out}
	if err := b.writeServers(ctx, slugs); err != nil {
		return Summary{}, err
	}
	if err := b.writeOverview(ctx); err != nil {
		return Summary{}, err
	}
	if err := cmp.Or(ctx.Err(), b.writeFiles()); err != nil {
		return Summary{}, err
	}
	files, bytes := out.Size()
	return Summary{Servers: len(b.servers), Pages: b.pages, Files: files, Unreadable: b.unreadable, Bytes: bytes}, out.Commit()
}

// builder is one build.
type builder struct {
	Options
	languages []*view.Site
	sources   *sources
	out       *outdir.Draft

	mu                      sync.Mutex // guards what follows, and the callbacks
	servers                 []*view.Summary
	events                  []view.Event
	health                  runlog.Health
	addresses               []string // of the pages that search engines should list
	pages, unreadable, done int
}

// parallel returns a group for batches of pages. Each batch takes some 100 MB, so more cores go unused past a point.
func parallel(ctx context.Context) (*errgroup.Group, context.Context) {
	const maxBatches = 4
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(min(runtime.GOMAXPROCS(0), maxBatches))
	return group, ctx
}

func (b *builder) writePages(pages []*view.Page) error {
	files, err := render.Pages(b.sources.layouts, pages)
	if err != nil {
		return fmt.Errorf("%w: %w", ErrSources, err)
	}
	for name, data := range files {
		if err := b.out.Write(name, data); err != nil {
			return err
		}
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.pages += len(pages)
	for _, page := range pages {
		if page.Canonical != "" {
			b.addresses = append(b.addresses, page.Canonical)
		}
	}
	return nil
}
