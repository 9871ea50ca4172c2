//go:build e2e

package handshake

import (
	"bufio"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/web"
)

const referenceServer = "../../../.cache/e2e/node_modules/@modelcontextprotocol/server-everything/dist/index.js"

// onLoopback makes the server, which has no option for its host, listen on a free loopback port and say which.
const onLoopback = `
const { Server } = require("node:net");
const listen = Server.prototype.listen;
Server.prototype.listen = function () {
  return listen.call(this, 0, "127.0.0.1", () => console.log("port " + this.address().port));
};`

func startReference(t *testing.T, mode string) *url.URL {
	t.Helper()
	if _, err := os.Stat(referenceServer); err != nil {
		t.Fatalf("`make e2e` installs the reference server: %v", err)
	}
	preload := filepath.Join(t.TempDir(), "loopback.cjs")
	if err := os.WriteFile(preload, []byte(onLoopback), 0o600); err != nil {
		t.Fatal(err)
	}
	node := exec.CommandContext(t.Context(), "node", "-r", preload, referenceServer, mode)
	node.Env = []string{}
	output := bufio.NewScanner(must(node.StdoutPipe()))
	if err := node.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = node.Wait() })
	for output.Scan() {
		if port, found := strings.CutPrefix(output.Text(), "port "); found {
			return &url.URL{Scheme: "http", Host: "127.0.0.1:" + port}
		}
	}
	t.Fatal("the reference server did not start")
	return nil
}

func TestReferenceServer(t *testing.T) {
	for _, tt := range []struct{ transport, mode, path string }{{streamable, "streamableHttp", "/mcp"}, {legacySSE, "sse", "/sse"}} {
		t.Run(tt.transport, func(t *testing.T) {
			s := serve(t, httputil.NewSingleHostReverseProxy(startReference(t, tt.mode)), web.Options{})
			for _, listedAs := range []string{streamable, legacySSE} {
				got := s.Probe(t.Context(), evidence.Remote{Type: listedAs, URL: "https://everything.notes.example" + tt.path})
				tools := strings.Fields(names(got))
				if got.Transport != tt.transport || got.Protocol != lastWithInitialize || !got.Listed || got.Cut || got.Instructions == "" ||
					len(tools) < 12 || !slices.Contains(tools, "echo") || !slices.Contains(tools, "get-sum") {
					t.Errorf("listed as %s: got %s over %q (%s), tools %v", listedAs, got.Outcome, got.Transport, got.Observed, tools)
				}
				t.Logf("listed as %s: %d tools", listedAs, len(tools))
			}
		})
	}
}
