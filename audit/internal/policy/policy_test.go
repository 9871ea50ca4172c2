package policy

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/mcpassay/mcpassay/evidence"
)

func load(t *testing.T, text string) (Policy, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "policy.toml")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	p := ForAllowlist()
	err := p.Load(path)
	return p, err
}

func TestLoadAsWindowsSavesIt(t *testing.T) {
	const text = "Min_Verdict = 'Insufficient data'\r\nfail_on = ['Other-Version']\r\n[[waivers]]\r\nserver = 'PyPI:Acme_Notes'\r\nreason = 'ours'\r\nexpires = '2027-03-31'\r\n"
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	for _, saved := range []string{"\ufeff" + text, utf16} {
		p, err := load(t, saved)
		if err != nil {
			t.Fatal(err)
		}
		if p.MinVerdict != evidence.VerdictInsufficientData || !p.RequireConfirmedLink || !slices.Equal(p.FailOn, []string{OtherVersion}) ||
			p.Waivers[0].Target.Key != "pypi:acme-notes" || p.Waivers[0].Expires.String() != "2027-03-31" {
			t.Errorf("%+v", p)
		}
	}
}

func TestLoadNamesThePlaceAndCause(t *testing.T) {
	const good = "[[waivers]]\nserver = 'npm:a'\nreason = 'r'\nexpires = 2027-01-01\n"
	change := func(from, to string) string { return good + strings.Replace(good, from, to, 1) }
	for _, c := range [][2]string{
		{"\nmin_scor = 1", "policy.toml:2: min_scor: unknown key"},
		{"min_score = 101", ":1: min_score: must be from 0 to 100"},
		{"min_verdict = 'good'", ":1: min_verdict: must be verified"},
		{"fail_on = ['unpined']", `"unpined" is not a flag`},
		{change("reason = 'r'", ""), ":5: waivers: a waiver needs a reason"},
		{change("expires = 2027-01-01", ""), ":5: waivers: a waiver needs a last day"},
		{change("2027-01-01", "'01/02/2027'"), ":8: waivers.expires: must be a date"},
		{change("npm:a", "notes"), "server must be"},
		{change("npm:a", "npm:a@1.0.0"), "a version has its own key"},
		{change("npm:a", "https://example.com/?key=SECRET"), "without a query"},
	} {
		if _, err := load(t, c[0]); err == nil || !strings.Contains(err.Error(), c[1]) || strings.Contains(err.Error(), "SECRET") {
			t.Errorf("%q: got %v, want %q", c[0], err, c[1])
		}
	}
}
