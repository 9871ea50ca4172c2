package eval

import (
	"slices"
	"strings"

	"github.com/mcpassay/mcpassay/internal/analysis/toolsource/ir"
)

// pythonCall recognises the calls of the Python SDK and FastMCP. It returns nil for a plain unknown.
func (m *machine) pythonCall(callee *term, args []value, s *scope) value {
	positional, keywords := splitKeywords(args)
	first := arg(positional, 0)
	switch name := callee.name; {
	case name == "tool" || name == "mcp_tool":
		return m.toolDecorator(callee, args)
	case name == "add_tool" && is[*object](first):
		m.register(first, callee.base, registered)
	case name == "add_tool":
		m.register(m.fromFunction(first, positional[min(len(positional), 1):], keywords), callee.base, registered)
	case name == "from_function" && is[*term](callee.base) && strings.HasSuffix(callee.base.(*term).name, "Tool"):
		definition := m.fromFunction(first, positional[min(len(positional), 1):], keywords)
		m.noteCandidate(definition)
		return definition
	case name == "list_tools" && callable(first):
		m.addLister(first, s)
	case name == "mount" || name == "import_server":
		m.noteMount(positional, keywords)
	case name == "wraps":
		if callee.called {
			return m.wrap(arg(callee.args, 0), first)
		}
	case name == "call_tool":
		m.skip(first)
	case name == "update_wrapper":
		return m.wrap(arg(positional, 1), first)
	case strings.Contains(name, "Server") || strings.Contains(name, "MCP"):
		m.noteServerTools(keywords, s)
	case len(positional) == 0 && slices.Contains([]string{"Tool", "MCPTool", "FunctionTool", "ToolAnnotations", "ListToolsResult"}, name):
		return m.assignAll([]value{&object{label: name}, keywords})
	case name == "ServerResult":
		return first
	case len(args) == 1 && callable(first): // some decorator
		return first
	default:
		m.noteEscape(callee, args)
	}
	return nil
}

// toolDecorator reads server.tool(function, …) and server.tool(…)(function).
func (m *machine) toolDecorator(callee *term, args []value) value {
	positional, keywords := splitKeywords(args)
	function, options := arg(positional, 0), []value(nil)
	if callee.called {
		options, keywords = splitKeywords(callee.args)
	} else if !callable(function) {
		return nil
	}
	r := registered
	if owner, ok := callee.base.(*term); ok && (owner.name == "Agent" || isOtherLibrary(owner)) {
		r = possible
	}
	m.register(m.fromFunction(function, options, keywords), callee.base, r)
	return function
}

// isOtherLibrary reports whether a term is a module, and not one of the SDK's or FastMCP's.
func isOtherLibrary(t *term) bool {
	return t.base == nil && !t.called && strings.Contains(t.name, ".") && !strings.Contains(t.name, "mcp") ||
		slices.Contains([]string{"strands", "smolagents", "claude_agent_sdk"}, t.name)
}

// fromFunction defines a tool by a function's name, docstring and signature, and by the options that override them.
func (m *machine) fromFunction(function value, options []value, keywords *object) *object {
	if f := keywords.find("fn"); f != nil {
		function = f.value
	}
	m.skip(function)
	definition := &object{label: "tool"}
	m.merge(definition, keywords)
	name := m.get(function, "__name__")
	fallbacks := []field{
		{key: "name", value: arg(options, 0)}, {key: "name", value: name},
		{key: "description", value: m.dedent(m.get(function, "__doc__"))}, {key: "description", value: arg(options, 1)},
		{key: "inputSchema", value: function},
	}
	for _, f := range fallbacks {
		if given := definition.find(f.key); given == nil || is[null](given.value) {
			definition.put(f)
		} else if f.key == "description" && unknown(sentenceIn(given.value)) && is[*text](f.value) {
			definition.set(f.key, m.either(nil, f.value))
		}
	}
	if t, ok := name.(*text); ok && is[*text](definition.own("description")) && keywords.find("description") == nil {
		// A docstring is located by its function.
		doc := *definition.find("description").value.(*text)
		doc.at = t.at
		definition.set("description", &doc)
	}
	return definition
}

// wrap gives a wrapper the name, docstring and signature of the function that it wraps.
func (m *machine) wrap(wrapped, wrapper value) value {
	if props := fieldsOf(wrapper); props != nil {
		m.merge(props, wrapped)
		for _, key := range []string{"__name__", "__doc__"} {
			props.set(key, m.get(wrapped, key))
		}
		props.set("__wrapped__", wrapped)
	}
	return wrapper
}

func (m *machine) noteServerTools(options *object, s *scope) {
	m.addLister(options.own("on_list_tools"), s)
	tools, ok := options.own("tools").(*list)
	if !ok {
		return
	}
	for _, tool := range tools.items {
		m.spend(objectCost)
		if callable(tool) {
			tool = m.fromFunction(tool, nil, &object{})
		}
		m.register(tool, nil, registered)
	}
}

// noteMount reads mount(prefix, server) and mount(server, prefix), as FastMCP has had both.
func (m *machine) noteMount(positional []value, keywords *object) {
	server, prefix := arg(positional, 0), arg(positional, 1)
	if is[*text](server) {
		server, prefix = prefix, server
	}
	if v, ok := m.first(keywords, "prefix", "namespace"); ok {
		prefix = v
	}
	if v, ok := m.first(keywords, "server"); ok {
		server = v
	}
	if key, ok := keyOf(prefix); ok && key != "" && server != nil {
		m.prefixes[server] = key + "_"
	}
}

// noteOwnDecorator takes the package's own @tool at its word, in case its registry cannot be followed to a server.
func (m *machine) noteOwnDecorator(n *ir.Node, function value, s *scope) {
	callee := n
	if n.Is(ir.Call) {
		callee = n.Kid(0)
	}
	if callee.Is(ir.Member) {
		callee = callee.Kid(1)
	}
	if callee == nil || !slices.Contains([]string{"tool", "register_tool", "mcp_tool"}, callee.Text) {
		return
	}
	var args []value
	if n.Is(ir.Call) {
		args = m.arguments(n, s)
	}
	options, keywords := splitKeywords(args)
	m.register(m.fromFunction(function, options, keywords), nil, possible)
}
