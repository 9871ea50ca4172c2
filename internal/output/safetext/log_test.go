package safetext

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"testing"
)

// logged writes text to a Log in pieces of the given size.
func logged(t *testing.T, text []byte, size int) []byte {
	file, err := os.Create(filepath.Join(t.TempDir(), "log"))
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = file.Close() }()
	log := NewLog(file)
	for piece := range slices.Chunk(text, size) {
		if n, err := log.Write(piece); n != len(piece) || err != nil {
			t.Fatal(n, err)
		}
	}
	out, _ := os.ReadFile(file.Name())
	return out
}

func TestLog(t *testing.T) {
	for text, want := range map[string]string{
		"a ###[error]b":              `a ###\u005berror]b`,
		"##vso[task.complete]":       `##vso\u005btask.complete]`,
		"#\ufe0f#\ufe0f[error]":      "#\ufe0f#\ufe0f\\u005berror]",
		"::error::a\n\u00a0\t ::b\r": ":\\u003aerror::a\n\u00a0\t :\\u003ab\r",
		"a\r::error::b":              "a\r:\\u003aerror::b",
		"## [a](b) std::vec [::1]":   "## [a](b) std::vec [::1]",
		"##\n[ #a[ : : 語":            "##\n[ #a[ : : 語",
	} {
		for _, size := range []int{1, 100} {
			if got := string(logged(t, []byte(text), size)); got != want {
				t.Errorf("%q in pieces of %d gave %q, want %q", text, size, got, want)
			}
		}
	}
}

func FuzzLog(f *testing.F) {
	command := regexp.MustCompile(`##\[|(^|[\r\n])[\s\pZ]*::`)
	f.Add("\\##[error]\n ::a:: ##u[[")
	f.Fuzz(func(t *testing.T, text string) {
		if out := logged(t, []byte(text), 3); command.Match(out) {
			t.Errorf("%q holds a command", out)
		}
		encoded, _ := json.Marshal([]any{text, []string{}})
		var before, after []any
		if out := logged(t, encoded, 3); json.Unmarshal(encoded, &before) != nil || json.Unmarshal(out, &after) != nil || before[0] != after[0] {
			t.Errorf("%s became %s", encoded, out)
		}
	})
}
