//go:build e2e

package e2e

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/mcpassay/mcpassay/e2e/internal/actiontest"
	"github.com/mcpassay/mcpassay/internal/sim"
)

func TestAction(t *testing.T) {
	o := newOperator(t, time.Now())
	o.initialise(current(t), "own")
	o.run(o.path("own"), current(t), "run")
	o.write("own/my project/.mcp.json", `{"mcpServers": {"mine": {"command": "npx", "args": ["@acme-example/tool-a@1.0.0"]}}}`)
	o.write("own/other.json", `{"mcpServers": {"stranger": {"command": "npx", "args": ["unheard-of-example"]}}}`)
	o.write("own/policy.toml", `min_verdict = "verified"`)

	const asset = "releases/acme/mcpassay/releases/download/v1.2.3/"
	script := fmt.Sprintf("#!/bin/sh\nexec '%s' \"$@\"\n", current(t))
	o.write(asset+"mcpassay-linux-amd64", script)
	o.write(asset+"checksums.txt", fmt.Sprintf("%x  mcpassay-linux-amd64\n", sha256.Sum256([]byte(script))))
	releases := httptest.NewServer(http.FileServer(http.Dir(o.path("releases"))))
	defer releases.Close()

	r := o.runner()
	r.Env["GITHUB_SERVER_URL"] = releases.URL
	r.Context["github.action_repository"], r.Context["github.action_ref"] = "acme/mcpassay", "v1.2.3"
	type with = map[string]string
	use := func(inputs with, fails bool, findings string) actiontest.Result {
		t.Helper()
		result := r.Action(checkout+"/action.yml", o.path("own"), inputs)
		if (result.Failed != nil) != fails || result.Outputs["findings"] != findings {
			t.Errorf("%v: failed %v with findings %q, want %v and %q\n%s", inputs, result.Failed, result.Outputs["findings"], fails, findings, result.Log)
		}
		return result
	}

	o.contains(use(with{"config": "mcpassay.toml", "target": serverName(0), "format": "markdown"}, false, "false").Summary, "Verified")
	o.services.Update(func(w *sim.World) { w.Servers[1].Repo.License = "BUSL-1.1" })
	use(with{"config": "mcpassay.toml", "target": serverName(1)}, true, "true")
	use(with{"config": "mcpassay.toml", "target": serverName(1), "fail-on": "verdict"}, false, "false")
	use(with{"command": "audit", "evidence": "public", "policy": "policy.toml", "configs": "my project\n"}, false, "false")
	use(with{"command": "audit", "evidence": "public", "policy": "policy.toml", "configs": "my project\r\nother.json"}, true, "true")
	use(with{"command": "audit", "evidence": "public", "configs": "other.json", "fail-on": "unverified"}, true, "true")
	use(with{"command": "audit", "evidence": "public", "policy": "policy.toml", "configs": "other.json", "fail-on": "never", "format": "sarif", "output": "out/mcp.sarif"}, false, "true")
	o.contains(o.read("own/out/mcp.sarif"), `"2.1.0"`, "stranger")
	o.contains(use(with{"command": "audit", "evidence": "public", "configs": "$(echo other).json", "fail-on": "never"}, true, "false").Log, "$(echo other).json")
	o.run(o.path("own"), current(t), "approve", "--evidence", "public", "--lock", "mcp.lock", "my project")
	use(with{"command": "audit", "evidence": "public", "lock": "mcp.lock", "configs": "my project"}, false, "false")
	o.contains(use(with{"command": "audit", "evidence": "public", "lock": "mcp.lock", "configs": "other.json"}, true, "true").Log, "unapproved")
	o.contains(use(with{"command": "audit", "evidence": "public", "configs": "mistyped\nother.json"}, true, "false").Log, "mistyped")
	o.contains(use(with{"command": "build"}, true, "").Log, "must be check or audit")

	o.write(asset+"mcpassay-linux-amd64", script+"# altered\n")
	o.contains(use(with{"command": "audit", "evidence": "public"}, true, "").Log, "does not match the release's checksum")

	r.Context["github.action_ref"], r.Env["HOME"] = "main", os.Getenv("HOME")
	for _, name := range []string{"GOCACHE", "GOMODCACHE"} {
		r.Env[name] = strings.TrimSpace(o.run(checkout, "go", "env", name))
	}
	r.Env["GOPROXY"] = "off"
	use(with{"command": "audit", "evidence": "public", "configs": "my project"}, false, "false")
}
