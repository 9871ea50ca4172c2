package source

import (
	"path"
	"slices"
	"strings"
)

// ResolveScript returns the file that a JavaScript import means, or "" for another package.
func ResolveScript(spec, from string, exists func(string) bool) string {
	var bases []string
	switch {
	case strings.HasPrefix(spec, "."):
		bases = []string{path.Join(path.Dir(from), spec)}
	case strings.HasPrefix(spec, "@/"), strings.HasPrefix(spec, "~/"):
		top, _, _ := strings.Cut(from, "/")
		bases = []string{path.Join(top, spec[2:]), spec[2:]}
	}
	for _, base := range bases {
		if ending := path.Ext(base); ending != ".md" && ending != ".txt" && ending != ".py" && exists(base) {
			return base
		}
		for _, stem := range []string{base, path.Join(base, "index"), strings.TrimSuffix(base, path.Ext(base))} {
			for _, ending := range scriptEndings {
				if exists(stem + ending) {
					return stem + ending
				}
			}
		}
	}
	return ""
}

// ResolvePython returns the file that a Python import means, or "" for another package.
func ResolvePython(spec, from string, exists func(string) bool) string {
	module := func(stem string) string {
		for _, name := range []string{stem + ".py", path.Join(stem, "__init__.py")} {
			if exists(name) {
				return name
			}
		}
		return ""
	}
	dotted := strings.TrimLeft(spec, ".")
	relative := strings.ReplaceAll(dotted, ".", "/")
	if ups := len(spec) - len(dotted); ups > 0 {
		return module(path.Join(from, strings.Repeat("../", ups), relative))
	}
	// A package's own module named like the SDK or a standard one is not what an absolute import means.
	if top, _, _ := strings.Cut(dotted, "."); top == "" || IsLibrary(top) {
		return ""
	}
	for dir := path.Dir(from); ; dir = path.Dir(dir) {
		if name := module(path.Join(dir, relative)); name != "" && name != from {
			return name
		}
		if dir == "." {
			return module(path.Join("src", relative))
		}
	}
}

// IsLibrary reports whether a name is that of a library whose calls say more when its code is not followed.
func IsLibrary(name string) bool {
	return slices.Contains([]string{"mcp", "fastmcp", "typing", "json", "functools", "inspect", "pydantic", "zod"}, name)
}
