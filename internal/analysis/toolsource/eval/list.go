package eval

import "slices"

func (m *machine) listMethod(l *list, name string, args []value, s *scope) value {
	first := arg(args, 0)
	switch name {
	case "push", "unshift", "append", "add":
		m.extend(l, &list{items: args})
	case "insert":
		m.extend(l, &list{items: []value{arg(args, 1)}})
	case "extend", "update":
		m.extend(l, first)
	case "concat":
		return m.flatten(&list{items: append([]value{l}, args...)})
	case "flat":
		return m.flatten(l)
	case "map", "forEach":
		return m.mapped(l, first, s)
	case "flatMap":
		return m.flatten(m.mapped(l, first, s))
	case "filter":
		return m.filtered(l, first, s)
	case "find":
		return m.found(l, first, s)
	case "reduce":
		return m.reduced(l, first, arg(args, 1), s)
	case "slice", "copy":
		return unless(len(args) > 0, m.flatten(&list{items: []value{l}}))
	case "sort", "toSorted", "reverse":
		return l
	case "values", "entries", "keys":
		return m.view(l, name)
	case "includes", "has":
		return m.contains(l, first)
	case "join":
		if len(args) == 0 {
			first = &text{s: ","}
		}
		return m.join(l, first)
	}
	return nil
}

// withUnknown returns the items, and an unknown one if there may be more.
func (l *list) withUnknown() []value {
	if l.open {
		return append(slices.Clip(l.items), nil)
	}
	return l.items
}

func (m *machine) join(l *list, separator value) value {
	t, ok := separator.(*text)
	if !ok {
		return nil
	}
	return m.concat(l.withUnknown(), t.s)
}

func (m *machine) flatten(l *list) *list {
	m.spend(len(l.items))
	flat := &list{open: l.open}
	for _, item := range l.items {
		if is[*list](item) || unknown(item) {
			m.extend(flat, item)
		} else {
			flat.items = append(flat.items, item)
		}
	}
	return flat
}

func (m *machine) mapped(l *list, callback value, s *scope) *list {
	result := &list{open: l.open}
	for i, item := range l.withUnknown() {
		m.spend(1)
		if v := m.apply(callback, nil, []value{item, number(i)}, s); i < len(l.items) || is[*object](v) {
			result.items = append(result.items, v)
		}
	}
	return result
}

// filtered keeps every object, since a filter on tools is mostly a setting.
func (m *machine) filtered(l *list, test value, s *scope) *list {
	result := &list{open: l.open}
	for _, item := range l.items {
		m.spend(1)
		keep := item
		if fieldsOf(item) == nil && callable(test) {
			keep = m.apply(test, nil, []value{item}, s)
		}
		if truth(keep, false) != boolean(false) {
			result.items = append(result.items, item)
		}
	}
	return result
}

func (m *machine) found(l *list, test value, s *scope) value {
	for _, item := range l.items {
		switch truth(m.apply(test, nil, []value{item}, s), false) {
		case nil:
			return nil
		case boolean(true):
			return item
		}
	}
	return nil
}

func (m *machine) reduced(l *list, step, sum value, s *scope) value {
	for _, item := range l.withUnknown() {
		m.spend(1)
		sum = m.apply(step, nil, []value{sum, item}, s)
	}
	return sum
}

func (m *machine) zip(a, b *list) *list {
	pairs := &list{open: a.open || b.open}
	for i := range min(len(a.items), len(b.items)) {
		m.spend(fieldCost)
		pairs.items = append(pairs.items, &list{items: []value{a.items[i], b.items[i]}})
	}
	return pairs
}

// extend adds the items of a collection to a list.
func (m *machine) extend(l *list, collection value) {
	more := m.items(collection)
	m.spend(len(more.items))
	l.items = append(l.items, more.items...)
	l.open = l.open || more.open
}

// items returns what a loop over the value goes through.
func (m *machine) items(v value) *list {
	switch v := v.(type) {
	case *list:
		return v
	case null:
		return &list{}
	case *object:
		if v.isMap {
			return m.view(v, "entries")
		}
		if len(v.parents) == 0 {
			return m.view(v, "keys")
		}
		if iterate, ok := m.get(v, "__iter__").(*bound); ok && is[*closure](iterate.callee) {
			if l, ok := m.invoke(iterate.callee.(*closure), v, nil, false).(*list); ok {
				return l
			}
		}
	case *closure:
		return m.view(&v.props, "values") // an enumeration
	}
	return &list{open: true}
}
