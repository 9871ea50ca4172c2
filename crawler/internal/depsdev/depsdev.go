// Package depsdev reads resolved dependency graphs from deps.dev.
package depsdev

import (
	"context"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/mcpassay/mcpassay/internal/ecosystem"
	"github.com/mcpassay/mcpassay/internal/facts"
	"github.com/mcpassay/mcpassay/internal/web"
)

// maxPath keeps the memory for a very deep graph linear.
const maxPath = 20

var (
	shortVersion = regexp.MustCompile(`^\d+(\.\d+)?$`)
	// resolved tells a version from the address or range that an unresolved node has in its place.
	resolved = regexp.MustCompile(`^\d[\w.!+-]*$`)
)

// Client reads the deps.dev API.
type Client struct {
	*web.Client
	base string
}

// New returns a client of the API at base.
func New(layer *web.Layer, base string) *Client {
	return &Client{layer.Client(web.Service{Name: facts.DepsDev, Trusted: []string{base}, MaxBytes: 16 << 20, NoHTML: true}), base}
}

// Graph is the dependencies of a release, each once, nearest first.
type Graph struct {
	Dependencies []Dependency
	// Partial is set when deps.dev could not resolve all of it.
	Partial bool
	// Source is the graph's page for people.
	Source string
}

// Dependency is one resolved package.
type Dependency struct {
	Name, Version string
	// Path is a shortest chain of names from the release to this package.
	Path []string
	// Requirements are what its dependents ask for. They are nil unless all are known.
	Requirements []string
}

type versionKey struct{ Name, Version string }

type graphReply struct {
	Nodes []node
	Edges []struct {
		FromNode, ToNode int
		Requirement      *string
	}
	Error string
}

type node struct {
	VersionKey versionKey
	Bundled    bool
	Errors     []string
}

func escape(segment string) string { return strings.ReplaceAll(url.PathEscape(segment), "@", "%40") }

// Graph returns a release's dependencies. It is absent when deps.dev has none yet.
func (c *Client) Graph(ctx context.Context, registry, name, version string) facts.Fact[Graph] {
	system := ecosystem.Of(registry).DepsDev
	if system == "" {
		return facts.Fact[Graph]{}
	}
	if !ecosystem.Of(registry).Spelt {
		name = ecosystem.Normalize(registry, name)
	}
	name = escape(name)
	fetch := func() (graphReply, error) {
		return web.GetJSON[graphReply](ctx, c.Client, c.base+"/v3/systems/"+system+"/packages/"+name+"/versions/"+escape(version)+":dependencies")
	}
	reply, err := fetch()
	if web.IsStatus(err, http.StatusNotFound) && shortVersion.MatchString(version) {
		// deps.dev pads short versions to three parts.
		version += strings.Repeat(".0", 2-strings.Count(version, "."))
		reply, err = fetch()
	}
	switch {
	case err != nil:
		return web.Failed[Graph](c.Client, err)
	case reply.Error != "" && len(reply.Nodes) == 0:
		return facts.Fact[Graph]{}
	case len(reply.Nodes) == 0:
		return web.Failed[Graph](c.Client, web.ErrBadReply)
	}
	partial := reply.Error != "" || slices.ContainsFunc(reply.Nodes, func(n node) bool { return len(n.Errors) > 0 })
	return facts.Found(Graph{Dependencies: reply.dependencies(), Partial: partial, Source: "https://deps.dev/" + system + "/" + name + "/" + escape(version)})
}

func (g *graphReply) dependencies() []Dependency {
	children := map[int][]int{}
	requirements, unknown := map[versionKey][]string{}, map[versionKey]bool{}
	for _, edge := range g.Edges {
		if edge.ToNode <= 0 || edge.ToNode >= len(g.Nodes) {
			continue
		}
		children[edge.FromNode] = append(children[edge.FromNode], edge.ToNode)
		if key := g.Nodes[edge.ToNode].VersionKey; edge.Requirement == nil || unknown[key] {
			requirements[key], unknown[key] = nil, true
		} else {
			requirements[key] = append(requirements[key], *edge.Requirement)
		}
	}
	paths := make([][]string, len(g.Nodes))
	paths[0] = []string{g.Nodes[0].VersionKey.Name}
	order := []int{0}
	visit := func(from, to int) {
		if paths[to] == nil {
			paths[to] = append(slices.Clip(paths[from][:min(len(paths[from]), maxPath)]), g.Nodes[to].VersionKey.Name)
			order = append(order, to)
		}
	}
	for i := 0; i < len(order); i++ {
		for _, child := range children[order[i]] {
			visit(order[i], child)
		}
	}
	for unreached := range g.Nodes {
		visit(0, unreached)
	}

	var all []Dependency
	seen := map[versionKey]bool{g.Nodes[0].VersionKey: true}
	for _, i := range order {
		// A bundled package need not be the public one of its name, so its advisories may be another's.
		if key := g.Nodes[i].VersionKey; !seen[key] && !g.Nodes[i].Bundled && key.Name != "" && resolved.MatchString(key.Version) {
			seen[key] = true
			all = append(all, Dependency{Name: key.Name, Version: key.Version, Path: paths[i], Requirements: requirements[key]})
		}
	}
	return all
}
