package eval

import (
	"slices"

	"github.com/mcpassay/mcpassay/internal/analysis/toolsource/ir"
)

// helper evaluates calls that are known by their name alone: the languages' own, and those that compilers add.
func (m *machine) helper(name string, call *ir.Node, s *scope) (value, bool) {
	args := func() []value { return m.arguments(call, s) }
	switch name {
	case "super":
		super, ok := m.super(s.frame).(*bound)
		if !ok {
			return nil, true
		} else if s.python() {
			return super, true
		}
		return m.callSuper(super, "", args(), s), true
	case "require", "import":
		spec, _ := keyOf(arg(args(), 0))
		return m.imported(spec, s.frame.module, false), true
	case "__importStar", "__importDefault", "__toESM", "__toCommonJS", "__name", "_interopRequireDefault",
		"_interopRequireWildcard", "_interopDefault", "_interopNamespace", "_interopNamespaceDefault":
		return arg(args(), 0), true
	case "__exportStar":
		all := args()
		if exports, ok := arg(all, 1).(*object); ok {
			exports.inherit(all[0])
		}
		return nil, true
	case "__assign", "__spreadValues", "__spreadProps", "_objectSpread", "_extends":
		return m.assignAll(args()), true
	case "__publicField", "_defineProperty", "_define_property", "setattr":
		return m.setField(args()), true
	}
	return nil, false
}

func (m *machine) assignAll(args []value) value {
	target := fieldsOf(arg(args, 0))
	if target == nil {
		return arg(args, 0)
	}
	for _, source := range args[1:] {
		m.merge(target, source)
	}
	if target.find("description") != nil && !target.keywords {
		m.noteCandidate(target)
	}
	return args[0]
}

// setField takes an object, a key and a value.
func (m *machine) setField(args []value) value {
	o := fieldsOf(arg(args, 0))
	if o == nil {
		return nil
	}
	if key, ok := arg(args, 1).(*text); !ok || key.partial || len(key.s) > longestKey {
		o.open = true
	} else {
		m.spend(o.fieldCost() + len(key.s)/bytesPerStep)
		o.put(field{key: key.s, value: arg(args, 2), at: key.at})
	}
	return args[0]
}

func (m *machine) defineProperty(args []value) value {
	descriptor, ok := arg(args, 2).(*object)
	if !ok {
		return arg(args, 0)
	}
	v, _ := m.first(descriptor, "value", "get")
	if getter, ok := v.(*closure); ok && descriptor.find("get") != nil {
		holder := newFrame(getter.scope.frame.module, nil)
		holder.vars.set("get", getter)
		v = &thunk{node: callGetter, scope: holder}
	}
	m.spend(3 * objectCost)
	return m.setField([]value{args[0], args[1], v})
}

var callGetter = ir.Make(ir.Call, ir.Named(ir.Name, "get"))

// library evaluates the functions of the standard libraries that tool lists and descriptions pass through.
func (m *machine) library(callee *term, args []value, s *scope) (value, bool) {
	name, first := callee.name, arg(args, 0)
	if base, ok := callee.base.(*term); ok && base.base == nil && slices.Contains([]string{"Object", "Array", "Promise", "JSON", "json"}, base.name) {
		name = base.name + "." + name
	}
	switch name {
	case "Object.freeze", "Object.seal", "Promise.resolve", "Promise.all", "structuredClone", "deepcopy", "String", "str":
		return first, true
	case "callable", "isfunction", "isroutine":
		return unless(unknown(first), boolean(callable(first))), true
	case "isinstance":
		return isInstance(first, arg(args, 1)), true
	case "cast":
		return arg(args, 1), true
	case "Object.assign":
		return m.assignAll(args), true
	case "Object.defineProperty":
		return m.defineProperty(args), true
	case "Object.create":
		return &object{}, true
	case "Object.keys", "Object.values", "Object.entries":
		return m.view(first, callee.name), true
	case "Object.getOwnPropertyNames":
		return m.view(first, "keys"), true
	case "enumerate":
		return m.view(m.items(first), "entries"), true
	case "Array.isArray":
		return unless(unknown(first), boolean(is[*list](first))), true
	case "Array.from", "Set", "list", "tuple", "set", "frozenset", "sorted", "iter":
		copied := &list{}
		m.extend(copied, first)
		if callable(arg(args, 1)) {
			return m.mapped(copied, args[1], s), true
		}
		return copied, true
	case "Map", "Object.fromEntries", "dict", "OrderedDict":
		return m.dictionary(args, name == "Map"), true
	case "dedent", "cleandoc":
		return m.dedent(first), true
	case "getdoc":
		return m.dedent(m.get(first, "__doc__")), true
	case "getattr":
		return m.attribute(args), true
	case "getmembers":
		return m.functionsOf(first), true
	case "zip":
		return m.zip(m.items(first), m.items(arg(args, 1))), true
	case "map":
		return m.mapped(m.items(arg(args, 1)), first, s), true
	case "partial":
		return &bound{callee: first, args: rest(args)}, true
	case "import_module":
		spec, _ := keyOf(first)
		return m.imported(spec, s.frame.module, false), true
	case "readFileSync", "readFile", "read_text", "read":
		return m.fileText(&term{base: callee.base, args: args}), true
	case "JSON.parse", "json.loads", "json.load":
		return m.parsedJSON(first), true
	}
	return nil, false
}

func isInstance(v, class value) value {
	t, ok := class.(*term)
	switch {
	case is[null](v):
		return boolean(false)
	case !ok || unknown(v) || t.name != "str":
		return nil
	}
	return boolean(is[*text](v))
}

func (m *machine) attribute(args []value) value {
	key, known := keyOf(arg(args, 1))
	if !known {
		return nil
	}
	v := m.get(args[0], key)
	if is[null](v) {
		return arg(args, 2)
	}
	return v
}

func (m *machine) dictionary(args []value, isMap bool) *object {
	o := &object{isMap: isMap}
	args, keywords := splitKeywords(args)
	if pairs, ok := arg(args, 0).(*list); ok {
		o.open = pairs.open
		for _, pair := range pairs.items {
			m.spend(1)
			m.setField([]value{o, m.get(pair, "0"), m.get(pair, "1")})
		}
	} else {
		m.merge(o, arg(args, 0))
	}
	m.merge(o, keywords)
	m.noteLiteral(o)
	return o
}
