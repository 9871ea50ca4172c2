package eval

import (
	"bytes"
	"path"
	"slices"
	"strings"

	"github.com/mcpassay/mcpassay/internal/analysis/toolsource/ir"
	"github.com/mcpassay/mcpassay/internal/analysis/toolsource/js"
	"github.com/mcpassay/mcpassay/internal/analysis/toolsource/python"
	"github.com/mcpassay/mcpassay/internal/analysis/toolsource/source"
)

type module struct {
	path             string
	python, borrowed bool
	scope            *scope
	exports          *object
	// holder is CommonJS's "module", whose exports may be replaced.
	holder *object
}

func containsAny(src []byte, words ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return bytes.Contains(src, []byte(word)) })
}

// speaksOfTools decides whether a file is read for its own sake, and not only when a value is needed from it.
func speaksOfTools(name string, src []byte) bool {
	const large = 200 << 10
	switch ending := path.Ext(name); {
	case ending == ".json":
		return containsAny(src, `"inputSchema"`) && containsAny(src, `"description"`) && strings.Contains(strings.ToLower(path.Base(name)), "tool")
	case ending == ".md", ending == ".txt":
		return false
	case len(src) > large && containsAny(src, "document.createElement") && !containsAny(src, "stdin", "Stdio", "createServer", ".listen("):
		return false // a web page's bundle
	case containsAny(src, toolSigns...), containsAny(src, listSigns...):
		return true
	case len(src) > large:
		return containsAny(src, serverSigns...) || containsAny(src, "modelcontextprotocol")
	}
	return containsAny(src, "tool", "Tool", "TOOL") || containsAny(src, serverSigns...) ||
		strings.Contains(strings.ToLower(name), "tool") && containsAny(src, "description")
}

// seeds returns the files to start from, small before large so that one huge file cannot use up the budget for the rest.
func (m *machine) seeds() []string {
	const large = 500 << 10
	var small, big, borrowed []string
	for _, name := range m.paths {
		stem := strings.TrimSuffix(name, path.Ext(name))
		switch file := m.files[name]; {
		case !speaksOfTools(name, file.Text) && file.Role != source.Borrowing:
		case file.Role == source.Aside:
			m.eager[name] = true
		case path.Ext(name) == ".cjs" && (speaksOfTools(stem+".js", m.files[stem+".js"].Text) || speaksOfTools(stem+".mjs", m.files[stem+".mjs"].Text)):
			// the same code in a second format
		case file.Role == source.Borrowed:
			borrowed = append(borrowed, name)
		case len(file.Text) > large:
			big = append(big, name)
		default:
			small = append(small, name)
		}
	}
	for _, name := range small {
		m.eager[name] = true
	}
	return slices.Concat(small, big, borrowed)
}

func (m *machine) parse(name string) (*ir.Node, error) {
	src := m.files[name].Text
	switch ending := path.Ext(name); {
	case source.IsPython(name, src):
		return python.Parse(src, &m.parsing)
	case ending == ".json":
		return js.ParseJSON(src, &m.parsing)
	case source.IsTypeScript(name):
		return js.ParseTypeScript(src, ending == ".tsx", &m.parsing)
	}
	return js.Parse(src, &m.parsing)
}

// load runs a module once, and returns its exports.
func (m *machine) load(name string) value {
	mod := m.modules[name]
	if mod == nil {
		m.spend(20 * objectCost)
		mod = newModule(name, m.files[name])
		m.modules[name] = mod
		m.run(mod)
	}
	return mod.holder.find("exports").value
}

func newModule(name string, file source.File) *module {
	mod := &module{path: name, python: source.IsPython(name, file.Text), borrowed: file.Role == source.Borrowed, holder: &object{open: true}}
	mod.scope = newFrame(mod, nil)
	mod.exports = &mod.scope.vars
	if !mod.python {
		mod.exports = &object{}
		mod.scope.vars.set("module", mod.holder)
		mod.scope.vars.set("exports", mod.exports)
	}
	mod.exports.module = mod
	mod.holder.set("exports", mod.exports)
	return mod
}

func (m *machine) run(mod *module) {
	file, exists := m.files[mod.path]
	if !exists { // a Python package without __init__.py
		return
	}
	tree, err := m.parse(mod.path)
	if err != nil {
		// JSX and the like are no server code, so only a file with a clear sign counts as a loss.
		m.cut = m.cut || m.parsing.Left < 0 || containsAny(file.Text, toolSigns...)
		m.strayHints = m.strayHints || containsAny(file.Text, hintWords...)
	}
	m.noteHints(tree)
	caller, dead := m.current, m.dead
	m.current, m.dead = &usage{hot: true}, 0
	m.exec(tree, mod.scope)
	m.current, m.dead = caller, dead
	if mod.exports.find("description") != nil { // a module for each tool
		m.noteCandidate(mod.exports)
	}
}

// imported returns a module's exports, or a term for another package. With onlyEager, it loads seeds alone.
func (m *machine) imported(spec string, from *module, onlyEager bool) value {
	name, resolved := m.resolved[specifier{from.path, spec}]
	if !resolved {
		m.spend(2 * objectCost)
		name = m.resolve(spec, from)
		m.resolved[specifier{from.path, spec}] = name
	}
	switch {
	case name == "":
		return &term{name: spec}
	case onlyEager && !m.eager[name]:
		return nil
	}
	return m.load(name)
}

type specifier struct{ from, spec string }

func (m *machine) resolve(spec string, from *module) string {
	if !from.python {
		return source.ResolveScript(spec, from.path, m.exists)
	}
	return source.ResolvePython(spec, from.path, m.exists)
}

// exists also gives a folder an __init__.py, since a Python package needs none.
func (m *machine) exists(name string) bool {
	m.spend(2 + len(name)/bytesPerStep)
	if folder, ok := strings.CutSuffix(name, "__init__.py"); ok {
		i, _ := slices.BinarySearch(m.paths, folder)
		return i < len(m.paths) && strings.HasPrefix(m.paths[i], folder)
	}
	_, ok := m.files[name]
	return ok
}

func (m *machine) submodule(parent *module, name string) value {
	if path.Base(parent.path) != "__init__.py" || strings.ContainsAny(name, "./") {
		return nil
	}
	v := m.imported("."+name, parent, false)
	return unless(unknown(v), v)
}
