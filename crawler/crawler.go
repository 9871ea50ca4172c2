// Package crawler is the batch job: it lists servers, decides which are due, collects their facts,
// has them judged, and writes their records.
package crawler

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"github.com/mcpassay/mcpassay/crawler/internal/carry"
	"github.com/mcpassay/mcpassay/crawler/internal/collect"
	"github.com/mcpassay/mcpassay/crawler/internal/listings"
	"github.com/mcpassay/mcpassay/crawler/internal/provenance"
	"github.com/mcpassay/mcpassay/crawler/internal/reviews"
	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/config"
	"github.com/mcpassay/mcpassay/internal/facts"
	"github.com/mcpassay/mcpassay/internal/files/atomicfile"
	"github.com/mcpassay/mcpassay/internal/runlog"
	"github.com/mcpassay/mcpassay/internal/subject"
	"github.com/mcpassay/mcpassay/internal/web"
)

// ErrInput matches an error in what the user gave. Any other error means that the job could not finish.
var ErrInput = errors.New("bad input")

type inputError struct{ error }

func (e inputError) Unwrap() []error { return []error{e.error, ErrInput} }

func badInput(err error) error {
	if err == nil {
		return nil
	}
	return inputError{err}
}

// Options are what a crawl or a check works with.
type Options struct {
	Config config.Config
	// Token is GitHub's. It is sent to GitHub alone.
	Token string
	// Now is the time of the results. Budgets and timeouts follow the real clock.
	Now time.Time
	// Network replaces parts of the HTTP layer, for simulated services.
	Network web.Options
	// Warn hears of each thing that is passed over, and Progress of each due server that is done.
	// Both must be set, and may be called from several goroutines.
	Warn     func(error)
	Progress func(done, total int)
}

// Scope says what one crawl takes on. The zero Scope is every server that is due.
type Scope struct {
	// Only is one server's name.
	Only string
	// Force checks servers that are not due as well.
	Force bool
	// Shard, from 1, is one of Shards disjoint parts of the catalogue.
	Shard, Shards int
	// Limit and MaxDuration end the crawl early; the next one carries on.
	Limit       int
	MaxDuration time.Duration
}

func (o *Options) layer() (*web.Layer, error) {
	if root := o.Config.Upstream.SigstoreRoot; root != "" {
		if err := provenance.CheckRoot(root); err != nil {
			return nil, badInput(fmt.Errorf("upstream.sigstore_root: %w", err))
		}
	}
	if strings.ContainsFunc(o.Token, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return nil, badInput(errors.New("GITHUB_TOKEN holds a space, a line break or another character that no token has; paste it again"))
	}
	network := o.Network
	network.Contact = o.Config.Site.BaseURL + "method/"
	network.AllowPrivate, network.RequestsPerSecond = o.Config.Upstream.AllowPrivate, o.Config.Upstream.RequestsPerSecond
	return web.New(network), nil
}

// crawl is the state of one run.
type crawl struct {
	Options
	Scope
	store     evidence.Store
	reviews   *reviews.Reviews
	collector *collect.Collector
	// planning guards memory, gateways and reviews while the plan fills them. After that they are only read.
	planning sync.Mutex
	memory   carry.Memory
	gateways subject.Gateways
	// spread is set when there are enough servers to spread them over the week.
	spread bool
	// servers are all those in scope that have a listing or a record, sorted by name.
	servers []*server
	ledger  ledger
	quiet   quietEndpoints
	judges  judges
	// abort ends the run for a fault of ours that every later server would meet too.
	abort context.CancelCauseFunc
}

// Crawl checks the servers that are due and writes their records. The summary is valid whenever its
// Verdicts are set, even with an error: a source that fails does not stop the work on the others.
func Crawl(ctx context.Context, o Options, store evidence.Store, scope Scope) (runlog.Summary, error) {
	layer, err := o.layer()
	if err != nil {
		return runlog.Summary{}, err
	}
	defer layer.Close()
	c := &crawl{Options: o, Scope: scope, store: store, collector: collect.New(layer, o.Config.Upstream, o.Token, o.Now, o.Warn)}
	defer c.collector.Close()
	if c.reviews, err = reviews.Load(filepath.Join(store.Dir, "reviews.toml"), o.Now); err != nil {
		return runlog.Summary{}, badInput(err)
	}
	c.collector.Spared = c.reviews.Spared()
	unlock, err := lock(store.Dir)
	if err != nil {
		return runlog.Summary{}, err
	}
	defer unlock()

	whole, abort := context.WithCancelCause(ctx)
	defer abort(nil)
	c.abort, ctx = abort, whole
	if scope.MaxDuration > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(whole, scope.MaxDuration)
		defer cancel()
	}

	var dismiss func()
	c.judges, dismiss = newJudges(ctx)
	defer dismiss()

	reader := listings.NewReader(layer, o.Config.Listings, o.Warn)
	catalogue := reader.Read(ctx, scope.Only)
	if ctx.Err() != nil {
		// A walk that our own budget ended is not the registry's failure.
		catalogue.RegistryErr = nil
	}
	sourceErr := errors.Join(catalogue.RegistryErr, badInput(catalogue.FileErr))
	if err := c.plan(ctx, reader, &catalogue); err != nil {
		return runlog.Summary{}, errors.Join(sourceErr, err)
	}
	c.work(ctx)

	summary := c.summarize(ctx)
	summary.Incomplete = catalogue.Incomplete
	summary.Requests[facts.Registry], summary.Requests[facts.Pages] = reader.Requests()
	if cause := context.Cause(whole); errors.Is(cause, context.Canceled) {
		return summary, errors.New("interrupted; the next run carries on")
	} else if cause != nil {
		return summary, cause
	}
	return summary, sourceErr
}

// lock keeps a second crawl out of the folder. The system releases it when the process ends, however it does.
func lock(dir string) (unlock func(), err error) {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return nil, err
	}
	file := flock.New(filepath.Join(dir, ".crawl.lock"))
	locked, err := file.TryLock()
	if err != nil {
		return nil, fmt.Errorf("lock %s: %w", dir, err)
	}
	if !locked {
		return nil, fmt.Errorf("another crawl is at work in %s; wait for it, or give this one its own --data", dir)
	}
	unlock = func() { _ = file.Close() }
	if err := atomicfile.Sweep(filepath.Join(dir, "servers")); err != nil {
		unlock()
		return nil, err
	}
	return unlock, nil
}
