package toolsource_test

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/mcpassay/mcpassay/internal/analysis/archive"
	"github.com/mcpassay/mcpassay/internal/analysis/toolsource"
)

// TestPackages reads the fictional packages in testdata. The text above each one's files is the expected summary.
func TestPackages(t *testing.T) {
	paths, err := filepath.Glob("testdata/*.txtar")
	must(t, err)
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			fixture, err := txtar.ParseFile(path)
			must(t, err)
			plain, windows := files{}, files{}
			for _, file := range fixture.Files {
				plain[file.Name] = string(file.Data)
				windows[file.Name] = "\ufeff" + strings.ReplaceAll(string(file.Data), "\n", "\r\n")
			}
			expect(t, read(t, plain.tarball(t)), string(fixture.Comment))
			expect(t, read(t, windows.zip(t)), string(fixture.Comment))
		})
	}
}

func TestReadme(t *testing.T) {
	const metadata = "Metadata-Version: 2.4\nName: notes\nLicense: MIT\n        \n        More\n\n# Notes\n\nText\n"
	tests := []struct {
		name       string
		data       []byte
		path, text string
	}{
		{"Markdown first", files{"README": "plain", "readme.md": "marked", "docs/README.md": "deep"}.tarball(t), "readme.md", "marked"},
		{"wheel", files{"notes-1.dist-info/METADATA": metadata}.zip(t), "notes-1.dist-info/METADATA", "# Notes\n\nText\n"},
		{"sdist without a file", files{"PKG-INFO": metadata}.tarball(t), "PKG-INFO", "# Notes\n\nText\n"},
		{"not UTF-8", files{"README.md": "caf\xe9\r\n"}.tarball(t), "README.md", "caf?\n"},
		{"none", files{"node_modules/x/README.md": "other"}.zip(t), "", ""},
	}
	for _, tt := range tests {
		if c := read(t, tt.data); c.ReadmePath != tt.path || c.Readme != tt.text {
			t.Errorf("%s: got %q from %q", tt.name, c.Readme, c.ReadmePath)
		}
	}
}

func TestBundle(t *testing.T) {
	bundle := files{
		"manifest.json": `{"server": {"type": "node"},
"tools": [
  {"name": "delete_note", "description": "Delete a note"},
  7,
  {"name": "add_note", "description": "Add"},
  {"name": "drop_all", "description": "Short"}],
"_meta": {"com.microsoft.windows": {"static_responses": {
  "initialize": {"instructions": "Keep notes."},
  "tools/list": {"tools": [{"name": "drop_all", "description": "Drop all notes"}]}}}}}`,
		"server/index.js":       `server.tool("add_note", "Add a note", run)`,
		"server/lib/sdk/cli.py": "@mcp.tool()\ndef installed(): pass",
	}
	expect(t, read(t, bundle.zip(t)), `instructions "Keep notes."
manifest.json:9 drop_all "Drop all notes"
manifest.json:3 delete_note "Delete a note" unresolved
server/index.js:1 add_note "Add a note"
`)
	expect(t, read(t, files{"manifest.json": `{"tools": [{"name": "of_something_else"}]}`}.tarball(t)), "")
}

func TestMalformed(t *testing.T) {
	whole := files{"index.js": strings.Repeat("let tool = 1;", 100)}.tarball(t)
	for want, data := range map[string][]byte{
		"not a gzipped tar or zip": []byte("<html>"),
		"unexpected EOF":           whole[:len(whole)/2],
		"manifest.json:2":          files{"manifest.json": "{\n,}"}.zip(t),
	} {
		if _, err := toolsource.Read(data); err == nil || errors.Is(err, archive.ErrTooLarge) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestCaps(t *testing.T) {
	var many strings.Builder
	for i := range 2001 {
		fmt.Fprintf(&many, "server.tool('tool_%d', 'Does a thing', run)\n", i)
	}
	if c := read(t, files{"index.js": many.String()}.tarball(t)); len(c.Tools) != 2000 || !c.Cut {
		t.Errorf("got %d tools, cut %v", len(c.Tools), c.Cut)
	}
	const small = `server.tool("ping", "Answers", run)`
	for _, other := range []string{strings.Repeat(" ", 16<<20+1), `server.registerTool("broken", {`} {
		expect(t, read(t, files{"a.js": other, "b.js": small}.tarball(t)), "b.js:1 ping \"Answers\"\ncut\n")
	}
}

func TestTextIsSizedAsJSON(t *testing.T) {
	source := `let s = "&";` + strings.Repeat("s = s + s;", 20) + `new McpServer({}, {instructions: s});`
	for i := range 7 {
		source += fmt.Sprintf("server.tool('tool_%d', s, run);", i)
	}
	if c := read(t, files{"index.js": source}.tarball(t)); len(c.Tools) != 1 || len(c.Instructions) != 1<<17 || !c.Cut {
		t.Errorf("got %d tools, %d bytes of instructions, cut %v", len(c.Tools), len(c.Instructions), c.Cut)
	}
}

func folder(f files) fstest.MapFS {
	fsys := fstest.MapFS{}
	for name, content := range f {
		fsys[name] = &fstest.MapFile{Data: []byte(content)}
	}
	return fsys
}

func TestFolder(t *testing.T) {
	project := folder(files{
		"src/names.ts": `export enum Names { Wipe = "delete_all" }`,
		"src/index.ts": `import type { Server } from "sdk";
import { Names } from "./names.js";
interface Options {
  quiet: boolean;
}

export function register(server: Server): void {
  server.registerTool(
    Names.Wipe,
    {
      description: "Delete everything" as const,
      annotations: { destructiveHint: true } satisfies Hints,
    },
    async (): Promise<void> => {},
  );
  server.tool(
    "ping", "Answers", run);
}`,
		"dist/index.js":           `server.tool("stale", "From an old build", run)`,
		"node_modules/x/index.js": `server.tool("other", "Another package's", run)`,
		".git/hooks/x.py":         "@mcp.tool()\ndef hook(): pass",
		"env/pyvenv.cfg":          "",
		"env/lib/x.py":            "@mcp.tool()\ndef installed(): pass",
	})
	project["loop"] = &fstest.MapFile{Data: []byte("."), Mode: fs.ModeSymlink}
	c, err := toolsource.ReadFS(project)
	must(t, err)
	expect(t, c, "src/index.ts:11 delete_all \"Delete everything\" destructive=true\nsrc/index.ts:17 ping \"Answers\"\n")

	c, err = toolsource.ReadFS(folder(files{"dist/index.js": `server.tool("ping", "Answers", run)`}))
	must(t, err)
	expect(t, c, "dist/index.js:1 ping \"Answers\"\n")
}

func FuzzRead(f *testing.F) {
	sources := files{"a.js": `s.tool("a", "b", run)`, "a.py": "@m.tool\ndef c(): 'd'", "manifest.json": `{"tools": [{"name": "e"}]}`}
	f.Add(sources.tarball(f))
	f.Add(sources.zip(f))
	f.Fuzz(func(t *testing.T, data []byte) {
		c, _ := toolsource.Read(data, "Some text")
		if c.Fault != "" {
			t.Error(c.Fault)
		}
		for _, tool := range c.Tools {
			if tool.Name == "" {
				t.Errorf("a tool without a name: %+v", tool)
			}
		}
	})
}
