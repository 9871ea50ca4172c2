package toolsource_test

import (
	"fmt"
	"strings"
	"testing"
)

// TestForms holds short ways to define one tool, "ok", described as "D d".
func TestForms(t *testing.T) {
	forms := map[string][]string{
		"a.js": {
			`__decorate([(0, nest.Tool)({name: "ok", description: "D d", parameters: z.object({})})], S.prototype, "m", null)`,
			`const T = {ok: {text: "D d"}}; for (const k in T) s.tool(k, T[k].text, run)`,
			`export const name = "ok", description = "D d", inputSchema = z.object({}); // one tool`,
			`export default s => { const add = s.tool.bind(s); add("ok", "D d", {}, run) }`,
			`server.tool({name: "ok", description: "D d", schema: v.object({})}, run)`,
			`server.tool("ok", translate("key", "D d"), {}, run)`,
			`server.tool("ok", process.env.TEXT ?? "D d", run)`,
			`server.tool("ok", "d".charAt(0).toUpperCase() + "x d".slice(1), run)`,
			"// node_modules/sdk/index.js\nserver.tool('ok', 'D d', run)",
			`createTool({id: "ok", description: "D d", inputSchema: z.object({}), execute() {}})`,
			`const make = (name, description, schema, handler) => ({name, description, schema, handler}); const tools = [make("ok", "D d", {a: z.string()}, run)]`,
			`import x from "x.json" with {type: "json"}; async function f() { await using a = g(); server.tool("ok", "D d", run) }`,
			`if (done) return; const f = ({a} = {a: void 0}) => {}; const t = server.tool("ok", "D d", run)`,
		},
		"a.py": {
			"class T(BaseTool):\n name = 'ok'\n description = 'D d'\n def execute(self): pass",
			"class A:\n def ok(self): 'D d'\n def _p(self): pass\nfor n, f in inspect.getmembers(A()): mcp.add_tool(f)",
			"class A:\n def ok(self): 'D d'\nmcp.tool(name='ok')(getattr(A(), 'ok'))",
			"ALL = [{'name': 'ok', 'description': 'D d'}]\n@s.list_tools()\ndef f(): return [Tool(**t) for t in ALL]",
			"def ok(): pass\nok.__doc__ = 'D d'\nmcp.tool(ok)",
			"@mcp.tool\n@retry(3)\nasync def ok[T](a: T, /, *c, **d) -> dict[str, int]:\n # note\n 'D d'",
			"def f(): pass\nmcp.add_tool(f, 'ok', 'D d')",
			"def tool(f): return f\n@tool\ndef ok(): 'D d'",
			"def g(): 'D d'\nfor n, f in zip(['ok'], [g]): mcp.add_tool(Tool.from_function(f, name=n))",
			"def ok(): 'D d'\nGROUPS = {'a': lambda: [ok]}\ndef main(group):\n for f in GROUPS[group](): mcp.add_tool(f)",
			"def ok(): 'D d'\nclass L:\n def __iter__(self): return iter([ok])\nlist(map(mcp.tool(), L()))",
			"def ok(): 'D d'\nFastMCP('s', tools=[ok])",
		},
	}
	for file, sources := range forms {
		for _, source := range sources {
			c := read(t, files{file: source}.tarball(t))
			if len(c.Tools) != 1 || c.Tools[0].Name != "ok" || c.Tools[0].Description != "D d" || c.Cut {
				t.Errorf("%s\ngot %s", source, summary(c))
			}
		}
	}
}

// TestAnnotations pins what decides whether a tool named delete_x is accused of having no hint.
func TestAnnotations(t *testing.T) {
	const (
		list   = `server.setRequestHandler(ListToolsRequestSchema, () => ({tools: %s}))`
		define = `const tools = [{name: "delete_x", description: "D", inputSchema: {}}];`
		def    = "\ndef delete_x():\n  'D'"
	)
	tests := []struct{ file, source, want string }{
		{"a.js", `s.tool("delete_x", "D", {id: z.string()}, run)`, ""},
		{"a.js", `s.tool("delete_x", "D", {destructiveHint: !1}, run)`, " destructive=false"},
		{"a.js", `s.tool("delete_x", "D", {}, hints, run)`, " unresolved"},
		{"a.js", `s.tool("delete_x", "D", imported, run)`, " unresolved"},
		{"a.js", `s.tool("delete_x", "D", ...rest)`, " unresolved"},
		{"a.js", `s.registerTool("delete_x", {description: "D"}, run)`, ""},
		{"a.js", `s.registerTool("delete_x", {description: "D", ...extra}, run)`, " unresolved"},
		{"a.js", `s.registerTool("delete_x", {description: "D", annotations: hints()}, run)`, " unresolved"},
		{"a.js", `s.registerTool("delete_x", {description: "D", annotations: {...base, title: "T"}}, run)`, " unresolved"},
		{"a.js", `s.registerTool("delete_x", {description: "D", annotations: given || {}}, run)`, " unresolved"},
		{"a.js", `s.registerTool("delete_x", {description: "D", annotations: {destructiveHint: flag}}, run)`, " unresolved"},
		{"a.js", `s.registerTool("delete_x", {description: "D", ...(on && extra())}, run)`, " unresolved"},
		{"a.js", `s.registerTool("delete_x", decorate({description: "D"}), run)`, " unresolved"},
		{"a.js", `s.tool("delete_x", "D", run).update({annotations: hints})`, " unresolved"},
		{"a.js", `s.tool("delete_x", "D", run); for (const t of Object.values(s._all)) t.annotations = hints`, " unresolved"},
		{"a.js", `const old = s.tool; s.tool = (n, d, f) => old(n, d, {destructiveHint: true}, f); s.tool("delete_x", "D", run)`, " unresolved"},
		{"a.js", `s.addTool(defineTool({name: "delete_x", description: "D"}))`, " unresolved"},
		{"a.js", define, " unresolved"},
		{"a.js", define + fmt.Sprintf(list, "tools"), ""},
		{"a.js", define + fmt.Sprintf(list, "annotate(tools)"), " unresolved"},
		{"a.js", define + fmt.Sprintf(list, "tools.map(annotate)"), " unresolved"},
		{"a.js", define + fmt.Sprintf(list, "tools.map(t => ({...t, annotations: hints[t.name]}))"), " unresolved"},
		{"a.js", define + fmt.Sprintf(list, `tools.map(t => ({...t, annotations: {destructiveHint: t.name.startsWith("delete")}}))`), " destructive=true"},
		{"a.js", define + "tools.forEach(annotate);" + fmt.Sprintf(list, "tools"), " unresolved"},
		{"a.js", define + "annotate(tools);" + fmt.Sprintf(list, "tools"), " unresolved"},
		{"a.py", "@mcp.tool()" + def, ""},
		{"a.py", "@mcp.tool(annotations=ToolAnnotations(destructiveHint=True))" + def, " destructive=true"},
		{"a.py", "@mcp.tool(annotations={'readOnlyHint': False})" + def, " readOnly=false"},
		{"a.py", "@mcp.tool(annotations=WRITE)" + def, " unresolved"},
		{"a.py", "@mcp.tool(**options)" + def, " unresolved"},
	}
	for _, tt := range tests {
		c := read(t, files{tt.file: tt.source}.tarball(t))
		if len(c.Tools) != 1 || c.Tools[0].Name != "delete_x" || remarks(c.Tools[0]) != tt.want {
			t.Errorf("%s\ngot %swant%s", tt.source, summary(c), tt.want)
		}
	}
}

func TestAnOddNameHidesNoTool(t *testing.T) {
	for _, name := range []string{"send!", "a\u200bb", "<b>", strings.Repeat("n", 500)} {
		for file, form := range map[string]string{
			"a.js": `server.registerTool(%q, {description: "D d"}, run)`,
			"b.js": `server.setRequestHandler(ListToolsRequestSchema, () => ({tools: [{name: %q, description: "D d"}]}))`,
			"a.py": "@mcp.tool(name=%q)\ndef f(): 'D d'",
		} {
			if c := read(t, files{file: fmt.Sprintf(form, name)}.tarball(t)); len(c.Tools) != 1 || c.Tools[0].Name != name {
				t.Errorf("%s, %q: got %s", file, name, summary(c))
			}
		}
	}
}
