package evidence

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcpassay/mcpassay/internal/files/atomicfile"
	"github.com/mcpassay/mcpassay/internal/files/textfile"
)

// MaxRecordBytes is the size past which a record is refused.
const MaxRecordBytes = 64 << 20

// ErrTooLarge is a record that is not written because it could not be read again.
var ErrTooLarge = fmt.Errorf("the record would be over %d MiB", MaxRecordBytes>>20)

// Store keeps one record a server under Dir/servers.
type Store struct{ Dir string }

// Path returns the file of the record with the given slug.
func (s Store) Path(slug string) string {
	return filepath.Join(s.Dir, "servers", filepath.FromSlash(slug)+".json")
}

// Slugs returns the slugs of all stored records, sorted. A store never written to has none.
func (s Store) Slugs() ([]string, error) {
	var slugs []string
	root := filepath.Join(s.Dir, "servers")
	if _, err := os.Stat(root); errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	err := fs.WalkDir(os.DirFS(root), ".", func(path string, d fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if slug, ok := strings.CutSuffix(path, ".json"); ok && !d.IsDir() && !strings.HasPrefix(d.Name(), ".") {
			slugs = append(slugs, slug)
		}
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("list records in %s: %w", root, err)
	}
	slices.Sort(slugs)
	return slugs, nil
}

// Read returns a stored record. The error names the file, and matches [fs.ErrNotExist] when there is none.
func (s Store) Read(slug string) (*Record, error) {
	path := s.Path(slug)
	data, err := textfile.Read(path, MaxRecordBytes)
	if err != nil {
		return nil, err
	}
	record, err := Decode(path, data)
	if err != nil {
		return nil, err
	}
	if record.Slug != slug {
		return nil, fmt.Errorf("%s: holds the record of %q, which belongs in %s", path, record.Name, s.Path(record.Slug))
	}
	return record, nil
}

// Write stores a record atomically. A file that already holds the same bytes is not touched.
func (s Store) Write(record *Record) error {
	data, err := record.Encode()
	if err != nil {
		return err
	}
	path := s.Path(Slug(record.Name))
	if len(data) > MaxRecordBytes {
		return fmt.Errorf("%s: %w", path, ErrTooLarge)
	}
	if old, err := os.ReadFile(path); err == nil && bytes.Equal(old, data) {
		return nil
	}
	return atomicfile.Write(path, data)
}

// Encode returns the record's JSON. Equal records give equal bytes. Fields of a later release that
// [Decode] met are written again, unless what held them has been replaced.
func (r *Record) Encode() ([]byte, error) {
	out := *r
	if out.Tools == nil {
		out.Tools = []Tool{}
	}
	if out.Results == nil {
		out.Results = []Result{}
	}
	data, err := json.Marshal(out)
	if err != nil {
		return nil, fmt.Errorf("encode the record of %q: %w", r.Name, err)
	}
	if r.later != nil {
		data = restore(data, r.later.known, r.later.stored)
	}
	return append(data, '\n'), nil
}

// Decode parses a record. The file's name is used in errors only.
func Decode(file string, data []byte) (*Record, error) {
	record, err := decodeKeeping(data)
	if err != nil {
		return nil, textfile.JSONError(file, data, err)
	}
	switch {
	case record.Format > Format:
		return nil, fmt.Errorf("%s: format %d needs a newer mcpassay; this one reads format %d", file, record.Format, Format)
	case record.Format < 1 || record.Name == "":
		return nil, fmt.Errorf("%s: not a record: it needs a \"format\" and a \"name\"", file)
	case record.Slug != Slug(record.Name):
		return nil, fmt.Errorf("%s: the slug of %q is %q, not %q", file, record.Name, Slug(record.Name), record.Slug)
	}
	for i, result := range record.Results {
		known := []Verdict{VerdictVerified, VerdictNotVerified, VerdictInsufficientData}
		if !slices.Contains(known, result.Verdict) || result.CheckedAt.IsZero() {
			return nil, fmt.Errorf("%s: results[%d] needs a \"checked_at\" and one of the verdicts %v", file, i, known)
		}
	}
	return record, nil
}
