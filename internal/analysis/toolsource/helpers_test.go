package toolsource_test

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/analysis/toolsource"
)

type files map[string]string

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (f files) tarball(t testing.TB) []byte {
	var out bytes.Buffer
	gz, _ := gzip.NewWriterLevel(&out, gzip.BestSpeed)
	w := tar.NewWriter(gz)
	for _, name := range slices.Sorted(maps.Keys(f)) {
		must(t, w.WriteHeader(&tar.Header{Name: "package/" + name, Size: int64(len(f[name]))}))
		_, err := w.Write([]byte(f[name]))
		must(t, err)
	}
	must(t, w.Close())
	must(t, gz.Close())
	return out.Bytes()
}

func (f files) zip(t testing.TB) []byte {
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	for _, name := range slices.Sorted(maps.Keys(f)) {
		file, err := w.Create(name)
		must(t, err)
		_, err = file.Write([]byte(f[name]))
		must(t, err)
	}
	must(t, w.Close())
	return out.Bytes()
}

func read(t testing.TB, data []byte) toolsource.Contents {
	t.Helper()
	c, err := toolsource.Read(data)
	must(t, err)
	return c
}

// summary words what was read, a line for each fact.
func summary(c toolsource.Contents) string {
	var out strings.Builder
	if c.Instructions != "" {
		fmt.Fprintf(&out, "instructions %q\n", c.Instructions)
	}
	for _, tool := range c.Tools {
		fmt.Fprintf(&out, "%s:%d %s %q%s\n", tool.File, tool.Line, tool.Name, tool.Description, remarks(tool))
		for _, schema := range [][]byte{tool.InputSchema, tool.OutputSchema} {
			if schema != nil {
				fmt.Fprintf(&out, "  %s\n", schema)
			}
		}
	}
	if c.Cut {
		out.WriteString("cut\n")
	}
	return out.String()
}

func remarks(tool evidence.Tool) string {
	var out string
	if tool.Title != "" {
		out += fmt.Sprintf(" title=%q", tool.Title)
	}
	if a := tool.Annotations; a != nil && a.ReadOnlyHint != nil {
		out += fmt.Sprint(" readOnly=", *a.ReadOnlyHint)
	}
	if a := tool.Annotations; a != nil && a.DestructiveHint != nil {
		out += fmt.Sprint(" destructive=", *a.DestructiveHint)
	}
	if tool.AnnotationsUnresolved {
		out += " unresolved"
	}
	return out
}

func expect(t *testing.T, c toolsource.Contents, want string) {
	t.Helper()
	if got := summary(c); got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}
