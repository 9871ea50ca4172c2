package listings

import (
	"regexp"
	"slices"
	"strings"

	"github.com/mcpassay/mcpassay/crawler/internal/registry"
	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/config"
	"github.com/mcpassay/mcpassay/internal/ecosystem"
)

// Candidate is a package that is listed by itself unless a listing owns it.
type Candidate struct {
	Server
	// Named is set when the operator names it. Another is listed only if [IsServer].
	Named bool
}

// Candidates returns the packages that the configuration asks for, each once.
func Candidates(c config.Listings) []Candidate {
	var all []Candidate
	taken := map[string]bool{}
	add := func(kind, name string, named bool) {
		if key := ecosystem.Key(kind, name); !taken[key] {
			taken[key] = true
			listing := evidence.Listing{Source: evidence.SourcePackage, Packages: []evidence.Package{{Registry: kind, Name: ecosystem.Normalize(kind, name)}}}
			all = append(all, Candidate{Server{Name: key, Listing: listing}, named})
		}
	}
	for _, spec := range c.Packages {
		kind, name, _ := strings.Cut(spec, ":")
		add(kind, name, true)
	}
	if !c.Popular {
		return all
	}
	for _, e := range ecosystem.All() {
		for name := range strings.FieldsSeq(e.Popular) {
			if (strings.Contains(name, "mcp") || strings.Contains(name, "modelcontextprotocol")) && !partName.MatchString(unscoped(name)) {
				add(e.Kind, name, false)
			}
		}
	}
	return all
}

// namesPackage reports whether a name is of the form that is kept for packages listed by themselves.
func namesPackage(name string) bool {
	kind, _, found := strings.Cut(name, ":")
	return found && ecosystem.Of(strings.ToLower(kind)) != nil
}

func unscoped(name string) string { return name[strings.LastIndex(name, "/")+1:] }

// parts are the words for what servers are made of, reached through or tried with.
const parts = `sdks?|clients?|proxy|adapters?|frameworks?|inspector|instrumentation|utils|types|provider|middleware|generator|transport|toolkit`

var (
	// partName also knows a build for one platform, which another package installs.
	partName = regexp.MustCompile(`\b(` + parts + `|plugin|addon|x64|arm64|amd64)\b`)
	partText = regexp.MustCompile(`(?i)\b(` + parts + `|cli|library|utilities|helpers|polyfill|generates?|servers)\b|\b(build|creat|writ)\w* (an? )?(mcp|model context)`)
	// saysServer matches the likes of "MCP server" and "Model Context Protocol (MCP) server", with the next word.
	saysServer = regexp.MustCompile(`(?i)(?:mcp|model context protocol)\W{1,3}server\b\s*(?:which |that )?(\w*)`)
	serverName = regexp.MustCompile(`\bserver\b`)
)

// IsServer reports whether a release's own metadata shows it to be an MCP server, and not an SDK or a client.
// In doubt it is none: the operator can still name it.
func IsServer(info *registry.Info) bool {
	switch said := saysServer.FindStringSubmatchIndex(info.Description); {
	case len(info.Servers) > 0:
		return true
	case info.Commands != nil && !*info.Commands:
		return false
	case said != nil:
		// What follows the next word tells what the server is for, which may be anything.
		next := info.Description[said[2]:said[3]]
		return !partText.MatchString(info.Description[:said[1]]) && !slices.Contains([]string{"proxies", "code"}, next)
	}
	return !partText.MatchString(info.Description) && (info.Commands != nil && info.Description != "" || serverName.MatchString(unscoped(info.Name)))
}
