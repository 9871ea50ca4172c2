//go:build e2e

package e2e

import (
	"path/filepath"
	"strings"
	"testing"
	"time"
)

const inspector = checkout + "/.cache/e2e/node_modules/@modelcontextprotocol/inspector-cli/build/index.js"

func TestTheInspectorListsAndCallsOurTools(t *testing.T) {
	o := newOperator(t, time.Now())
	o.initialise(current(t), "own")
	o.run(o.path("own"), current(t), "run")
	script, err := filepath.Abs(inspector)
	if err != nil {
		t.Fatal(err)
	}
	inspect := func(args ...string) string {
		t.Helper()
		// It looks for its own package.json from the working directory.
		return o.run(filepath.Dir(script), "node", append([]string{script, current(t), "mcp", "--evidence=" + o.path("own/public"), "--method"}, args...)...)
	}
	listed := inspect("tools/list")
	o.contains(listed, `"check_server"`, `"search_servers"`, `"readOnlyHint": true`)
	o.write("own/tools.json", listed)
	if scanned := o.run(o.path("own"), current(t), "scan", "--json", "tools.json"); strings.Contains(scanned, `"quote"`) {
		t.Errorf("our own tools draw a note:\n%s", scanned)
	}
	o.contains(inspect("tools/call", "--tool-name", "check_server", "--tool-arg", "target=npx -y @acme-example/tool-a"), `"verdict": "verified"`, `"version": "1.0.0"`)
	o.contains(inspect("tools/call", "--tool-name", "search_servers", "--tool-arg", "query=tool-a MCP server"), `"identifier": "@acme-example/tool-a"`)
}
