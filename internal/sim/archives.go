package sim

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/mcpassay/mcpassay/evidence"
)

// A compressor takes a megabyte, and a benchmark needs thousands of archives.
var compressors = sync.Pool{New: func() any { return gzip.NewWriter(nil) }}

func (s *Services) archiveRoutes() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /{registry}/{name}/{version}", func(w http.ResponseWriter, r *http.Request) {
		x := s.index.Load()
		p, release := x.release(r.PathValue("registry"), r.PathValue("name"), r.PathValue("version"))
		if release == nil || release.NoArchive {
			http.NotFound(w, r)
			return
		}
		data := x.archive(p, release)
		w.Header().Set("Content-Length", strconv.Itoa(len(data)))
		_, _ = w.Write(data)
	})
	return mux
}

func (x *index) archive(p *Package, release *Release) []byte {
	if release.Archive != nil {
		return release.Archive
	}
	if data, ok := x.archives.Load(release); ok {
		return data.([]byte)
	}
	var data []byte
	if p.Registry == evidence.NPM {
		data = Tarball(map[string]string{
			"package/package.json": fmt.Sprintf(`{"name":%s,"version":%s,"main":"dist/index.js"}`, literal(p.Name), literal(release.Version)),
			"package/README.md":    release.Readme, "package/dist/index.js": javaScript(release.Tools),
		})
	} else {
		data = Zip(map[string]string{
			module(p) + "/server.py":                                  python(release.Tools),
			module(p) + "-" + release.Version + ".dist-info/METADATA": "Metadata-Version: 2.4\nName: " + p.Name + "\n\n" + release.description(),
		})
	}
	x.archives.Store(release, data)
	return data
}

func module(p *Package) string {
	return strings.NewReplacer("-", "_", ".", "_").Replace(strings.ToLower(p.Name))
}

func wheelName(p *Package, release *Release) string {
	return module(p) + "-" + release.Version + "-py3-none-any.whl"
}

// description is the README as PyPI holds it, with the line that proves the server's name.
func (r *Release) description() string {
	if r.Server == "" {
		return r.Readme
	}
	return r.Readme + "\n<!-- mcp-name: " + r.Server + " -->\n"
}

// literal writes a value as JSON, which for a string is also JavaScript and Python.
func literal[T any](value T) []byte {
	data, _ := json.Marshal(value) // plain data
	return data
}

func javaScript(tools []evidence.Tool) string {
	var b strings.Builder
	b.WriteString("import { McpServer } from \"@modelcontextprotocol/sdk/server/mcp.js\";\n\nconst server = new McpServer({ name: \"example\", version: \"1.0.0\" });\n")
	for _, tool := range tools {
		fmt.Fprintf(&b, "\nserver.registerTool(%s, {\n  description: %s,\n", literal(tool.Name), literal(tool.Description))
		if tool.Annotations != nil {
			fmt.Fprintf(&b, "  annotations: %s,\n", literal(tool.Annotations))
		}
		b.WriteString("}, async () => ({ content: [] }));\n")
	}
	return b.String()
}

func python(tools []evidence.Tool) string {
	var b strings.Builder
	b.WriteString("from mcp.server.fastmcp import FastMCP\n\nmcp = FastMCP(\"example\")\n")
	booleans := strings.NewReplacer(":true", ":True", ":false", ":False")
	for i, tool := range tools {
		fmt.Fprintf(&b, "\n\n@mcp.tool(name=%s, description=%s", literal(tool.Name), literal(tool.Description))
		if tool.Annotations != nil {
			b.WriteString(", annotations=" + booleans.Replace(string(literal(tool.Annotations))))
		}
		fmt.Fprintf(&b, ")\ndef tool_%d() -> str:\n    return \"\"\n", i)
	}
	return b.String()
}

// Tarball packs files, keyed by path, as a gzipped tar. Equal files give equal bytes.
func Tarball(files map[string]string) []byte {
	var buf bytes.Buffer
	compressor := compressors.Get().(*gzip.Writer)
	defer compressors.Put(compressor)
	compressor.Reset(&buf)
	w := tar.NewWriter(compressor)
	// Writes to memory do not fail.
	for _, name := range slices.Sorted(maps.Keys(files)) {
		_ = w.WriteHeader(&tar.Header{Name: name, Mode: 0o644, Size: int64(len(files[name]))})
		_, _ = w.Write([]byte(files[name]))
	}
	_, _ = w.Close(), compressor.Close()
	return buf.Bytes()
}

// Zip packs files as a wheel or an MCPB bundle is packed.
func Zip(files map[string]string) []byte {
	var buf bytes.Buffer
	w := zip.NewWriter(&buf)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if file, err := w.Create(name); err == nil {
			_, _ = file.Write([]byte(files[name]))
		}
	}
	_ = w.Close()
	return buf.Bytes()
}
