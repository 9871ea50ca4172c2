package eval

import (
	"slices"
	"strings"
)

var (
	typeScriptSigns = []string{"registerTool"}
	// registerMethods take a name first. Servers that wrap the SDK often call theirs addTool.
	registerMethods = []string{"registerTool", "registerToolTask", "registerAppTool", "addTool"}
)

// typeScriptSDKCall reads the official TypeScript SDK.
func (m *machine) typeScriptSDKCall(callee *term, args []value, s *scope) (value, bool) {
	first, isObject := arg(args, 0).(*object)
	last := arg(args, len(args)-1)
	switch name := callee.name; {
	case name == "setRequestHandler":
		if kind := requestKind(arg(args, 0)); kind == "" || strings.Contains(kind, "listtools") || kind == "tools/list" {
			m.addLister(last, s)
		}
		m.skip(last)
	case name == "update" && isObject && first.find("annotations") != nil:
		m.strayHints = true
	case name == "tool" && len(args) > 1, slices.Contains(registerMethods, name):
		m.register(m.fromArguments(name, args), nil, registered)
		m.skip(last)
	default:
		return nil, false
	}
	return nil, true
}

// requestKind names the request that a handler is for, in lower case, or is empty when minifying has hidden it.
func requestKind(schema value) string {
	switch v := schema.(type) {
	case *text:
		return v.s[:min(len(v.s), longestKey)]
	case *term:
		if strings.Contains(v.name, "Request") {
			return strings.ToLower(v.name)
		}
	}
	return ""
}

// fromArguments reads tool(name, description?, shape?, annotations?, callback) and registerTool(name, config, callback).
func (m *machine) fromArguments(method string, args []value) *object {
	if method == "registerAppTool" {
		args = rest(args)
	}
	definition := &object{}
	middle := args[min(len(args), 1):max(len(args)-1, min(len(args), 1))]
	if len(args) == 2 && is[*object](args[1]) {
		middle = args[1:]
	}
	if first := arg(middle, 0); method != "tool" && !is[*text](first) {
		m.merge(definition, first)
		middle = nil
	} else if is[*text](first) || unknown(first) && !isSchema(first) && len(middle) > 1 {
		definition.set("description", first)
		middle = middle[1:]
	}
	for i, v := range middle {
		switch o, isObject := v.(*object); {
		case isObject && is[*text](m.get(o, "description")):
			m.merge(definition, o)
		case i > 0 || isObject && looksLikeAnnotations(o):
			definition.set("annotations", v)
		default:
			definition.set("inputSchema", v)
			definition.open = unknown(v) && !isSchema(v) // the SDK takes annotations here too
		}
	}
	definition.set("name", arg(args, 0))
	return definition
}
