package archive

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"testing"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// tarball writes the headers, and "text" for each file of that size.
func tarball(t testing.TB, headers ...tar.Header) []byte {
	var out bytes.Buffer
	gz := gzip.NewWriter(&out)
	w := tar.NewWriter(gz)
	for _, h := range headers {
		must(t, w.WriteHeader(&h))
		if h.Size == 4 {
			_, err := w.Write([]byte("text"))
			must(t, err)
		}
	}
	must(t, gz.Close())
	return out.Bytes()
}

// zipped stores "text" under each header, whatever size the header states.
func zipped(t testing.TB, headers ...zip.FileHeader) []byte {
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	for _, h := range headers {
		h.CompressedSize64 = 4
		file, err := w.CreateRaw(&h)
		must(t, err)
		_, err = file.Write([]byte("text"))
		must(t, err)
	}
	must(t, w.Close())
	return out.Bytes()
}

func readAll(data []byte) (map[string]string, error) {
	files := map[string]string{}
	_, err := Walk(data, func(e Entry) error {
		if e.Size > 1<<20 {
			return nil
		}
		r, err := e.Open()
		if err != nil {
			return err
		}
		content, err := io.ReadAll(r)
		files[e.Path] = string(content)
		return err
	})
	return files, err
}

func TestWalkNamesOnlyRegularFilesInside(t *testing.T) {
	link := zip.FileHeader{Name: "link", UncompressedSize64: 4}
	link.SetMode(fs.ModeSymlink)
	tarHeaders := []tar.Header{
		{Name: "link", Typeflag: tar.TypeSymlink, Linkname: "a"}, {Name: "hard", Typeflag: tar.TypeLink, Linkname: "a"},
		{Name: "folder/", Typeflag: tar.TypeDir},
	}
	zipHeaders := []zip.FileHeader{link}
	for _, name := range []string{"./a", `b\c`, "/d", "../outside", "x/../../outside", strings.Repeat("long/", 300) + "x"} {
		tarHeaders = append(tarHeaders, tar.Header{Name: name, Size: 4})
		zipHeaders = append(zipHeaders, zip.FileHeader{Name: name, UncompressedSize64: 4})
	}
	for _, data := range [][]byte{tarball(t, append(tarHeaders, tar.Header{Name: "end/", Typeflag: tar.TypeDir})...), zipped(t, zipHeaders...)} {
		got, err := readAll(data)
		if want := map[string]string{"a": "text", "b/c": "text", "d": "text", "": "text"}; err != nil || !maps.Equal(got, want) {
			t.Errorf("got %v, %v", got, err)
		}
	}
}

func TestLimits(t *testing.T) {
	half := zip.FileHeader{Name: "a", UncompressedSize64: maxExpanded/2 + 1}
	for name, tt := range map[string]struct {
		data []byte
		want string
	}{
		"compressed":   {make([]byte, MaxCompressed+1), "32 MiB compressed"},
		"tar size":     {tarball(t, tar.Header{Name: "a", Size: maxExpanded + 1}), "256 MiB expanded"},
		"zip size":     {zipped(t, half, half), "256 MiB expanded"},
		"zip overflow": {zipped(t, half, zip.FileHeader{Name: "b", UncompressedSize64: 1<<64 - 1}), "256 MiB expanded"},
		"zip count":    {zipped(t, slices.Repeat([]zip.FileHeader{{Name: "a"}}, maxEntries+1)...), "100000 files"},
	} {
		if _, err := readAll(tt.data); !errors.Is(err, ErrTooLarge) || !strings.Contains(err.Error(), tt.want) {
			t.Errorf("%s: got %v, want %q", name, err, tt.want)
		}
	}
}

func TestMalformedIsNotTooLarge(t *testing.T) {
	for name, data := range map[string][]byte{
		"empty":            nil,
		"cut gzip":         []byte("\x1f\x8b\x08"),
		"cut zip":          zipped(t, zip.FileHeader{Name: "a"})[:40],
		"missing content":  tarball(t, tar.Header{Name: "a", Size: 100}),
		"understated size": zipped(t, zip.FileHeader{Name: "a", UncompressedSize64: 2}),
		"wrong checksum":   zipped(t, zip.FileHeader{Name: "a", UncompressedSize64: 4, CRC32: 1}),
	} {
		if _, err := readAll(data); err == nil || errors.Is(err, ErrTooLarge) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func checkPaths(t *testing.T, data []byte) {
	files, _ := readAll(data)
	for name := range files {
		if name != "" && !fs.ValidPath(strings.ToValidUTF8(name, "?")) {
			t.Errorf("unsafe path %q", name)
		}
	}
}

func FuzzZip(f *testing.F) {
	f.Add(zipped(f, zip.FileHeader{Name: "a/../b", UncompressedSize64: 4}))
	f.Fuzz(checkPaths)
}

// FuzzTar compresses after mutating, so that changes reach the tar reader.
func FuzzTar(f *testing.F) {
	var seed bytes.Buffer
	must(f, tar.NewWriter(&seed).WriteHeader(&tar.Header{Name: "a/../é", Format: tar.FormatPAX}))
	f.Add(seed.Bytes())
	f.Fuzz(func(t *testing.T, plain []byte) {
		var out bytes.Buffer
		gz, _ := gzip.NewWriterLevel(&out, gzip.NoCompression)
		_, err := gz.Write(plain)
		must(t, errors.Join(err, gz.Close()))
		checkPaths(t, out.Bytes())
		checkPaths(t, plain)
	})
}
