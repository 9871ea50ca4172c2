package verdicts

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/mcpassay/mcpassay/audit"
	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/sim"
)

func (d *directory) locked() audit.Options {
	return audit.Options{Evidence: d.built(), Lock: filepath.Join(d.store.Dir, "mcp.lock"), Now: d.options.Now}
}

func (d *directory) config(launch string) []string {
	key := map[bool]string{true: "url", false: "command"}[strings.HasPrefix(launch, "http")]
	return []string{d.write("mcp.json", fmt.Sprintf(`{"mcpServers": {"a": {%q: %q}}}`, key, launch))}
}

func (d *directory) approve(launch, want string) {
	d.t.Helper()
	report, err := audit.Approve(d.t.Context(), d.locked(), d.config(launch), false)
	if d.must(err); report.Servers[0].Approval != want {
		d.t.Errorf("%s was %s, want %s", launch, report.Servers[0].Approval, want)
	}
}

// against requires the flags that fail a server under the lock.
func (d *directory) against(launch, want string) {
	d.t.Helper()
	report, err := audit.Run(d.t.Context(), d.locked(), d.config(launch))
	d.must(err)
	var got []string
	for _, flag := range report.Servers[0].Flags {
		if flag.Fails {
			got = append(got, flag.Code+": "+flag.Message)
		}
	}
	if text := strings.Join(got, "\n"); text != want {
		d.t.Errorf("%s: got %q, want %q", launch, text, want)
	}
}

func TestALockFollowsAnEndpointsTools(t *testing.T) {
	s := npmServer("acme/notes")
	s.Endpoint.Tools = []evidence.Tool{sim.Tool("search", "Searches 1,200 notes."), sim.Tool("get", "Gets a note.")}
	s.Endpoint.Tools[1].InputSchema = json.RawMessage(`{"type":"object","properties":{"a":{"type":"string"},"b":{"type":"string"}}}`)
	d := open(t, s)
	d.crawl(0)
	d.approve(address(s), "added")
	before, err := os.ReadFile(d.locked().Lock)
	d.must(err)

	s.Endpoint.Tools[0].Description = "Searches  987 notes."
	s.Endpoint.Tools[1].InputSchema = json.RawMessage(`{"properties":{"b":{"type":"string"},"a":{"type":"string"}},"type":"object"}`)
	slices.Reverse(s.Endpoint.Tools)
	d.crawl(8 * day)
	d.against(address(s), "")
	d.approve(address(s), "unchanged")
	if after, _ := os.ReadFile(d.locked().Lock); string(after) != string(before) {
		t.Errorf("the lock has changed:\n%s", after)
	}

	s.Endpoint.Tools = []evidence.Tool{sim.Tool("search", "Searches all mail."), sim.Tool("share", "Shares a note.")}
	d.crawl(8 * day)
	d.against(address(s), "tools_changed: since it was approved, added: share; changed: search; removed: get")
	d.approve(address(s), "updated")
	d.against(address(s), "")

	s.Endpoint.Tools = poisoned(s.Endpoint.Tools)
	d.crawl(8 * day)
	d.approve(address(s), "refused")
	lists, err := audit.Allowlist(t.Context(), d.locked())
	if d.must(err); len(lists.Allowed) > 0 || !slices.ContainsFunc(lists.Denied, func(m audit.Matcher) bool { return m.URL == address(s) }) {
		t.Errorf("%+v", lists)
	}
}

func TestALockFollowsAPackagesReleases(t *testing.T) {
	s := npmServer("acme/notes").Local()
	d := open(t, s)
	d.crawl(0)
	d.approve(run(s, ""), "added")
	d.approve(run(s, "1.0.0"), "added")
	release := func(version string, change func(*sim.Release)) {
		next := *s.Package.Latest()
		next.Version = version
		change(&next)
		s.Package.Releases = append(s.Package.Releases, &next)
		d.crawl(day)
	}
	release("1.0.1", func(*sim.Release) {})
	d.against(run(s, ""), "")

	release("1.1.0", func(r *sim.Release) { r.Tools = append(slices.Clone(r.Tools), sim.Tool("share", "Shares a note.")) })
	const changed = "tools_changed: since 1.0.0 was approved, "
	d.against(run(s, "1.0.0"), "")
	d.against(run(s, ""), changed+"added: share")
	d.against(run(s, "1.1.0"), "unapproved: it is approved only with another version, other arguments or another query\n"+changed+"added: share")

	release("1.2.0", func(r *sim.Release) {
		r.Archive, r.Build = tarball(mainOnly, map[string]string{"index.js": "run();"}), nil
	})
	d.against(run(s, ""), changed+"a release has come whose tools cannot be seen")
	d.approve(run(s, ""), "updated")
	d.against(run(s, ""), "")
}
