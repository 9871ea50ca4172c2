package crawler

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/mcpassay/mcpassay/internal/facts"
	"github.com/mcpassay/mcpassay/internal/sim"
)

func TestCheckTargets(t *testing.T) {
	t.Parallel()
	s, python := npmServer("acme/notes"), pypiServer("acme/python")
	s.Package.Latest().Tools = poisoned(s.Package.Latest().Tools)
	s.Package.Publish("2.0.0", start).Tools = s.Endpoint.Tools
	s.Repo.Files["package.json"] = fmt.Sprintf(`{"name": %q}`, s.Package.Name)
	d := open(t, s, python)
	d.Token = ""

	serverJSON := d.write("server.json", fmt.Sprintf("\ufeff{\r\n// mine\r\n\"name\": \"a/b\", \"repository\": {\"url\": %q}, \"packages\": [{\"registry_type\": \"npm\", \"identifier\": %q}],}", s.Repo.URL(), s.Package.Name))
	d.write("index.ts", `import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
const server: McpServer = new McpServer({ name: "x", version: "1" });
server.tool("delete_all", "Deletes.", async () => ({ content: [] }));`)

	for target, want := range map[string]string{
		s.Name:                                    "verified handshake=pass",
		"npm:" + s.Package.Name:                   "verified repository_from_package no_endpoint",
		"npm:" + s.Package.Name + "@1.0.0":        "not_verified hidden_in_source",
		"PyPI:" + python.Package.Name + "==1.0.0": "verified",
		s.Repo.URL():                              "verified provenance=pass",
		s.Listing.Remotes[0].URL + "?key=hunter2": "insufficient_data handshake=pass",
		serverJSON:                                "verified package_repository=pass",
		d.store.Dir:                               "package_unreleased advisories=skip destructive_unlabelled_in_source license=pass",
	} {
		record, err := Check(t.Context(), d.Options, target)
		if err != nil {
			t.Errorf("%s: %v", target, err)
			continue
		}
		d.expectOf(record, want)
		if data, _ := record.Encode(); strings.Contains(string(data), "hunter2") {
			t.Errorf("%s: the record holds the key", target)
		}
	}
	if entries, _ := os.ReadDir(d.store.Dir); len(entries) != 2 {
		t.Errorf("check wrote something: %v", entries)
	}

	for _, target := range []string{"", "notes", "example.acme/unknown", "npm:a b", "npm:" + s.Package.Name + "@^3", "https://github.com/acme_example", "./missing", t.TempDir(), d.write("bad.json", "{")} {
		if _, err := Check(t.Context(), d.Options, target); !errors.Is(err, ErrInput) {
			t.Errorf("%q: %v, want bad input", target, err)
		}
	}

	d.SetFault(facts.OSV, sim.ServerError)
	if record, err := Check(t.Context(), d.Options, s.Name); err != nil || record.Pending == nil {
		t.Errorf("with OSV down: %+v, %v", record, err)
	}
}
