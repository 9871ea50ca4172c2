package evidence

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

var now = time.Date(2026, 12, 25, 4, 0, 0, 0, time.UTC)

func TestSlug(t *testing.T) {
	for _, name := range []string{"io.github.acme/notes", "a_b.c/d-e", "github.com/acme/notes", "a/b--c"} {
		if Slug(name) != name {
			t.Errorf("Slug(%q) = %q, want the name", name, Slug(name))
		}
	}
	owner := map[string]string{}
	for _, name := range []string{
		"io.github.acme/notes", "io.github.Acme/notes", "io.github.acme/Notes", Slug("io.github.Acme/notes"), "io.github.acme/notes.", "io.github.acme/notes/",
		"../../etc/passwd", "/a", "a//b", "a/b.json", "a/b/index.html", "a/con", "a/nul.txt", "日本/語", "中文/名", "a b/c", "a/b/c/d", "a/" + strings.Repeat("x", 300),
	} {
		slug := Slug(name)
		if other, taken := owner[slug]; taken {
			t.Errorf("%q and %q share the slug %q", name, other, slug)
		}
		owner[slug] = name
		requireSafe(t, slug)
	}
}

func requireSafe(t *testing.T, slug string) {
	t.Helper()
	for segment := range strings.SplitSeq(slug, "/") {
		if !safeSegment.MatchString(segment) || reservedSegment.MatchString(segment) || len(segment) > 200 {
			t.Errorf("slug %q has the segment %q", slug, segment)
		}
	}
}

func FuzzSlug(f *testing.F) {
	f.Add("io.github.Acme/../notes")
	f.Add("con.a/_/.json")
	f.Fuzz(func(t *testing.T, name string) { requireSafe(t, Slug(name)) })
}

func TestEleventhResultDropsTheOldest(t *testing.T) {
	var r Record
	for score := 1; score <= 11; score++ {
		r.Add(Result{Score: score})
	}
	if len(r.Results) != 10 || r.Results[0].Score != 11 || r.Results[9].Score != 2 {
		t.Errorf("got %+v", r.Results)
	}
}

func TestStanding(t *testing.T) {
	verified := func(age time.Duration) []Result {
		return []Result{{Verdict: VerdictVerified, CheckedAt: now.Add(-age)}}
	}
	for want, r := range map[Verdict]Record{
		VerdictPending:     {},
		VerdictVerified:    {Results: verified(staleAfter), Pending: &Pending{}},
		VerdictStale:       {Results: verified(staleAfter + time.Second)},
		VerdictDelisted:    {Results: verified(0), Delisted: &Delisted{}},
		VerdictNotVerified: {Results: verified(0), Decisions: []Decision{{Action: Withhold}}},
	} {
		entry := r.Entry(now)
		if entry.Verdict != want || (entry.Score == nil) != (want == VerdictPending) {
			t.Errorf("%+v, want %s", entry, want)
		}
	}
}

func TestStore(t *testing.T) {
	store := Store{Dir: t.TempDir()}
	if _, err := store.Read("a/b"); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("reading no record: %v", err)
	}
	record := &Record{Format: Format, Name: "a/B", Slug: Slug("a/B")}
	if err := store.Write(record); err != nil {
		t.Fatal(err)
	}
	before, _ := os.Stat(store.Path(record.Slug))
	if err := store.Write(record); err != nil {
		t.Fatal(err)
	}
	if after, _ := os.Stat(store.Path(record.Slug)); !os.SameFile(before, after) {
		t.Error("an unchanged record was written again")
	}
	slugs, err := store.Slugs()
	if err != nil || len(slugs) != 1 || slugs[0] != record.Slug {
		t.Fatalf("Slugs() = %v, %v", slugs, err)
	}
	if read, err := store.Read(slugs[0]); err != nil || read.Name != "a/B" {
		t.Errorf("Read() = %+v, %v", read, err)
	}
}

func TestDecodeNamesTheFault(t *testing.T) {
	for data, want := range map[string]string{
		"{\n\"format\": 1,\n\"name\": ": "r.json:3: not valid JSON",
		"{\n\"format\": \"1\"}":         `r.json:2: "format" must be a number`,
		`{"format": 2, "name": "a/b"}`:  "needs a newer mcpassay",
		`{}`:                            "not a record",
		`{"format": 1, "name": "a/b", "slug": ".."}`:                                     `the slug of "a/b"`,
		`{"format": 1, "name": "a/b", "slug": "a/b", "results": [{"verdict": "great"}]}`: "results[0]",
	} {
		if _, err := Decode("r.json", []byte(data)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", data, err, want)
		}
	}
}

// The files in testdata/format1 were written by the first release. They must open, whole, in every later one.
func TestStoredRecordsOpenWhole(t *testing.T) {
	paths, _ := filepath.Glob("testdata/format1/*.json")
	if len(paths) == 0 {
		t.Fatal("no stored records")
	}
	for _, path := range paths {
		stored, _ := os.ReadFile(path)
		record, err := Decode(path, stored)
		if err != nil {
			t.Fatal(err)
		}
		if again, _ := record.Encode(); !bytes.Equal(again, stored) {
			t.Errorf("%s changes when it is read and written", path)
		}
	}
}
