package eval

import (
	"strconv"
	"strings"

	"github.com/mcpassay/mcpassay/internal/analysis/toolsource/ir"
)

func (m *machine) eval(n *ir.Node, s *scope) value {
	if !m.descend() {
		return nil
	}
	defer m.ascend()
	if n == nil {
		return nil
	}
	switch n.Kind {
	case ir.String:
		m.spend(1)
		return &text{s: n.Text, at: s.place(n)}
	case ir.Number:
		i, err := strconv.Atoi(n.Text)
		return unless(err != nil, number(i))
	case ir.Bool:
		return boolean(n.Text == "true")
	case ir.Null:
		return null{}
	case ir.Regexp:
		return pattern(n.Text)
	case ir.Name:
		return m.variable(n.Text, s)
	case ir.Template:
		return m.concat(m.list(n.Kids, s).items, "")
	case ir.List:
		return m.list(n.Kids, s)
	case ir.Object:
		return m.object(n, s)
	case ir.Member, ir.Index:
		return m.member(n, s)
	case ir.Call:
		return m.call(n, s)
	case ir.Binary:
		return m.binary(n, s)
	case ir.Unary:
		return m.unary(n, s)
	case ir.Choice:
		return m.choose(truth(m.eval(n.Kid(0), s), s.python()), n.Kid(1), n.Kid(2), s)
	case ir.Func:
		return m.function(n, s)
	case ir.Class:
		return m.class(n, s)
	case ir.Decorated:
		return m.decorate(n, s)
	case ir.Import:
		return m.imported(n.Text, s.frame.module, n.Has(ir.Eager))
	case ir.Assign:
		return m.assignment(n, s)
	case ir.Yield:
		yielded := m.list(n.Kids, s)
		m.extend(&s.frame.yields, yielded)
		return arg(yielded.items, 0) // as await, which old engines spell this way
	}
	var last value
	for _, kid := range n.Kids {
		last = m.eval(kid, s)
	}
	return unless(n.Kind != ir.Sequence, last)
}

func (m *machine) list(kids []*ir.Node, s *scope) *list {
	l := &list{}
	m.spend(1)
	for _, kid := range kids {
		if kid.Is(ir.Spread) {
			m.extend(l, m.eval(kid.Kid(0), s))
		} else {
			m.spend(1)
			l.items = append(l.items, m.eval(kid, s))
		}
	}
	return l
}

func (m *machine) object(n *ir.Node, s *scope) *object {
	o := &object{keywords: n.Has(ir.Keywords)}
	m.spend(objectCost)
	m.fill(o, n, s)
	if !o.keywords {
		m.noteLiteral(o)
	}
	return o
}

// fill adds the entries of an object literal, or the members of a class, to o.
func (m *machine) fill(o *object, n *ir.Node, s *scope) {
	for _, kid := range n.Kids {
		m.spend(o.fieldCost())
		switch {
		case kid.Is(ir.Spread):
			m.merge(o, m.eval(kid.Kid(0), s))
		case kid.Is(ir.Pair):
			key, known := m.key(kid.Kid(0), s)
			if v := m.eval(kid.Kid(1), s); known {
				o.put(field{key, v, kid.Kid(0), s.place(kid.Kid(0))})
			} else {
				o.open = true
			}
		default:
			m.exec(kid, s)
		}
	}
}

func (m *machine) key(n *ir.Node, s *scope) (string, bool) {
	if n.Is(ir.String) {
		return keyOf(&text{s: n.Text})
	}
	return keyOf(m.eval(n, s))
}

func (m *machine) member(n *ir.Node, s *scope) value {
	holder := m.eval(n.Kid(0), s)
	if unknown(holder) {
		m.spend(2) // for a term
	}
	if t, ok := holder.(*term); ok && n.Is(ir.Index) { // a type such as Annotated[str, "…"]
		return &term{name: t.name, base: t, args: []value{m.eval(n.Kid(1), s)}}
	}
	if class, ok := holder.(*closure); ok && n.Is(ir.Index) { // a generic class
		return class
	}
	key, known := m.key(n.Kid(1), s)
	if !known {
		return m.anyFunction(holder)
	}
	return m.get(holder, key)
}

// anyFunction stands for an unknown entry in a table of functions: calling the list calls them all.
func (m *machine) anyFunction(table value) value {
	const largest = 100
	o, ok := table.(*object)
	if !ok || len(o.fields) == 0 || len(o.fields) > largest || !callable(o.fields[0].value) || !m.current.hot {
		return nil
	}
	return m.view(o, "values")
}

func (m *machine) unary(n *ir.Node, s *scope) value {
	v := m.eval(n.Kid(0), s)
	if n.Text == "!" {
		b, known := truth(v, s.python()).(boolean)
		return unless(!known, !b)
	}
	switch v.(type) {
	case *text:
		return &text{s: "string"}
	case *closure, *bound:
		return &text{s: "function"}
	case *object, *list:
		return &text{s: "object"}
	case null:
		return &text{s: "undefined"}
	}
	return nil
}

func (m *machine) binary(n *ir.Node, s *scope) value {
	a := m.eval(n.Kid(0), s)
	if n.Text == "||" || n.Text == "&&" || n.Text == "??" {
		return m.logical(n, a, s)
	}
	b := m.eval(n.Kid(1), s)
	switch {
	case n.Text == "==":
		return equal(a, b)
	case n.Text == "in":
		return m.contains(b, a)
	case n.Text == "+":
		return m.add(a, b)
	case n.Text == "%" && is[*text](a):
		return m.percent(a.(*text), b)
	case n.Text == "|" && is[*object](a):
		return m.assignAll([]value{&object{}, a, b})
	}
	m.spend(2)
	return &term{name: n.Text, args: []value{a, b}} // a union of types, or a path
}

func (m *machine) logical(n *ir.Node, left value, s *scope) value {
	decided := truth(left, s.python())
	if n.Text == "??" {
		decided = unless(unknown(left), boolean(!is[null](left)))
	}
	stops, known := decided.(boolean)
	switch {
	case !known:
		right := m.doubtful(n.Kid(1), s)
		if n.Text == "&&" && is[*object](right) {
			return m.either(null{}, right)
		}
		return m.either(left, right)
	case bool(stops) == (n.Text == "&&"):
		return m.eval(n.Kid(1), s)
	}
	m.deadBranch(n.Kid(1), s)
	return left
}

func (m *machine) choose(condition value, then, otherwise *ir.Node, s *scope) value {
	holds, known := condition.(boolean)
	if !known {
		return m.either(m.doubtful(then, s), m.doubtful(otherwise, s))
	}
	if !holds {
		then, otherwise = otherwise, then
	}
	m.deadBranch(otherwise, s)
	return m.eval(then, s)
}

func (m *machine) add(a, b value) value {
	x, xNumber := a.(number)
	y, yNumber := b.(number)
	switch {
	case xNumber && yNumber:
		return x + y
	case is[*text](a) || is[*text](b):
		return m.concat([]value{a, b}, "")
	case is[*list](a) || is[*list](b):
		sum := &list{}
		m.extend(sum, a)
		m.extend(sum, b)
		return sum
	}
	return nil
}

func (m *machine) contains(collection, item value) value {
	key, known := keyOf(item)
	if !known {
		return nil
	}
	switch c := collection.(type) {
	case *text:
		return unless(c.partial || c.guess || !m.allow(len(c.s)), boolean(strings.Contains(c.s, key)))
	case *object:
		f, open := m.lookup(c, key, 0)
		return unless(open, boolean(f != nil))
	case *list:
		open := c.open
		for _, other := range c.items {
			same := equal(item, other)
			if m.spend(1); same == boolean(true) {
				return same
			}
			open = open || same == nil
		}
		return unless(open, boolean(false))
	}
	return nil
}
