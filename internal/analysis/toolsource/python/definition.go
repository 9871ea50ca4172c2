package python

import "github.com/mcpassay/mcpassay/internal/analysis/toolsource/ir"

var methodDecorators = map[string]ir.Flags{
	"staticmethod": ir.Static, "classmethod": ir.ClassMethod, "property": ir.Getter, "cached_property": ir.Getter,
}

// definition reads a function or a class, with its decorators.
func (p *parser) definition() *ir.Node {
	var flags ir.Flags
	decorated := []*ir.Node{nil}
	for p.accept("@") {
		decorator := p.simpleLine()
		if decorator.Is(ir.Name) && methodDecorators[decorator.Text] != 0 {
			flags |= methodDecorators[decorator.Text]
		} else {
			decorated = append(decorated, decorator)
		}
	}
	p.accept("async")
	var n *ir.Node
	switch {
	case p.accept("def"):
		n = p.function().With(flags)
	case p.accept("class"):
		n = p.class()
	default:
		return nil
	}
	target := ir.Named(ir.Name, n.Text)
	if decorated[0] = n; len(decorated) > 1 {
		n = ir.Make(ir.Decorated, decorated...)
	}
	return ir.Make(ir.Assign, target, n)
}

// definedName reads a definition's name and skips its type parameters.
func (p *parser) definedName() token {
	name := p.take()
	if p.accept("[") {
		p.closeBracket()
	}
	return name
}

func (p *parser) function() *ir.Node {
	name := p.definedName()
	params := ir.Make(ir.List)
	if p.accept("(") {
		params = p.params(true)
		p.closeBracket()
	}
	if p.accept("->") {
		p.expr()
	}
	outer := p.yields
	p.yields = false
	body := p.suite()
	var doc *ir.Node
	if first := body.Kid(0); first.Is(ir.String) || first.Is(ir.Template) {
		doc = first
	}
	n := ir.Named(ir.Func, name.text, params, body, doc).At(int(name.line))
	if p.yields {
		n.With(ir.Generator)
	}
	p.yields = outer
	return n
}

func (p *parser) params(typed bool) *ir.Node {
	var params []*ir.Node
	for more := true; more; more = p.accept(",") {
		var flags ir.Flags
		switch {
		case p.accept("**"):
			flags = ir.Keywords
		case p.accept("*"), p.accept("/"):
			flags = ir.Rest
		}
		if p.peek().kind != nameToken {
			continue
		}
		name := ir.Named(ir.Name, p.take().text)
		var annotation, fallback *ir.Node
		if typed && p.accept(":") {
			annotation = p.expr()
		}
		if p.accept("=") {
			fallback = p.expr()
		}
		params = append(params, ir.Make(ir.Param, name, fallback, annotation).With(flags))
	}
	return ir.Make(ir.List, params...)
}

func (p *parser) class() *ir.Node {
	name := p.definedName()
	var bases []*ir.Node
	if p.accept("(") {
		for _, arg := range p.arguments() {
			if !arg.Has(ir.Keywords) {
				bases = append(bases, arg)
			}
		}
	}
	body := p.suite()
	if first := body.Kid(0); first.Is(ir.String) {
		body.Kids[0] = ir.Make(ir.Assign, ir.Named(ir.Name, "__doc__"), first)
	}
	return ir.Named(ir.Class, name.text, ir.Make(ir.List, bases...), body).At(int(name.line))
}
