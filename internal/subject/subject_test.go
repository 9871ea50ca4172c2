package subject

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/ecosystem"
)

var now = time.Date(2026, 12, 25, 4, 0, 0, 0, time.UTC)

func TestSpellingsOfOneSubjectHaveOneKey(t *testing.T) {
	for want, spellings := range map[string][]string{
		"https://mcp.acme.example/a":    {"HTTPS://u:p@MCP.acme.example.:443/a/#x", "https://mcp.acme.example/a?key={key}"},
		"https://g.example/mcp?a=1&b=2": {"https://g.example/mcp/?b=2&a=1"},
		"pypi:acme-notes":               {"PyPI:Acme_.Notes"},
		"oci:acme/notes":                {"oci:docker.io/acme/notes:1.0"},
		"":                              {"https://{host}/mcp", "npm:../x", "io.github.acme/notes", "ftp://a.example"},
	} {
		for _, spelling := range spellings {
			if got := Parse(spelling); got != want {
				t.Errorf("%s: %q, want %q", spelling, got, want)
			}
		}
	}
}

func TestWhatAnAdvisoryCovers(t *testing.T) {
	a := evidence.Advisory{Versions: []string{"0.1"}, Except: []string{"1.5"}, Ranges: []evidence.Range{{Introduced: "1.0rc1", Fixed: "2.0"}, {Introduced: "3", Last: "3.1"}, {Introduced: "nonsense"}}}
	for version, want := range map[string]bool{
		"0.1.0": true, "0.2": false, "1.0b1": false, "1.0": true, "1.5.0": false, "2.0rc1": true, "2.0": false, "3.1": true, "3.1.post1": false, "": false,
	} {
		if Covers(ecosystem.PyPI, a, version) != want {
			t.Errorf("%q is not %v", version, want)
		}
	}
	if !Covers(ecosystem.NPM, evidence.Advisory{Ranges: []evidence.Range{{}}}, "") {
		t.Error("an advisory on every version must cover one that we do not know")
	}
}

// The first release's records hold no claims. Their findings must outlive them all the same.
func TestRecordsOfTheFirstRelease(t *testing.T) {
	var listings []Listing
	paths, _ := filepath.Glob("../../evidence/testdata/format1/*.json")
	later := now.AddDate(10, 0, 0)
	for _, path := range paths {
		data, _ := os.ReadFile(path)
		r, err := evidence.Decode(path, data)
		if err != nil {
			t.Fatal(err)
		}
		listings = append(listings, Listing{Entry: r.Entry(later), Decisions: r.Decisions, Claims: Claims(r)})
	}
	d := New(Resolve(listings, later), later)
	for q, want := range map[[2]string]evidence.Verdict{
		{"npm:@pigeon-example/mail", "1.0.16"}:   evidence.VerdictNotVerified,
		{"npm:@pigeon-example/mail", "1.0.0"}:    evidence.VerdictStale,
		{"https://mcp.babel.example/translate"}:  evidence.VerdictNotVerified,
		{"pypi:warden-example-prompt-guard", ""}: evidence.VerdictStale, // its finding is dismissed
		{"npm:@tide-example/chat", ""}:           evidence.VerdictDelisted,
		{"npm:@sapling-example/tasks", "1.0.0"}:  evidence.VerdictPending,
	} {
		if got := d.Ask(Query{Key: q[0], Version: q[1]}); got.Verdict != want {
			t.Errorf("%v: %+v, want %s", q, got.Answer, want)
		}
	}
}

// Twice the addresses take twice the time, however alike they are.
func BenchmarkAddressesThatDifferInTheirQuery(b *testing.B) {
	for _, count := range []int{8000, 16000} {
		index := evidence.Index{}
		for i := range count {
			index.Servers = append(index.Servers, evidence.IndexEntry{Name: fmt.Sprint("a/", i), Endpoints: []string{fmt.Sprint("https://g.example/mcp?a=1&id=", i)}})
		}
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			for b.Loop() {
				d := New(FromIndex(index, now), now)
				for _, s := range d.Subjects() {
					d.Ask(QueryOf(s.Key))
				}
			}
		})
	}
}

func FuzzSubjects(f *testing.F) {
	f.Add([]byte(`{"subjects": [{"key": "npm:a", "kind": "npm", "latest": "1.0.0", "answers": [{"version": "1.0.0"}], "advisories": [{"ranges": [{"fixed": "2"}]}]},
		{"key": "https://a.example?b=1", "kind": "remote"}]}`), "^1")
	f.Fuzz(func(t *testing.T, data []byte, version string) {
		var all evidence.Subjects
		if json.Unmarshal(data, &all) != nil {
			return
		}
		d := New(all, now)
		for _, s := range d.Subjects() {
			q := QueryOf(s.Key)
			q.Version = version
			if r := d.Ask(q); r.Verdict == evidence.VerdictVerified && (len(r.Own) > 0 || r.Withheld) || r.Verdict == "" {
				t.Errorf("%+v", r)
			}
		}
	})
}
