package worker

import (
	"context"
	"errors"
	"fmt"

	"github.com/mcpassay/mcpassay/internal/analysis/archive"
	"github.com/mcpassay/mcpassay/internal/analysis/toolsource"
	"github.com/mcpassay/mcpassay/internal/files/textfile"
)

// ReadFile returns an archive on disk with its contents, read by a worker of its own. Errors name the file.
func ReadFile(ctx context.Context, path string) ([]byte, toolsource.Contents, error) {
	data, err := textfile.ReadBytes(path, archive.MaxCompressed)
	if err != nil {
		return nil, toolsource.Contents{}, err
	}
	pool := NewPool()
	defer pool.Close()
	contents, err := pool.Read(ctx, data)
	switch {
	case errors.Is(err, archive.ErrTooLarge), errors.Is(err, ErrUnavailable):
		err = fmt.Errorf("%s: %w", path, err)
	case err != nil:
		err = fmt.Errorf("%s: not a readable package archive: %w", path, err)
	case contents.Fault != "":
		err = fmt.Errorf("%s: its source could not be read to the end: %s", path, contents.Fault)
	}
	return data, contents, err
}
