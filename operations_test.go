//go:build e2e

package main

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/actiontest"
	"github.com/mcpassay/mcpassay/internal/sim"
)

// operator is a machine outside the checkout, with simulated services that list twelve sound servers.
type operator struct {
	*testing.T
	home     string
	services *sim.Services
}

func newOperator(t *testing.T, now time.Time) *operator {
	world := &sim.World{}
	for i := range 12 {
		world.Servers = append(world.Servers, sim.Sound(serverName(i), evidence.NPM, now).Local())
	}
	services, err := sim.Start(world)
	o := &operator{T: t, home: t.TempDir(), services: services}
	o.must(err)
	t.Cleanup(services.Close)
	return o
}

func serverName(i int) string { return fmt.Sprintf("example.acme/tool-%c", 'a'+i) }

func (o *operator) must(err error) {
	o.Helper()
	if err != nil {
		o.Fatal(err)
	}
}

func (o *operator) path(name string) string { return filepath.Join(o.home, name) }

func (o *operator) read(name string) string {
	o.Helper()
	data, err := os.ReadFile(o.path(name))
	o.must(err)
	return string(data)
}

func (o *operator) write(name, text string) {
	o.Helper()
	o.must(os.MkdirAll(filepath.Dir(o.path(name)), 0o755))
	o.must(os.WriteFile(o.path(name), []byte(text), 0o755))
}

func (o *operator) run(dir, name string, args ...string) string {
	o.Helper()
	cmd := exec.CommandContext(o.Context(), name, args...)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "GITHUB_TOKEN=simulated")
	out, err := cmd.CombinedOutput()
	if err != nil {
		o.Fatalf("%s %q: %v\n%s", name, args, err, out)
	}
	return string(out)
}

func (o *operator) contains(text string, wants ...string) {
	o.Helper()
	for _, want := range wants {
		if !strings.Contains(text, want) {
			o.Errorf("no %q in:\n%.6000s", want, text)
		}
	}
}

// initialise runs init, and points the new folder's configuration at the simulated services.
func (o *operator) initialise(binary, folder string) {
	o.run(o.home, binary, "init", folder)
	site, _, _ := strings.Cut(o.read(folder+"/mcpassay.toml"), "[listings]")
	o.write(folder+"/mcpassay.toml", site+strings.Replace(o.services.ConfigTOML(), "[listings]", "[listings]\nfiles = [\"data/listings.toml\"]", 1))
}

// wantVerified requires that many marks in a site's index.
func (o *operator) wantVerified(site string, want int) {
	o.Helper()
	var index evidence.Index
	o.must(json.Unmarshal([]byte(o.read(site+"/api/v1/index.json")), &index))
	got := 0
	for _, server := range index.Servers {
		if server.Verdict == evidence.VerdictVerified {
			got++
		}
	}
	if got != want {
		o.Errorf("%s shows %d marks, want %d", site, got, want)
	}
}

// runner returns a machine like GitHub's, which has bin/ first on its PATH.
func (o *operator) runner() *actiontest.Runner {
	return &actiontest.Runner{T: o.T, Context: actiontest.Context{"github.token": "simulated"}, Env: map[string]string{
		"PATH": o.path("bin") + ":" + os.Getenv("PATH"), "HOME": o.home, "RUNNER_OS": "Linux", "RUNNER_ARCH": "X64",
	}}
}

// testBinary is the test's own executable, which TestMain has put on the PATH as mcpassay.
func (o *operator) testBinary() string {
	path, err := exec.LookPath("mcpassay")
	o.must(err)
	return path
}

func TestInstalledBinariesWorkOutsideTheCheckout(t *testing.T) {
	for name, install := range map[string]func(*operator) string{
		"make dist": func(o *operator) string {
			o.run(".", "make", "dist", "DIST="+o.path("dist"), "PLATFORMS="+runtime.GOOS+"/"+runtime.GOARCH, "VERSION=v9.8.7")
			file := "mcpassay-" + runtime.GOOS + "-" + runtime.GOARCH
			o.contains(o.read("dist/checksums.txt"), fmt.Sprintf("%x  %s\n", sha256.Sum256([]byte(o.read("dist/"+file))), file))
			o.contains(o.run(o.home, o.path("dist/"+file), "--version"), "v9.8.7")
			return o.path("dist/" + file)
		},
		// This one sees only what is committed.
		"go install": func(o *operator) string {
			o.run(".", "git", "clone", "--quiet", ".", o.path("source"))
			o.run(o.path("source"), "env", "CGO_ENABLED=0", "GOBIN="+o.path("bin"), "go", "install", "-trimpath", ".")
			o.must(os.RemoveAll(o.path("source")))
			return o.path("bin/mcpassay")
		},
	} {
		t.Run(name, func(t *testing.T) {
			o := newOperator(t, time.Now())
			binary := install(o)
			o.run(o.home, binary, "demo", "--no-serve", "--out", "demo")
			o.contains(o.read("demo/index.html"), "fictional")
			o.contains(o.run(o.home, binary, "verify", "demo"), "mismatched: 0")

			o.initialise(binary, "own")
			o.run(o.path("own"), binary, "run")
			o.wantVerified("own/public", 12)
			o.contains(o.run(o.path("own"), binary, "verify"), "Records: 12, results: 12, mismatched: 0")
		})
	}
}

func TestAction(t *testing.T) {
	o := newOperator(t, time.Now())
	o.initialise(o.testBinary(), "own")
	o.run(o.path("own"), o.testBinary(), "run")
	o.write("own/my project/.mcp.json", `{"mcpServers": {"mine": {"command": "npx", "args": ["@acme-example/tool-a@1.0.0"]}}}`)
	o.write("own/other.json", `{"mcpServers": {"stranger": {"command": "npx", "args": ["unheard-of-example"]}}}`)
	o.write("own/policy.toml", `min_verdict = "verified"`)

	const asset = "releases/acme/mcpassay/releases/download/v1.2.3/"
	script := fmt.Sprintf("#!/bin/sh\nexec '%s' \"$@\"\n", o.testBinary())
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
		result := r.Action("action.yml", o.path("own"), inputs)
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
	use(with{"command": "audit", "evidence": "public", "policy": "policy.toml", "configs": "other.json", "fail-on": "never", "format": "sarif", "output": "out/mcp.sarif"}, false, "true")
	o.contains(o.read("own/out/mcp.sarif"), `"2.1.0"`, "stranger")
	o.contains(use(with{"command": "audit", "evidence": "public", "configs": "$(echo other).json", "fail-on": "never"}, true, "false").Log, "$(echo other).json")
	o.contains(use(with{"command": "build"}, true, "").Log, "must be check or audit")

	o.write(asset+"mcpassay-linux-amd64", script+"# altered\n")
	o.contains(use(with{"command": "audit", "evidence": "public"}, true, "").Log, "does not match the release's checksum")

	r.Context["github.action_ref"], r.Env["HOME"] = "main", os.Getenv("HOME")
	for _, name := range []string{"GOCACHE", "GOMODCACHE"} {
		r.Env[name] = strings.TrimSpace(o.run(".", "go", "env", name))
	}
	r.Env["GOPROXY"] = "off"
	use(with{"command": "audit", "evidence": "public", "configs": "my project"}, false, "false")
}
