package eval

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/mcpassay/mcpassay/internal/analysis/toolsource/ir"
)

// A value is what an expression is known to give. Nil and *term are unknown.
type value interface{ isValue() }

type (
	boolean bool
	number  int
	null    struct{}
	// A pattern is the source of a regular expression.
	pattern string
)

type place struct {
	file string
	line int
}

type text struct {
	s  string
	at place
	// name is the first name that the text was made from: one that was read from an object's field for it.
	name *text
	// partial is set when an ellipsis stands for an unknown part, and guess when s is one of several possible values.
	partial, guess bool
}

type list struct {
	items []value
	// open is set when there may be more items.
	open bool
}

// A term is an unknown value that remembers how it was reached: base.name, or base.name(args) when called.
type term struct {
	name   string
	base   value
	args   []value
	called bool
	// schema is set on what looks like a zod schema.
	schema bool
}

// A closure is a function or a class.
type closure struct {
	node  *ir.Node
	scope *scope
	props object
	// owner is the class that a method belongs to.
	owner     *closure
	instances []*object
	active    int
}

// A bound is something to call, with its receiver and first arguments.
type bound struct {
	callee, self value
	args         []value
}

// A thunk is evaluated each time that its variable or field is read.
type thunk struct {
	node  *ir.Node
	scope *scope
	busy  bool
}

func (boolean) isValue()  {}
func (number) isValue()   {}
func (null) isValue()     {}
func (pattern) isValue()  {}
func (*text) isValue()    {}
func (*list) isValue()    {}
func (*object) isValue()  {}
func (*term) isValue()    {}
func (*closure) isValue() {}
func (*bound) isValue()   {}
func (*thunk) isValue()   {}

const (
	ellipsis   = "…"
	longestKey = 1024
)

func unknown(v value) bool {
	_, isTerm := v.(*term)
	return v == nil || isTerm
}

func is[T value](v value) bool {
	_, ok := v.(T)
	return ok
}

func callable(v value) bool { return is[*closure](v) || is[*bound](v) }

// arg returns an argument, or null.
func arg(args []value, i int) value {
	if i < 0 || i >= len(args) {
		return null{}
	}
	return args[i]
}

// rest returns the arguments after the first.
func rest(args []value) []value { return args[min(len(args), 1):] }

// splitKeywords parts Python's keyword arguments from the others. The object is never nil.
func splitKeywords(args []value) ([]value, *object) {
	if o, ok := arg(args, len(args)-1).(*object); ok && o.keywords {
		return args[:len(args)-1], o
	}
	return args, &object{}
}

// keyOf returns the field name that a value stands for.
func keyOf(v value) (string, bool) {
	switch v := v.(type) {
	case *text:
		return v.s, !v.partial && len(v.s) <= longestKey
	case number:
		return strconv.Itoa(int(v)), true
	}
	return "", false
}

// with returns other content that comes from the same place.
func (t *text) with(s string) *text {
	changed := *t
	changed.s = s
	return &changed
}

// truth returns a value as a condition: a boolean, or nil.
func truth(v value, python bool) value {
	switch v := v.(type) {
	case nil, *term:
		return nil
	case boolean:
		return v
	case null:
		return boolean(false)
	case number:
		return boolean(v != 0)
	case *text:
		if v.guess || v.partial {
			return nil
		}
		return boolean(v.s != "")
	case *list:
		if python && len(v.items) == 0 {
			return unless(v.open, boolean(false))
		}
	case *object:
		if python && len(v.fields) == 0 && len(v.parents) == 0 {
			return unless(v.open, boolean(false))
		}
	}
	return boolean(true)
}

func unless(doubt bool, v value) value {
	if doubt {
		return nil
	}
	return v
}

func equal(a, b value) value {
	if unknown(a) || unknown(b) {
		return nil
	}
	x, xText := a.(*text)
	y, yText := b.(*text)
	switch {
	case xText && (x.guess || x.partial || len(x.s) > longestKey), yText && (y.guess || y.partial):
		return nil
	case xText && yText:
		return boolean(x.s == y.s)
	}
	return boolean(a == b)
}

// either stands for one of two values, and keeps the one that says more about tools.
func (m *machine) either(a, b value) value {
	if a == b {
		return a
	}
	if weight(b) > weight(a) {
		a, b = b, a
	}
	switch a := a.(type) {
	case *text:
		guess := *a
		guess.guess = true
		return &guess
	case *list:
		return m.union(a, b)
	case *object:
		a.open = a.open || !is[null](b)
	case boolean, number, null:
		return nil
	}
	return a
}

func (m *machine) union(a *list, b value) *list {
	other, ok := b.(*list)
	if !ok {
		a.open = a.open || unknown(b)
		return a
	}
	both := &list{open: a.open || other.open}
	m.extend(both, a)
	seen := map[value]bool{}
	for _, item := range both.items {
		seen[item] = true
	}
	for _, item := range other.items {
		if m.spend(1); !seen[item] {
			both.items = append(both.items, item)
		}
	}
	return both
}

func weight(v value) int {
	const known, structured, gap = 100, 1 << 30, 20
	switch v := v.(type) {
	case nil, null:
		return 0
	case *term:
		if v.schema {
			return structured + 1
		}
		return 1
	case *text:
		if v.partial {
			return known + len(v.s) - gap
		}
		return known + len(v.s)
	case *list:
		return structured + len(v.items)
	case *object:
		return structured + len(v.fields)
	case *closure, *bound:
		return structured
	}
	return 0
}

// concat joins values as text. The result is placed where its longest part is.
func (m *machine) concat(parts []value, separator string) value {
	m.spend(len(parts))
	joined := &text{}
	pieces := make([]string, len(parts))
	longest, size := -1, 0
	for i, part := range parts {
		switch part := part.(type) {
		case *text:
			pieces[i] = part.s
			joined.partial, joined.guess = joined.partial || part.partial, joined.guess || part.guess
			joined.name = cmp.Or(joined.name, part.name)
			if len(part.s) > longest {
				longest, joined.at = len(part.s), part.at
			}
		case number:
			pieces[i] = strconv.Itoa(int(part))
		default:
			pieces[i], joined.partial = ellipsis, true
		}
		size += len(pieces[i]) + len(separator)
	}
	if len(parts) > 1 && !m.allow(size) {
		return nil
	}
	joined.s = strings.Join(pieces, separator)
	return joined
}
