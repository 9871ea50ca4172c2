package toolsource

import (
	"hash/fnv"
	"io"
	"path"
	"regexp"
	"strings"

	"github.com/mcpassay/mcpassay/internal/analysis/archive"
	"github.com/mcpassay/mcpassay/internal/analysis/toolsource/source"
)

var bundledManifest = regexp.MustCompile(`^node_modules/(@[\w.-]{1,214}/)?[\w.-]{1,214}/package\.json$`)

// maxWalked is the cost of walks after which no other is begun to fetch what the entry points reach.
const maxWalked = 384 << 20

// A packed is an archive as a reserve. It keeps hashes, since the names alone could fill the memory.
type packed struct {
	data   []byte
	names  map[uint64]bool
	walked int64
}

func unpack(data []byte) (*project, lockFile, error) {
	p := &project{files: map[string]source.File{}}
	a := &packed{data: data, names: map[uint64]bool{}}
	var lock lockFile
	wheel := false
	err := a.walk(func(name string, size int64, r io.Reader) (err error) {
		wheel = wheel || isMetadata(name)
		if size > 0 {
			a.names[hash(name)] = true
		}
		switch {
		case name == lockName:
			lock, err = readLock(size, r)
		case name != "" && !vendored(path.Dir(name)):
			err = p.add(name, size, r)
		case len(p.bundled) < MaxLocked && bundledManifest.MatchString(name):
			p.bundled = append(p.bundled, strings.TrimPrefix(path.Dir(name), "node_modules/"))
		}
		return err
	})
	if err != nil {
		return nil, lock, err
	}
	p.bundle = archive.IsZip(data) && !wheel
	for name := range p.files {
		if p.bundle && isInstalled(name) {
			delete(p.files, name)
		}
	}
	return p, lock, p.reach(a)
}

func hash(name string) uint64 {
	h := fnv.New64a()
	_, _ = io.WriteString(h, name)
	return h.Sum64()
}

func (a *packed) has(name string) bool { return a.names[hash(name)] }

func (a *packed) fetch(names map[string]bool, visit func(string, int64, io.Reader) error) (bool, error) {
	if a.walked > maxWalked {
		return false, nil
	}
	return true, a.walk(func(name string, size int64, r io.Reader) error {
		if !names[name] {
			return nil
		}
		return visit(name, size, r)
	})
}

// walk visits each file by its path inside the package.
func (a *packed) walk(visit func(name string, size int64, r io.Reader) error) error {
	zipped := archive.IsZip(a.data)
	cost, err := archive.Walk(a.data, func(e archive.Entry) error {
		name := e.Path
		if _, inside, ok := strings.Cut(name, "/"); ok && !zipped { // a tarball has one top folder
			name = inside
		}
		r := lazyReader{open: e.Open}
		defer r.close()
		return visit(name, e.Size, &r)
	})
	a.walked += cost
	return err
}

// A lazyReader opens its file only if it is read.
type lazyReader struct {
	open func() (io.ReadCloser, error)
	file io.ReadCloser
}

func (r *lazyReader) Read(p []byte) (int, error) {
	if r.file == nil {
		file, err := r.open()
		if err != nil {
			return 0, err
		}
		r.file = file
	}
	return r.file.Read(p)
}

func (r *lazyReader) close() {
	if r.file != nil {
		_ = r.file.Close()
	}
}
