package eval

import (
	"slices"
	"strings"
)

// unregistered returns the definitions that look like tools.
func (m *machine) unregistered() []registration {
	found := slices.DeleteFunc(slices.Clone(m.registrations), func(r registration) bool { return r.rank != possible })
	seen := map[*object]bool{}
	for _, o := range m.candidates {
		if !seen[o] {
			m.spend(objectCost)
			if r := m.classify(o); r != notTool {
				found = append(found, registration{definition: o, rank: r})
			}
		}
		seen[o] = true
	}
	return found
}

func (m *machine) classify(o *object) rank {
	description := m.description(o)
	calledTool := strings.Contains(strings.ToLower(o.label), "tool")
	if !is[*text](description) || m.has(o, otherKeys...) && !calledTool {
		return notTool
	}
	name := m.nameOf(o)
	if name != nil && !name.guess && (m.has(o, "inputSchema") || o.label == "Tool") {
		return shaped
	}
	schema, hasSchema := m.first(o, schemaKeys...)
	annotations, _ := m.first(o, "annotations")
	hints, annotated := annotations.(*object)
	annotated = annotated && looksLikeAnnotations(hints)
	acts := m.has(o, handlerKeys...)
	signs := 0
	for _, sign := range []bool{calledTool, acts, annotated, hasSchema && m.describesObject(schema), m.has(o, "inputSchema", "input_schema")} {
		if sign {
			signs++
		}
	}
	if signs >= 2 || name != nil && signs == 1 && !acts && (hasSchema || annotated) {
		return possible
	}
	return notTool
}
