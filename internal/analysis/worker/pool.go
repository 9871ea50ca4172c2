// Package worker reads strangers' archives in processes of this same program, so that a hang, a crash or a flood of
// memory costs one archive and nothing else. Importing the package is what lets a program serve as a worker.
package worker

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"sync"
	"time"

	"github.com/mcpassay/mcpassay/internal/analysis/archive"
	"github.com/mcpassay/mcpassay/internal/analysis/toolsource"
)

// The limits on reading one archive.
const (
	maxCPU    = 20 * time.Second
	maxMemory = 256 << 20
	// maxWait ends the wait for a worker that gets no CPU, which says nothing about the archive.
	maxWait = 10 * time.Minute
)

// ErrUnavailable matches the error for a read that no worker could do. It is our failure, and not the archive's.
var ErrUnavailable = errors.New("no worker process to read archives")

// A Pool has up to one worker for each core, started when first needed. It is safe for concurrent use.
type Pool struct {
	slots      chan struct{}
	closed     context.Context
	close      context.CancelFunc
	executable func() (string, error)
	cpu        time.Duration

	reads sync.WaitGroup
	mu    sync.Mutex
	idle  []*process
}

// NewPool returns a pool, which must be closed.
func NewPool() *Pool {
	p := &Pool{slots: make(chan struct{}, runtime.GOMAXPROCS(0)), executable: os.Executable, cpu: maxCPU}
	p.closed, p.close = context.WithCancel(context.Background())
	return p
}

// Read is [toolsource.Read] within the limits. An archive that passes one, or crashes its worker, gives no error,
// but contents that are cut and name the fault. Two more errors are possible: the context's, and [ErrUnavailable].
func (p *Pool) Read(ctx context.Context, data []byte, sought ...string) (toolsource.Contents, error) {
	if len(data) > archive.MaxCompressed {
		return toolsource.Read(data, sought...) // which refuses it unread
	}
	contents, err := p.read(ctx, request{Size: len(data), Sought: sought, CPU: p.cpu}, data)
	if err == nil {
		return contents, nil
	}
	contents = toolsource.Unread(sought)
	if f, ok := errors.AsType[fault](err); ok {
		contents.Fault, err = string(f), nil
	}
	return contents, err
}

func (p *Pool) read(caller context.Context, req request, data []byte) (toolsource.Contents, error) {
	if err := caller.Err(); err != nil {
		return toolsource.Contents{}, err
	} else if !p.enter() {
		return toolsource.Contents{}, fmt.Errorf("%w: the pool is closed", ErrUnavailable)
	}
	defer p.reads.Done()
	select {
	case p.slots <- struct{}{}:
		defer func() { <-p.slots }()
	case <-caller.Done():
		return toolsource.Contents{}, caller.Err()
	}
	ctx, cancel := context.WithTimeout(p.closed, maxWait)
	defer cancel()
	defer context.AfterFunc(caller, cancel)()

	answer, err := p.ask(ctx, p.takeIdle(), req, data)
	if errors.Is(err, errVanished) {
		answer, err = p.ask(ctx, nil, req, data)
	}
	switch {
	case err == nil:
		return answer.Contents, answer.err()
	case caller.Err() != nil:
		err = caller.Err()
	case ctx.Err() != nil:
		err = unavailable(ctx.Err())
	case errors.Is(err, errVanished):
		err = fault(err.Error())
	}
	return toolsource.Contents{}, err
}

// unavailable keeps only the text of the cause, which must not pass for a fault or for the caller's cancelling.
func unavailable(cause error) error { return fmt.Errorf("%w: %s", ErrUnavailable, cause.Error()) }

func (p *Pool) enter() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.closed.Err() != nil {
		return false
	}
	p.reads.Add(1)
	return true
}

// ask uses w, or else a new worker, and keeps it if it answers.
func (p *Pool) ask(ctx context.Context, w *process, req request, data []byte) (reply, error) {
	if w == nil {
		var err error
		if w, err = start(ctx, p.executable); err != nil {
			return reply{}, unavailable(err)
		}
	}
	answer, err := w.ask(ctx, req, data)
	if err == nil {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.idle = append(p.idle, w)
	}
	return answer, err
}

func (p *Pool) takeIdle() (w *process) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if last := len(p.idle) - 1; last >= 0 {
		w, p.idle = p.idle[last], p.idle[:last]
	}
	return w
}

// Close ends the reads in progress with [ErrUnavailable], and waits until every worker is gone.
func (p *Pool) Close() {
	p.mu.Lock()
	p.close()
	p.mu.Unlock()
	p.reads.Wait()
	for w := p.takeIdle(); w != nil; w = p.takeIdle() {
		w.stop()
	}
}
