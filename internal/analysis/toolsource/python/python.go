// Package python reduces Python to the shared tree. It skips what it cannot read, a line at a time.
package python

import (
	"strings"

	"github.com/mcpassay/mcpassay/internal/analysis/toolsource/budget"
	"github.com/mcpassay/mcpassay/internal/analysis/toolsource/ir"
)

const (
	maxDepth = 1000
	// bytesPerStep prices text that is copied more than once.
	bytesPerStep = 64
)

// Parse returns a module's tree, and pays about one step for each token.
func Parse(src []byte, steps *budget.Budget) (*ir.Node, error) {
	var body []*ir.Node
	if !steps.Within(func() {
		p := parser{tokens: tokenize(string(src), 1, steps), steps: steps}
		for p.peek().kind != endToken {
			body = append(body, p.statements()...)
			p.take()
		}
	}) {
		return nil, ir.ErrTooComplex
	}
	return ir.Make(ir.Block, body...), nil
}

type parser struct {
	tokens  []token
	steps   *budget.Budget
	depth   int
	formats int
	// yields is set when the function being read is a generator.
	yields bool
}

func (p *parser) peek() token { return p.tokens[0] }

// take never passes the end token.
func (p *parser) take() token {
	t := p.tokens[0]
	if len(p.tokens) > 1 {
		p.tokens = p.tokens[1:]
	}
	return t
}

func (p *parser) at(text string) bool { return p.peek().text == text }

func (p *parser) accept(text string) bool {
	found := p.at(text)
	if found {
		p.take()
	}
	return found
}

func (p *parser) atLineEnd() bool { return p.peek().kind == newlineToken || p.peek().kind == endToken }

// descend guards a level of recursion, and gives up on the file when there are too many.
func (p *parser) descend() {
	if p.depth++; p.depth > maxDepth {
		p.steps.Stop()
	}
}

func (p *parser) ascend() { p.depth-- }

func (p *parser) statements() []*ir.Node {
	var body []*ir.Node
	for p.peek().kind != dedentToken && p.peek().kind != endToken {
		body = append(body, p.statement())
	}
	return body
}

// suite skips what is left of a compound statement's head, and reads its body.
func (p *parser) suite() *ir.Node {
	for !p.atLineEnd() && !p.accept(":") {
		p.take()
	}
	if !p.atLineEnd() {
		return ir.Make(ir.Block, p.simpleLine())
	}
	p.take()
	return p.indented()
}

func (p *parser) indented() *ir.Node {
	if p.peek().kind != indentToken {
		return ir.Make(ir.Block)
	}
	p.take()
	defer p.take()
	return ir.Make(ir.Block, p.statements()...)
}

func (p *parser) statement() *ir.Node {
	defer p.ascend()
	p.descend()
	p.accept("async")
	switch {
	case p.peek().kind == indentToken:
		// The body of a statement that was skipped, such as match and its cases, may or may not run.
		return ir.Make(ir.If, nil, p.indented())
	case p.at("@"), p.at("def"), p.at("class"):
		return p.definition()
	case p.accept("if"):
		return p.ifChain()
	case p.accept("for"):
		target := p.targets()
		return ir.Make(ir.For, target, p.exprList(), p.suite())
	case p.accept("while"), p.accept("else"):
		p.expr()
		return ir.Make(ir.Loop, p.suite())
	case p.accept("try"), p.accept("finally"):
		return p.suite()
	case p.accept("except"):
		return ir.Make(ir.If, ir.Named(ir.Bool, "false"), p.suite())
	case p.accept("with"):
		return p.with()
	}
	return p.simpleLine()
}

func (p *parser) ifChain() *ir.Node {
	defer p.ascend()
	p.descend()
	condition, body := p.expr(), p.suite()
	switch {
	case p.accept("elif"):
		return ir.Make(ir.If, condition, body, p.ifChain())
	case p.accept("else"):
		return ir.Make(ir.If, condition, body, p.suite())
	}
	return ir.Make(ir.If, condition, body)
}

func (p *parser) with() *ir.Node {
	value := p.expr()
	if p.accept("as") {
		value = ir.Make(ir.Assign, p.postfix(), value)
	}
	return ir.Make(ir.Block, value, p.suite())
}

func (p *parser) simpleLine() *ir.Node {
	n := p.simple()
	if p.at(";") {
		all := []*ir.Node{n}
		for p.accept(";") {
			all = append(all, p.simple())
		}
		n = ir.Make(ir.Block, all...)
	}
	for !p.atLineEnd() {
		p.take()
	}
	p.take()
	return n
}

func (p *parser) simple() *ir.Node {
	switch {
	case p.accept("return"):
		if p.atLineEnd() {
			return ir.Make(ir.Return, ir.Make(ir.Null))
		}
		return ir.Make(ir.Return, p.exprList())
	case p.accept("raise"):
		return ir.Make(ir.Return)
	case p.accept("break"), p.accept("continue"):
		return ir.Make(ir.Jump)
	case p.accept("import"):
		return p.imports()
	case p.accept("from"):
		return p.importsFrom()
	case p.accept("global"), p.accept("nonlocal"):
		return p.outerNames()
	}
	return p.assignment()
}

func (p *parser) outerNames() *ir.Node {
	var names []*ir.Node
	for more := true; more && !p.atLineEnd(); more = p.accept(",") {
		names = append(names, ir.Named(ir.Outer, p.take().text))
	}
	return ir.Make(ir.Block, names...)
}

func (p *parser) assignment() *ir.Node {
	target := p.exprList()
	var steps []*ir.Node
	if p.accept(":") {
		if annotation := p.expr(); target.Is(ir.Name) {
			steps = append(steps, ir.Named(ir.Typed, target.Text, annotation))
		}
		if !p.at("=") {
			return ir.Make(ir.Block, steps...)
		}
	}
	if p.at("+=") || p.at("|=") {
		return ir.Make(ir.Assign, target, ir.Named(ir.Binary, p.take().text[:1], target, p.exprList()))
	}
	chain := []*ir.Node{target}
	for len(chain) < maxDepth && p.accept("=") {
		chain = append(chain, p.exprList())
	}
	value := chain[len(chain)-1]
	for _, target := range chain[:len(chain)-1] {
		value = ir.Make(ir.Assign, target, value)
	}
	if steps == nil {
		return value
	}
	return ir.Make(ir.Block, append(steps, value)...)
}

func (p *parser) dottedName() string {
	var name strings.Builder
	for p.at(".") || p.peek().kind == nameToken && !p.at("import") && !p.at("as") {
		name.WriteString(p.take().text)
	}
	return name.String()
}

func (p *parser) imports() *ir.Node {
	var steps []*ir.Node
	for more := true; more; more = p.accept(",") {
		p.steps.Spend(2)
		module := p.dottedName()
		steps = append(steps, ir.Named(ir.Import, module).With(ir.Eager))
		local, _, _ := strings.Cut(module, ".")
		if p.accept("as") {
			local = p.dottedName()
		} else {
			module = local
		}
		steps = append(steps, ir.Named(ir.Alias, local, ir.Named(ir.Import, module)))
	}
	return ir.Make(ir.Block, steps...)
}

func (p *parser) importsFrom() *ir.Node {
	const longestModule = 300
	name := p.dottedName()
	if !p.accept("import") || len(name) > longestModule {
		return nil
	}
	module := ir.Named(ir.Import, name)
	steps := []*ir.Node{ir.Named(ir.Import, name).With(ir.Eager)}
	if p.accept("*") {
		return ir.Make(ir.Block, steps[0], ir.Named(ir.Export, "*", module))
	}
	p.accept("(")
	for more := true; more && p.peek().kind == nameToken; more = p.accept(",") {
		member := p.take().text
		local := member
		if p.accept("as") {
			local = p.dottedName()
		}
		p.steps.Spend(2 + len(name)/bytesPerStep)
		submodule := strings.TrimSuffix(name, ".") + "." + member
		steps = append(steps, ir.Named(ir.Alias, local, ir.Dot(module, member)), ir.Named(ir.Import, submodule).With(ir.Eager))
	}
	return ir.Make(ir.Block, steps...)
}
