package publish

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/config"
	"github.com/mcpassay/mcpassay/internal/files/atomicfile"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// wantError requires an error that holds the text, or no error when the text is empty.
func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if (err == nil) != (text == "") || err != nil && !strings.Contains(err.Error(), text) {
		t.Errorf("got the error %v, want %q", err, text)
	}
}

var settings = config.Site{BaseURL: "https://checks.example/", Host: "github-pages"}

// build writes an index with a server for each letter: Verified, Not verified, Stale, Delisted, or "-" for none.
func build(t *testing.T, s Site, letters string) {
	t.Helper()
	verdicts := map[rune]evidence.Verdict{'V': evidence.VerdictVerified, 'N': evidence.VerdictNotVerified, 'S': evidence.VerdictStale, 'D': evidence.VerdictDelisted}
	index := evidence.Index{Format: evidence.Format, GeneratedAt: time.Date(2027, 1, 4, 0, 0, 0, 0, time.UTC), Servers: []evidence.IndexEntry{}}
	for i, letter := range letters {
		if letter != '-' {
			index.Servers = append(index.Servers, evidence.IndexEntry{Name: fmt.Sprint("com.example/", i), Verdict: verdicts[letter]})
		}
	}
	text, err := json.Marshal(index)
	must(t, err)
	must(t, atomicfile.Write(filepath.Join(s.Dir, "api/v1/index.json"), text))
}

func TestMassLoss(t *testing.T) {
	n := strings.Repeat
	for _, c := range []struct{ name, before, after, want string }{
		{"a fifth of the marks", n("V", 100), n("N", 20) + n("V", 80), ""},
		{"over a fifth", n("V", 100), n("N", 21) + n("V", 79), "21 of the 100 marks published on 2027-01-04"},
		{"marks gone stale", n("V", 10), n("S", 10), "10 of the 10 marks"},
		{"gains hide nothing", n("V", 10) + n("N", 10), n("N", 10) + n("V", 10), "10 of the 10 marks"},
		{"a tenth of the listings", n("N", 100), n("D", 10) + n("N", 90), ""},
		{"over a tenth", n("N", 100), n("D", 6) + n("-", 5) + n("N", 89), "11 of the 100 listings"},
		{"no records at all", n("N", 100), "", "100 of the 100 listings"},
		{"delisted before", n("D", 50) + "V", n("D", 50) + "V", ""},
		{"four in a small directory", "VVVV", "DDDD", ""},
		{"five in a small directory", "VVVVV", "NNNNN", "5 of the 5 marks"},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := Site{Dir: t.TempDir(), Data: t.TempDir()}
			build(t, s, c.before)
			must(t, s.MarkPublished())
			build(t, s, c.after)
			for range 2 { // a refusal leaves the baseline as it was
				_, err := s.Check(settings, false)
				wantError(t, err, c.want)
				if err != nil && !errors.Is(err, ErrRefused) {
					t.Errorf("not a refusal: %v", err)
				}
			}
			_, err := s.Check(settings, true)
			must(t, err)
		})
	}
}

func TestDamagedBaselineIsNotAFirstPublication(t *testing.T) {
	s := Site{Dir: t.TempDir(), Data: t.TempDir()}
	build(t, s, "V")
	for _, text := range []string{"", "{}", `{"format":1,"servers":[`} {
		must(t, atomicfile.Write(filepath.Join(s.Data, BaselineFile), []byte(text)))
		_, err := s.Check(settings, false)
		wantError(t, err, BaselineFile)
		_, err = s.Check(settings, true)
		must(t, err)
	}
}

// 28,000 servers with a page, a record and a badge each are too many files for the free plan, but not for the paid one.
func TestHostFileCountLimit(t *testing.T) {
	site := fstest.MapFS{".git/HEAD": {}}
	for i := range 28_000 {
		for _, ending := range []string{"html", "json", "svg"} {
			site[fmt.Sprintf("servers/%d.%s", i, ending)] = &fstest.MapFile{}
		}
	}
	size, err := measure(site)
	must(t, err)
	wantError(t, size.fit("cloudflare-pages"), "the site has 84000 files, and cloudflare-pages takes 20000\nLower site.max_servers")
	wantError(t, size.fit("cloudflare-pages-paid"), "")
	wantError(t, size.fit("netlify"), "the folder servers has 84000 entries, and netlify takes 54000")
}

func TestSizeLimitsCannotBeOverridden(t *testing.T) {
	for _, c := range []struct {
		host  string
		bytes int64
		want  string
	}{
		{"cloudflare-pages", 25 << 20, ""},
		{"cloudflare-pages", 25<<20 + 1, "search.json has 26214401 bytes"},
		{"github-pages", 999e6, ""},
		{"github-pages", 1e9, "bytes, and github-pages takes 1000000000"},
		{"s3", 1e9, ""},
	} {
		s := Site{Dir: t.TempDir(), Data: t.TempDir()}
		build(t, s, "V")
		sparse := filepath.Join(s.Dir, "search.json")
		must(t, os.WriteFile(sparse, nil, 0o644))
		must(t, os.Truncate(sparse, c.bytes))
		_, err := s.Check(config.Site{BaseURL: settings.BaseURL, Host: c.host}, true)
		wantError(t, err, c.want)
	}
}
