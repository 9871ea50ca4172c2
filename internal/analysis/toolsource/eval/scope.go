package eval

import (
	"slices"

	"github.com/mcpassay/mcpassay/internal/analysis/toolsource/ir"
)

type scope struct {
	vars   object
	parent *scope
	frame  *frame
	// class is set on the scope of a class's body.
	class *closure
}

// A frame is one run of a function or a module.
type frame struct {
	module *module
	// top is the scope that holds the frame's own variables.
	top   *scope
	self  value
	args  []value
	owner *closure
	outer map[string]bool

	result   value
	returned bool
	yields   list
	// changes holds the earlier value of what was assigned in the doubtful branches that are running.
	changes  []change
	doubts   int
	deadHere int
}

type change struct {
	holder *object
	before field
}

func newFrame(module *module, parent *scope) *scope {
	s := &scope{parent: parent, frame: &frame{module: module}}
	s.frame.top = s
	return s
}

func (s *scope) child() *scope { return &scope{parent: s, frame: s.frame} }

func (s *scope) python() bool { return s.frame.module.python }

func (s *scope) place(n *ir.Node) place {
	if n == nil {
		return place{}
	}
	return place{s.frame.module.path, int(n.Line)}
}

// holder returns the variables that have the name, or nil.
func (m *machine) holder(name string, s *scope) *object {
	for searched := 1; s != nil; s, searched = s.parent, searched+1 {
		if f, _ := m.lookup(&s.vars, name, 0); f != nil {
			return &s.vars
		}
		if searched%smallObject == 0 {
			m.spend(1)
		}
	}
	return nil
}

func (m *machine) variable(name string, s *scope) value {
	if !s.python() {
		switch name {
		case "this":
			return s.frame.self
		case "super":
			return m.super(s.frame)
		case "arguments":
			return &list{items: slices.Clip(s.frame.args)}
		}
	}
	m.spend(len(name) / bytesPerStep)
	if vars := m.holder(name, s); vars != nil {
		v, _ := m.first(vars, name)
		if b, ok := v.(*bound); ok && b.self == value(vars) { // a method, named in its class's body
			return b.callee
		}
		return v
	}
	if f := m.globals.find(name); f != nil {
		return f.value
	}
	m.spend(objectCost + fieldCost)
	global := &term{name: name}
	m.globals.set(name, global)
	return global
}

func (m *machine) assignment(n *ir.Node, s *scope) value {
	target := n.Kid(0)
	if len(n.Kids) == 1 {
		if !n.Has(ir.Var) || !target.Is(ir.Name) || s.frame.top.vars.find(target.Text) == nil {
			m.assign(target, null{}, n.Flags, s)
		}
		return nil
	}
	v := m.eval(n.Kid(1), s)
	m.assign(target, v, n.Flags, s)
	return v
}

// assign stores a value in a variable, a field or the parts of a pattern.
func (m *machine) assign(target *ir.Node, v value, mode ir.Flags, s *scope) {
	if !m.descend() {
		return
	}
	defer m.ascend()
	if target == nil {
		return
	}
	switch target.Kind {
	case ir.Name:
		m.store(m.variables(target.Text, mode, s), field{key: target.Text, value: v}, s)
	case ir.Member, ir.Index:
		m.assignField(target, v, s)
	case ir.Param, ir.Assign:
		m.assign(target.Kid(0), m.orDefault(v, target.Kid(1), s), mode, s)
	case ir.List:
		m.assignItems(target.Kids, m.items(v), mode, s)
	case ir.Object:
		m.assignFields(target.Kids, v, mode, s)
	}
}

func (m *machine) orDefault(v value, fallback *ir.Node, s *scope) value {
	switch {
	case fallback == nil:
		return v
	case is[null](v):
		return m.eval(fallback, s)
	case unknown(v):
		return m.either(v, m.eval(fallback, s))
	}
	return v
}

func (m *machine) variables(name string, mode ir.Flags, s *scope) *object {
	switch {
	case mode&ir.Var != 0:
		return &s.frame.top.vars
	case mode&ir.Let != 0, s.python() && !s.frame.outer[name]:
		return &s.vars
	}
	if vars := m.holder(name, s); vars != nil {
		return vars
	}
	return &s.frame.module.scope.vars
}

func (m *machine) store(holder *object, f field, s *scope) {
	m.spend(fieldCost + len(f.key)/bytesPerStep)
	if before := holder.find(f.key); before != nil && s.frame.doubts > 0 {
		m.spend(fieldCost)
		s.frame.changes = append(s.frame.changes, change{holder, *before})
	}
	holder.put(f)
}

func (m *machine) assignField(target *ir.Node, v value, s *scope) {
	holder := m.eval(target.Kid(0), s)
	key, known := m.key(target.Kid(1), s)
	o := fieldsOf(holder)
	switch {
	case o != nil && known:
		m.store(o, field{key, v, target.Kid(1), s.place(target.Kid(1))}, s)
	case o != nil:
		o.open = true
	case key == "annotations" && !is[null](v):
		m.strayHints = true
	}
}

func (m *machine) assignItems(targets []*ir.Node, from *list, mode ir.Flags, s *scope) {
	for i, target := range targets {
		if target.Has(ir.Rest) || target.Is(ir.Spread) {
			rest := &list{items: slices.Clip(from.items[min(i, len(from.items)):]), open: from.open}
			m.assign(target.Kid(0), rest, mode, s)
		} else {
			m.assign(target, unless(from.open && i >= len(from.items), arg(from.items, i)), mode, s)
		}
	}
}

func (m *machine) assignFields(targets []*ir.Node, from value, mode ir.Flags, s *scope) {
	taken := map[string]bool{}
	for _, target := range targets {
		if target.Is(ir.Spread) {
			m.assign(target.Kid(0), m.without(from, taken), mode, s)
		} else if key, known := m.key(target.Kid(0), s); known {
			taken[key] = true
			m.assign(target.Kid(1), m.get(from, key), mode, s)
		}
	}
}

func (m *machine) without(from value, keys map[string]bool) value {
	source := fieldsOf(from)
	if source == nil {
		return nil
	}
	m.spend(objectCost + source.fieldCost()*len(source.fields))
	rest := &object{open: source.open}
	for _, f := range source.fields {
		if !keys[f.key] {
			rest.put(f)
		}
	}
	return rest
}
