package eval

import (
	"slices"
	"strings"

	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/analysis/toolsource/ir"
)

// hintWords are the hints that decide the check on destructive tools.
var hintWords = []string{"destructiveHint", "destructive_hint", "readOnlyHint", "read_only_hint"}

// noteHints lists the places that write a hint, apart from the SDK's schema for them, whose values are all calls.
func (m *machine) noteHints(n *ir.Node) {
	if !n.Has(ir.Hinted) {
		return
	}
	if m.spend(len(n.Kids)); !m.descend() {
		m.strayHints = true
		return
	}
	defer m.ascend()
	if target := n.Kid(0); n.Is(ir.Assign) && (target.Is(ir.Member) || target.Is(ir.Index)) {
		m.noteHintKey(target.Kid(1))
	}
	const allHints = 4
	isSchema := n.Is(ir.Object) && len(n.Kids) >= allHints &&
		!slices.ContainsFunc(n.Kids, func(pair *ir.Node) bool { return !pair.Kid(1).Is(ir.Call) })
	for _, kid := range n.Kids {
		if kid.Is(ir.Pair) && !isSchema {
			m.noteHintKey(kid.Kid(0))
		}
		m.noteHints(kid)
	}
}

func (m *machine) noteHintKey(key *ir.Node) {
	if key.Is(ir.String) && slices.Contains(hintWords, key.Text) {
		m.hints[key] = false
	}
}

func looksLikeAnnotations(o *object) bool {
	return len(o.fields) > 0 && len(o.fields) <= 2*smallObject && slices.ContainsFunc(o.fields, func(f field) bool {
		return strings.HasSuffix(f.key, "Hint") && !isSchema(f.value) || f.key == "title" && is[*text](f.value)
	})
}

func hasHint(a *evidence.Annotations) bool { return a != nil && a.DestructiveHint != nil }

func (m *machine) annotations(definition *object) (a *evidence.Annotations, unresolved bool) {
	v, given := m.first(definition, "annotations")
	o, ok := v.(*object)
	if !ok {
		_, open := m.lookup(definition, "annotations", 0)
		return nil, open || given && !is[null](v)
	}
	a = &evidence.Annotations{Title: m.textField(o, "title")}
	hint := func(keys ...string) *bool {
		for _, key := range keys {
			if f, _ := m.lookup(o, key, 0); f != nil {
				m.hints[f.source] = true
				v := m.read(f.value, o)
				if b, ok := v.(boolean); ok {
					return new(bool(b))
				}
				unresolved = unresolved || !is[null](v) && slices.Contains(hintWords, key)
			}
		}
		return nil
	}
	a.ReadOnlyHint, a.DestructiveHint = hint("readOnlyHint", "read_only_hint"), hint("destructiveHint", "destructive_hint")
	a.IdempotentHint, a.OpenWorldHint = hint("idempotentHint", "idempotent_hint"), hint("openWorldHint", "open_world_hint")
	if o.open { // these may be only one of the possible values
		a = &evidence.Annotations{Title: a.Title}
	}
	if *a == (evidence.Annotations{}) {
		a = nil
	}
	return a, unresolved || o.open
}

// noteEscape marks the definitions that are handed to unknown code, which may annotate them in place.
func (m *machine) noteEscape(callee *term, args []value) {
	if slices.Contains([]string{"stringify", "dumps", "log", "error", "debug", "info", "len", "print"}, callee.name) {
		return
	}
	for _, v := range args {
		handed := []value{v}
		if l, ok := v.(*list); ok && is[*object](arg(l.items, 0)) {
			m.spend(len(l.items))
			handed = l.items
		}
		for _, item := range handed {
			if o, ok := item.(*object); ok && o.find("name") != nil && o.find("description") != nil {
				o.open = true
			}
		}
	}
}
