package eval

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/mcpassay/mcpassay/internal/analysis/toolsource/budget"
	"github.com/mcpassay/mcpassay/internal/analysis/toolsource/ir"
)

func (m *machine) describesObject(v value) bool {
	if o, ok := v.(*object); ok && m.textField(o, "type") == "object" {
		return true
	}
	return isSchema(v) || isShape(v) || is[*closure](v) && v.(*closure).node.Is(ir.Class)
}

// A schemaWriter turns zod, pydantic, a signature or a literal into a JSON Schema that holds their text.
type schemaWriter struct {
	*machine
	path []value
	// own is the share of one schema, which is left unfinished when that runs out.
	own budget.Budget
}

func (m *machine) schemaJSON(v value) json.RawMessage {
	const stepsPerSchema = 50_000
	w := schemaWriter{machine: m, own: budget.Budget{Left: stepsPerSchema}}
	var root jsonNode
	if !w.own.Within(func() { w.schema(&root, v) }) {
		m.cut = true
	}
	if root.fields == nil {
		return nil
	}
	if root.fields["type"] == nil {
		root.child("type").literal = quote("object")
	}
	return root.appendTo(nil)
}

func (w *schemaWriter) pay(steps int) {
	w.own.Spend(steps)
	w.spend(steps)
}

// payText pays for text by its size in JSON. Measuring that is paid for first.
func (w *schemaWriter) payText(s string) {
	w.spend(len(s) / (8 * bytesPerStep))
	w.pay(1 + JSONSize(s)/bytesPerStep)
}

// visit runs write unless the value is being written already, as in a recursive schema.
func (w *schemaWriter) visit(v value, write func()) {
	const deepest = 120
	if w.pay(2); len(w.path) < deepest && !slices.Contains(w.path, v) {
		w.path = append(w.path, v)
		write()
		w.path = w.path[:len(w.path)-1]
	}
}

func (w *schemaWriter) text(n *jsonNode, key string, v value) {
	if t, ok := v.(*text); ok {
		w.payText(t.s)
		n.child(key).literal = quote(t.s)
	}
}

func (w *schemaWriter) schema(n *jsonNode, v value) {
	w.visit(v, func() {
		switch v := v.(type) {
		case *term:
			w.term(n, v)
		case *bound:
			w.schema(n, v.callee)
		case *closure:
			w.definition(n, v)
		case *object:
			w.object(n, v)
		}
	})
}

func (w *schemaWriter) object(n *jsonNode, o *object) {
	if len(o.parents) > 0 { // the inside of a bundled library
		return
	}
	literal := slices.ContainsFunc([]string{"type", "properties", "description", "$ref", "anyOf", "oneOf", "allOf"}, func(key string) bool {
		v := o.own(key)
		return is[*text](v) || is[*list](v) || key == "properties" && is[*object](v)
	})
	for _, f := range o.fields {
		w.payText(f.key)
		switch v := w.read(f.value, o); {
		case strings.HasPrefix(f.key, spreadSchema), literal && f.key == "type" && isSchema(v):
			w.schema(n, v)
		case !literal:
			w.schema(n.child("properties").child(f.key), v)
		case isData(v):
			w.literal(n.child(f.key), v)
		}
	}
}

func isData(v value) bool {
	return isSchema(v) || !unknown(v) && !callable(v) && !is[null](v) && !is[pattern](v)
}

func (w *schemaWriter) literal(n *jsonNode, v value) {
	switch v := v.(type) {
	case *text:
		w.payText(v.s)
		n.literal = quote(v.s)
	case boolean, number:
		n.literal, _ = json.Marshal(v)
	case *term:
		w.schema(n, v)
	case *list:
		w.visit(v, func() { w.literalItems(n, v) })
	case *object:
		w.visit(v, func() {
			for _, f := range v.fields {
				if w.payText(f.key); isData(f.value) {
					w.literal(n.child(f.key), f.value)
				}
			}
		})
	}
}

func (w *schemaWriter) literalItems(n *jsonNode, l *list) {
	for _, item := range l.items {
		w.pay(1)
		if isData(item) {
			w.literal(n.add(), item)
		}
	}
	if n.items == nil {
		n.literal = json.RawMessage("[]")
	}
}

func (w *schemaWriter) term(n *jsonNode, t *term) {
	if !is[*object](t.base) { // which would be the library itself
		w.schema(n, t.base)
	}
	switch first := arg(t.args, 0); t.name {
	case "describe", "description", "Doc":
		w.text(n, "description", first)
	case "default":
		w.text(n, "default", first)
	case "enum", "Literal":
		if is[*list](first) {
			w.literal(n.child("enum"), first)
		}
	case "pick", "omit", "refine", "superRefine", "transform", "regex", "min", "max", "partial", "required":
	default:
		for _, v := range t.args {
			w.argument(n, t.name, v)
		}
	}
}

func (w *schemaWriter) argument(n *jsonNode, function string, v value) {
	w.pay(1)
	o, isObject := v.(*object)
	l, isList := v.(*list)
	switch {
	case isObject && (o.keywords || is[*text](o.own("description")) || is[*text](o.own("message"))):
		for _, key := range []string{"description", "title", "default"} {
			w.text(n, key, o.own(key))
		}
	case isList && function == "Annotated":
		for _, item := range l.items {
			w.text(n, "description", item)
			w.schema(n, item)
		}
	case isList:
		w.alternatives(n, l)
	case slices.Contains([]string{"array", "Array", "list", "List", "Sequence"}, function):
		w.schema(n.child("items"), v)
	case function == "object" || function == "extend" || isSchema(v) || !isObject || isShape(v):
		w.schema(n, v)
	}
}

func (w *schemaWriter) alternatives(n *jsonNode, l *list) {
	for _, item := range l.items {
		var alternative jsonNode
		if w.schema(&alternative, item); alternative.fields != nil {
			*n.child("anyOf").add() = alternative
		}
	}
}
