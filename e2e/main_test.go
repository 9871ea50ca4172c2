//go:build e2e

package e2e

import (
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"
)

const checkout = ".."

// scratch holds what is built once for all tests.
var scratch string

func TestMain(m *testing.M) {
	var err error
	if scratch, err = os.MkdirTemp("", "mcpassay-e2e-"); err != nil {
		log.Fatal(err)
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	m.Run()
}

// once makes something for the first test that asks, and fails every one that asks if it could not.
func once(create func() (string, error)) func(testing.TB) string {
	created := sync.OnceValues(create)
	return func(t testing.TB) string {
		t.Helper()
		path, err := created()
		if err != nil {
			t.Fatal(err)
		}
		return path
	}
}

// current is the binary of the checkout as it is.
var current = once(func() (string, error) { return build(checkout, "current") })

func build(source, name string) (string, error) {
	binary := filepath.Join(scratch, name, "mcpassay")
	return binary, prepare(source, "go", "build", "-buildvcs=false", "-o", binary, ".")
}

func prepare(dir, name string, args ...string) error {
	cmd := exec.Command(name, args...)
	cmd.Dir = dir
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s %q: %w\n%s", name, args, err, out)
	}
	return nil
}
