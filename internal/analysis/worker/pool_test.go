package worker

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/mcpassay/mcpassay/internal/analysis/archive"
	"github.com/mcpassay/mcpassay/internal/analysis/toolsource"
	"github.com/mcpassay/mcpassay/internal/sim"
)

// Variables are set before init runs, and so in the workers too.
var _ = func() bool {
	readArchive = misbehave
	return true
}()

var hoard [][]byte

func misbehave(data []byte, sought ...string) (toolsource.Contents, error) {
	switch string(data) {
	case "hang":
		for len(data) > 0 {
			hoard = nil
		}
	case "wait":
		time.Sleep(time.Hour)
	case "panic":
		panic("planted")
	case "recurse":
		return misbehave(data)
	case "hoard":
		for len(data) > 0 {
			hoard = append(hoard, slices.Repeat(data, 1<<18))
		}
	case "vanish":
		os.Exit(7)
	case "environment":
		return toolsource.Contents{Readme: strings.Join(os.Environ(), " ")}, nil
	}
	return toolsource.Read(data, sought...)
}

var tiny = sim.Tarball(map[string]string{
	"package/README.md":           "# Notes <b>\n",
	"package/npm-shrinkwrap.json": `{"packages": {"node_modules/a": {"version": "1.0.0"}}}`,
	"package/index.js":            `s.tool("ping", "Answers <b>", {a: z.string().describe("A & B")}, {destructiveHint: false}, run)`,
})

func newPool(t testing.TB) *Pool {
	p := NewPool()
	t.Cleanup(p.Close)
	return p
}

func expectHealthy(t *testing.T, p *Pool) {
	t.Helper()
	want, _ := toolsource.Read(tiny, "Answers", "Absent")
	if got, err := p.Read(t.Context(), tiny, "Answers", "Absent"); err != nil || len(got.Tools) != 1 || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v\nwant %+v", got, err, want)
	}
}

func TestWorkersAreFewAndReused(t *testing.T) {
	p := newPool(t)
	var wg sync.WaitGroup
	for range 4 * cap(p.slots) {
		wg.Go(func() { expectHealthy(t, p) })
	}
	wg.Wait()
	if len(p.idle) == 0 || len(p.idle) > cap(p.slots) {
		t.Errorf("%d workers", len(p.idle))
	}
	last := p.idle[len(p.idle)-1]
	if expectHealthy(t, p); p.idle[len(p.idle)-1] != last {
		t.Error("a worker was started needlessly")
	}
}

func TestErrorsCrossOver(t *testing.T) {
	p := newPool(t)
	for data, tooLarge := range map[string]bool{
		"": false, "<html>": false, strings.Repeat("PK\x01\x02", 200_000): true, strings.Repeat(" ", archive.MaxCompressed+1): true,
	} {
		_, want := toolsource.Read([]byte(data))
		c, err := p.Read(t.Context(), []byte(data), "Any text")
		if err == nil || err.Error() != want.Error() || errors.Is(err, archive.ErrTooLarge) != tooLarge || errors.Is(err, ErrUnavailable) || !c.Holds[0] {
			t.Errorf("got %v, want %v", err, want)
		}
	}
}

func TestAFaultCostsOneArchive(t *testing.T) {
	p := newPool(t)
	for data, cause := range map[string]string{
		"hang": "limit: over 100ms of CPU time", "panic": "panic: planted", "recurse": "fatal error: stack overflow",
		"hoard": "limit: over 256 MiB of memory", "vanish": "the worker was ended: exit status 7",
	} {
		if data == "hang" {
			p.cpu = 100 * time.Millisecond
		}
		want := toolsource.Contents{Cut: true, Fault: cause, Holds: []bool{true}, LockedCut: true}
		if got, err := p.Read(t.Context(), []byte(data), "Any text"); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, %v", data, got, err)
		}
		p.cpu = maxCPU
		expectHealthy(t, p)
	}
}

func TestAKilledWorkerIsNotTheArchivesFault(t *testing.T) {
	p := newPool(t)
	expectHealthy(t, p)
	if err := p.idle[0].cmd.Process.Kill(); err != nil {
		t.Fatal(err)
	}
	expectHealthy(t, p)
}

func TestNoWorker(t *testing.T) {
	p := newPool(t)
	p.executable = func() (string, error) { return filepath.Join(t.TempDir(), "absent"), nil }
	if _, err := p.Read(t.Context(), tiny); !errors.Is(err, ErrUnavailable) {
		t.Errorf("got %v", err)
	}
}

func TestCancellingAndClosingKill(t *testing.T) {
	for _, want := range []error{context.Canceled, ErrUnavailable} {
		p := newPool(t)
		expectHealthy(t, p)
		w := p.idle[0]
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		end := map[error]func(){context.Canceled: cancel, ErrUnavailable: p.Close}[want]
		w.in = watchedWriter{w.in, func() { go end() }}
		if _, err := p.Read(ctx, []byte("wait")); !errors.Is(err, want) || w.cmd.ProcessState == nil {
			t.Errorf("got %v and %v, want %v", err, w.cmd.ProcessState, want)
		}
		if _, err := p.Read(ctx, tiny); !errors.Is(err, want) {
			t.Errorf("afterwards got %v, want %v", err, want)
		}
	}
}

type watchedWriter struct {
	io.Writer
	after func()
}

func (w watchedWriter) Write(p []byte) (int, error) {
	defer w.after()
	return w.Writer.Write(p)
}

// However a parent ends, the system closes its end of the pipe.
func TestABusyWorkerEndsWithItsInput(t *testing.T) {
	w, err := start(t.Context(), os.Executable)
	if err != nil {
		t.Fatal(err)
	}
	err = send(w.in, request{Size: len("hang"), CPU: time.Minute})
	_, written := io.WriteString(w.in, "hang")
	if err := errors.Join(err, written, w.in.(io.Closer).Close(), w.cmd.Wait()); err != nil {
		t.Error(err)
	}
}

func TestWorkersGetNoTokens(t *testing.T) {
	t.Setenv("GITHUB_TOKEN", "fictional")
	if c, err := newPool(t).Read(t.Context(), []byte("environment")); err != nil || c.Readme == "" || strings.Contains(c.Readme, "fictional") {
		t.Errorf("got %q, %v", c.Readme, err)
	}
}

func BenchmarkTiny(b *testing.B) {
	const archives = 5000
	p := newPool(b)
	for name, read := range map[string]func() (toolsource.Contents, error){
		"pool":   func() (toolsource.Contents, error) { return p.Read(b.Context(), tiny) },
		"direct": func() (toolsource.Contents, error) { return toolsource.Read(tiny) },
	} {
		b.Run(name, func(b *testing.B) {
			for range b.N * archives {
				if _, err := read(); err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(float64(b.Elapsed().Microseconds())/float64(b.N*archives), "µs/archive")
		})
	}
}
