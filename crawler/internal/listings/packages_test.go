package listings

import (
	"slices"
	"strings"
	"testing"

	"github.com/mcpassay/mcpassay/crawler/internal/registry"
	"github.com/mcpassay/mcpassay/internal/config"
)

func TestWhatIsAServer(t *testing.T) {
	// Each is a name, whether it has a command, and its description.
	for text, want := range map[string]bool{
		"notes-mcp|yes|Notes for your agent":                           true,
		"notes-mcp|?|A Model Context Protocol (MCP) server for notes":  true,
		"notes-mcp|?|MCP server for the Notes SDK and its clients":     true,
		"mcp-server-notes|?|":                                          true,
		"notes-mcp|?|Notes for your agent":                             false,
		"notes-mcp|yes|":                                               false,
		"notes-mcp|no|MCP server for notes":                            false,
		"notes-mcp|yes|A quick way to make MCP servers":                false,
		"notes-mcp|yes|Build an MCP server in a minute":                false,
		"notes-mcp|yes|A terminal client for MCP":                      false,
		"notes-mcp-server|?|An MCP server framework":                   false,
		"notes-mcp|?|An MCP server that proxies to any other you name": false,
	} {
		fields := strings.Split(text, "|")
		info := registry.Info{Name: fields[0], Description: fields[2], Commands: map[string]*bool{"yes": new(true), "no": new(false)}[fields[1]]}
		if IsServer(&info) != want {
			t.Errorf("%s: want %v", text, want)
		}
		if info.Servers = []string{"a/b"}; !IsServer(&info) {
			t.Errorf("%s is no server though it names one", text)
		}
	}
}

func TestCandidates(t *testing.T) {
	all := Candidates(config.Listings{Popular: true, Packages: []string{"pypi:MCP_Server.Fetch", "npm:@modelcontextprotocol/sdk"}})
	for name, want := range map[string]int{"pypi:mcp-server-fetch": 1, "npm:@modelcontextprotocol/sdk": 1, "npm:@playwright/mcp": 1, "npm:@mcp-ui/client": 0, "npm:react": 0} {
		if got := slices.DeleteFunc(slices.Clone(all), func(c Candidate) bool { return c.Name != name }); len(got) != want {
			t.Errorf("%s: %+v", name, got)
		}
	}
	if len(all) > 250 || !all[0].Named || all[2].Named || Candidates(config.Listings{}) != nil {
		t.Errorf("%d candidates, first %+v", len(all), all[:3])
	}
}
