//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/mcpassay/mcpassay/e2e/internal/actiontest"
	"github.com/mcpassay/mcpassay/evidence"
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

// try returns all that a program printed.
func (o *operator) try(dir, name string, args ...string) (string, error) {
	cmd := exec.CommandContext(o.Context(), name, args...)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "GITHUB_TOKEN=simulated")
	out, err := cmd.CombinedOutput()
	return string(out), err
}

func (o *operator) run(dir, name string, args ...string) string {
	o.Helper()
	out, err := o.try(dir, name, args...)
	if err != nil {
		o.Fatalf("%s %q: %v\n%s", name, args, err, out)
	}
	return out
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
