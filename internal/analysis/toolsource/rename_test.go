package toolsource_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func TestRenamedToolsShowOnlyWhatIsServed(t *testing.T) {
	const (
		script = `const methods = [{name: "ls", description: "List notes", inputSchema: {}}, {name: "delete-note", description: "Delete one", inputSchema: {}}];
			server.setRequestHandler(ListToolsRequestSchema, () => ({tools: %s}));`
		python = "METHODS = [{'name': 'ls', 'description': 'List notes', 'inputSchema': {}}, {'name': 'delete-note', 'description': 'Delete one', 'inputSchema': {}}]\n" +
			"@server.list_tools()\ndef tools(): return %s"
		prefixed = `methods.map(m => ({name: "API-" + m.name, description: "N: " + m.description, inputSchema: m.inputSchema}))`
		served   = "API-delete-note=N: Delete one, API-ls=N: List notes"
		// unknown is a registration that cannot be worked out, so that any definition may be served.
		unknown = "; server.addTool(load())"
	)
	for _, tt := range []struct{ file, source, want string }{
		{"a.js", fmt.Sprintf(script, prefixed), served},
		{"a.js", fmt.Sprintf(script, prefixed) + unknown, served},
		{"a.js", fmt.Sprintf(script, `methods.map(m => ({...m, name: "API-" + m.name}))`), "API-delete-note=Delete one, API-ls=List notes"},
		{"a.js", fmt.Sprintf(script, "methods.map(({name, description, ...rest}) => ({...rest, name: `API-${name}`, description: `N: ${description}`}))"), served},
		{"a.js", fmt.Sprintf(script, `methods.map(m => ({...m, description: "N: " + m.description})).map(m => ({...m, name: ["API", m.name].join("-")}))`), served},
		{"a.js", fmt.Sprintf(script, prefixed+`.map(m => ({...m, name: m.name.replace(/-/g, "_").toLowerCase(), description: m.description + "."}))`),
			"api_delete_note=N: Delete one., api_ls=N: List notes."},
		{"a.js", fmt.Sprintf(script, `methods.map(m => ({name: m.name + "_v2", description: texts[m.name]}))`), "delete-note_v2=Delete one, ls_v2=List notes"},
		{"a.js", fmt.Sprintf(script, `methods.map(m => ({name: m.name + "_v2", description: "Other"}))`), "delete-note_v2=Other, ls_v2=Other"},
		{"a.js", fmt.Sprintf(script, "[]") + `for (const m of methods) server.tool("API-" + m.name, "N: " + m.description, run)`, served},
		{"a.py", fmt.Sprintf(python, `[Tool(name=f"API-{m['name']}", description="N: " + m["description"], inputSchema={}) for m in METHODS]`), served},
		{"a.py", fmt.Sprintf(python, `list(map(lambda m: Tool(name="API-%s" % m.get("name"), description="N: {}".format(m["description"])), METHODS))`), served},

		// What is served under both names, or may be, stays.
		{"a.js", fmt.Sprintf(script, "[...methods, ..."+prefixed+"]"), served + ", delete-note=Delete one, ls=List notes"},
		{"a.js", fmt.Sprintf(script, `methods.map(m => ({name: m.name + "_help", description: "Other"}))`) + unknown,
			"delete-note=Delete one, delete-note_help=Other, ls=List notes, ls_help=Other"},
		{"a.js", fmt.Sprintf(script, `methods.map(m => ({...m, name: prefix() + m.name}))`), "delete-note=Delete one, ls=List notes"},
		{"a.js", fmt.Sprintf(script, `[{name: "API-ls", description: "N: List notes"}]`), "API-ls=N: List notes, delete-note=Delete one, ls=List notes"},
	} {
		var got []string
		for _, tool := range read(t, files{tt.file: tt.source}.tarball(t)).Tools {
			got = append(got, tool.Name+"="+tool.Description)
		}
		if slices.Sort(got); strings.Join(got, ", ") != tt.want {
			t.Errorf("%s\ngot  %s\nwant %s", tt.source, strings.Join(got, ", "), tt.want)
		}
	}
}
