//go:build e2e

package e2e

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/mcpassay/mcpassay/e2e/internal/actiontest"
	"github.com/mcpassay/mcpassay/internal/facts"
	"github.com/mcpassay/mcpassay/internal/sim"
)

// directory is a folder made by init and pushed to a local remote, whose workflow runs once a simulated day.
type directory struct {
	*operator
	now  time.Time
	vars actiontest.Context
	// env reaches every step. BROKEN names an argument with which mcpassay fails.
	env map[string]string
}

func newDirectory(t *testing.T, vars actiontest.Context, site string) *directory {
	now := time.Now()
	d := &directory{operator: newOperator(t, now), now: now, vars: vars, env: map[string]string{}}
	// "go install" delivers the binary under test, set to the simulated day.
	d.write("mcpassay", fmt.Sprintf("#!/bin/sh\ncase \" $* \" in *\" ${BROKEN:-none} \"*) exit 137;; esac\nexec '%s' --now \"$NOW\" \"$@\"\n", current(t)))
	d.write("bin/go", "#!/bin/sh\necho \"go $*\"; mkdir -p \"$GOBIN\"; cp \"$HOME/mcpassay\" \"$GOBIN\"\n")
	d.write("bin/gh", "#!/bin/sh\necho \"gh $*\"\n")

	d.run(d.home, "git", "init", "--quiet", "--bare", "--initial-branch=main", "remote.git")
	d.run(d.home, "git", "init", "--quiet", "--initial-branch=main", "own")
	d.initialise(current(t), "own")
	d.write("own/mcpassay.toml", strings.Replace(d.read("own/mcpassay.toml"), "[site]", "[site]\n"+site, 1))
	d.push()
	return d
}

func (d *directory) push() {
	for _, command := range []string{"add .", "-c user.name=operator -c user.email=operator@example.com commit --no-gpg-sign -m Change", "push ../remote.git main"} {
		d.run(d.path("own"), "git", strings.Fields(command)...)
	}
}

func (d *directory) git(args ...string) string {
	return strings.TrimSpace(d.run(d.path("remote.git"), "git", args...))
}

// day runs the workflow, on demand if it has inputs, and requires that exactly the named jobs fail.
func (d *directory) day(inputs actiontest.Context, failing ...string) actiontest.Result {
	d.Helper()
	r := d.runner()
	r.Remote, r.PagesURL, r.PagesDir = d.path("remote.git"), "https://acme.pages.example/checks", d.path("pages")
	maps.Copy(r.Env, d.env)
	maps.Copy(r.Env, map[string]string{
		"NOW": d.now.Format(time.RFC3339), "GITHUB_REPOSITORY": "acme/checks",
		"GITHUB_WORKFLOW_REF": "acme/checks/.github/workflows/directory.yml@refs/heads/main",
	})
	maps.Copy(r.Context, actiontest.Context{
		"github.event_name": "schedule", "github.ref_name": "main", "github.event.repository.default_branch": "main",
		"github.server_url": "https://git.example", "github.repository": "acme/checks",
	})
	if inputs != nil {
		r.Context["github.event_name"] = "workflow_dispatch"
	}
	maps.Copy(r.Context, d.vars)
	maps.Copy(r.Context, inputs)
	result := r.Workflow(d.path("own/.github/workflows/directory.yml"))
	if !slices.Equal(result.Failed, failing) {
		d.Fatalf("the jobs %q failed, want %q\n%s", result.Failed, failing, result.Log)
	}
	d.now = d.now.AddDate(0, 0, 1)
	return result
}

// poison gives the servers from one number up to another a release with a critical advisory.
func (d *directory) poison(from, to int) {
	d.services.Update(func(w *sim.World) {
		for i, server := range w.Servers[from:to] {
			server.Package.Publish("1.1.0", d.now.Add(-time.Hour))
			w.Advisories = append(w.Advisories, &sim.Advisory{
				ID: fmt.Sprint("GHSA-test-", from+i), Label: "CRITICAL", Package: server.Package.Name, Versions: []string{"1.1.0"},
			})
		}
	})
}

func (d *directory) modified(name string) time.Time {
	info, err := os.Stat(d.path(name))
	d.must(err)
	return info.ModTime()
}

func TestWorkflowTwoDaysWithRclone(t *testing.T) {
	d := newDirectory(t, actiontest.Context{"vars.MCPASSAY_SHARDS": "3"}, `base_url = "https://checks.example/"`)
	d.vars["vars.MCPASSAY_DESTINATION"] = d.path("bucket")

	// A push escapes this, which must not make a file of the site differ on the next day.
	d.services.Update(func(w *sim.World) { w.Servers[1].Listing.Description = "Takes ghp_" + strings.Repeat("x", 36) })

	first := d.day(nil)
	d.contains(first.Log, "github.com/mcpassay/mcpassay@latest")
	if strings.Contains(first.Log, "gh api") {
		t.Error("the schedule was kept alive, though the operator had not asked for it")
	}
	d.contains(first.Summary, "| 12 | 12 | 0 | 0 |", "### Requests used", "`github`: ", "no earlier publication")
	d.wantVerified("bucket", 12)
	changed, unchanged := "bucket/servers/"+serverName(0)+"/", "bucket/servers/"+serverName(1)+"/"
	uploaded := map[string]time.Time{}
	for _, name := range []string{"index.html", "badge.svg", "evidence.json"} {
		uploaded[unchanged+name] = d.modified(unchanged + name)
	}

	d.poison(0, 1)
	d.vars["vars.MCPASSAY_STAY_ENABLED"] = "true"
	second := d.day(nil)
	d.contains(second.Log, "gh api --method PUT repos/acme/checks/actions/workflows/directory.yml/enable")
	d.contains(second.Summary, "| 12 | 1 | 0 | 0 |", "`"+serverName(0)+"`: `verified` → `not_verified`", "1 of 12 marks")
	d.wantVerified("bucket", 11)
	d.contains(d.read(changed+"badge.svg"), "Not verified")
	if n := strings.Count(d.read(changed+"evidence.json"), `"trigger"`); n != 2 {
		t.Errorf("the changed server has %d results, want one from each day", n)
	}
	for name, at := range uploaded {
		if !d.modified(name).Equal(at) {
			t.Errorf("%s was uploaded again", name)
		}
	}
	if n := d.git("rev-list", "--count", "records", "records-published"); n != "1" {
		t.Errorf("the records' branches hold %s commits, want 1", n)
	}
}

func TestWorkflowRefusesAMassLossUntilAllowed(t *testing.T) {
	d := newDirectory(t, nil, "")
	d.day(nil)
	d.contains(d.read("pages/servers/"+serverName(0)+"/index.html"), "https://acme.pages.example/checks/servers/", "https://git.example/acme/checks/issues/new")

	d.poison(0, 6)
	for range 2 {
		d.contains(d.day(nil, "publish").Summary, "6 of the 12 marks")
		d.wantVerified("pages", 12)
	}
	d.contains(d.git("show", "records:servers/"+serverName(0)+".json"), `"not_verified"`)

	d.day(actiontest.Context{"inputs.allow_loss": "true"})
	d.wantVerified("pages", 6)
	d.contains(d.day(nil).Summary, "0 of 6 marks")
}

func TestWorkflowSurvivesFaults(t *testing.T) {
	d := newDirectory(t, actiontest.Context{"vars.MCPASSAY_SHARDS": "2"}, "")

	d.env["BROKEN"] = "--shard=2/2"
	d.contains(d.day(nil, "crawl 2").Summary, "Shard `2`: its crawl left no summary")
	kept := len(strings.Fields(d.git("ls-tree", "-r", "--name-only", "records", "servers")))
	if kept == 0 || kept == 12 {
		t.Fatalf("%d of 12 records were kept, want the first shard's alone", kept)
	}
	d.wantVerified("pages", kept)

	d.env["BROKEN"] = "export"
	d.contains(d.day(nil, "crawl 1", "crawl 2").Summary, "Shard `1`: it handed over no records")
	d.env["BROKEN"] = ""
	d.contains(d.day(nil).Summary, fmt.Sprintf("| 12 | %d | 0 | 0 |", 12-kept))

	d.services.SetFault(facts.Registry, sim.Garbage)
	d.contains(d.day(nil, "crawl 1", "crawl 2").Summary, "nobody was delisted")
	d.services.SetFault(facts.Registry, sim.Healthy)

	// The remote still lists the branch, but cannot serve it.
	head, blob := d.git("rev-parse", "records"), d.git("rev-parse", "records:published.json")
	d.must(os.Remove(d.path("remote.git/objects/" + blob[:2] + "/" + blob[2:])))
	d.day(nil, "crawl 1", "crawl 2", "publish")
	if d.git("rev-parse", "records") != head {
		t.Error("the branch was replaced after a failed fetch")
	}
	d.wantVerified("pages", 12)
}

func TestWorkflowOnDemand(t *testing.T) {
	d := newDirectory(t, actiontest.Context{"vars.MCPASSAY_SHARDS": "2"}, "")
	d.day(nil)

	// In a fork the binary is built from the source at hand. A decision takes effect in the next run.
	d.write("own/go.mod", "module github.com/mcpassay/mcpassay\n")
	d.write("own/data/reviews.toml", fmt.Sprintf("[[withhold]]\nserver = %q\nreason = \"A report is being looked into.\"\n", serverName(3)))
	d.push()
	one := d.day(actiontest.Context{"inputs.server": serverName(3)})
	d.contains(one.Log, "-s -w .\n")
	d.contains(one.Summary, "| 1 | 1 | 0 | 0 |")
	d.wantVerified("pages", 11)

	d.contains(d.day(actiontest.Context{"inputs.force": "true"}).Summary, "| 12 | 12 | 0 | 0 |")
	d.contains(d.day(actiontest.Context{"inputs.server": "$(echo a) --limit=1"}, "crawl 1").Log, `named "$(echo a) --limit=1"`)
	d.day(actiontest.Context{"vars.MCPASSAY_SHARDS": "0"}, "prepare")
	if other := d.day(actiontest.Context{"github.ref_name": "experiment"}); other.Log != "" {
		t.Errorf("a run from another branch did something:\n%s", other.Log)
	}
}

func TestWorkflowFailsVisiblyWhenServersWaitTooLong(t *testing.T) {
	d := newDirectory(t, actiontest.Context{}, "")
	d.contains(d.day(nil).Summary, "## Health", "Pending for over 7 days: 0")
	d.services.SetFault(facts.OSV, sim.Garbage)
	d.now = d.now.AddDate(0, 0, 6)
	d.day(nil)
	d.now = d.now.AddDate(0, 0, 7)
	late := d.day(nil, "publish")
	d.contains(late.Summary, "Pending for over 7 days: 12", "osv")
	d.contains(late.Log, "::error::Over 2%")
	d.contains(d.read("pages/stats/index.html"), "Pending for over 7 days: 12")
}
