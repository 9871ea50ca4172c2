package branch

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/files/atomicfile"
	"github.com/mcpassay/mcpassay/internal/files/textfile"
)

// baseFile names the records that an export started from. It is written last, so it also marks the export whole.
const baseFile = "base"

// Why an export is not merged.
var (
	ErrNoExport = errors.New("it handed over no records, so its servers stay as they were")
	ErrOutdated = errors.New("the records have changed since it started, so its work is either merged already or left to the next run")
)

// ErrNotPulled is returned for an export or a merge that has no pull to start from.
var ErrNotPulled = errors.New(`the records were never pulled; run "mcpassay records pull" first`)

// Export copies the records that have changed since the pull into dir, and counts them.
func (b *Branch) Export(ctx context.Context, dir string) (int, error) {
	if b.state.Tree == "" {
		return 0, ErrNotPulled
	}
	tree, err := b.stage(ctx)
	if err != nil {
		return 0, err
	}
	names, err := b.inData(ctx, "", "diff-tree", "-r", "-z", "--name-only", b.state.Tree, tree, "--", "servers")
	if err != nil {
		return 0, err
	}
	changed := strings.FieldsFunc(names, func(r rune) bool { return r == 0 })
	for _, name := range changed {
		data, err := os.ReadFile(filepath.Join(b.data, name))
		if err != nil {
			return 0, err
		}
		if err := atomicfile.Write(filepath.Join(dir, name), data); err != nil {
			return 0, err
		}
	}
	return len(changed), atomicfile.Write(filepath.Join(dir, baseFile), []byte(b.state.Tree))
}

// Merge copies the records of an export into the data folder. A record that cannot be read is
// rejected, and leaves the stored one as it is.
func (b *Branch) Merge(ctx context.Context, dir string) (rejected []error, err error) {
	if b.state.Tree == "" {
		return nil, ErrNotPulled
	}
	base, err := os.ReadFile(filepath.Join(dir, baseFile))
	if err != nil {
		return nil, ErrNoExport
	}
	// A job that is run again days later must not put old records over newer ones.
	if string(base) != b.state.Tree {
		return nil, ErrOutdated
	}
	export := evidence.Store{Dir: dir}
	slugs, err := export.Slugs()
	if err != nil {
		return nil, err
	}
	for _, slug := range slugs {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		data, err := readValid(export, slug)
		if err != nil {
			rejected = append(rejected, err)
			continue
		}
		if err := atomicfile.Write(b.store().Path(slug), data); err != nil {
			return nil, err
		}
	}
	return rejected, nil
}

// readValid returns a record's own bytes, so that fields unknown to this version survive.
func readValid(store evidence.Store, slug string) ([]byte, error) {
	if _, err := store.Read(slug); err != nil {
		return nil, err
	}
	return textfile.ReadBytes(store.Path(slug), evidence.MaxRecordBytes)
}
