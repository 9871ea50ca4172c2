package js

import (
	"slices"

	"github.com/tdewolff/parse/v2/js"

	"github.com/mcpassay/mcpassay/internal/analysis/toolsource/ir"
)

func (l *lowerer) block(list []js.IStmt) *ir.Node {
	var b blockParts
	if l.addAll(list, &b); b.scoped {
		return b.node().With(ir.Let)
	}
	return b.node()
}

func (l *lowerer) addAll(list []js.IStmt, b *blockParts) {
	for _, s := range list {
		switch s := s.(type) {
		case *js.ImportStmt:
			b.addImport(s)
		case *js.ExportStmt:
			l.export(s, b)
		default:
			l.add(s, b)
		}
	}
}

// node puts functions, exports and imports ahead of the other statements, as the language does.
func (b *blockParts) node() *ir.Node {
	return ir.Make(ir.Block, slices.Concat(b.hoisted, b.imports, b.rest)...)
}

type blockParts struct {
	hoisted, imports, rest []*ir.Node
	scoped                 bool
}

func (l *lowerer) add(s js.IStmt, b *blockParts) {
	switch s := s.(type) {
	case *js.FuncDecl:
		b.hoisted = append(b.hoisted, declare(s.Name, l.expr(s)))
	case *js.ClassDecl:
		b.rest, b.scoped = append(b.rest, declare(s.Name, l.expr(s))), true
	case *js.VarDecl:
		b.rest, b.scoped = append(b.rest, l.declaration(s)), b.scoped || s.TokenType != js.VarToken
	default:
		if n := l.stmt(s); n != nil {
			b.rest = append(b.rest, n)
		}
	}
}

func declare(v *js.Var, value *ir.Node) *ir.Node {
	target := ir.Named(ir.Name, declaredName(v))
	if value.Is(ir.Func) {
		value.With(target.Flags & ir.Hot).Text = target.Text
	}
	return ir.Make(ir.Assign, target, value).With(ir.Let)
}

func declaredName(v *js.Var) string {
	if v == nil {
		return "default"
	}
	return v.String()
}

func (l *lowerer) stmt(s js.IStmt) *ir.Node {
	switch s := s.(type) {
	case *js.ExprStmt:
		return l.expr(s.Value)
	case *js.VarDecl:
		return l.declaration(s)
	case *js.BlockStmt:
		return l.block(s.List)
	case *js.IfStmt:
		return ir.Make(ir.If, l.expr(s.Cond), l.stmt(s.Body), l.stmt(s.Else))
	case *js.ReturnStmt:
		if s.Value == nil {
			return ir.Make(ir.Return, ir.Make(ir.Null))
		}
		return ir.Make(ir.Return, l.expr(s.Value))
	case *js.ThrowStmt:
		return ir.Make(ir.Return)
	case *js.BranchStmt:
		return ir.Make(ir.Jump)
	case *js.LabelledStmt:
		return ir.Make(ir.Loop, l.stmt(s.Value))
	case *js.WhileStmt:
		return ir.Make(ir.Loop, l.stmt(s.Body))
	case *js.DoWhileStmt:
		return ir.Make(ir.Loop, l.stmt(s.Body))
	case *js.ForStmt:
		return l.countingLoop(s)
	case *js.ForOfStmt:
		return l.forEach(s.Init, s.Value, s.Body)
	case *js.ForInStmt:
		return l.forEach(s.Init, s.Value, s.Body).With(ir.Keys)
	case *js.SwitchStmt:
		return l.cases(s)
	case *js.TryStmt:
		return l.try(s)
	}
	return nil
}

func (l *lowerer) try(s *js.TryStmt) *ir.Node {
	kids := []*ir.Node{l.stmt(s.Body)}
	if s.Catch != nil {
		kids = append(kids, ir.Make(ir.If, ir.Named(ir.Bool, "false"), l.stmt(s.Catch)))
	}
	if s.Finally != nil {
		kids = append(kids, l.stmt(s.Finally))
	}
	return ir.Make(ir.Block, kids...)
}

// countingLoop reads "for (…; i < list.length; …)" as a loop over the list's indexes.
func (l *lowerer) countingLoop(s *js.ForStmt) *ir.Node {
	loop := ir.Make(ir.Loop, ir.Make(ir.Block, l.expr(s.Post), l.stmt(s.Body)))
	if cond, ok := s.Cond.(*js.BinaryExpr); ok && cond.Op == js.LtToken {
		if limit, ok := cond.Y.(*js.DotExpr); ok && limit.Y.String() == "length" {
			loop = ir.Make(ir.For, l.expr(cond.X), l.expr(limit.X), loop.Kid(0).Kid(1)).With(ir.Keys | ir.Let)
		}
	}
	return ir.Make(ir.Block, l.expr(s.Init), loop).With(ir.Let)
}

func (l *lowerer) forEach(init, collection js.IExpr, body *js.BlockStmt) *ir.Node {
	if d, ok := init.(*js.VarDecl); ok && len(d.List) == 1 {
		return ir.Make(ir.For, l.pattern(d.List[0].Binding), l.expr(collection), l.stmt(body)).With(ir.Let)
	}
	return ir.Make(ir.For, l.expr(init), l.expr(collection), l.stmt(body))
}

// cases reads a switch as a chain of ifs. Only an empty case falls through.
func (l *lowerer) cases(s *js.SwitchStmt) *ir.Node {
	subject := ir.Named(ir.Name, "switch")
	var chain, last, body *ir.Node
	var marks ir.Flags
	var fallback *ir.Node
	for i := len(s.List) - 1; i >= 0; i-- {
		c := s.List[i]
		if len(c.List) > 0 {
			if _, jumps := c.List[len(c.List)-1].(*js.BranchStmt); jumps {
				c.List = c.List[:len(c.List)-1]
			}
			body = l.block(c.List)
			marks |= body.Flags & ir.Marks
		}
		if c.Cond == nil {
			fallback = body
			continue
		}
		chain = ir.Make(ir.If, ir.Named(ir.Binary, "==", subject, l.expr(c.Cond)), body, chain)
		if last == nil {
			last = chain
		}
	}
	for link := chain; link != nil; link = link.Kid(2) {
		link.With(marks)
	}
	if last == nil {
		return fallback
	}
	last.Kids[2] = fallback
	return ir.Make(ir.Block, ir.Make(ir.Assign, subject, l.expr(s.Init)).With(ir.Let), chain).With(ir.Let)
}

func (l *lowerer) declaration(d *js.VarDecl) *ir.Node {
	scope := ir.Let
	if d.TokenType == js.VarToken {
		scope = ir.Var
	}
	kids := make([]*ir.Node, len(d.List))
	for i, element := range d.List {
		if element.Default == nil {
			kids[i] = ir.Make(ir.Assign, l.pattern(element.Binding)).With(scope)
		} else {
			kids[i] = ir.Make(ir.Assign, l.pattern(element.Binding), l.expr(element.Default)).With(scope)
		}
	}
	if len(kids) == 1 {
		return kids[0]
	}
	return ir.Make(ir.Sequence, kids...)
}

func (l *lowerer) pattern(b js.IBinding) *ir.Node {
	switch b := b.(type) {
	case *js.Var:
		return ir.Named(ir.Name, b.String())
	case *js.BindingArray:
		return l.elements(b.List, b.Rest)
	case *js.BindingObject:
		var kids []*ir.Node
		for _, item := range b.List {
			if item.Key != nil {
				kids = append(kids, ir.Make(ir.Pair, l.key(*item.Key), l.element(item.Value)))
			}
		}
		if b.Rest != nil {
			kids = append(kids, ir.Make(ir.Spread, l.pattern(b.Rest)))
		}
		return ir.Make(ir.Object, kids...)
	}
	return nil
}

func (l *lowerer) elements(list []js.BindingElement, rest js.IBinding) *ir.Node {
	var kids []*ir.Node
	for _, element := range list {
		kids = append(kids, l.element(element))
	}
	if rest != nil {
		kids = append(kids, ir.Make(ir.Param, l.pattern(rest)).With(ir.Rest))
	}
	return ir.Make(ir.List, kids...)
}

func (l *lowerer) element(e js.BindingElement) *ir.Node {
	return ir.Make(ir.Param, l.pattern(e.Binding), l.expr(e.Default))
}
