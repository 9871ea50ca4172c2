// Package clients finds and reads the files in which MCP clients keep their servers.
package clients

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcpassay/mcpassay/internal/files/textfile"
)

// maxBytes leaves room for ~/.claude.json, which also holds history.
const maxBytes = 64 << 20

// Server is one configured server. URL, Command, Env and Headers may hold secrets.
type Server struct {
	Name string
	// Project is the folder that a server of ~/.claude.json is limited to.
	Project string
	// Line is where the config names the server, or the other file that holds it.
	Line int
	// URL is set for a remote server, and Command, with its arguments, for a local one.
	// A server that an editor's extension provides has neither.
	URL          string
	Command      []string
	Env, Headers map[string]string
}

// Read returns a config's servers in the file's order, and an error for each part that cannot be read.
// No error quotes a value.
func Read(path string) ([]Server, []error) {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return nil, []error{fmt.Errorf("%s: the search stopped before this folder, at its limit of %d; name smaller folders", path, maxFolders)}
	}
	data, err := textfile.Read(path, maxBytes)
	if err != nil {
		return nil, []error{err}
	}
	return parse(path, data)
}

func parse(path string, data []byte) ([]Server, []error) {
	r := reader{path: path, mayRefer: true}
	return r.read(strings.ToLower(filepath.Ext(path)), data)
}

// The formats, by their files' extensions.
const (
	formatJSON = ".json"
	formatTOML = ".toml"
	formatYAML = ".yaml"
)

func (r *reader) read(format string, data []byte) ([]Server, []error) {
	roots := make([]node, 1)
	var err error
	switch format {
	case formatTOML:
		roots[0], err = parseTOML(r.path, data)
	case formatYAML, ".yml":
		roots, err = parseYAML(r.path, data)
	default:
		roots[0], err = parseJSON(r.path, data)
	}
	if err != nil {
		return nil, []error{err}
	}
	r.ends = lineEnds(data)
	for _, root := range roots {
		r.document(root)
	}
	slices.SortStableFunc(r.servers, func(a, b Server) int { return a.Line - b.Line })
	return r.servers, r.faults
}

// lineEnds returns the offset at which each line ends, the last too.
func lineEnds(data []byte) []int {
	var ends []int
	for i, c := range data {
		if c == '\n' {
			ends = append(ends, i)
		}
	}
	return append(ends, len(data))
}
