package eval

import (
	"slices"

	"github.com/mcpassay/mcpassay/internal/analysis/toolsource/ir"
)

// A flow says how a statement ends.
type flow uint8

const (
	goesOn flow = iota
	jumps
	returns
)

func (m *machine) exec(n *ir.Node, s *scope) flow {
	if !m.descend() {
		return goesOn
	}
	defer m.ascend()
	if n == nil {
		return goesOn
	}
	switch n.Kind {
	case ir.Block:
		return m.block(n, s)
	case ir.If:
		return m.branch(n, s)
	case ir.For:
		return m.loop(n, s)
	case ir.Loop:
		m.inDoubt(s, func() { m.exec(n.Kid(0), s) })
	case ir.Return:
		if len(n.Kids) > 0 {
			m.give(m.eval(n.Kid(0), s), s.frame)
		}
		return returns
	case ir.Jump:
		return jumps
	case ir.Alias:
		m.store(&s.vars, field{key: n.Text, value: &thunk{node: n.Kid(0), scope: s}}, s)
	case ir.Export:
		m.export(n, s)
	case ir.Outer:
		if m.spend(2 * objectCost); s.frame.outer == nil {
			s.frame.outer = map[string]bool{}
		}
		s.frame.outer[n.Text] = true
	case ir.Typed:
		if s.class != nil {
			m.store(s.class.props.types, field{key: n.Text, value: &thunk{node: n.Kid(0), scope: s}}, s)
		}
	default:
		m.eval(n, s)
	}
	return goesOn
}

func (m *machine) give(v value, f *frame) {
	switch {
	case f.deadHere > 0:
	case f.returned:
		f.result = m.either(f.result, v)
	default:
		f.result, f.returned = v, true
	}
}

func (m *machine) block(n *ir.Node, s *scope) flow {
	if n.Has(ir.Let) {
		m.spend(objectCost)
		s = s.child()
	}
	for i, statement := range n.Kids {
		if end := m.exec(statement, s); end != goesOn {
			if n.Has(ir.Hot) {
				m.spend(len(n.Kids) - i)
				m.deadBranch(ir.Make(ir.Block, n.Kids[i+1:]...), s)
			}
			return end
		}
	}
	return goesOn
}

func (m *machine) branch(n *ir.Node, s *scope) flow {
	then, otherwise := n.Kid(1), n.Kid(2)
	holds, known := truth(m.eval(n.Kid(0), s), s.python()).(boolean)
	if !known {
		var a, b flow
		m.inDoubt(s, func() { a = m.exec(then, s) })
		m.inDoubt(s, func() { b = m.exec(otherwise, s) })
		return min(a, b)
	}
	if !holds {
		then, otherwise = otherwise, then
	}
	end := m.exec(then, s)
	m.deadBranch(otherwise, s)
	return end
}

// inDoubt runs code that may not run. What it assigned has either value afterwards.
func (m *machine) inDoubt(s *scope, run func()) {
	for _, c := range m.changesBy(s.frame, run) {
		if now := c.holder.find(c.before.key); !is[*thunk](c.before.value) && !is[*thunk](now.value) {
			now.value = m.either(now.value, c.before.value)
		}
	}
}

func (m *machine) doubtful(n *ir.Node, s *scope) (v value) {
	m.inDoubt(s, func() { v = m.eval(n, s) })
	return v
}

// deadBranch runs code whose condition is false, if it speaks of tools, and takes back what it assigned.
// A condition that looks false is often an option that is off by default.
func (m *machine) deadBranch(n *ir.Node, s *scope) {
	if !n.Has(ir.Hot) {
		return
	}
	m.dead++
	s.frame.deadHere++
	for _, c := range m.changesBy(s.frame, func() { m.exec(n, s) }) {
		c.holder.put(c.before)
	}
	s.frame.deadHere--
	m.dead--
}

// changesBy returns the first change that run made to each variable or field.
func (m *machine) changesBy(f *frame, run func()) []change {
	start := len(f.changes)
	f.doubts++
	run()
	f.doubts--
	if len(f.changes) == start {
		return nil
	}
	m.spend(len(f.changes) - start)
	type slot struct {
		holder *object
		key    string
	}
	seen := map[slot]bool{}
	firsts := slices.DeleteFunc(slices.Clone(f.changes[start:]), func(c change) bool {
		again := seen[slot{c.holder, c.before.key}]
		seen[slot{c.holder, c.before.key}] = true
		return again
	})
	if f.changes = f.changes[:start]; f.doubts > 0 {
		f.changes = append(f.changes, firsts...)
	}
	return firsts
}

// loop treats break like continue, since the condition for it is seldom known.
func (m *machine) loop(n *ir.Node, s *scope) flow {
	collection := m.eval(n.Kid(1), s)
	if n.Has(ir.Keys) {
		collection = m.view(collection, "keys")
	}
	pass := func(item value) flow {
		inner := s
		if n.Has(ir.Let) {
			m.spend(objectCost)
			inner = s.child()
		}
		m.assign(n.Kid(0), item, n.Flags&ir.Let, inner)
		return m.exec(n.Kid(2), inner)
	}
	items := m.items(collection)
	for _, item := range items.items {
		if m.tired(n) {
			return goesOn
		}
		if pass(item) == returns {
			return returns
		}
	}
	if items.open {
		m.inDoubt(s, func() { pass(nil) })
	} else if len(items.items) == 0 && n.Has(ir.Hot) {
		// The collection may be filled by code that was not followed.
		m.deadBranch(ir.Make(ir.For, n.Kid(0), nil, n.Kid(2)).With(n.Flags), s)
	}
	return goesOn
}

// tired reports whether a loop should be given up.
func (m *machine) tired(n *ir.Node) bool {
	return !n.Has(ir.Hot) && m.current.steps > 4*allowance
}

func (m *machine) export(n *ir.Node, s *scope) {
	exports := s.frame.module.exports
	if n.Text == "*" {
		exports.inherit(m.eval(n.Kid(0), s))
	} else {
		m.spend(exports.fieldCost())
		exports.set(n.Text, &thunk{node: n.Kid(0), scope: s})
	}
}

// inherit makes a module's exports part of o.
func (o *object) inherit(module value) {
	if is[*object](module) {
		o.parents = append(o.parents, module)
	}
}
