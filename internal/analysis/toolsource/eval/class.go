package eval

import (
	"slices"
	"strings"

	"github.com/mcpassay/mcpassay/internal/analysis/toolsource/ir"
)

func (m *machine) class(n *ir.Node, s *scope) *closure {
	c := m.function(n, s)
	c.props.parents = m.list(n.Kid(0).Kids, s).items
	c.props.types = &object{}
	body := newFrame(s.frame.module, s)
	body.class, body.frame.self = c, c
	if s.python() {
		m.exec(n.Kid(1), body)
		m.merge(&c.props, &body.vars)
		return c
	}
	if n.Text != "" {
		body.vars.set(n.Text, c)
	}
	m.fill(&c.props, n.Kid(1), body)
	return c
}

// lineage returns a class and the package's own classes that it extends, nearest first.
func (m *machine) lineage(class *closure) []*closure {
	classes := []*closure{class}
	for i := 0; i < len(classes); i++ {
		for _, parent := range classes[i].props.parents {
			m.spend(1)
			if c, ok := parent.(*closure); ok && len(classes) < maxAncestry && !slices.Contains(classes, c) {
				classes = append(classes, c)
			}
		}
	}
	return classes
}

func (m *machine) construct(class *closure, args []value, blind bool) value {
	use := m.usage[class.node]
	if use.steps >= allowance {
		return nil
	}
	m.spend(2 * objectCost)
	instance := &object{parents: []value{class}, label: class.node.Text}
	classes := m.lineage(class)
	for _, c := range classes {
		m.usage[c.node].ran = true
		c.instances = append(c.instances, instance)
	}
	if class.node.Is(ir.Func) {
		if made := m.invoke(class, instance, args, blind); is[*object](made) {
			return made
		}
	} else {
		m.initFields(instance, classes)
		m.initialize(instance, class, args, blind)
	}
	if f, _ := m.lookup(instance, "description", 0); f != nil || class.node.Has(ir.Hot) {
		m.noteCandidate(instance)
	} else {
		use.steps += allowance / 1000
	}
	return instance
}

func (m *machine) initFields(instance *object, classes []*closure) {
	for _, c := range slices.Backward(classes) {
		if fields := c.node.Kid(2); fields.Is(ir.Object) {
			m.spend(3 * objectCost)
			s := newFrame(c.scope.frame.module, c.scope)
			s.frame.self, s.frame.owner = instance, c
			m.fill(instance, fields, s)
		}
	}
}

// initialize runs the nearest constructor. Without one the class is a record, or extends another package's class.
func (m *machine) initialize(instance *object, class *closure, args []value, blind bool) {
	for _, name := range []string{"constructor", "__init__"} {
		if f, _ := m.lookup(&class.props, name, 0); f != nil && is[*closure](f.value) {
			m.invoke(f.value.(*closure), instance, args, blind)
			return
		}
	}
	positional, keywords := splitKeywords(args)
	for i, f := range m.typedFields(class) {
		if i < len(positional) {
			instance.set(f.key, positional[i])
		}
	}
	m.merge(instance, keywords)
	if base := m.foreignBase(class); base != nil {
		m.extendForeign(instance, base, args)
	}
}

// typedFields returns the annotated fields of a Python class, the inherited ones first.
func (m *machine) typedFields(class *closure) []field {
	var all object
	for _, c := range slices.Backward(m.lineage(class)) {
		if c.props.types != nil {
			m.merge(&all, c.props.types)
		}
	}
	return all.fields
}

func (m *machine) foreignBase(class *closure) *term {
	for _, c := range m.lineage(class) {
		if base, ok := arg(c.props.parents, 0).(*term); ok {
			return base
		}
	}
	return nil
}

// extendForeign stands in for another package's constructor, which is taken to keep its options as fields.
func (m *machine) extendForeign(instance *object, base *term, args []value) {
	m.noteServer(base, args)
	if len(instance.label) < longestName {
		instance.label += " " + base.name
	}
	if options, ok := arg(args, len(args)-1).(*object); ok && len(options.parents) == 0 {
		m.merge(instance, options)
	}
}

// super gives what a method sees of its receiver through the classes above its own.
func (m *machine) super(f *frame) value {
	if f.owner == nil {
		return nil
	}
	return &bound{callee: &object{parents: f.owner.props.parents}, self: f.self}
}

// callSuper calls a method, or with no name the constructor, of the classes above.
func (m *machine) callSuper(super *bound, name string, args []value, s *scope) value {
	above := super.callee.(*object)
	instance, isInstance := super.self.(*object)
	if name != "" && name != "__init__" {
		if f, _ := m.lookup(above, name, 0); f != nil {
			return m.apply(f.value, super.self, args, s)
		}
		return m.external(&term{name: name, base: super.self}, args, s)
	}
	for _, parent := range above.parents {
		if m.spend(1); !isInstance {
			break
		}
		switch base := parent.(type) {
		case *closure:
			m.initialize(instance, base, args, false)
		case *term:
			m.extendForeign(instance, base, args)
		}
	}
	return null{}
}

// functionsOf lists the public functions of a Python module, class or instance, each with its name.
func (m *machine) functionsOf(v value) *list {
	holder := fieldsOf(v)
	if holder == nil {
		return &list{open: true}
	}
	var all object
	if class, ok := arg(holder.parents, 0).(*closure); ok {
		for _, c := range m.lineage(class) {
			m.merge(&all, c)
		}
	}
	m.merge(&all, holder)
	members := &list{}
	for _, f := range all.fields {
		if is[*closure](f.value) && !strings.HasPrefix(f.key, "_") {
			members.items = append(members.items, &list{items: []value{&text{s: f.key, at: f.at}, m.get(v, f.key)}})
		}
	}
	return members
}
