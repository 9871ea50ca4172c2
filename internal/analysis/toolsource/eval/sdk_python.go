package eval

import (
	"slices"
	"strings"
)

var (
	pythonSigns = []string{"add_tool"}
	// protocolTypes are made from keywords, and stand for an object of them.
	protocolTypes = []string{"Tool", "FunctionTool", "ToolAnnotations", "ListToolsResult"}
)

// pythonSDKCall reads the official Python SDK, and so all that FastMCP shares with it.
func (m *machine) pythonSDKCall(callee *term, args []value, s *scope) (value, bool) {
	positional, keywords := splitKeywords(args)
	first := arg(positional, 0)
	switch name := callee.name; {
	case name == "tool":
		return m.toolDecorator(callee, args), true
	case name == "add_tool" && is[*object](first):
		m.register(first, callee.base, registered)
	case name == "add_tool":
		m.register(m.fromFunction(first, rest(positional), keywords), callee.base, registered)
	case name == "from_function" && is[*term](callee.base) && strings.HasSuffix(callee.base.(*term).name, "Tool"):
		definition := m.fromFunction(first, rest(positional), keywords)
		m.noteCandidate(definition)
		return definition, true
	case name == "list_tools" && callable(first):
		m.addLister(first, s)
	case name == "call_tool":
		m.skip(first)
	case isServer(name):
		m.noteServerTools(keywords, s)
	case len(positional) == 0 && slices.Contains(protocolTypes, name):
		return m.assignAll([]value{&object{label: name}, keywords}), true
	default:
		return nil, false
	}
	return nil, true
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
	if isAgentLibrary(callee.base) {
		r = possible
	}
	m.register(m.fromFunction(function, options, keywords), callee.base, r)
	return function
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
