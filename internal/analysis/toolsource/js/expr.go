package js

import (
	"strings"

	"github.com/tdewolff/parse/v2/js"

	"github.com/mcpassay/mcpassay/internal/analysis/toolsource/ir"
)

const maxDepth = 2500

func (l *lowerer) expr(e js.IExpr) *ir.Node {
	l.depth++
	defer func() { l.depth-- }()
	if l.depth > maxDepth {
		l.steps.Stop()
	}
	switch e := e.(type) {
	case *js.Var:
		return name(e.Name())
	case *js.LiteralExpr:
		return l.literal(*e)
	case *js.TemplateExpr:
		return l.template(e)
	case *js.GroupExpr:
		return l.expr(e.X)
	case *js.ArrayExpr:
		return l.array(e)
	case *js.ObjectExpr:
		return l.object(e)
	case *js.DotExpr:
		return ir.Dot(l.expr(e.X), e.Y.String())
	case *js.IndexExpr:
		return ir.Make(ir.Member, l.expr(e.X), l.expr(e.Y))
	case *js.CallExpr:
		return l.call(e.X, &e.Args)
	case *js.NewExpr:
		return l.call(e.X, e.Args).With(ir.New)
	case *js.UnaryExpr:
		return l.unary(e)
	case *js.BinaryExpr:
		return l.binary(e)
	case *js.CondExpr:
		return ir.Make(ir.Choice, l.expr(e.Cond), l.expr(e.X), l.expr(e.Y))
	case *js.CommaExpr:
		kids := make([]*ir.Node, len(e.List))
		for i, item := range e.List {
			kids[i] = l.expr(item)
		}
		return ir.Make(ir.Sequence, kids...)
	case *js.YieldExpr:
		return ir.Make(ir.Yield, l.item(e.X, e.Generator))
	case *js.ArrowFunc:
		return l.function(e.Params, e.Body, false).With(ir.Arrow)
	case *js.FuncDecl:
		return l.function(e.Params, e.Body, e.Generator)
	case *js.MethodDecl:
		return l.method(e)
	case *js.ClassDecl:
		return l.class(e)
	case *js.VarDecl:
		return l.declaration(e)
	}
	return nil
}

func name(text []byte) *ir.Node {
	if string(text) == "undefined" {
		return ir.Make(ir.Null)
	}
	return ir.Named(ir.Name, string(text))
}

func (l *lowerer) literal(e js.LiteralExpr) *ir.Node {
	switch {
	case e.TokenType == js.StringToken:
		return l.text(e.Data, 1)
	case e.TokenType == js.TrueToken, e.TokenType == js.FalseToken:
		return ir.Named(ir.Bool, string(e.Data))
	case e.TokenType == js.NullToken:
		return ir.Make(ir.Null)
	case !js.IsNumeric(e.TokenType):
		return name(e.Data)
	}
	if source, ok := l.regexps[l.offset(e.Data)]; ok {
		return ir.Named(ir.Regexp, source)
	}
	return ir.Named(ir.Number, string(e.Data))
}

// text decodes a string or a part of a template, which has one opening byte and the given closing ones.
func (l *lowerer) text(token []byte, closing int) *ir.Node {
	if len(token) <= closing {
		return nil
	}
	return ir.Named(ir.String, ir.Unescape(string(token[1:len(token)-closing]), Escape)).At(l.line(token))
}

// Escape is [ir.Escape] for the escapes of JavaScript alone.
func Escape(s string) (string, int) {
	if digits, ok := strings.CutPrefix(s, "u{"); ok {
		count := len(digits) - len(strings.TrimLeft(digits, "0123456789abcdefABCDEF"))
		if r, ok := ir.Hex(digits, count); ok && strings.HasPrefix(digits[count:], "}") {
			return string(r), len("u{}") + count
		}
	}
	return "", 0
}

// template ignores a tag: those seen on descriptions only trim the indentation.
func (l *lowerer) template(e *js.TemplateExpr) *ir.Node {
	var parts []*ir.Node
	for _, part := range e.List {
		parts = append(parts, l.text(part.Value, len("${")), l.expr(part.Expr))
	}
	return ir.Make(ir.Template, append(parts, l.text(e.Tail, 1))...)
}

func (l *lowerer) item(e js.IExpr, spread bool) *ir.Node {
	if spread {
		return ir.Make(ir.Spread, l.expr(e))
	}
	return l.expr(e)
}

func (l *lowerer) array(e *js.ArrayExpr) *ir.Node {
	kids := make([]*ir.Node, len(e.List))
	for i, element := range e.List {
		kids[i] = l.item(element.Value, element.Spread)
	}
	return ir.Make(ir.List, kids...)
}

func (l *lowerer) object(e *js.ObjectExpr) *ir.Node {
	var kids []*ir.Node
	for _, p := range e.List {
		method, isMethod := p.Value.(*js.MethodDecl)
		if _, isName := p.Value.(*js.Var); isName { // which may be the key too
			l.steps.Spend(1)
		}
		switch {
		case p.Spread:
			kids = append(kids, l.item(p.Value, true))
		case isMethod && !method.Set:
			kids = append(kids, ir.Make(ir.Pair, l.memberKey(method.Name), l.method(method)))
		case p.Name != nil:
			kids = append(kids, ir.Make(ir.Pair, l.key(*p.Name), l.expr(p.Value)))
		}
	}
	return ir.Make(ir.Object, kids...)
}

func (l *lowerer) key(p js.PropertyName) *ir.Node {
	switch {
	case p.Computed != nil:
		return l.expr(p.Computed)
	case p.Literal.TokenType == js.StringToken:
		return l.text(p.Literal.Data, 1)
	}
	return ir.Named(ir.String, string(p.Literal.Data)).At(l.line(p.Literal.Data))
}

func (l *lowerer) memberKey(n js.ClassElementName) *ir.Node {
	if n.Private != nil {
		return ir.Named(ir.String, n.Private.String())
	}
	return l.key(n.PropertyName)
}

func (l *lowerer) call(callee js.IExpr, args *js.Args) *ir.Node {
	kids := []*ir.Node{l.expr(callee)}
	if args != nil {
		for _, arg := range args.List {
			kids = append(kids, l.item(arg.Value, arg.Rest))
		}
	}
	// Compilers for old engines turn an async function's body into helper(this, …, function* () {…}).
	if body := kids[len(kids)-1]; len(kids) > 3 && body.Has(ir.Generator) && len(body.Kid(0).Kids) == 0 {
		body.Flags &^= ir.Generator
		return ir.Make(ir.Call, body.With(ir.Arrow))
	}
	return ir.Make(ir.Call, kids...)
}

func (l *lowerer) unary(e *js.UnaryExpr) *ir.Node {
	x := l.expr(e.X)
	switch e.Op {
	case js.AwaitToken:
		return x
	case js.VoidToken:
		return ir.Make(ir.Sequence, x, ir.Make(ir.Null))
	case js.NotToken, js.TypeofToken:
		return ir.Named(ir.Unary, e.Op.String(), x)
	case js.PreIncrToken, js.PostIncrToken, js.PreDecrToken, js.PostDecrToken:
		return ir.Make(ir.Assign, x, nil)
	}
	return ir.Make(ir.Other, x)
}

func (l *lowerer) binary(e *js.BinaryExpr) *ir.Node {
	x, y, op := l.expr(e.X), l.expr(e.Y), e.Op.String()
	switch op {
	case "=":
		return ir.Make(ir.Assign, x, y)
	case "+=", "||=", "&&=", "??=":
		return ir.Make(ir.Assign, x, ir.Named(ir.Binary, op[:len(op)-1], x, y))
	case "==", "===":
		return ir.Named(ir.Binary, "==", x, y)
	case "!=", "!==":
		return ir.Named(ir.Unary, "!", ir.Named(ir.Binary, "==", x, y))
	case "+", "||", "&&", "??", "in":
		return ir.Named(ir.Binary, op, x, y)
	}
	return ir.Make(ir.Other, x, y)
}

func (l *lowerer) function(params js.Params, body js.BlockStmt, generator bool) *ir.Node {
	block := l.block(body.List)
	block.Flags &^= ir.Let
	n := ir.Make(ir.Func, l.elements(params.List, params.Rest), block)
	if generator {
		n.With(ir.Generator)
	}
	return n
}

func (l *lowerer) method(m *js.MethodDecl) *ir.Node {
	n := l.function(m.Params, m.Body, m.Generator)
	if m.Get {
		n.With(ir.Getter)
	}
	return n
}

func (l *lowerer) class(c *js.ClassDecl) *ir.Node {
	if isSDKServer(c) {
		return ir.Named(ir.Name, "MCP SDK server")
	}
	var bases, members, fields []*ir.Node
	if c.Extends != nil {
		bases = append(bases, l.expr(c.Extends))
	}
	for _, e := range c.List {
		switch {
		case e.StaticBlock != nil:
			members = append(members, l.block(e.StaticBlock.List))
		case e.Method != nil && !e.Method.Set:
			members = append(members, ir.Make(ir.Pair, l.memberKey(e.Method.Name), l.method(e.Method)))
		case e.Init != nil && e.Static:
			members = append(members, ir.Make(ir.Pair, l.memberKey(e.Name), l.expr(e.Init)))
		case e.Init != nil:
			fields = append(fields, ir.Make(ir.Pair, l.memberKey(e.Name), l.expr(e.Init)))
		}
	}
	className := ""
	if c.Name != nil {
		className = c.Name.String()
	}
	return ir.Named(ir.Class, className, ir.Make(ir.List, bases...), ir.Make(ir.Object, members...), ir.Make(ir.Object, fields...))
}
