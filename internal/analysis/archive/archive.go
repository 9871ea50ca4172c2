// Package archive reads files from gzipped tar and zip archives in memory, within fixed limits.
package archive

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"
)

// The limits on one archive.
const (
	MaxCompressed = 32 << 20
	maxExpanded   = 256 << 20
	maxPath       = 1024
	// maxEntries is for a zip, whose directory is held in memory. A tar's headers count as expanded bytes.
	maxEntries = 100_000
)

// ErrTooLarge matches the error for an archive past any limit. Every other error means a malformed archive.
var ErrTooLarge = errors.New("archive too large")

var (
	errCompressed = fmt.Errorf("%w: over %d MiB compressed", ErrTooLarge, MaxCompressed>>20)
	errExpanded   = fmt.Errorf("%w: over %d MiB expanded", ErrTooLarge, maxExpanded>>20)
	errEntries    = fmt.Errorf("%w: over %d files", ErrTooLarge, maxEntries)
)

// Entry is a file in an archive.
type Entry struct {
	// Path is clean and relative, with slashes. It is empty for content that is no regular file inside the archive.
	Path string
	Size int64
	open func() (io.ReadCloser, error)
}

// Open returns the entry's Size bytes. It works once, and only during the visit.
// Reading on to the end makes zip compare the size and the checksum.
func (e Entry) Open() (io.ReadCloser, error) { return e.open() }

// IsZip reports whether data starts like a zip archive.
func IsZip(data []byte) bool { return bytes.HasPrefix(data, []byte("PK")) }

// Walk visits the files of a gzipped tar or zip archive in their stored order, and stops at the first error.
// It returns what a walk costs whatever is opened, as a number of bytes that take as long to inflate.
func Walk(data []byte, visit func(Entry) error) (cost int64, err error) {
	const compressedCost = 8
	cost = compressedCost * int64(len(data))
	switch {
	case len(data) > MaxCompressed:
		return 0, errCompressed
	case IsZip(data):
		return cost, walkZip(data, visit)
	case !bytes.HasPrefix(data, []byte("\x1f\x8b")):
		return 0, errors.New("not a gzipped tar or zip archive")
	}
	gz, err := gzip.NewReader(bytes.NewReader(data))
	if err != nil {
		return 0, fmt.Errorf("bad gzip data: %w", err)
	}
	stream := &cappedReader{r: gz, left: maxExpanded}
	err = walkTar(tar.NewReader(stream), visit)
	return cost + maxExpanded - stream.left, err
}

// walkTar counts files by their stated size, since sparse ones take no room on the stream.
func walkTar(r *tar.Reader, visit func(Entry) error) error {
	var stated int64
	for {
		h, err := r.Next()
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case errors.Is(err, ErrTooLarge):
			return err
		case err != nil && !errors.Is(err, tar.ErrInsecurePath):
			return fmt.Errorf("bad tar data: %w", err)
		case h.Size > maxExpanded-stated:
			return errExpanded
		}
		stated += max(h.Size, 0)
		name := cleanPath(h.Name, h.Typeflag == tar.TypeReg || h.Typeflag == tar.TypeCont)
		if name == "" && h.Size <= 0 {
			continue
		}
		open := func() (io.ReadCloser, error) { return io.NopCloser(r), nil }
		if err := visit(Entry{Path: name, Size: h.Size, open: open}); err != nil {
			return err
		}
	}
}

func walkZip(data []byte, visit func(Entry) error) error {
	// The zip reader allocates for every entry of the directory, whatever count the archive states.
	if bytes.Count(data, []byte("PK\x01\x02")) > maxEntries {
		return errEntries
	}
	r, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		return fmt.Errorf("bad zip data: %w", err)
	}
	if err := checkZipLimits(r.File); err != nil {
		return err
	}
	for _, f := range r.File {
		name := cleanPath(f.Name, f.Mode().IsRegular())
		if name == "" && f.UncompressedSize64 == 0 {
			continue
		}
		if err := visit(Entry{Path: name, Size: int64(f.UncompressedSize64), open: f.Open}); err != nil {
			return err
		}
	}
	return nil
}

// checkZipLimits may trust the stated sizes, because the zip reader refuses to go past them.
func checkZipLimits(files []*zip.File) error {
	var expanded, compressed uint64
	for _, f := range files {
		if f.UncompressedSize64 > maxExpanded-expanded {
			return errExpanded
		}
		// Entries that share their data would have it inflated over and over.
		if f.CompressedSize64 > MaxCompressed-compressed {
			return errCompressed
		}
		expanded += f.UncompressedSize64
		compressed += f.CompressedSize64
	}
	return nil
}

func cleanPath(name string, regular bool) string {
	if !regular || len(name) > maxPath {
		return ""
	}
	name = path.Clean(strings.TrimLeft(strings.ReplaceAll(name, `\`, "/"), "/"))
	if name == "." || name == ".." || strings.HasPrefix(name, "../") {
		return ""
	}
	return name
}

type cappedReader struct {
	r    io.Reader
	left int64
}

func (c *cappedReader) Read(p []byte) (int, error) {
	n, err := c.r.Read(p)
	if c.left -= int64(n); c.left < 0 {
		return 0, errExpanded
	}
	return n, err
}
