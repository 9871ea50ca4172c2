package eval

import (
	"slices"

	"github.com/mcpassay/mcpassay/internal/analysis/toolsource/ir"
)

// decorate applies decorators for what they register. The definition keeps its identity, as wrappers try to.
func (m *machine) decorate(n *ir.Node, s *scope) value {
	definition := m.eval(n.Kid(0), s)
	for _, kid := range slices.Backward(n.Kids[1:]) {
		seen := len(m.registrations) + len(m.candidates)
		decorator := m.eval(kid, s)
		m.apply(decorator, nil, []value{definition}, s)
		if callable(decorator) && seen == len(m.registrations)+len(m.candidates) {
			m.noteOwnDecorator(kid, definition, s)
		}
	}
	return definition
}

// decoratorCall reads what Python's decorators do to a function, whichever library they are from.
func (m *machine) decoratorCall(callee *term, args []value, _ *scope) (value, bool) {
	positional, _ := splitKeywords(args)
	first := arg(positional, 0)
	switch {
	case callee.name == "wraps" && callee.called:
		return m.wrap(arg(callee.args, 0), first), true
	case callee.name == "wraps":
		return nil, true
	case callee.name == "update_wrapper":
		return m.wrap(arg(positional, 1), first), true
	case len(args) == 1 && callable(first):
		return first, true
	}
	return nil, false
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
