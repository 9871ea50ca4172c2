package publish

import (
	"errors"
	"fmt"
	"io/fs"
	"path"

	"github.com/mcpassay/mcpassay/internal/config"
)

// Size measures a site in the ways that hosts limit it.
type Size struct {
	Files int64
	Bytes int64

	largestFile, fullestFolder extreme
}

type extreme struct {
	name string
	n    int64
}

func (e *extreme) consider(name string, n int64) {
	if n > e.n {
		*e = extreme{name, n}
	}
}

func measure(site fs.FS) (Size, error) {
	var size Size
	entries := map[string]int64{}
	err := fs.WalkDir(site, ".", func(name string, d fs.DirEntry, err error) error {
		if err != nil || name == "." {
			return err
		}
		if name == ".git" && d.IsDir() {
			return fs.SkipDir
		}
		folder := path.Dir(name)
		entries[folder]++
		size.fullestFolder.consider(folder, entries[folder])
		if d.IsDir() {
			return nil
		}
		info, err := d.Info()
		if err != nil {
			return err
		}
		size.Files++
		size.Bytes += info.Size()
		size.largestFile.consider(name, info.Size())
		return nil
	})
	return size, err
}

// fit returns an error that names each limit of the host that the site is over.
func (s Size) fit(host string) error {
	var faults []error
	hold := func(n, limit int64, what, unit string) {
		if limit > 0 && n > limit {
			faults = append(faults, fmt.Errorf("%s has %d %s, and %s takes %d", what, n, unit, host, limit))
		}
	}
	l := config.Site{Host: host}.Limits()
	hold(s.Files, l.Files, "the site", "files")
	hold(s.Bytes, l.Bytes, "the site", "bytes")
	hold(s.largestFile.n, l.FileBytes, s.largestFile.name, "bytes")
	hold(s.fullestFolder.n, l.FolderEntries, "the folder "+s.fullestFolder.name, "entries")
	if len(faults) == 0 {
		return nil
	}
	return fmt.Errorf("%w\nLower site.max_servers, which lets the build shorten pages to fit unless it is 0, or use another site.host; every server takes at least two files", errors.Join(faults...))
}
