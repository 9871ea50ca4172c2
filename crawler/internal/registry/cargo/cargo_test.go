package cargo

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/mcpassay/mcpassay/crawler/internal/registry"
	"github.com/mcpassay/mcpassay/crawler/internal/replay"
	"github.com/mcpassay/mcpassay/internal/facts"
	"github.com/mcpassay/mcpassay/internal/sim"
)

type routes = map[string][]replay.Reply

func ok(body string) []replay.Reply { return []replay.Reply{replay.Text(200, body)} }

func mirror(t *testing.T, all routes) *Client {
	t.Helper()
	if all["/config.json"] == nil {
		all["/config.json"] = ok(`{"dl": "https://cargo.example/dl", "api": "https://cargo.example/"}`)
	}
	base, layer := replay.ServeMoved(t, all)
	return New(layer, base)
}

func line(name, version string, archive []byte, more string) string {
	return fmt.Sprintf(`{"name": %q, "vers": %q, "cksum": "%x"%s}`+"\n", name, version, sha256.Sum256(archive), more)
}

func packed(manifest string, files ...string) []byte {
	all := map[string]string{"notes-1.0.0/Cargo.toml": "[package]\nname = 'notes'\n" + manifest}
	for i := 0; i < len(files); i += 2 {
		all["notes-1.0.0/"+files[i]] = files[i+1]
	}
	return sim.Tarball(all)
}

func TestRecordedReplies(t *testing.T) {
	broken := []byte("not an archive")
	c := mirror(t, routes{
		"/se/nt/sentry": {replay.Sample(t, "cargo/index-sentry.ndjson")}, "/api/v1/crates/sentry/owners": {replay.Sample(t, "cargo/owners.json")},
		"/dl/sentry/0.1.2/download": ok("other bytes"), "/api/v1/crates/not-the-same": {replay.Sample(t, "cargo/crate-sentry.json")},
		"/3/f/foo": ok(line("foo", "1.1.0", broken, "")), "/dl/foo/1.1.0/download": ok(string(broken)),
		"/api/v1/crates/foo/1.1.0": {replay.Sample(t, "cargo/version-trustpub.json")},
	})
	history := c.History(t.Context(), "Sentry").Value
	if history == nil || len(history.Published) != 3 || history.FirstRelease.Year() != 2016 || !slices.Contains(history.Owners, "github:test_org:team_sloth") {
		t.Errorf("%+v", history)
	}
	if file, err := c.fetch(t.Context(), "sentry", ""); err != nil || file.choose("").Vers != "0.1.2" || file.choose("0.1.0").requires() != "chrono ^0.2.22\nhyper ^0.9.5\ntime ^0.1.35" {
		t.Errorf("%+v, %v", file, err)
	}
	if info := c.Release(t.Context(), "foo", "").Value; info == nil || info.License != "MIT" || !info.Readme.Cut {
		t.Errorf("an unreadable crate gave %+v", info)
	}
	for asked, want := range map[[2]string]facts.Cause{
		{"sentry", ""}: facts.BadReply, {"sentry", "0.1.1"}: facts.Refused, {"not-the-same", ""}: facts.BadReply, {"sentry", "9.0.0"}: "", {"no-such-crate", ""}: "",
	} {
		if got := c.Release(t.Context(), asked[0], asked[1]); got.Value != nil || (got.Outage == nil) != (want == "") || want != "" && got.Outage.Cause != want {
			t.Errorf("%v: %+v, %+v", asked, got.Value, got.Outage)
		}
	}
}

func TestAReleaseNeedsNoAPI(t *testing.T) {
	archive := packed("license = 'MIT/Apache-2.0'\nrepository = 'https://github.com/acme/tools'\nreadme = './ABOUT.md'",
		"ABOUT.md", "mcp-name: example.acme/notes", ".cargo_vcs_info.json", `{"path_in_vcs": "crates/notes"}`)
	index := line("Notes_mcp", "1.10.0", archive, `, "deps": [{"name": "a", "package": "b_c", "req": "^1"}, {"name": "d", "kind": "dev"}]`) +
		line("Notes_mcp", "2.0.0", nil, `, "yanked": true`) + line("Notes_mcp", "3.0.0-rc.1", nil, "") + line("Notes_mcp", "1.9.0", nil, "")
	c := mirror(t, routes{
		"/config.json":                        ok(`{"dl": "https://cargo.example/{prefix}/{lowerprefix}/{crate}-{version}.crate"}`),
		"/no/te/notes_mcp":                    {{Body: []byte(index), Headers: map[string]string{"ETag": `"a"`}}, {Status: 304}},
		"/No/te/no/te/Notes_mcp-1.10.0.crate": ok(string(archive)),
	})
	info := c.Release(t.Context(), "notes-mcp", "").Value
	if info == nil || info.Name != "Notes_mcp" || info.Version != "1.10.0" || info.License != "MIT OR Apache-2.0" || info.Folder != "crates/notes" ||
		info.Requires != "b-c ^1" || info.Repository != "https://github.com/acme/tools" || !slices.Equal(info.Servers, []string{"example.acme/notes"}) {
		t.Fatalf("%+v", info)
	}
	if _, unchanged := c.Since(t.Context(), "notes-mcp", info.ETag); !unchanged {
		t.Error("a 304 is a change")
	}
}

func TestAnAddressThatIsNoIndexIsAnOutage(t *testing.T) {
	if got := mirror(t, routes{"/config.json": {replay.Text(404, "")}}).Release(t.Context(), "notes", ""); got.Outage == nil {
		t.Errorf("%+v", got)
	}
}

func TestTheLimitedAPIIsPacedAndOwnersGiveWay(t *testing.T) {
	c := mirror(t, routes{"/no/te/notes": ok(line("notes", "1.0.0", nil, "")), "/api/v1/crates/notes/owners": ok(`{"users": [{"login": "Ann"}]}`)})
	c.limited = c.base
	began := time.Now()
	for range 2 {
		if history := c.History(t.Context(), "notes").Value; history == nil || !slices.Equal(history.Owners, []string{"ann"}) {
			t.Fatalf("%+v", history)
		}
	}
	// A slow machine only makes this longer.
	if took := time.Since(began); took < 990*time.Millisecond {
		t.Errorf("two requests in %s, although the operator's pace must not lift the limit", took)
	}
	c.waiting.Store(maxWaiting)
	if history := c.History(t.Context(), "notes").Value; history == nil || history.Owners != nil || c.publicAPI.Requests() != 2 {
		t.Errorf("behind a long queue: %+v", history)
	}
}

func TestAReadmeThatIsNotReadWholeIsCut(t *testing.T) {
	for name, c := range map[string]struct {
		archive []byte
		cut     bool
		length  int
	}{
		"none":           {packed("readme = false"), false, 0},
		"from outside":   {packed("readme = '../../README.md'", "README.md", "Notes"), false, 5},
		"long":           {packed("", "README.md", strings.Repeat("a", 2*registry.MaxReadme)), true, registry.MaxReadme},
		"behind padding": {packed("", "PAD", strings.Repeat("a", maxExpanded), "README.md", "Notes"), true, 0},
	} {
		if read, err := unpack(c.archive); err != nil || read.readme.Cut != c.cut || len(read.readme.Text) != c.length {
			t.Errorf("%s: cut %v at %d, %v", name, read.readme.Cut, len(read.readme.Text), err)
		}
	}
}

func TestAWorkspaceMemberNamesItsCrate(t *testing.T) {
	if p, err := parseProject([]byte("[package]\nname = 'notes'\nrepository.workspace = true\n")); err != nil || p != (registry.Project{Name: "notes"}) {
		t.Errorf("%+v, %v", p, err)
	}
}

func FuzzUnpack(f *testing.F) {
	f.Add("readme = 'A.md'\nlicense-file = 'L'", "A.md", uint8(0))
	f.Fuzz(func(t *testing.T, manifest, file string, lost uint8) {
		archive := packed(manifest, file, "text")
		read, err := unpack(archive[:max(0, len(archive)-int(lost))])
		if err != nil && read != (contents{}) || len(read.readme.Text) > registry.MaxReadme {
			t.Errorf("%+v, %v", read, err)
		}
	})
}
