//go:build e2e && unix

package registrytest

import (
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func output(t testing.TB, cmd *exec.Cmd) string {
	t.Helper()
	var stderr strings.Builder
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s", cmd, err, &stderr)
	}
	return strings.TrimSpace(string(out))
}

// serve starts a server that ends with the test, and waits until it is ready.
func serve(t testing.TB, cmd *exec.Cmd, ready func() bool) {
	t.Helper()
	var log strings.Builder
	cmd.Stdout, cmd.Stderr = &log, &log
	must(t, cmd.Start())
	ended := make(chan struct{})
	go func() {
		_ = cmd.Wait() // any end before the test's is a failure
		close(ended)
	}()
	t.Cleanup(func() {
		_ = cmd.Process.Signal(os.Interrupt)
		<-ended
	})
	for !ready() {
		select {
		case <-ended:
			t.Fatalf("%s ended:\n%s", cmd, log.String()[max(0, log.Len()-4000):])
		case <-time.After(50 * time.Millisecond):
		}
	}
}
