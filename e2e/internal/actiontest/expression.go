package actiontest

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"regexp"
	"strconv"
	"strings"
)

// Context holds the values that expressions can name, under keys such as "inputs.server". Any other is empty.
type Context map[string]string

var (
	template = regexp.MustCompile(`\$\{\{(.*?)\}\}`)
	// Once its strings and names are written as Go strings, an expression of ours is one of Go's.
	operand = regexp.MustCompile(`'[^']*'|\w+(\.[\w-]+)+`)
)

func (c Context) expand(text string) string {
	return template.ReplaceAllStringFunc(text, func(match string) string { return c.evaluate(match[3 : len(match)-2]) })
}

// allows decides an "if". Unless it asks about the status itself, it also needs all before it to have succeeded.
func (c Context) allows(condition string, failed bool) bool {
	if failed && !strings.Contains(condition, "cancelled()") {
		return false
	}
	return condition == "" || truthy(c.evaluate(template.ReplaceAllString(condition, "$1")))
}

func (c Context) evaluate(expression string) string {
	source := operand.ReplaceAllStringFunc(expression, func(match string) string {
		if match[0] == '\'' {
			return strconv.Quote(match[1 : len(match)-1])
		}
		return strconv.Quote(c[match])
	})
	tree, err := parser.ParseExpr(source)
	if err != nil {
		panic(fmt.Sprintf("%s: %v", expression, err))
	}
	return value(tree)
}

func truthy(v string) bool { return v != "" && v != "false" }

func value(node ast.Expr) string {
	switch n := node.(type) {
	case *ast.BasicLit:
		text, _ := strconv.Unquote(n.Value)
		return text
	case *ast.Ident:
		return n.Name
	case *ast.UnaryExpr:
		return strconv.FormatBool(!truthy(value(n.X)))
	case *ast.BinaryExpr:
		x, y := value(n.X), value(n.Y)
		if n.Op == token.EQL || n.Op == token.NEQ {
			return strconv.FormatBool(strings.EqualFold(x, y) == (n.Op == token.EQL))
		}
		if truthy(x) == (n.Op == token.LOR) {
			return x
		}
		return y
	case *ast.CallExpr:
		switch types.ExprString(n.Fun) {
		case "cancelled":
			return "false"
		case "fromJSON":
			return value(n.Args[0])
		case "format":
			text := value(n.Args[0])
			for i, arg := range n.Args[1:] {
				text = strings.ReplaceAll(text, fmt.Sprintf("{%d}", i), value(arg))
			}
			return text
		}
	}
	panic("unsupported expression: " + types.ExprString(node))
}
