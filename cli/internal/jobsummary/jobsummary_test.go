package jobsummary

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/renderer/html"

	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/runlog"
)

func markdown(t *testing.T, s runlog.Summary) string {
	t.Helper()
	file := filepath.Join(t.TempDir(), "summary.json")
	data, err := json.Marshal(s)
	if err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(file, data, 0o644); err != nil {
		t.Fatal(err)
	}
	var r Report
	r.Add("1", file)
	return r.Markdown()
}

func TestNamesStayText(t *testing.T) {
	const name = "x` <img src=x> [a](https://evil.example) ``\n\n# heading\x1b[31m\\"
	text := markdown(t, runlog.Summary{Changes: []runlog.Change{{Name: name}}, Pending: []runlog.Pending{{Name: name, Code: name}}})
	var page bytes.Buffer
	if err := goldmark.New(goldmark.WithExtensions(extension.GFM), goldmark.WithRendererOptions(html.WithUnsafe())).Convert([]byte(text), &page); err != nil {
		t.Fatal(err)
	}
	for _, markup := range []string{"<img", "<a ", "<h1", "\x1b"} {
		if strings.Contains(page.String(), markup) {
			t.Errorf("%q in:\n%s", markup, &page)
		}
	}
	if n := strings.Count(page.String(), "&lt;img src=x&gt;"); n != 4 {
		t.Errorf("the name shows %d times, want 4:\n%s", n, &page)
	}
}

func TestLongListsAreCutWithLostMarksFirst(t *testing.T) {
	long := strings.Repeat("界", 1000)
	text := markdown(t, runlog.Summary{
		Changes: append(slices.Repeat([]runlog.Change{{Name: "a" + long, From: evidence.VerdictPending, To: evidence.VerdictVerified}}, 2000),
			runlog.Change{Name: "z", From: evidence.VerdictVerified, To: evidence.VerdictStale}),
		Pending: slices.Repeat([]runlog.Pending{{Name: long, Code: "github"}}, 2000),
	})
	for _, want := range []string{"### Verdict changes: 2001\n\n- `z`: `verified` → `stale`\n", "- and 1801 more\n", "- `github`: 2000\n"} {
		if !strings.Contains(text, want) {
			t.Errorf("the summary lacks %q", want)
		}
	}
	if len(text) > 1<<20 {
		t.Errorf("%d bytes is more than GitHub shows", len(text))
	}
}
