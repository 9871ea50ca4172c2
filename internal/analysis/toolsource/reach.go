package toolsource

import (
	"bufio"
	"bytes"
	"io"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/mcpassay/mcpassay/internal/analysis/toolsource/source"
)

// maxProbes limits the names that are tried for imports, in bytes.
const maxProbes = 64 << 20

// A reserve is the files that a project passed over at first.
type reserve interface {
	has(name string) bool
	// fetch visits the named files, or reports false if that would cost too much.
	fetch(names map[string]bool, visit func(name string, size int64, r io.Reader) error) (bool, error)
}

// A tracer follows imports from the entry points.
type tracer struct {
	*project
	reserve reserve
	entries map[string]bool
	seen    map[string]bool
	probed  int
}

// reach adds what the entry points import, wherever it lies and whatever it is called.
func (p *project) reach(r reserve) error {
	t := tracer{project: p, reserve: r, entries: map[string]bool{}, seen: map[string]bool{}}
	queue := p.entryPoints(t.exists)
	for _, name := range queue {
		t.entries[name] = true
	}
	for len(queue) > 0 {
		missing := t.follow(queue)
		if len(missing) == 0 {
			break
		}
		fetched, err := r.fetch(missing, t.admit)
		if err != nil {
			return err
		}
		p.cut = p.cut || !fetched
		queue = slices.DeleteFunc(slices.Sorted(maps.Keys(missing)), func(name string) bool { return p.files[name].Text == nil })
	}
	p.cut = p.cut || t.probed > maxProbes
	maps.DeleteFunc(p.files, func(name string, file source.File) bool { return source.IsShell(name, file.Text) })
	return nil
}

func (t *tracer) exists(name string) bool {
	const probeCost = 16
	t.probed += probeCost + len(name)
	readable := !isTypes(name) && (t.typeScript || !source.IsTypeScript(name))
	return t.files[name].Text != nil || t.probed <= maxProbes && readable && t.reserve.has(name)
}

// follow goes through the files at hand, and returns those that it needs from the reserve.
func (t *tracer) follow(queue []string) map[string]bool {
	missing := map[string]bool{}
	for i := 0; i < len(queue); i++ {
		name := queue[i]
		t.seen[name] = true
		file, held := t.files[name]
		if !held {
			missing[name] = true
			continue
		}
		if file.Role == source.Aside {
			t.files[name] = source.File{Text: file.Text}
		}
		for spec := range source.Imports(name, file.Text) {
			if t.probed > maxProbes {
				return missing
			}
			for _, next := range t.resolve(spec, name, file.Text) {
				if t.note(name, next) {
					queue = append(queue, next)
				}
			}
		}
	}
	return missing
}

// note records an import, and reports whether it leads to a new file.
func (t *tracer) note(from, to string) bool {
	if to == "" || t.entersLibrary(from, to) {
		return false
	}
	if file := t.files[from]; file.Role == source.Own && t.isForeign(to) {
		t.files[from] = source.File{Text: file.Text, Role: source.Borrowing}
	}
	seen := t.seen[to]
	t.seen[to] = true
	return !seen
}

func (t *tracer) resolve(spec, from string, text []byte) []string {
	switch {
	case source.IsPython(from, text):
		// Importing a module runs its package too.
		name := source.ResolvePython(spec, from, t.exists)
		if parent := path.Join(path.Dir(name), "__init__.py"); name != "" && t.exists(parent) {
			return []string{name, parent}
		}
		return []string{name}
	case source.IsShell(from, text):
		return slices.DeleteFunc([]string{path.Join(path.Dir(from), spec), path.Clean(spec)}, func(name string) bool { return !t.exists(name) })
	}
	return []string{source.ResolveScript(spec, from, t.exists)}
}

func (t *tracer) isForeign(name string) bool {
	return vendored(path.Dir(name)) || t.bundle && isInstalled(name)
}

// entersLibrary reports whether an import leads into a copy of the SDK or of a schema library.
func (t *tracer) entersLibrary(from, to string) bool {
	inLibrary := func(name string) bool {
		return t.isForeign(name) && slices.ContainsFunc(strings.Split(path.Dir(name), "/"), source.IsLibrary)
	}
	return inLibrary(to) && !inLibrary(from)
}

// admit holds a file from the reserve, unless it is compiled.
func (t *tracer) admit(name string, size int64, r io.Reader) error {
	const sniffed = 512
	buffered := bufio.NewReaderSize(r, sniffed)
	head, _ := buffered.Peek(sniffed) // an error comes again on reading
	code := source.IsScript(name) || source.IsPython(name, head)
	switch {
	case !code && bytes.IndexByte(head, 0) >= 0:
		return nil
	case path.Ext(name) == ".json" && size > maxDataFile:
		return nil
	case !take(&t.reachedSize, maxReached, name, size):
		t.cut = true
		return nil
	case t.isForeign(name) && !t.entries[name]:
		return t.hold(name, size, buffered, source.Borrowed)
	}
	return t.hold(name, size, buffered, source.Own)
}
