// Package sharedtest finds the reference data that tests read in place: real listings, tool lists and
// recorded replies. It belongs to others, so it is not part of the repository.
package sharedtest

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"runtime"
	"testing"
)

// Path returns the path of a reference file, given with slashes. The folder is $MCPASSAY_SHARED, else
// "shared" beside the checkout. Without the file the test is skipped, or fails if $MCPASSAY_REQUIRE_SHARED is set.
func Path(t testing.TB, name string) string {
	t.Helper()
	dir := os.Getenv("MCPASSAY_SHARED")
	if dir == "" {
		_, here, _, _ := runtime.Caller(0)
		dir = filepath.Join(filepath.Dir(here), "..", "..", "..", "shared")
	}
	path := filepath.Join(dir, filepath.FromSlash(name))
	if _, err := os.Stat(path); err != nil {
		if os.Getenv("MCPASSAY_REQUIRE_SHARED") != "" {
			t.Fatalf("reference data is required: %v", err)
		}
		t.Skipf("reference file %s not found; set MCPASSAY_SHARED to its folder", name)
	}
	return path
}

// Read returns the content of a reference file.
func Read(t testing.TB, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(Path(t, name))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// JSON decodes a reference file.
func JSON[T any](t testing.TB, name string) T {
	t.Helper()
	var v T
	if err := json.Unmarshal(Read(t, name), &v); err != nil {
		t.Fatalf("%s: %v", name, err)
	}
	return v
}

// Lines decodes a reference file of JSON Lines.
func Lines[T any](t testing.TB, name string) []T {
	t.Helper()
	var rows []T
	for line := range bytes.Lines(Read(t, name)) {
		var row T
		if err := json.Unmarshal(line, &row); err != nil {
			t.Fatalf("%s:%d: %v", name, len(rows)+1, err)
		}
		rows = append(rows, row)
	}
	return rows
}
