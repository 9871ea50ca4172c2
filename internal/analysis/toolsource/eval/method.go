package eval

import "strings"

// method evaluates the methods of the languages' own types.
func (m *machine) method(self value, name string, args []value, s *scope) (value, bool) {
	m.spend(len(args))
	if super, ok := self.(*bound); ok && is[*object](super.callee) {
		return m.callSuper(super, name, args, s), true
	}
	if o := fieldsOf(self); o != nil {
		if f, _ := m.lookup(o, name, 0); f != nil {
			return nil, false
		}
	}
	if !s.python() {
		if v, ok := m.functionMethod(self, name, args, s); ok {
			return v, true
		}
	}
	switch self := self.(type) {
	case *text:
		return m.textMethod(self, name, args), true
	case *list:
		return m.listMethod(self, name, args, s), true
	case *object:
		return m.objectMethod(self, name, args, s)
	case nil, *term:
		if name == "map" || name == "forEach" {
			return m.listMethod(&list{open: true}, name, args, s), true
		}
	}
	return nil, false
}

func (m *machine) functionMethod(self value, name string, args []value, s *scope) (value, bool) {
	switch {
	case name == "then":
		return m.apply(arg(args, 0), nil, []value{self}, s), true
	case name == "catch", name == "finally":
		return self, !is[*term](self)
	case !callable(self) && !is[*term](self):
		return nil, false
	case name == "bind":
		return &bound{callee: self, self: arg(args, 0), args: rest(args)}, true
	case name == "call":
		return m.apply(self, arg(args, 0), rest(args), s), true
	case name == "apply":
		return m.apply(self, arg(args, 0), m.items(arg(args, 1)).items, s), true
	}
	return nil, false
}

func (m *machine) objectMethod(o *object, name string, args []value, s *scope) (value, bool) {
	if o.module != nil {
		return nil, false
	}
	switch name {
	case "keys", "values", "entries", "items":
		return m.view(o, strings.Replace(name, "items", "entries", 1)), true
	case "forEach":
		for _, entry := range m.view(o, "entries").items {
			m.apply(arg(args, 0), nil, []value{m.get(entry, "1"), m.get(entry, "0")}, s)
		}
		return null{}, true
	case "get", "pop":
		return m.attribute(append([]value{o}, args...)), true
	case "has", "hasOwnProperty":
		return m.contains(o, arg(args, 0)), true
	case "set":
		return m.setField(append([]value{o}, args...)), true
	case "setdefault":
		if m.contains(o, arg(args, 0)) != boolean(true) {
			m.setField(append([]value{o}, args...))
		}
		return m.attribute([]value{o, arg(args, 0)}), true
	case "update":
		return m.assignAll(append([]value{o}, args...)), true
	case "copy", "model_copy", "model_dump":
		_, keywords := splitKeywords(args)
		changes, _ := m.first(keywords, "update")
		return m.assignAll([]value{&object{parents: o.parents}, o, changes}), true
	}
	return nil, false
}
