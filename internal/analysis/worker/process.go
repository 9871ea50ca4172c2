package worker

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
)

// errVanished matches the death of a worker that gave no cause, as when something else killed it.
var errVanished = errors.New("the worker was ended")

// A fault is the cause that a worker gave for its death.
type fault string

func (f fault) Error() string { return string(f) }

// A process is a worker, as its parent sees it.
type process struct {
	cmd    *exec.Cmd
	in     io.Writer
	out    *bufio.Reader
	stderr head
}

func start(ctx context.Context, executable func() (string, error)) (*process, error) {
	path, err := executable()
	if err = cmp.Or(err, ctx.Err()); err != nil {
		return nil, err
	}
	w := &process{cmd: exec.Command(path)}
	w.cmd.Env, w.cmd.Stderr = environment(), &w.stderr
	if w.in, err = w.cmd.StdinPipe(); err != nil {
		return nil, err
	}
	out, err := w.cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := w.cmd.Start(); err != nil {
		return nil, err
	}
	w.out = bufio.NewReader(out)
	return w, w.exchange(ctx, func() error {
		for { // other packages may print as they are initialised
			line, err := w.out.ReadString('\n')
			switch {
			case err != nil, strings.HasSuffix(line, greeting):
				return err
			case strings.Contains(line, greetingStart):
				return errOtherVersion
			}
		}
	})
}

// environment passes on only what a program may need to be loaded, and so no token.
func environment() []string {
	env := []string{workerVariable + "=1", "GOMAXPROCS=1", "GOTRACEBACK=none"}
	for _, name := range []string{"LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH"} {
		if value, ok := os.LookupEnv(name); ok {
			env = append(env, name+"="+value)
		}
	}
	return env
}

func (w *process) ask(ctx context.Context, req request, data []byte) (answer reply, err error) {
	err = w.exchange(ctx, func() error {
		if err := send(w.in, req); err != nil {
			return err
		}
		if _, err := w.in.Write(data); err != nil {
			return err
		}
		answer, err = receive[reply](w.out)
		return err
	})
	return answer, err
}

// exchange talks to the worker, and kills it when ctx ends. After an error the worker is gone.
func (w *process) exchange(ctx context.Context, talk func() error) error {
	spare := context.AfterFunc(ctx, func() { _ = w.cmd.Process.Kill() })
	err := talk()
	if spare() && err == nil {
		return nil
	}
	w.stop()
	if errors.Is(err, errOtherVersion) {
		return err
	}
	for line := range strings.Lines(string(w.stderr)) {
		for _, prefix := range []string{"panic: ", "fatal error: ", limitPrefix} {
			if strings.HasPrefix(line, prefix) {
				return fault(strings.TrimSpace(line))
			}
		}
	}
	return fmt.Errorf("%w: %s", errVanished, w.cmd.ProcessState)
}

func (w *process) stop() {
	_ = w.cmd.Process.Kill()
	_ = w.cmd.Wait()
}

// A head keeps the start of what is written to it.
type head []byte

func (h *head) Write(p []byte) (int, error) {
	const size = 2048
	*h = append(*h, p[:min(len(p), size-len(*h))]...)
	return len(p), nil
}
