package toolsource

import (
	"io"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/mcpassay/mcpassay/internal/analysis/toolsource/source"
)

// A folder is a project on disk, with or without its built output.
type folder struct {
	fsys  fs.FS
	built bool
}

func gather(fsys fs.FS, built bool) (*project, error) {
	p, f := &project{files: map[string]source.File{}, typeScript: true}, folder{fsys, built}
	err := fs.WalkDir(fsys, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir():
			_, noVirtualenv := fs.Stat(fsys, path.Join(name, "pyvenv.cfg"))
			if name != "." && (vendored(name) || noVirtualenv == nil || !built && isBuilt(name)) {
				return fs.SkipDir
			}
			return nil
		case !entry.Type().IsRegular():
			return nil
		}
		return f.visit(name, p.add)
	})
	if err == nil {
		err = p.reach(f)
	}
	p.dropCompiled()
	return p, err
}

func (f folder) visit(name string, visit func(string, int64, io.Reader) error) error {
	info, err := fs.Stat(f.fsys, name)
	if err != nil {
		return err
	}
	r := lazyReader{open: func() (io.ReadCloser, error) { return f.fsys.Open(name) }}
	defer r.close()
	return visit(name, info.Size(), &r)
}

func (f folder) has(name string) bool {
	if info, err := fs.Lstat(f.fsys, name); err != nil || !info.Mode().IsRegular() {
		return false
	}
	for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
		if info, err := fs.Lstat(f.fsys, dir); err != nil || !info.IsDir() || !f.built && isBuilt(dir) {
			return false
		}
	}
	return true
}

func (f folder) fetch(names map[string]bool, visit func(string, int64, io.Reader) error) (bool, error) {
	for _, name := range slices.Sorted(maps.Keys(names)) {
		if err := f.visit(name, visit); err != nil {
			return false, err
		}
	}
	return true, nil
}

// dropCompiled removes JavaScript that lies beside its TypeScript, or in lib/ as its source does in src/.
func (p *project) dropCompiled() {
	maps.DeleteFunc(p.files, func(name string, _ source.File) bool {
		stem, compiled := strings.CutSuffix(name, ".js")
		_, beside := p.files[stem+".ts"]
		_, inSource := p.files["src/"+strings.TrimPrefix(stem, "lib/")+".ts"]
		return compiled && (beside || inSource && strings.HasPrefix(stem, "lib/"))
	})
}
