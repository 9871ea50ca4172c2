package clients

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"github.com/mcpassay/mcpassay/internal/output/safetext"
)

// reader finds the servers in one file's documents.
type reader struct {
	path string
	// pasted is set for a text that may be any part of a config, and mayRefer for a file that may name others.
	pasted, mayRefer bool
	ends             []int
	// taken holds the objects that were read as servers.
	taken   map[*hujson.Object]bool
	servers []Server
	faults  []error
}

func (r *reader) line(n node) int {
	before, _ := slices.BinarySearch(r.ends, n.offset)
	return before + 1
}

func (r *reader) fault(n node, cause error) {
	r.faults = append(r.faults, fmt.Errorf("%s:%d: %q: %w", r.path, r.line(n), safetext.Cap(n.key, 80), cause))
}

func (r *reader) document(root node) {
	if r.pasted && root.is('[') {
		for _, element := range root.elements() {
			r.document(element)
		}
		return
	}
	if !root.is('{') {
		r.faults = append(r.faults, fmt.Errorf("%s: not a client's configuration: the document must be an object", r.path))
		return
	}
	r.taken = map[*hujson.Object]bool{}
	earlier := len(r.servers) + len(r.faults)
	for _, keys := range tables {
		before, after, each := strings.Cut(keys, "/*/")
		if table := root.get(strings.Split(before, "/")...); !each {
			r.table(table, "")
		} else {
			for _, project := range table.members() {
				r.table(project.get(after), project.key)
			}
		}
	}
	for _, key := range mixedTables {
		r.mixed(root.get(key))
	}
	root.key = "server"
	isSetting := func(n node) bool { return !n.is('{') && !strings.HasPrefix(n.key, "$") }
	switch {
	case len(r.servers)+len(r.faults) > earlier:
	case startsServer(root) && (r.pasted || showsServer(root, "", true)):
		r.entry(root.named(), "", false)
	case !slices.ContainsFunc(root.members(), isSetting):
		r.mixed(root) // a plugin's file has its servers at the top, and nothing else
	}
	r.elsewhere(root)
}

func (r *reader) table(table node, project string) {
	if !table.absent() && !table.is('{') && !table.is('[') && !r.referred(table) {
		r.fault(table, errors.New("must be an object of servers by name"))
	}
	for _, entry := range table.children() {
		if table.is('{') || !r.referred(entry) {
			r.entry(entry, project, table.key == "context_servers")
		}
	}
}

// mixed reads the servers that stand among other things.
func (r *reader) mixed(table node) {
	for _, entry := range table.members() {
		if (startsServer(entry) || entry.get("args").is('[')) && entry.key != "servers" {
			r.entry(entry, "", false)
		}
	}
}

var (
	// otherPrograms matches the keys under which editors keep programs that are no MCP servers.
	otherPrograms = regexp.MustCompile(`(?i)^(tasks|launch|hooks|lsp|dap|formatter|agent_servers|model_providers|env)$|^terminal\b|language_?servers?$`)
	serversKey    = regexp.MustCompile(`(?i)(mcp|context.?protocol).{0,12}servers?$|mcps?$`)
	transport     = regexp.MustCompile(`(?i)^(stdio|sse|http|streamable.?http)$`)
	mentionsMCP   = regexp.MustCompile(`(?i)\bmcp\b|mcp_|_mcp|modelcontextprotocol|/sse\b`)
)

// elsewhere reads the servers under keys that no known client uses, so that none is passed in silence.
func (r *reader) elsewhere(parent node) {
	object, _ := parent.value.(*hujson.Object)
	for _, child := range parent.children() {
		switch {
		case r.taken[object] && !strings.HasSuffix(strings.ToLower(child.key), "servers"): // a gateway may list its own
		case parent.is('{') && otherPrograms.MatchString(child.key) && !serversKey.MatchString(parent.key):
		case startsServer(child) && showsServer(child, parent.key, parent.is('{')):
			r.entry(child, "", false)
			fallthrough
		default:
			r.elsewhere(child)
		}
	}
}

// showsServer tells a server from the other settings that have a command or an address.
func showsServer(n node, under string, byName bool) bool {
	kind, _ := n.first("type", "transport").text()
	target, _ := n.first(startKeys...).text()
	words, _ := n.first("args", "command").texts()
	return serversKey.MatchString(under) || transport.MatchString(kind) || mentionsMCP.MatchString(target+" "+strings.Join(words, " ")) ||
		byName && n.get("args").is('[') && !n.first(commandKeys...).absent()
}

// entry adds a server. One that says more than one thing is added once for each, since clients differ in what they take.
func (r *reader) entry(entry node, project string, mayBeExtension bool) {
	object, ok := entry.value.(*hujson.Object)
	if !ok {
		r.fault(entry, errors.New("a server must be an object"))
		return
	}
	if r.taken[object] {
		return
	}
	r.taken[object] = true
	// Continue can take a server from its hub.
	if block, ok := entry.get("uses").text(); ok && !startsServer(entry) {
		entry.key, mayBeExtension = block, true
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
