package eval

import (
	"bytes"
	"path"
	"slices"
	"strings"

	"github.com/mcpassay/mcpassay/internal/analysis/toolsource/ir"
	"github.com/mcpassay/mcpassay/internal/analysis/toolsource/js"
	"github.com/mcpassay/mcpassay/internal/analysis/toolsource/python"
)

type module struct {
	path    string
	python  bool
	scope   *scope
	exports *object
	// holder is CommonJS's "module", whose exports may be replaced.
	holder *object
}

var scriptEndings = []string{".js", ".mjs", ".cjs", ".jsx", ".ts", ".mts", ".cts", ".tsx"}

// IsScript reports whether a path names JavaScript or TypeScript.
func IsScript(name string) bool { return slices.Contains(scriptEndings, path.Ext(name)) }

// IsTypeScript reports whether a path names TypeScript, which only trusted files may be.
func IsTypeScript(name string) bool { return IsScript(name) && strings.Contains(path.Ext(name), "t") }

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
	case containsAny(src, "inputSchema", "registerTool", "addTool", ".tool(", "add_tool", "tools/list", "ListTools", "list_tools", "destructiveHint"):
		return true
	case len(src) > large:
		return containsAny(src, "McpServer", "FastMCP", "modelcontextprotocol")
	}
	return containsAny(src, "tool", "Tool", "TOOL", "McpServer", "FastMCP") ||
		strings.Contains(strings.ToLower(name), "tool") && containsAny(src, "description")
}

// seeds returns the files to start from, small before large so that one huge file cannot use up the budget for the rest.
func (m *machine) seeds(aside func(string) bool) []string {
	const large = 500 << 10
	var small, big []string
	for _, name := range m.paths {
		stem := strings.TrimSuffix(name, path.Ext(name))
		switch src := m.files[name]; {
		case !speaksOfTools(name, src):
		case aside(name):
			m.eager[name] = true
		case path.Ext(name) == ".cjs" && (speaksOfTools(stem+".js", m.files[stem+".js"]) || speaksOfTools(stem+".mjs", m.files[stem+".mjs"])):
			// the same code in a second format
		case len(src) > large:
			big = append(big, name)
		default:
			small = append(small, name)
		}
	}
	for _, name := range small {
		m.eager[name] = true
	}
	return append(small, big...)
}

func (m *machine) parse(name string) (*ir.Node, error) {
	src := m.files[name]
	switch ending := path.Ext(name); {
	case ending == ".py":
		return python.Parse(src, &m.parseLeft)
	case ending == ".json":
		return js.ParseJSON(src, &m.parseLeft)
	case IsTypeScript(name):
		return js.ParseTypeScript(src, ending == ".tsx", &m.parseLeft)
	}
	return js.Parse(src, &m.parseLeft)
}

// load runs a module once, and returns its exports.
func (m *machine) load(name string) value {
	mod := m.modules[name]
	if mod == nil {
		mod = newModule(name)
		m.modules[name] = mod
		m.run(mod)
	}
	return mod.holder.find("exports").value
}

func newModule(name string) *module {
	mod := &module{path: name, python: path.Ext(name) == ".py", holder: &object{open: true}}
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
	src, exists := m.files[mod.path]
	if !exists { // a Python package without __init__.py
		return
	}
	tree, err := m.parse(mod.path)
	if err != nil {
		// JSX and the like are no server code, so only a file with a clear sign counts as a loss.
		m.cut = m.cut || m.parseLeft <= 0 || containsAny(src, "inputSchema", "registerTool", "addTool", ".tool(", "add_tool")
		m.strayHints = m.strayHints || containsAny(src, hintWords...)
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
		m.spend(10 * objectCost)
		if name = m.resolveScript(spec, from.path); from.python {
			name = m.resolvePython(spec, from.path)
		}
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

func (m *machine) resolveScript(spec, from string) string {
	bases := []string{path.Join(path.Dir(from), spec)}
	if !strings.HasPrefix(spec, ".") {
		if !strings.HasPrefix(spec, "@/") && !strings.HasPrefix(spec, "~/") {
			return ""
		}
		top, _, _ := strings.Cut(from, "/")
		bases = []string{path.Join(top, spec[2:]), spec[2:]}
	}
	for _, base := range bases {
		if _, ok := m.files[base]; ok && (IsScript(base) || path.Ext(base) == ".json") {
			return base
		}
		for _, stem := range []string{base, path.Join(base, "index"), strings.TrimSuffix(base, path.Ext(base))} {
			for _, ending := range scriptEndings {
				if _, ok := m.files[stem+ending]; ok {
					return stem + ending
				}
			}
		}
	}
	return ""
}

func (m *machine) resolvePython(spec, from string) string {
	dotted := strings.TrimLeft(spec, ".")
	relative := strings.ReplaceAll(dotted, ".", "/")
	if ups := len(spec) - len(dotted); ups > 0 {
		return m.pythonModule(path.Join(from, strings.Repeat("../", ups), relative))
	}
	// A package's own module named like the SDK or a standard one is not what an absolute import means.
	top, _, _ := strings.Cut(dotted, ".")
	if slices.Contains([]string{"", "mcp", "fastmcp", "typing", "json", "functools", "inspect", "pydantic"}, top) {
		return ""
	}
	for dir := path.Dir(from); m.spend(objectCost); dir = path.Dir(dir) {
		if name := m.pythonModule(path.Join(dir, relative)); name != "" && name != from {
			return name
		}
		if dir == "." {
			break
		}
	}
	return m.pythonModule(path.Join("src", relative))
}

func (m *machine) pythonModule(stem string) string {
	if _, ok := m.files[stem+".py"]; ok {
		return stem + ".py"
	}
	i, _ := slices.BinarySearch(m.paths, stem+"/")
	if stem == "." || i < len(m.paths) && strings.HasPrefix(m.paths[i], stem+"/") {
		return path.Join(stem, "__init__.py")
	}
	return ""
}

func (m *machine) submodule(parent *module, name string) value {
	if path.Base(parent.path) != "__init__.py" || strings.ContainsAny(name, "./") {
		return nil
	}
	v := m.imported("."+name, parent, false)
	return unless(unknown(v), v)
}
