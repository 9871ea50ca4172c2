package source

import (
	"bytes"
	"iter"
	"path"
	"strings"
)

const longestImport = 300

// Imports finds, without parsing, what a file may import or, if it is a shell script, run.
func Imports(name string, text []byte) iter.Seq[string] {
	return func(yield func(string) bool) {
		switch {
		case IsPython(name, text):
			pythonImports(text, yield)
		case IsShell(name, text):
			shellPaths(text, yield)
		case path.Ext(name) != ".json":
			scriptImports(text, yield)
		}
	}
}

func scriptImports(text []byte, yield func(string) bool) {
	for _, keyword := range []string{"from", "import", "require"} {
		for _, rest, found := bytes.Cut(text, []byte(keyword)); found; _, rest, found = bytes.Cut(rest, []byte(keyword)) {
			quoted := bytes.TrimLeft(rest[:min(len(rest), longestImport)], "( \t\n")
			if len(quoted) == 0 || strings.IndexByte("'\"`", quoted[0]) < 0 {
				continue
			}
			if spec, _, closed := bytes.Cut(quoted[1:], quoted[:1]); closed && !yield(string(spec)) {
				return
			}
		}
	}
}

// pythonImports takes each imported name for a module too.
func pythonImports(text []byte, yield func(string) bool) {
	from, continued := "", false
	for line := range bytes.Lines(text) {
		line, _, _ = bytes.Cut(bytes.TrimSpace(line), []byte("#"))
		if !continued && !bytes.HasPrefix(line, []byte("from ")) && !bytes.HasPrefix(line, []byte("import ")) {
			continue
		}
		previous := ""
		for word := range strings.FieldsFuncSeq(string(line), func(r rune) bool { return strings.ContainsRune(" \t,();*\\", r) }) {
			spec := word
			switch {
			case len(word) > longestImport, word == "from", word == "import", word == "as", previous == "as":
				spec = ""
			case previous == "from":
				from = word
			case from != "":
				spec = strings.TrimSuffix(from, ".") + "." + word
			}
			if previous = word; spec != "" && !yield(spec) {
				return
			}
		}
		if continued = (continued || bytes.Contains(line, []byte("("))) && !bytes.Contains(line, []byte(")")); !continued {
			from = ""
		}
	}
}

// shellPaths takes the variable or command that a path starts with for the script's folder.
func shellPaths(text []byte, yield func(string) bool) {
	for word := range strings.FieldsFuncSeq(string(text), func(r rune) bool { return strings.ContainsRune(" \t\n\"')}", r) }) {
		if strings.HasPrefix(word, "$") {
			_, word, _ = strings.Cut(word, "/")
		}
		if len(word) <= longestImport && (IsScript(word) || path.Ext(word) == ".py") && !yield("./"+word) {
			return
		}
	}
}
