package reviews

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/mcpassay/mcpassay/evidence"
)

var lastMoment = time.Date(2027, 6, 30, 23, 59, 59, 0, time.UTC)

func load(t *testing.T, content string, now time.Time) (*Reviews, error) {
	path := filepath.Join(t.TempDir(), "reviews.toml")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return Load(path, now)
}

func TestADecisionLastsThroughItsLastDay(t *testing.T) {
	for _, date := range []string{"2027-06-30", `"2027-06-30"`} {
		for now, want := range map[time.Time]int{lastMoment: 1, lastMoment.Add(time.Second): 0} {
			r, err := load(t, "\ufeff[[Withhold]]\r\nServer = 'Acme/Notes'\r\nreason = 'x'\r\nexpires = "+date, now)
			if err != nil || len(r.For("acme/Notes")) != want {
				t.Errorf("%s at %v: %+v, %v", date, now, r, err)
			}
		}
	}
}

func TestFaultsNameTheEntry(t *testing.T) {
	const sound = "[[dismiss]]\nserver = 'a/b'\nreason = 'x'\nfinding = 'license:0123456789abcdef'\nexpires = 2030-01-01\n"
	for content, want := range map[string]string{
		sound + strings.Replace(sound, "expires = 2030-01-01", "", 1): `reviews.toml:6: dismiss: needs an "expires"`,
		strings.Replace(sound, ":0123456789abcdef", "", 1):            `reviews.toml:1: dismiss: needs the "finding"`,
		strings.Replace(sound, "2030-01-01", "'01/02/2030'", 1):       "reviews.toml:5: dismiss.expires: must be a date",
		"[[delist]]\nserver = 'a/b'":                                  `needs a "reason"`,
		"[[withhold]]\nreason = 'x'":                                  `needs a "server"`,
		"[[withdraw]]\nserver = 'a/b'":                                "reviews.toml:1: withdraw: unknown key",
	} {
		if _, err := load(t, content, lastMoment); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestWhatANoProbeCovers(t *testing.T) {
	const endpoint = "https://mcp.Acme.example:8443/notes/?a=1"
	for given, want := range map[string]bool{
		"": true, "acme.example": true, "https://mcp.acme.example": true, "https://mcp.acme.example:8443/notes": true,
		"mcp.acme.example:8443": true, "acme.example:8443": true, "https://mcp.acme.example:8443/": true, "*.acme.example": true, "MCP.acme.example.": true,
		"mcp.acme.example:443": false, "https://mcp.acme.example/notes": false,
		"cme.example": false, "https://mcp.acme.example:8443/other": false,
	} {
		if Forbids([]evidence.Decision{{Action: evidence.NoProbe, Endpoint: given}}, endpoint) != want {
			t.Errorf("%q: want %v", given, want)
		}
	}
	for _, pair := range [][2]string{{"acme.example:443", "https://acme.example/mcp"}, {"https://acme.example/mcp", "https://acme.example:443/mcp/"}} {
		if !Forbids([]evidence.Decision{{Action: evidence.NoProbe, Endpoint: pair[0]}}, pair[1]) {
			t.Errorf("%q does not cover %q", pair[0], pair[1])
		}
	}
}
