package eval

// fastMCPCall reads what the FastMCP of PyPI adds to the official SDK.
func (m *machine) fastMCPCall(callee *term, args []value, s *scope) (value, bool) {
	positional, keywords := splitKeywords(args)
	switch callee.name {
	case "FastMCP":
		m.noteInstructions(arg(positional, 1))
		m.noteServerTools(keywords, s)
	case "mcp_tool":
		return m.toolDecorator(callee, args), true
	case "mount", "import_server":
		m.noteMount(positional, keywords)
	default:
		return nil, false
	}
	return nil, true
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
