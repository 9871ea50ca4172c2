package site

import (
	"embed"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcpassay/mcpassay/internal/files/textfile"
	"github.com/mcpassay/mcpassay/internal/wording"
	"github.com/mcpassay/mcpassay/site/internal/render"
	"github.com/mcpassay/mcpassay/site/internal/view"
)

const maxSourceBytes = 16 << 20

//go:embed assets
var assets embed.FS

// sources are the built-in templates, prose and assets, with the operator's laid over them.
type sources struct {
	layouts map[string][]byte
	// prose holds content/NAME.md under "NAME", and content/NAME.ja.md under "NAME.ja".
	prose map[string]view.Prose
	// static holds the other files of content/, which are published as they are.
	static map[string][]byte
	// own holds the keys of the prose that is the operator's.
	own map[string]bool
}

func readSources(builtin fs.FS, dir string) (*sources, error) {
	s := &sources{layouts: map[string][]byte{}, prose: map[string]view.Prose{}, static: map[string][]byte{}, own: map[string]bool{}}
	err := walk(assets, "assets", func(name string) (err error) {
		s.static[name], err = assets.ReadFile(name)
		return err
	})
	err = errors.Join(err, s.addRegistries())
	for _, folder := range []string{"content", "layouts"} {
		err = errors.Join(err, s.addAll(builtin, folder, false, func(name string) ([]byte, error) { return fs.ReadFile(builtin, name) }))
		if dir != "" {
			err = errors.Join(err, s.addAll(os.DirFS(dir), folder, true, func(name string) ([]byte, error) {
				return textfile.ReadBytes(filepath.Join(dir, filepath.FromSlash(name)), maxSourceBytes)
			}))
		}
	}
	return s, err
}

// walk visits the files under a folder that may not exist, leaving out hidden files and editors' backups.
func walk(files fs.FS, folder string, visit func(name string) error) error {
	return fs.WalkDir(files, folder, func(name string, d fs.DirEntry, err error) error {
		if name == folder && (errors.Is(err, fs.ErrNotExist) || err == nil && !d.IsDir()) {
			return nil
		}
		if err != nil {
			return err
		}
		hidden := strings.HasPrefix(d.Name(), ".") && d.Name() != ".well-known" || strings.HasSuffix(name, "~")
		switch {
		case hidden && d.IsDir():
			return fs.SkipDir
		case hidden || d.IsDir():
			return nil
		}
		return visit(name)
	})
}

func (s *sources) addAll(files fs.FS, folder string, own bool, read func(name string) ([]byte, error)) error {
	return walk(files, folder, func(name string) error {
		data, err := read(name)
		if err != nil {
			return err
		}
		inner, isContent := strings.CutPrefix(name, "content/")
		if isContent && !strings.EqualFold(path.Ext(name), ".md") {
			s.static[inner] = data
			return nil
		}
		if data, err = textfile.Normalize(name, data); err != nil {
			return err
		}
		if !isContent {
			s.layouts[name] = data
			return nil
		}
		key := strings.ToLower(inner[:len(inner)-len(".md")])
		s.prose[key], err = render.Prose(name, data)
		s.own[key] = own
		return err
	})
}

// proseIn returns a language's pages of prose by path; the front page's is "". A file with no language
// in its name stands in for any language that lacks its own. The operator's is taken to be in the site's
// first language, and there replaces our translation too.
func (s *sources) proseIn(language string, first bool) map[string]view.Prose {
	pages, fragments := map[string]view.Prose{}, map[string]string{}
	for _, key := range slices.Sorted(maps.Keys(s.prose)) {
		prose, name := s.prose[key], key
		if suffix := path.Ext(key); suffix != "" && slices.Contains(wording.Languages, suffix[1:]) {
			name = strings.TrimSuffix(key, suffix)
		}
		for _, candidate := range []string{name, name + "." + language} {
			if better, ok := s.prose[candidate]; ok && (s.own[candidate] || !first || !s.own[name]) {
				prose = better
			}
		}
		prose.Fragments = fragments
		switch folder, base := path.Split(name); {
		case base == "_index" || base == "index":
			pages[folder] = prose
		case strings.HasPrefix(base, "_"):
			fragments[name] = prose.Body
		default:
			pages[name+"/"] = prose
		}
	}
	return pages
}
