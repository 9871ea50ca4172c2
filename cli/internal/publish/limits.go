package publish

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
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

// limits are one host's; 0 is no limit.
type limits struct{ files, bytes, fileBytes, folderEntries int64 }

// hostLimits has an entry for each of config.Hosts.
var hostLimits = map[string]limits{
	"github-pages":          {bytes: 1e9},
	"cloudflare-pages":      {files: 20_000, fileBytes: 25 << 20},
	"cloudflare-pages-paid": {files: 100_000, fileBytes: 25 << 20},
	"netlify":               {folderEntries: 54_000},
	"s3":                    {},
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
	l := hostLimits[host]
	hold(s.Files, l.files, "the site", "files")
	hold(s.Bytes, l.bytes, "the site", "bytes")
	hold(s.largestFile.n, l.fileBytes, s.largestFile.name, "bytes")
	hold(s.fullestFolder.n, l.folderEntries, "the folder "+s.fullestFolder.name, "entries")
	if len(faults) == 0 {
		return nil
	}
	return fmt.Errorf("%w\nLower site.max_servers or use another site.host; a server without a page still takes two files", errors.Join(faults...))
}
