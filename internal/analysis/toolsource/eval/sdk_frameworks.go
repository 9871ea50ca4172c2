package eval

import (
	"slices"
	"strings"
)

// frameworkCall reads another package's defineTool({…}) or the like, which may add annotations.
func (m *machine) frameworkCall(callee *term, args []value, _ *scope) (value, bool) {
	definition, isObject := arg(args, 0).(*object)
	if !isObject || len(args) > 2 || !strings.HasSuffix(strings.ToLower(callee.name), "tool") || callee.name == "callTool" {
		return nil, false
	}
	definition.label, definition.open = callee.name, true
	m.noteCandidate(definition)
	return definition, true
}

// mastraName returns the name of a tool that Mastra made, which calls it an id.
func mastraName(o *object) value { return unless(o.label != "createTool", o.own("id")) }

// isAgentLibrary reports whether the owner of a Python tool decorator is an agent, or a module that is no MCP SDK's.
func isAgentLibrary(owner value) bool {
	t, ok := owner.(*term)
	return ok && (t.base == nil && !t.called && strings.Contains(t.name, ".") && !strings.Contains(t.name, "mcp") ||
		slices.Contains([]string{"Agent", "strands", "smolagents", "claude_agent_sdk"}, t.name))
}
