package eval

import (
	"slices"

	"github.com/mcpassay/mcpassay/internal/analysis/toolsource/ir"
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

// arguments stands two unknowns in for a spread of unknown length.
func (m *machine) arguments(call *ir.Node, s *scope) []value {
	args := m.list(call.Kids[1:], s)
	if args.open {
		positional, keywords := splitKeywords(args.items)
		if args.items = append(slices.Clip(positional), nil, nil); keywords.keywords {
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
	m.spend(len(args) / smallObject)
	switch c := callee.(type) {
	case *bound:
		return m.apply(c.callee, c.self, m.joinArguments(c.args, args), s)
	case *list:
		var result value = null{}
		for _, one := range c.items {
			result = m.either(result, m.apply(one, self, args, s))
		}
		return result
	case *term:
		if !c.called && (is[*list](c.base) || is[*text](c.base)) { // a method taken as a value, as in @tools.append
			return m.callMethod(c.base, c.name, args, s)
		}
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
	if len(first) == 0 {
		return more
	}
	m.spend(len(first) + len(more))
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
	if !isSchema(arg(args, 0)) {
		return result
	}
	o, isObject := result.(*object)
	if !informative(result) || isObject && !isShape(o) && !m.has(o, nameKeys...) && !m.has(o, schemaKeys...) {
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
		m.usage[n] = &usage{hot: n.Has(ir.Hot)}
		if n.Has(ir.Hot) && s.frame.module.borrowed && !m.shell {
			m.unreachedBorrowed = append(m.unreachedBorrowed, c)
		} else if n.Has(ir.Hot) {
			m.unreached = append(m.unreached, c)
		}
	}
	return c
}

// mayEnter stops recursion, except in a bundle's module loader, which calls itself with one constant.
// The allowance of code that does not speak of tools shrinks with the budget, so that libraries cannot drain it.
func (m *machine) mayEnter(c *closure, use *usage, args []value) bool {
	const loaderDepth, triesWithUnknowns = 100, 3
	limit := allowance
	if !c.node.Has(ir.Hot) {
		share := 100 * max(m.steps.Left, 0) / m.allSteps
		limit = allowance * share / 100 * share / 100 * share / 100
		if len(args) > 0 && !slices.ContainsFunc(args, informative) && use.fruitless > triesWithUnknowns {
			return false
		}
	}
	if _, constant := keyOf(arg(args, 0)); constant && len(args) == 1 {
		return c.active < loaderDepth && use.steps <= 4*limit
	}
	return c.active < 2 && use.steps <= limit
}

// informative tells a value that says something from one that is merely unknown.
func informative(v value) bool { return !unknown(v) || isSchema(v) }

// invoke runs a function. When blind, its arguments are unknown rather than absent.
func (m *machine) invoke(c *closure, self value, args []value, blind bool) value {
	use := m.usage[c.node]
	if m.spend(1 + len(args)/2); !c.node.Is(ir.Func) || !m.mayEnter(c, use, args) {
		return nil
	}
	m.spend(3 * objectCost)
	caller, found := m.current, m.progress
	m.current, use.ran = use, true
	c.active++
	defer func() { c.active-- }()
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
	m.current = caller
	if m.progress > found {
		use.steps, use.fruitless = 0, 0
	} else if !informative(f.result) || is[null](f.result) {
		use.fruitless++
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
