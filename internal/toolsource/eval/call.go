package eval

import (
	"slices"

	"github.com/mcpassay/mcpassay/internal/toolsource/ir"
)

func (m *machine) call(n *ir.Node, s *scope) value {
	target := n.Kid(0)
	for target.Is(ir.Sequence) && len(target.Kids) == 2 && target.Kid(0).Is(ir.Number) { // (0, module.f)(…)
		target = target.Kid(1)
	}
	if target.Is(ir.Member) && !n.Has(ir.New) {
		self := m.eval(target.Kid(0), s)
		name, _ := m.key(target.Kid(1), s)
		return m.callMethod(self, name, m.arguments(n, s), s)
	}
	if target.Is(ir.Name) {
		if v, ok := m.helper(target.Text, n, s); ok {
			return v
		}
	}
	callee, args := m.eval(target, s), m.arguments(n, s)
	if c, ok := callee.(*closure); ok && n.Has(ir.New) {
		return m.construct(c, args, false)
	}
	return m.apply(callee, nil, args, s)
}

// arguments stands one unknown in for a spread of unknown length.
func (m *machine) arguments(call *ir.Node, s *scope) []value {
	args := m.list(call.Kids[1:], s)
	if args.open {
		positional, keywords := splitKeywords(args.items)
		if args.items = append(slices.Clip(positional), nil); keywords.keywords {
			args.items = append(args.items, keywords)
		}
	}
	return args.items
}

func (m *machine) callMethod(self value, name string, args []value, s *scope) value {
	if v, ok := m.method(self, name, args, s); ok {
		return v
	}
	callee := m.get(self, name)
	if !callable(callee) && !is[*term](callee) || m.isSchemaMethod(self, name, s) {
		callee = &term{name: name, base: self}
	}
	return m.apply(callee, self, args, s)
}

// apply calls any value.
func (m *machine) apply(callee, self value, args []value, s *scope) value {
	if !m.descend() {
		return nil
	}
	defer m.ascend()
	switch c := callee.(type) {
	case *bound:
		return m.apply(c.callee, c.self, m.joinArguments(c.args, args), s)
	case *term:
		return m.external(c, args, s)
	case *closure:
		if c.node.Is(ir.Class) && s.python() {
			return m.construct(c, args, false)
		}
		return m.follow(c, self, args)
	}
	return m.external(&term{}, args, s)
}

func (m *machine) joinArguments(first, more []value) []value {
	if len(first) == 0 || !m.spend(len(first)+len(more)) {
		return more
	}
	a, aKeywords := splitKeywords(first)
	b, bKeywords := splitKeywords(more)
	if !aKeywords.keywords && !bKeywords.keywords {
		return slices.Concat(a, b)
	}
	return slices.Concat(a, b, []value{m.assignAll([]value{&object{keywords: true}, aKeywords, bKeywords})})
}

// follow calls one of the package's functions. A schema passes through the bundled library that builds or converts it.
func (m *machine) follow(c *closure, self value, args []value) value {
	passed := &term{args: args, called: true, schema: true}
	if len(args) == 1 && isShape(args[0]) && !c.node.Has(ir.Hot) {
		return passed
	}
	result := m.invoke(c, self, args, false)
	if o, ok := result.(*object); isSchema(arg(args, 0)) && (ok && o.find("$schema") != nil || unknown(result) && !isSchema(result)) {
		return passed
	}
	return result
}

func (m *machine) function(n *ir.Node, s *scope) *closure {
	c := &closure{node: n, scope: s}
	m.spend(2 * objectCost)
	if s.class != nil && n.Is(ir.Func) && !n.Has(ir.Arrow) {
		c.owner = s.class
		if s.python() {
			c.scope = s.parent
		}
	}
	if m.usage[n] == nil {
		m.usage[n] = &usage{}
		if n.Has(ir.Hot) {
			m.unreached = append(m.unreached, c)
		}
	}
	return c
}

// mayEnter stops recursion, except in a bundle's module loader, which calls itself with one constant.
func mayEnter(c *closure, use *usage, args []value) bool {
	const loaderDepth = 100
	if _, constant := keyOf(arg(args, 0)); constant && len(args) == 1 {
		return c.active < loaderDepth && use.steps < 10*allowance
	}
	return c.active < 2 && use.steps < allowance
}

// invoke runs a function. When blind, its arguments are unknown rather than absent.
func (m *machine) invoke(c *closure, self value, args []value, blind bool) value {
	use := m.usage[c.node]
	if !c.node.Is(ir.Func) || !mayEnter(c, use, args) || !m.spend(3*objectCost) {
		return nil
	}
	caller, found := m.current, m.progress
	m.current, use.ran = use, true
	c.active++
	s := newFrame(c.scope.frame.module, c.scope)
	f := s.frame
	f.self, f.args, f.owner = self, args, c.owner
	if outer := c.scope.frame; c.node.Has(ir.Arrow) {
		f.self, f.args, f.owner = outer.self, outer.args, outer.owner
	}
	m.bindParams(c, args, blind, s)
	if m.exec(c.node.Kid(1), s) != returns && !f.returned {
		m.give(null{}, f)
	}
	c.active--
	m.current = caller
	if m.progress > found {
		use.steps = 0
	}
	if c.node.Has(ir.Generator) {
		return &f.yields
	}
	return f.result
}

func (m *machine) bindParams(c *closure, args []value, blind bool, s *scope) {
	params := c.node.Kid(0).Kids
	if !s.python() {
		m.assignItems(params, &list{items: args, open: blind}, ir.Let, s)
		return
	}
	args, keywords := splitKeywords(args)
	if c.owner != nil && !c.node.Has(ir.Static) {
		if is[*closure](s.frame.self) && !c.node.Has(ir.ClassMethod) && len(args) > 0 { // Base.method(self, …)
			s.frame.self, args = args[0], args[1:]
		}
		args = append([]value{s.frame.self}, args...)
	}
	taken := map[string]bool{}
	for _, param := range params {
		var v value
		name := param.Kid(0).Text
		switch given := keywords.find(name); {
		case param.Has(ir.Rest):
			v, args = &list{items: slices.Clip(args), open: blind}, nil
		case param.Has(ir.Keywords):
			v = unless(blind, m.without(keywords, taken))
		case len(args) > 0:
			v, args = args[0], args[1:]
		case given != nil:
			v, taken[name] = given.value, true
		case blind || keywords.open:
			v = m.orDefault(nil, param.Kid(1), s)
		default:
			v = m.eval(param.Kid(1), s)
		}
		m.assign(param.Kid(0), v, ir.Let, s)
	}
}

// decorate applies decorators for what they register. The definition keeps its identity, as wrappers try to.
func (m *machine) decorate(n *ir.Node, s *scope) value {
	definition := m.eval(n.Kid(0), s)
	for _, kid := range slices.Backward(n.Kids[1:]) {
		m.apply(m.eval(kid, s), nil, []value{definition}, s)
	}
	return definition
}
