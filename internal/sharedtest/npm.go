package sharedtest

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

// NPMPack returns the archive of NAME@VERSION from the checkout's cache, fetching it if need be. Nothing in it is run.
func NPMPack(t testing.TB, release string) []byte {
	t.Helper()
	_, source, _, _ := runtime.Caller(0)
	cache := filepath.Join(filepath.Dir(source), "..", "..", ".cache", "packages")
	file := filepath.Join(cache, strings.NewReplacer("/", "-", "@", "-").Replace(strings.TrimPrefix(release, "@"))+".tgz")
	if _, err := os.Stat(file); err != nil {
		if err := os.MkdirAll(cache, 0o755); err != nil {
			t.Fatal(err)
		}
		pack := exec.CommandContext(t.Context(), "npm", "pack", "--ignore-scripts", "--loglevel=error", release)
		pack.Dir = cache
		if out, err := pack.CombinedOutput(); err != nil {
			t.Fatalf("npm pack %s: %v\n%s", release, err, out)
		}
	}
	data, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	return data
}
