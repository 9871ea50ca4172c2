package python

import "github.com/mcpassay/mcpassay/internal/analysis/toolsource/ir"

const (
	orLevel = iota + 1
	andLevel
	notLevel
	compareLevel
	bitLevel
	sumLevel
	productLevel
)

// operators gives each binary operator its precedence and, where it can be evaluated, its name in the shared tree.
var operators = map[string]struct {
	level  int
	shared string
}{
	"or": {orLevel, "||"}, "and": {andLevel, "&&"},
	"==": {compareLevel, "=="}, "!=": {compareLevel, "=="}, "is": {compareLevel, "=="},
	"in": {compareLevel, "in"}, "not": {compareLevel, "in"},
	"<": {level: compareLevel}, ">": {level: compareLevel}, "<=": {level: compareLevel}, ">=": {level: compareLevel},
	"|": {bitLevel, "|"}, "&": {level: bitLevel}, "^": {level: bitLevel}, "<<": {level: bitLevel}, ">>": {level: bitLevel},
	"+": {sumLevel, "+"}, "-": {level: sumLevel},
	"%": {productLevel, "%"}, "*": {level: productLevel}, "/": {productLevel, "/"}, "//": {level: productLevel},
	"@": {level: productLevel}, "**": {level: productLevel},
}

// exprList reads expressions separated by commas; several make a list.
func (p *parser) exprList() *ir.Node { return p.commaList(p.item) }

// targets reads the variables of a loop, and the "in" after them.
func (p *parser) targets() *ir.Node {
	defer p.accept("in")
	return p.commaList(func() *ir.Node {
		if p.at("in") {
			return nil
		}
		p.accept("*")
		return p.postfix()
	})
}

func (p *parser) commaList(item func() *ir.Node) *ir.Node {
	first := item()
	if !p.at(",") {
		return first
	}
	return ir.Make(ir.List, p.moreItems(first, item)...)
}

func (p *parser) moreItems(first *ir.Node, item func() *ir.Node) []*ir.Node {
	items := []*ir.Node{first}
	for p.accept(",") && !p.atLineEnd() && !p.atCloser() {
		items = append(items, item())
	}
	return items
}

func (p *parser) atCloser() bool { return p.at(")") || p.at("]") || p.at("}") }

// closeBracket skips to the end of the open bracket.
func (p *parser) closeBracket() {
	for open := 1; open > 0 && !p.atLineEnd(); p.take() {
		if p.atCloser() {
			open--
		} else if p.at("(") || p.at("[") || p.at("{") {
			open++
		}
	}
}

func (p *parser) item() *ir.Node {
	if p.accept("*") || p.accept("**") {
		return ir.Make(ir.Spread, p.expr())
	}
	return p.expr()
}

func (p *parser) expr() *ir.Node {
	defer p.ascend()
	p.descend()
	switch {
	case p.accept("lambda"):
		params := p.params(false)
		p.accept(":")
		return ir.Make(ir.Func, params, ir.Make(ir.Return, p.expr()))
	case p.accept("yield"):
		p.yields = true
		if p.accept("from") {
			return ir.Make(ir.Yield, ir.Make(ir.Spread, p.expr()))
		}
		return ir.Make(ir.Yield, p.exprList())
	}
	n := p.binary(orLevel)
	switch {
	case p.accept(":="):
		return ir.Make(ir.Assign, n, p.expr())
	case p.accept("if"):
		condition := p.binary(orLevel)
		p.accept("else")
		return ir.Make(ir.Choice, condition, n, p.expr())
	}
	return n
}

func (p *parser) binary(level int) *ir.Node {
	defer func(depth int) { p.depth = depth }(p.depth)
	n := p.unary()
	for operators[p.peek().text].level >= level {
		p.descend()
		text := p.take().text
		op := operators[text]
		negated := text == "!=" || text == "not" && p.accept("in") || text == "is" && p.accept("not")
		n = ir.Named(ir.Binary, op.shared, n, p.binary(op.level+1))
		if negated {
			n = ir.Named(ir.Unary, "!", n)
		}
	}
	return n
}

func (p *parser) unary() *ir.Node {
	defer p.ascend()
	p.descend()
	switch {
	case p.accept("not"):
		return ir.Named(ir.Unary, "!", p.binary(notLevel))
	case p.accept("await"):
		return p.unary()
	case p.accept("-"), p.accept("+"), p.accept("~"):
		return ir.Make(ir.Other, p.unary())
	}
	return p.postfix()
}

func (p *parser) postfix() *ir.Node {
	defer func(depth int) { p.depth = depth }(p.depth)
	p.descend()
	n := p.atom()
	for {
		p.descend()
		switch {
		case p.accept("."):
			if p.peek().kind == nameToken {
				n = ir.Dot(n, p.take().text)
			}
		case p.accept("("):
			n = ir.Make(ir.Call, append([]*ir.Node{n}, p.arguments()...)...)
		case p.accept("["):
			key := p.exprList()
			if !p.at("]") {
				key = nil // a slice
			}
			p.closeBracket()
			n = ir.Make(ir.Index, n, key)
		default:
			return n
		}
	}
}

// arguments reads up to the closing bracket. Keyword arguments come last, as one object.
func (p *parser) arguments() []*ir.Node {
	var args, keywords []*ir.Node
	for more := true; more && !p.atCloser() && !p.atLineEnd(); more = p.accept(",") {
		switch {
		case p.at("**"):
			keywords = append(keywords, p.item())
		case p.peek().kind == nameToken && p.tokens[1].text == "=":
			key := p.take()
			p.take()
			keywords = append(keywords, ir.Make(ir.Pair, ir.Named(ir.String, key.text).At(int(key.line)), p.expr()))
		default:
			arg := p.item()
			if p.atComprehension() {
				arg = p.comprehension(arg)
			}
			args = append(args, arg)
		}
	}
	p.closeBracket()
	if keywords != nil {
		args = append(args, ir.Make(ir.Object, keywords...).With(ir.Keywords))
	}
	return args
}

func (p *parser) atom() *ir.Node {
	switch t := p.peek(); {
	case t.kind == stringToken:
		return p.strings()
	case t.kind == numberToken:
		return ir.Named(ir.Number, p.take().text)
	case p.accept("True"):
		return ir.Named(ir.Bool, "true")
	case p.accept("False"):
		return ir.Named(ir.Bool, "false")
	case p.accept("None"):
		return ir.Make(ir.Null)
	case t.kind == nameToken:
		return ir.Named(ir.Name, p.take().text)
	case p.at("("), p.at("["), p.at("{"):
		defer p.closeBracket()
		return p.display(p.take().text)
	}
	return nil
}

// display reads what is inside a pair of brackets: a group, a tuple, a list, a set or a dictionary.
func (p *parser) display(opener string) *ir.Node {
	if p.atCloser() && opener == "{" {
		return ir.Make(ir.Object)
	} else if p.atCloser() {
		return ir.Make(ir.List)
	}
	merges := p.at("**")
	first := p.entry()
	switch {
	case p.atComprehension() && first.Is(ir.Pair):
		return ir.Make(ir.Call, ir.Named(ir.Name, "dict"), p.comprehension(ir.Make(ir.List, first.Kids...)))
	case p.atComprehension():
		return p.comprehension(first)
	case merges || first.Is(ir.Pair):
		return ir.Make(ir.Object, p.moreItems(first, p.entry)...)
	case opener == "(" && !p.at(","):
		return first
	}
	return ir.Make(ir.List, p.moreItems(first, p.item)...)
}

func (p *parser) entry() *ir.Node {
	n := p.item()
	if p.accept(":") {
		return ir.Make(ir.Pair, n, p.expr())
	}
	return n
}

func (p *parser) atComprehension() bool { return p.at("for") || p.at("async") }

// comprehension reads the clauses after an element, as a call to a generator.
func (p *parser) comprehension(element *ir.Node) *ir.Node {
	p.steps.Spend(4)
	generator := ir.Make(ir.Func, ir.Make(ir.List), p.clauses(element))
	return ir.Make(ir.Call, generator.With(ir.Generator|ir.Arrow))
}

func (p *parser) clauses(element *ir.Node) *ir.Node {
	defer p.ascend()
	p.accept("async")
	p.descend()
	switch {
	case p.accept("for"):
		target := p.targets()
		return ir.Make(ir.For, target, p.binary(orLevel), p.clauses(element))
	case p.accept("if"):
		return ir.Make(ir.If, p.binary(orLevel), p.clauses(element))
	}
	return ir.Make(ir.Yield, element)
}
