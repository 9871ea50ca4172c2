package eval

import (
	"slices"
	"strings"

	"github.com/mcpassay/mcpassay/internal/analysis/toolsource/ir"
)

// findings is what the evaluation has seen of tools.
type findings struct {
	registrations []registration
	// candidates are objects that may define a tool, whether or not they were seen to be registered.
	candidates []*object
	listers    []lister
	drafts     []draft
	// prefixes holds the name prefix of each Python server that is mounted on another.
	prefixes map[value]string
	// others holds the names and descriptions given to prompts and resources.
	others       map[string]bool
	instructions string
	// progress counts the distinct names found, which earns a function more steps.
	progress int
	names    map[string]bool
	// incomplete is set when a registration's tool could not be worked out.
	incomplete bool
	// hints holds each place where a hint is written, and whether it was traced to a tool.
	hints      map[*ir.Node]bool
	strayHints bool
}

type registration struct {
	definition *object
	server     value
	rank       rank
}

// A lister is a handler of tools/list, which is asked last, when its registry is full.
type lister struct {
	handler value
	scope   *scope
}

func newFindings() findings {
	return findings{prefixes: map[value]string{}, others: map[string]bool{}, names: map[string]bool{}, hints: map[*ir.Node]bool{}}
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
	recognise := m.scriptCall
	if s.python() {
		recognise = m.pythonCall
	}
	if v := recognise(callee, args, s); v != nil {
		return v
	}
	result := &term{name: callee.name, base: callee.base, args: args, called: true}
	if callee.called {
		result.base = callee
	}
	first := arg(args, 0)
	result.schema = callee.schema || callee.name == "describe" || isSchema(first) || isShape(first) ||
		slices.Contains(schemaMethods, callee.name) && !is[*text](first)
	return result
}

func (m *machine) scriptCall(callee *term, args []value, s *scope) value {
	first, isObject := arg(args, 0).(*object)
	switch name := callee.name; {
	case name == "setRequestHandler":
		if kind := requestKind(arg(args, 0)); kind == "" || strings.Contains(kind, "listtools") || kind == "tools/list" {
			m.addLister(arg(args, len(args)-1), s)
		}
		m.skip(arg(args, len(args)-1))
	case name == "update" && isObject && first.find("annotations") != nil:
		m.strayHints = true
	case name == "addTools":
		m.registerAll(arg(args, 0), registered)
	case name == "addTool" && len(args) == 1:
		m.register(args[0], nil, registered)
	case isObject && len(args) <= 2 && strings.HasSuffix(strings.ToLower(name), "tool") && name != "callTool":
		// Another package's defineTool({…}) or the like, which may add annotations.
		first.label, first.open = name, true
		m.noteCandidate(first)
		return first
	case name == "tool" && len(args) > 1, slices.Contains([]string{"registerTool", "registerToolTask", "registerAppTool", "addTool"}, name):
		m.register(m.fromArguments(name, args), nil, registered)
		m.skip(arg(args, len(args)-1))
	default:
		m.noteEscape(callee, args)
	}
	return nil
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

func (m *machine) addLister(handler value, s *scope) {
	if callable(handler) {
		m.listers = append(m.listers, lister{handler, s})
	}
}

func (m *machine) askForLists() {
	for _, l := range m.listers {
		result := m.apply(l.handler, nil, []value{nil, nil}, l.scope)
		if o, ok := result.(*object); ok {
			var lists bool
			if result, lists = m.first(o, "tools"); !lists {
				continue
			}
		}
		if tools, ok := result.(*list); !ok || len(tools.items) == 0 {
			m.incomplete = true
		}
		m.registerAll(result, registered)
	}
}

func (m *machine) registerAll(definitions value, r rank) {
	for _, definition := range m.items(definitions).withUnknown() {
		m.spend(1)
		m.register(definition, nil, r)
	}
}

func (m *machine) register(definition, server value, r rank) {
	o, ok := definition.(*object)
	if !ok || m.givenName(o) == nil {
		m.incomplete = true
		return
	}
	if m.dead > 0 {
		r = min(r, optional)
	}
	m.registrations = append(m.registrations, registration{o, server, r})
	m.noteName(m.givenName(o))
}

func (m *machine) noteName(v value) {
	if t, ok := v.(*text); ok && len(t.s) <= longestName && !m.names[t.s] {
		m.names[t.s] = true
		m.progress++
	}
}

// fromArguments reads tool(name, description?, shape?, annotations?, callback) and registerTool(name, config, callback).
func (m *machine) fromArguments(method string, args []value) *object {
	if method == "registerAppTool" && len(args) > 0 {
		args = args[1:]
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

func looksLikeAnnotations(o *object) bool {
	return len(o.fields) > 0 && len(o.fields) <= 2*smallObject && slices.ContainsFunc(o.fields, func(f field) bool {
		return strings.HasSuffix(f.key, "Hint") && !isSchema(f.value) || f.key == "title" && is[*text](f.value)
	})
}

// noteLiteral looks at an object as it is written.
func (m *machine) noteLiteral(o *object) {
	name := o.find("name")
	if name != nil && o.find("inputSchema") != nil || o.find("description") != nil && len(o.fields) > 2 {
		m.noteCandidate(o)
	}
	if o.find("capabilities") != nil || o.find("serverInfo") != nil {
		m.noteInstructions(o.own("instructions"))
	}
	for _, f := range o.fields {
		if inner, ok := f.value.(*object); ok && name == nil && inner.key == nil && inner.find("description") != nil {
			inner.key = &text{s: f.key, at: f.at}
		}
	}
}

func (o *object) own(key string) value {
	if f := o.find(key); f != nil {
		return f.value
	}
	return nil
}

func (m *machine) noteCandidate(o *object) {
	m.candidates = append(m.candidates, o)
	m.noteName(o.own("name"))
}

// noteServer takes the instructions from a server's constructor.
func (m *machine) noteServer(callee *term, args []value) {
	if !strings.Contains(callee.name, "Server") && !strings.Contains(callee.name, "MCP") {
		return
	}
	for _, v := range args[:min(len(args), 3)] {
		if options, ok := v.(*object); ok {
			m.noteInstructions(options.own("instructions"))
		}
	}
	if callee.name == "FastMCP" {
		m.noteInstructions(arg(args, 1))
	}
}

// noteInstructions keeps the longest, as a package may build several servers.
func (m *machine) noteInstructions(v value) {
	if t, ok := v.(*text); ok && len(t.s) > len(m.instructions) && t.s != ellipsis {
		m.instructions = t.s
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
