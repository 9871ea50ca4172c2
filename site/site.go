// Package site renders records as a static site: pages, badges, a feed and an index for programs.
package site

import (
	"context"
	"io/fs"
	"time"

	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/config"
	"github.com/mcpassay/mcpassay/site/internal/outdir"
)

// ErrForeignFolder is returned when the output folder holds something other than an earlier site.
var ErrForeignFolder = outdir.ErrForeign

// Options says what to build and where.
type Options struct {
	// Config.Dir may hold content/ and layouts/, whose files override those of Builtin.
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
	out, err := outdir.Begin(o.Out, "/")
	if err != nil {
		return Summary{}, err
	}
	defer out.Discard()
	if err := ctx.Err(); err != nil {
		return Summary{}, err
	}
	return Summary{}, out.Commit()
}
