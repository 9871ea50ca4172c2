package eval

import (
	"slices"
	"strings"
)

// A reader reads the calls into one library, and each sdk_*.go has one. It reports whether a call is one that
// it knows, and gives its value, or nil to leave that unknown.
type reader func(m *machine, callee *term, args []value, s *scope) (value, bool)

var (
	// toolSigns are words that show source to define tools, and listSigns to list or annotate them.
	toolSigns = slices.Concat([]string{"inputSchema", ".tool("}, typeScriptSigns, fastMCPScriptSigns, pythonSigns)
	listSigns = []string{"tools/list", "ListTools", "list_tools", "destructiveHint"}
	// serverSigns are the classes of servers.
	serverSigns = []string{"McpServer", "FastMCP"}
)

// readers returns those of a language. The first that knows a call has it.
func readers(python bool) [3]reader {
	if python {
		return [...]reader{(*machine).fastMCPCall, (*machine).pythonSDKCall, (*machine).decoratorCall}
	}
	return [...]reader{(*machine).fastMCPScriptCall, (*machine).frameworkCall, (*machine).typeScriptSDKCall}
}

// external stands in for a call to code outside the package.
func (m *machine) external(callee *term, args []value, s *scope) value {
	m.spend(objectCost + len(args))
	if !callee.called {
		if v, ok := m.library(callee, args, s); ok {
			return v
		}
	}
	m.noteServer(callee, args)
	m.noteOthers(callee.name, args)
	if v := m.sdkCall(callee, args, s); v != nil {
		return v
	}
	result := &term{name: callee.name, base: callee.base, args: args, called: true, schema: makesSchema(callee, arg(args, 0))}
	if callee.called {
		result.base = callee
	}
	return result
}

func (m *machine) sdkCall(callee *term, args []value, s *scope) value {
	for _, read := range readers(s.python()) {
		if v, known := read(m, callee, args, s); known {
			return v
		}
	}
	m.noteEscape(callee, args)
	return nil
}

func isServer(name string) bool {
	return strings.Contains(name, "Server") || strings.Contains(name, "MCP")
}

// noteServer takes the instructions from a server's constructor, where every SDK has them.
func (m *machine) noteServer(callee *term, args []value) {
	if !isServer(callee.name) {
		return
	}
	for _, v := range args[:min(len(args), 3)] {
		if options, ok := v.(*object); ok {
			m.noteInstructions(options.own("instructions"))
		}
	}
}

// noteOthers remembers what was registered as something other than a tool.
func (m *machine) noteOthers(method string, args []value) {
	for _, prefix := range []string{"register", "add", "define"} {
		method = strings.TrimPrefix(method, prefix)
	}
	if !slices.Contains([]string{"prompt", "Prompt", "resource", "Resource", "ResourceTemplate", "command", "Command"}, method) {
		return
	}
	name := arg(args, 0)
	if o, ok := name.(*object); ok {
		name = o.own("name")
	}
	if key, ok := keyOf(name); ok {
		m.others[key] = true
	}
}
