// Package clients finds and reads the files in which MCP clients keep their servers.
package clients

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcpassay/mcpassay/internal/files/textfile"
	"github.com/mcpassay/mcpassay/internal/output/safetext"
)

// maxBytes leaves room for ~/.claude.json, which also holds history.
const maxBytes = 64 << 20

// Server is one configured server. URL, Command and Env may hold secrets.
type Server struct {
	Name string
	// Project is the folder that a server of ~/.claude.json is limited to.
	Project string
	Line    int
	// URL is set for a remote server, and Command, with its arguments, for a local one.
	// A server that an editor's extension provides has neither.
	URL     string
	Command []string
	Env     map[string]string
}

// tables are the places where clients keep their servers.
var tables = [][]string{
	{"mcpServers"}, {"servers"}, {"mcp", "servers"}, {"mcp.servers"}, {"mcp_servers"}, {"context_servers"},
	{"settings", "mcp", "servers"}, {"customizations", "vscode", "mcp", "servers"},
}

var urlKeys = []string{"httpUrl", "serverUrl", "url"}

// Read returns a config's servers in the file's order, and an error for each part that cannot be read.
// No error quotes a value.
func Read(path string) ([]Server, []error) {
	data, err := textfile.Read(path, maxBytes)
	if err != nil {
		return nil, []error{err}
	}
	return parse(path, data)
}

func parse(path string, data []byte) ([]Server, []error) {
	r := reader{path: path}
	var root node
	var err error
	if strings.EqualFold(filepath.Ext(path), ".toml") {
		root, err = parseTOML(path, data)
		lines := tomlLines(data)
		r.line = func(n node) int { return max(1, lines[n.key]) }
	} else {
		root, err = parseJSON(path, data)
		r.line = lineFinder(data)
	}
	if err != nil {
		return nil, []error{err}
	}
	r.document(root)
	slices.SortStableFunc(r.servers, func(a, b Server) int { return a.Line - b.Line })
	return r.servers, r.faults
}

func lineFinder(data []byte) func(node) int {
	var ends []int
	for i, c := range data {
		if c == '\n' {
			ends = append(ends, i)
		}
	}
	return func(n node) int {
		before, _ := slices.BinarySearch(ends, n.offset)
		return before + 1
	}
}

type reader struct {
	path    string
	line    func(node) int
	servers []Server
	faults  []error
}

func (r *reader) fault(n node, cause error) {
	r.faults = append(r.faults, fmt.Errorf("%s:%d: %q: %w", r.path, r.line(n), safetext.Cap(n.key, 80), cause))
}

func (r *reader) document(root node) {
	if !root.is('{') {
		r.faults = append(r.faults, fmt.Errorf("%s: not a client's configuration: the document must be an object", r.path))
		return
	}
	for _, keys := range tables {
		r.table(root.get(keys...), "")
	}
	for _, project := range root.get("projects").members() {
		r.table(project.get("mcpServers"), project.key)
	}
	// opencode's servers share "mcp" with other clients' settings.
	for _, entry := range root.get("mcp").members() {
		if startsServer(entry) && entry.key != "servers" {
			r.entry(entry, "", false)
		}
	}
	// A plugin's file has its servers at the top, and nothing else.
	isSetting := func(n node) bool { return !n.is('{') && !strings.HasPrefix(n.key, "$") }
	if top := root.members(); len(r.servers)+len(r.faults) == 0 && !slices.ContainsFunc(top, isSetting) {
		for _, entry := range top {
			if startsServer(entry) {
				r.entry(entry, "", false)
			}
		}
	}
}

func startsServer(n node) bool {
	return !n.get("command").absent() || slices.ContainsFunc(urlKeys, func(key string) bool { return !n.get(key).absent() })
}

func (r *reader) table(table node, project string) {
	if !table.absent() && !table.is('{') {
		r.fault(table, errors.New("must be an object of servers by name"))
	}
	for _, entry := range table.members() {
		r.entry(entry, project, table.key == "context_servers")
	}
}

// entry adds a server. One that says more than one thing is added once for each, since clients differ in what they take.
func (r *reader) entry(entry node, project string, mayBeExtension bool) {
	if !entry.is('{') {
		r.fault(entry, errors.New("a server must be an object"))
		return
	}
	found, err := launches(entry)
	switch {
	case err != nil:
		r.fault(entry, err)
	case len(found) == 0 && mayBeExtension:
		found = []Server{{}}
	case len(found) == 0:
		r.fault(entry, errors.New("the server has neither a command nor a url"))
	}
	for _, server := range found {
		server.Name, server.Project, server.Line = entry.key, project, r.line(entry)
		r.servers = append(r.servers, server)
	}
}

func launches(entry node) ([]Server, error) {
	var found []Server
	for _, key := range urlKeys {
		value := entry.get(key)
		if !value.absent() && !value.is('"') {
			return nil, fmt.Errorf("%s must be a string", key)
		}
		address, _ := value.text()
		if address != "" && !slices.ContainsFunc(found, func(s Server) bool { return s.URL == address }) {
			found = append(found, Server{URL: address})
		}
	}
	// Zed used to nest the path, the arguments and the environment under "command".
	program := entry.get("command")
	if program.is('{') {
		entry, program = program, program.get("path")
	}
	command, ok := program.texts()
	if program.is('"') {
		name, _ := program.text()
		command, ok = []string{name}, true
	}
	if !ok {
		return nil, errors.New("command must be a string or an array of strings")
	}
	args, ok := entry.get("args").texts()
	if !ok {
		return nil, errors.New("args must be an array of strings")
	}
	if len(command) == 0 || strings.TrimSpace(command[0]) == "" {
		return found, nil
	}
	env := map[string]string{}
	for _, variable := range slices.Concat(entry.get("env").members(), entry.get("environment").members()) {
		env[variable.key], _ = variable.text()
	}
	return append(found, Server{Command: append(command, args...), Env: env}), nil
}
