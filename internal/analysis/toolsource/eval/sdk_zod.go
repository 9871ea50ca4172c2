package eval

import "slices"

// spreadSchema starts the key under which a shape holds another schema's spread fields.
const spreadSchema = "__spread"

var schemaMethods = []string{"object", "strictObject", "looseObject", "string", "number", "boolean", "enum", "optional"}

// makesSchema reports whether a call to unknown code gives a zod schema.
func makesSchema(callee *term, first value) bool {
	return callee.schema || callee.name == "describe" || isSchema(first) || isShape(first) ||
		slices.Contains(schemaMethods, callee.name) && !is[*text](first)
}

func isSchema(v value) bool {
	t, ok := v.(*term)
	return ok && t.schema
}

// isShape reports whether a value is a zod shape: an object of schemas.
func isShape(v value) bool {
	o, ok := v.(*object)
	if !ok || len(o.parents) > 0 {
		return false
	}
	fields := o.fields[:min(len(o.fields), 4*smallObject)]
	return slices.ContainsFunc(fields, func(f field) bool { return isSchema(f.value) }) &&
		!slices.ContainsFunc(fields, func(f field) bool { return is[*text](f.value) || callable(f.value) })
}

// isSchemaMethod keeps a bundled zod from being followed: its calls say more as terms.
func (m *machine) isSchemaMethod(self value, name string, s *scope) bool {
	o := fieldsOf(self)
	if s.python() || o == nil {
		return false
	}
	return o.find("string") != nil && o.find("object") != nil && o.find("array") != nil ||
		name == "describe" && m.has(o, "_def", "_zod", "safeParse")
}
