package toolsource

import (
	"encoding/json"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/mcpassay/mcpassay/internal/analysis/toolsource/source"
)

const maxEntryPoints = 200

// pythonEntry matches a command's line in entry_points.txt or pyproject.toml.
var pythonEntry = regexp.MustCompile(`(?m)^[ \t]*["']?[\w.-]+["']?[ \t]*=[ \t]*["']?([\w.]{1,300}):[\w.]+`)

// namesEntries reports whether a file may say where a package starts.
func namesEntries(name string) bool {
	folder, base := path.Split(name)
	return name == "package.json" || name == manifestName || name == "pyproject.toml" ||
		base == "entry_points.txt" && strings.HasSuffix(folder, "-info/") && strings.Count(name, "/") <= 2
}

// entryPoints returns the files that run when the package is started.
func (p *project) entryPoints(exists func(string) bool) []string {
	var entries []string
	for _, name := range p.declaredPaths() {
		if name = path.Join(".", name); path.Ext(name) != ".py" {
			name = source.ResolveScript("./"+name, "", exists)
		}
		entries = append(entries, name)
	}
	for _, name := range slices.Sorted(maps.Keys(p.files)) {
		switch {
		case path.Base(name) == "__main__.py" && p.files[name].Role == source.Own:
			entries = append(entries, name)
		case namesEntries(name) && len(entries) < maxEntryPoints:
			for _, match := range pythonEntry.FindAllSubmatch(p.files[name].Text, maxEntryPoints) {
				entries = append(entries, source.ResolvePython(string(match[1]), "", exists))
			}
		}
	}
	return slices.DeleteFunc(append(entries, p.programs...), func(name string) bool { return name == "" || !exists(name) })
}

// declaredPaths returns what package.json and a bundle's manifest start. A field of the wrong type is passed over.
func (p *project) declaredPaths() []string {
	var npm struct {
		Main         string
		Bin, Exports json.RawMessage
	}
	var bundle struct {
		Server struct {
			Entry  string                  `json:"entry_point"`
			Config struct{ Args []string } `json:"mcp_config"`
		}
	}
	_ = json.Unmarshal(p.files["package.json"].Text, &npm)
	_ = json.Unmarshal(p.files[manifestName].Text, &bundle)
	paths := slices.Concat([]string{npm.Main}, targets(npm.Bin, false, 0), targets(npm.Exports, true, 0))
	if bundle.Server.Entry != "" {
		paths = append(paths, bundle.Server.Entry)
	}
	for _, arg := range bundle.Server.Config.Args {
		if inside, ok := strings.CutPrefix(arg, "${__dirname}"); ok {
			paths = append(paths, inside)
		}
	}
	return paths[:min(len(paths), maxEntryPoints)]
}

// targets returns the paths in a bin or exports field. Exported subpaths are a library's, and start nothing.
func targets(field json.RawMessage, exports bool, depth int) []string {
	const deepest = 4
	var one string
	var many map[string]json.RawMessage
	if json.Unmarshal(field, &one) == nil {
		return []string{one}
	} else if depth == deepest || json.Unmarshal(field, &many) != nil {
		return nil
	}
	var paths []string
	for _, key := range slices.Sorted(maps.Keys(many)) {
		if !exports || !strings.HasPrefix(key, "./") {
			paths = append(paths, targets(many[key], exports, depth+1)...)
		}
	}
	return paths
}
