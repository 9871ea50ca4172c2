package eval

var fastMCPScriptSigns = []string{"addTool"}

// fastMCPScriptCall reads the FastMCP of npm, whose tools are objects.
func (m *machine) fastMCPScriptCall(callee *term, args []value, _ *scope) (value, bool) {
	switch {
	case callee.name == "addTools":
		m.registerAll(arg(args, 0), registered)
	case callee.name == "addTool" && len(args) == 1:
		m.register(args[0], nil, registered)
	default:
		return nil, false
	}
	return nil, true
}
