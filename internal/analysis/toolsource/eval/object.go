package eval

import (
	"slices"
	"strconv"
	"strings"

	"github.com/mcpassay/mcpassay/internal/analysis/toolsource/ir"
)

// An object is anything with named fields: also a dictionary, an instance, a module's exports or a scope's variables.
type object struct {
	fields []field
	index  map[string]int
	// parents are searched for missing fields: classes, and modules that are exported whole.
	parents []value
	module  *module
	// key is the name that an object literal holds this object under.
	key *text
	// label names the class or function that made it.
	label string
	// types holds the annotations of a Python class.
	types *object
	// open is set when there may be more fields.
	open, keywords, isMap bool
	// searching breaks cycles, as between modules that export each other.
	searching bool
}

type field struct {
	key   string
	value value
	// source is where the key was written.
	source *ir.Node
	at     place
}

const (
	smallObject = 8
	maxAncestry = 24
)

func (o *object) find(key string) *field {
	if o.index != nil {
		if i, ok := o.index[key]; ok {
			return &o.fields[i]
		}
		return nil
	}
	for i := range o.fields {
		if o.fields[i].key == key {
			return &o.fields[i]
		}
	}
	return nil
}

func (o *object) own(key string) value {
	if f := o.find(key); f != nil {
		return f.value
	}
	return nil
}

func (o *object) put(f field) {
	if existing := o.find(f.key); existing != nil {
		*existing = f
		return
	}
	o.fields = append(o.fields, f)
	if o.index == nil && len(o.fields) > smallObject {
		o.index = map[string]int{}
	}
	for i := len(o.index); o.index != nil && i < len(o.fields); i++ {
		o.index[o.fields[i].key] = i
	}
}

// fieldCost is the price of one more field, with its share of the index.
func (o *object) fieldCost() int {
	switch {
	case o.index != nil:
		return 2 * fieldCost
	case len(o.fields) == smallObject:
		return smallObject * fieldCost
	}
	return fieldCost
}

func (o *object) set(key string, v value) { o.put(field{key: key, value: v}) }

// fieldsOf returns the object that holds a value's fields, or nil.
func fieldsOf(v value) *object {
	switch v := v.(type) {
	case *object:
		return v
	case *closure:
		return &v.props
	case *bound:
		if c, ok := v.callee.(*closure); ok {
			return &c.props
		}
	}
	return nil
}

// lookup searches an object and its parents. Without a field, it says whether there might be one.
func (m *machine) lookup(o *object, key string, depth int) (f *field, open bool) {
	if f := o.find(key); f != nil {
		return f, false
	}
	open = o.open || o.module != nil
	if o.searching || len(o.parents) == 0 {
		return nil, open
	}
	o.searching = true
	defer func() { o.searching = false }()
	for _, parent := range o.parents {
		fields := fieldsOf(parent)
		if m.spend(1); depth == maxAncestry {
			return nil, true
		}
		if fields == nil {
			open = true
			continue
		}
		f, parentOpen := m.lookup(fields, key, depth+1)
		if f != nil {
			return f, false
		}
		open = open || parentOpen
	}
	return nil, open
}

// get reads a field of any value.
func (m *machine) get(v value, key string) value {
	switch v := v.(type) {
	case *list:
		if i, err := strconv.Atoi(key); err == nil {
			return unless(v.open && i >= len(v.items), arg(v.items, i))
		}
	case *text:
		if key == "value" { // of an enumeration's member
			return v
		}
	case null:
		return v
	}
	o := fieldsOf(v)
	if o == nil {
		return &term{name: key, base: v, schema: isSchema(v)}
	}
	f, open := m.lookup(o, key, 0)
	if f != nil {
		return markName(key, m.read(f.value, v))
	}
	if implied := m.implied(v, key); implied != nil {
		return implied
	}
	if open || !is[*object](v) {
		return &term{name: key, base: v}
	}
	return null{}
}

// read gives a stored value as its holder's field: thunks and getters are run, and methods are bound.
func (m *machine) read(stored, holder value) value {
	switch v := stored.(type) {
	case *thunk:
		if v.busy {
			return nil
		}
		v.busy = true
		defer func() { v.busy = false }()
		return m.eval(v.node, v.scope)
	case *closure:
		switch {
		case v.node.Has(ir.Getter):
			return m.invoke(v, holder, nil, false)
		case v.owner != nil && !v.node.Has(ir.Static) && (is[*object](holder) || v.node.Has(ir.ClassMethod)):
			return &bound{callee: v, self: holder}
		}
	}
	return stored
}

// implied gives the fields that the languages add by themselves.
func (m *machine) implied(v value, key string) value {
	switch v := v.(type) {
	case *bound:
		return m.implied(v.callee, key)
	case *closure:
		switch key {
		case "prototype":
			return v
		case "__name__":
			return &text{s: v.node.Text, at: v.scope.place(v.node)}
		case "__doc__":
			if v.node.Is(ir.Func) && v.node.Kid(2) != nil {
				return m.eval(v.node.Kid(2), v.scope)
			}
			return null{}
		}
	case *object:
		switch {
		case v.module != nil && v.module.python:
			return m.submodule(v.module, key)
		case v.module != nil && key == "default":
			return v
		case len(v.parents) > 0 && (key == "constructor" || key == "__class__"):
			return v.parents[0]
		}
	}
	return nil
}

// first reads the first of the keys that an object has.
func (m *machine) first(o *object, keys ...string) (value, bool) {
	for _, key := range keys {
		if f, _ := m.lookup(o, key, 0); f != nil {
			return m.read(f.value, o), true
		}
	}
	return null{}, false
}

func (m *machine) has(o *object, keys ...string) bool {
	return slices.ContainsFunc(keys, func(key string) bool {
		f, _ := m.lookup(o, key, 0)
		return f != nil && !is[null](f.value)
	})
}

// merge copies a value's own fields into an object.
func (m *machine) merge(into *object, from value) {
	source := fieldsOf(from)
	if source == nil {
		into.open = into.open || unknown(from)
		if isSchema(from) {
			into.set(spreadSchema+strconv.Itoa(len(into.fields)), from)
		}
		return
	}
	into.open = into.open || source.open
	for _, f := range source.fields {
		m.spend(into.fieldCost())
		into.put(f)
	}
}

// view lists an object's "keys", "values" or "entries".
func (m *machine) view(v value, part string) *list {
	if l, ok := v.(*list); ok {
		return m.indexed(l, part)
	}
	o := fieldsOf(v)
	if o == nil {
		return &list{open: true}
	}
	result := &list{open: o.open}
	for _, f := range m.exported(o, 0) {
		if m.spend(fieldCost); strings.HasPrefix(f.key, "__") {
			continue
		}
		var item value = &text{s: f.key, at: f.at}
		switch part {
		case "values":
			item = m.read(f.value, v)
		case "entries":
			item = &list{items: []value{item, m.read(f.value, v)}}
		}
		result.items = append(result.items, item)
	}
	return result
}

// exported returns an object's own fields and those of the modules that it exports whole.
func (m *machine) exported(o *object, depth int) []field {
	if o.searching {
		return nil
	}
	m.spend(fieldCost*len(o.fields) + len(o.parents))
	o.searching = true
	defer func() { o.searching = false }()
	fields := o.fields[:len(o.fields):len(o.fields)]
	for _, parent := range o.parents {
		if module, ok := parent.(*object); ok && module.module != nil && depth < maxAncestry {
			more := m.exported(module, depth+1)
			m.spend(len(more))
			fields = append(fields, more...)
		}
	}
	return fields
}

func (m *machine) indexed(l *list, part string) *list {
	if part == "values" {
		return l
	}
	result := &list{open: l.open}
	for i, item := range l.items {
		if m.spend(objectCost); part == "keys" {
			result.items = append(result.items, number(i))
		} else {
			result.items = append(result.items, &list{items: []value{number(i), item}})
		}
	}
	return result
}
