//go:build accuracy

package crawler

import (
	"encoding/json"
	"io"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/analysis/archive"
	"github.com/mcpassay/mcpassay/internal/sharedtest"
	"github.com/mcpassay/mcpassay/internal/sim"
)

func fileIn(t *testing.T, data []byte, name string) (content []byte) {
	_, err := archive.Walk(data, func(e archive.Entry) error {
		if e.Path != "package/"+name {
			return nil
		}
		r, err := e.Open()
		if err == nil {
			content, err = io.ReadAll(r)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return content
}

// The archives are real, and the registry that serves them is simulated. Each dependency is given the package's
// owner. Those that are not fetched are empty, and still compete for the listing's room.
func TestAccuracyToolsInDependencies(t *testing.T) {
	for _, c := range []struct{ name, version, fetched, from, to, entry string }{
		{"@playwright/mcp", "0.0.86", "playwright", "### Tools", "<!--- End of tools", `(?m)^- \*\*(\w+)\*\*$`},
		{"mongodb-mcp-server", "3.3.0", "@mongodb-js/mcp-tools-", "### Tool List", "Supported Resources\n", "(?m)^- `([\\w-]+)` - "},
	} {
		s := npmServer("acme/wrapper").Local()
		release := s.Package.Latest()
		release.Archive, release.Dependencies = sharedtest.NPMPack(t, c.name+"@"+c.version), nil
		var manifest struct{ Dependencies map[string]string }
		if err := json.Unmarshal(fileIn(t, release.Archive, "package.json"), &manifest); err != nil {
			t.Fatal(err)
		}
		var packages []*sim.Package
		for name, version := range manifest.Dependencies {
			dependency := &sim.Release{Version: version}
			if strings.HasPrefix(name, c.fetched) {
				dependency.Archive = sharedtest.NPMPack(t, name+"@"+version)
			}
			packages = append(packages, &sim.Package{Registry: evidence.NPM, Name: name, Owners: s.Package.Owners, Releases: []*sim.Release{dependency}})
			release.Dependencies = append(release.Dependencies, []string{name + "@" + version})
		}
		d := openWith(t, s, packages...)
		d.crawlAfter(0)
		d.expect(s, "!not_verified hidden_instructions=pass !tools_fragment")

		_, section, _ := strings.Cut(string(fileIn(t, release.Archive, "README.md")), c.from)
		section, _, _ = strings.Cut(section, c.to)
		var listed, found, extra []string
		for _, m := range regexp.MustCompile(c.entry).FindAllStringSubmatch(section, -1) {
			listed = append(listed, m[1])
		}
		for _, tool := range d.record(s).Tools {
			switch {
			case tool.Unconfirmed:
				extra = append(extra, tool.Name)
			case !slices.Contains(listed, tool.Name):
				t.Errorf("%s: %s is judged, and is not in the README", c.name, tool.Name)
			case tool.Description != "":
				found = append(found, tool.Name)
			}
		}
		t.Logf("figure: %s: %d of the README's %d tools found; %d more found and not judged: %v", c.name, len(found), len(listed), len(extra), extra)
		if len(listed) == 0 || 10*len(found) < 9*len(listed) {
			t.Errorf("%s: the target is 90%%; missed %v", c.name, slices.DeleteFunc(listed, func(name string) bool { return slices.Contains(found, name) }))
		}
	}
}
