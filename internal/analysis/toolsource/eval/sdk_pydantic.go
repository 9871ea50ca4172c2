package eval

import "github.com/mcpassay/mcpassay/internal/analysis/toolsource/ir"

// definition writes the parameters of a Python function, or the fields of a model.
func (w *schemaWriter) definition(n *jsonNode, c *closure) {
	switch wrapped := c.props.own("__wrapped__"); {
	case !c.scope.python():
	case wrapped != nil:
		w.schema(n, wrapped)
	case c.node.Is(ir.Class):
		for _, f := range w.typedFields(c) {
			fallback, _ := w.first(&c.props, f.key)
			w.parameter(n, f.key, w.read(f.value, c), fallback)
		}
	default:
		for i, param := range c.node.Kid(0).Kids {
			if w.pay(1); !param.Has(ir.Rest|ir.Keywords) && (i > 0 || c.owner == nil || c.node.Has(ir.Static)) {
				w.parameter(n, param.Kid(0).Text, w.eval(param.Kid(2), c.scope), w.eval(param.Kid(1), c.scope))
			}
		}
	}
}

func (w *schemaWriter) parameter(n *jsonNode, name string, annotation, fallback value) {
	if t, ok := annotation.(*term); ok && t.name == "Context" {
		return
	}
	w.payText(name)
	property := n.child("properties").child(name)
	w.schema(property, annotation)
	w.text(property, "default", fallback)
	if is[*term](fallback) {
		w.schema(property, fallback)
	}
}
