package toolsource_test

import (
	"fmt"
	"testing"

	"github.com/mcpassay/mcpassay/internal/analysis/toolsource"
)

// TestEntryPoints holds packages that serve one tool, "ok", from where it would be passed over.
func TestEntryPoints(t *testing.T) {
	const (
		script = `server.tool("ok", "D d", run)`
		python = "@mcp.tool()\ndef ok(): 'D d'"
		other  = `server.tool("other", "Not served", run)`
	)
	for name, f := range map[string]files{
		"bin":         {"package.json": `{"bin": {"x": "./cmd/server"}}`, "cmd/server": "#!/usr/bin/env node\n" + script},
		"undeclared":  {"bin/server": "#!/usr/bin/env node\n" + script},
		"main":        {"package.json": `{"main": "vendor/x"}`, "vendor/x/index.js": script, "vendor/y.js": other},
		"exports":     {"package.json": `{"exports": {".": {"import": "./.x/a.js"}, "./demo": "./demo/a.js"}}`, ".x/a.js": script, "demo/a.js": other},
		"example":     {"package.json": `{"bin": "examples/a.js"}`, "examples/a.js": script, "examples/b.js": other},
		"imports":     {"index.js": `import "./vendor/a.js"`, "vendor/a.js": `require('../node_modules/b/c')`, "node_modules/b/c": script},
		"callback":    {"index.js": `import("./vendor/a.js")`, "vendor/a.js": `cli.action(() => {` + script + `})`},
		"shell":       {"bin/x": "#!/bin/sh\n# server.tool(\nexec node \"$(dirname \"$0\")/../vendor/a.js\"", "vendor/a.js": script},
		"native":      {"package.json": `{"bin": "x"}`, "x": "\x7fELF\x00 registerTool((", "a.js": script},
		"bundle":      {"manifest.json": `{"server": {"entry_point": "node_modules/x/a.js"}}`, "node_modules/x/a.js": script, "node_modules/y/a.js": other},
		"bundled lib": {"manifest.json": `{"server": {"mcp_config": {"args": ["${__dirname}/lib/a.py"]}}}`, "lib/a.py": python},
		"wheel":       {"x-1.dist-info/entry_points.txt": "[console_scripts]\nx = x._vendor.a:main", "x/_vendor/a.py": python},
		"script":      {"x-1.data/scripts/x": "#!python\n" + python},
		"sdist": {
			"pyproject.toml": "[project.scripts]\nx = \"x.cli:main\"", "src/x/cli.py": "from .vendor import (\n  a as b,\n)",
			"src/x/vendor/a.py": python, "src/x/vendor/b.py": "@mcp.tool()\ndef other(): pass",
		},
		"a library's own tools": {
			"index.js": `import {add} from "./vendor/kit.js"; add(server)`,
			"vendor/kit.js": `export function add(server) {` + script + `}; export function addMore(server) {` + other + `}
				export const sample = {name: "sample", description: "Not served", inputSchema: {}}`,
		},
		"a copy of the SDK": {
			"x/__main__.py":           "from ._vendor.mcp.server import FastMCP\nmcp = FastMCP()\n" + python,
			"x/_vendor/mcp/server.py": "class FastMCP:\n def tool(self): return lambda f: f",
		},
	} {
		fromFolder, err := toolsource.ReadFS(folder(f))
		must(t, err)
		for _, c := range []toolsource.Contents{read(t, f.tarball(t)), read(t, f.zip(t)), fromFolder} {
			if len(c.Tools) != 1 || c.Tools[0].Name != "ok" || c.Tools[0].Description != "D d" || c.Cut {
				t.Errorf("%s: got %s", name, summary(c))
			}
		}
	}
}

func TestManyFilesHideNothing(t *testing.T) {
	f := files{"z.js": `server.tool("ping", "Answers", run)`}
	for i := range 20_001 {
		f[fmt.Sprintf("empty/%d.js", i)], f[fmt.Sprintf("notes/%d.txt", i)] = "", "text"
	}
	expect(t, read(t, f.tarball(t)), "z.js:1 ping \"Answers\"\n")
	expect(t, read(t, f.zip(t)), "z.js:1 ping \"Answers\"\n")
}
