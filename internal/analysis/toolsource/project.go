package toolsource

import (
	"bytes"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/mcpassay/mcpassay/internal/analysis/archive"
	"github.com/mcpassay/mcpassay/internal/analysis/toolsource/eval"
	"github.com/mcpassay/mcpassay/internal/files/textfile"
)

// The caps on what is held in memory. Code and data are counted apart, so that data cannot crowd out code.
const (
	maxCodeFile = 16 << 20
	maxCode     = 48 << 20
	maxDataFile = 2 << 20
	maxData     = 16 << 20
)

// A project is the files of a package that can bear on its tools, by their path inside it.
type project struct {
	files map[string][]byte
	// bundle is set for a zip that is no wheel.
	bundle             bool
	typeScript         bool
	codeSize, dataSize int64
	cut                bool
}

func isMetadata(name string) bool {
	folder, base := path.Split(name)
	return name == "PKG-INFO" || base == "METADATA" && strings.HasSuffix(folder, ".dist-info/") && strings.Count(name, "/") == 1
}

// add reads a file if it can matter and is within the caps.
func (p *project) add(name string, size int64, read func() ([]byte, error)) error {
	ending := path.Ext(name)
	essential := readmeFile.MatchString(name) || isMetadata(name) || name == manifestName
	code := ending == ".py" || eval.IsScript(name) && (p.typeScript || !eval.IsTypeScript(name))
	used, maxFile, maxAll := &p.dataSize, int64(maxDataFile), int64(maxData)
	switch {
	case essential:
		maxAll *= 2
	case typesFile.MatchString(name):
		return nil
	case code && aside(name):
		code = false // held with the data, in case it is imported
	case code:
		used, maxFile, maxAll = &p.codeSize, maxCodeFile, maxCode
	case ending != ".json" && ending != ".md" && ending != ".txt":
		return nil
	}
	if size > maxFile || *used+size > maxAll {
		p.cut = p.cut || code || essential
		return nil
	}
	*used += size
	data, err := read()
	if err != nil {
		return err
	}
	if p.files[name], err = textfile.Normalize(name, data); err != nil {
		// Engines read on past a byte that is not UTF-8, and so must we.
		p.files[name] = bytes.ReplaceAll(bytes.ToValidUTF8(data, []byte("?")), []byte("\r\n"), []byte("\n"))
	}
	return nil
}

func unpack(data []byte) (*project, error) {
	p := &project{files: map[string][]byte{}}
	zipped, wheel := archive.IsZip(data), false
	err := archive.Walk(data, func(e archive.Entry) error {
		name := e.Path
		if _, inside, ok := strings.Cut(name, "/"); ok && !zipped { // a tarball has one top folder
			name = inside
		}
		wheel = wheel || isMetadata(name)
		if vendored(path.Dir(name)) {
			return nil
		}
		return p.add(name, e.Size, e.Read)
	})
	if p.bundle = zipped && !wheel; p.bundle {
		p.dropInstalled()
	}
	return p, err
}

// dropInstalled removes the Python dependencies that a bundle carries in a lib folder.
func (p *project) dropInstalled() {
	maps.DeleteFunc(p.files, func(name string, _ []byte) bool {
		return path.Ext(name) == ".py" && (strings.HasPrefix(name, "lib/") || strings.HasPrefix(name, "server/lib/"))
	})
}

func gather(fsys fs.FS, built bool) (*project, error) {
	p := &project{files: map[string][]byte{}, typeScript: true}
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
		info, err := entry.Info()
		if err != nil {
			return err
		}
		return p.add(name, info.Size(), func() ([]byte, error) { return fs.ReadFile(fsys, name) })
	})
	p.dropCompiled()
	return p, err
}

// dropCompiled removes JavaScript that lies beside its TypeScript, or in lib/ as its source does in src/.
func (p *project) dropCompiled() {
	maps.DeleteFunc(p.files, func(name string, _ []byte) bool {
		stem, compiled := strings.CutSuffix(name, ".js")
		_, beside := p.files[stem+".ts"]
		_, inSource := p.files["src/"+strings.TrimPrefix(stem, "lib/")+".ts"]
		return compiled && (beside || inSource && strings.HasPrefix(stem, "lib/"))
	})
}

// readme returns the README, Markdown for choice, or else the description in a Python package's metadata.
func (p *project) readme() (name, text string) {
	names := slices.Sorted(maps.Keys(p.files))
	readmes := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !readmeFile.MatchString(name) })
	if len(readmes) > 0 {
		markdown := slices.IndexFunc(readmes, func(name string) bool { return strings.EqualFold(path.Ext(name), ".md") })
		name = readmes[max(markdown, 0)]
		return name, string(p.files[name])
	}
	for _, name := range names {
		if _, body, _ := bytes.Cut(p.files[name], []byte("\n\n")); isMetadata(name) && len(bytes.TrimSpace(body)) > 0 {
			return name, string(body)
		}
	}
	return "", ""
}
