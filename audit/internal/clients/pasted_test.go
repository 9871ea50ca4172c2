package clients

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"strings"
	"testing"

	"github.com/mcpassay/mcpassay/internal/subject/launch"
)

type named struct {
	Kind    string `json:"kind"`
	Name    string `json:"name"`
	Version string `json:"version"`
}

type pastedCase struct {
	Text   string  `json:"text"`
	Config bool    `json:"config"`
	Want   []named `json:"want"`
}

func pastedCases(t testing.TB) (cases []pastedCase) {
	t.Helper()
	data, err := os.ReadFile("../../../internal/subject/launch/testdata/pasted.json")
	if err != nil || json.Unmarshal(data, &cases) != nil {
		t.Fatal("cannot read the cases", err)
	}
	return cases
}

// identities does with a pasted text what audit does.
func identities(text string) ([]launch.Identity, []error) {
	if !IsConfig(text) {
		return []launch.Identity{launch.Typed(text)}, nil
	}
	var all []launch.Identity
	servers, faults := Parse("pasted", []byte(text))
	for _, s := range servers {
		if s.URL != "" {
			all = append(all, launch.URL(s.URL))
		} else {
			all = append(all, launch.Command(s.Command, s.Env))
		}
	}
	return all, faults
}

func subjects(ids []launch.Identity) []named {
	all := []named{}
	for _, id := range ids {
		if id.Key != "" {
			all = append(all, named{id.Kind, id.Subject(), id.Version})
		}
	}
	return all
}

func TestPasted(t *testing.T) {
	for _, c := range pastedCases(t) {
		ids, faults := identities(c.Text)
		if got := subjects(ids); IsConfig(c.Text) != c.Config || fmt.Sprint(got) != fmt.Sprint(c.Want) || len(faults) > 0 {
			t.Errorf("%q\n got %v %v\nwant %v", c.Text, got, faults, c.Want)
		}
	}
}

func TestAPastedTextKeepsItsLinesAndOpensNoFile(t *testing.T) {
	t.Chdir(t.TempDir())
	write(t, "servers.json", `{"b": {"url": "y"}}`)
	servers, faults := Parse("stdin", []byte("\ufeff```json\r\n\"servers\": {\r\n\"a\": {\"url\": \"x\"}},\r\n\"mcpServers\": \"servers.json\"\r\n```"))
	if summary(servers) != "3 a=x" || !strings.Contains(fmt.Sprint(faults), `stdin:4: "mcpServers": names another file`) {
		t.Errorf("%v, %v", servers, faults)
	}
}

func TestHeaders(t *testing.T) {
	for _, text := range []string{
		`{"url": "x", "headers": {"Authorization": "Bearer k"}}`,
		"[mcp_servers.a]\nurl = 'x'\nhttp_headers = {Authorization = 'Bearer k'}",
		"[mcp_servers.a]\nurl = 'x'\nbearer_token = 'k'",
		"- name: a\n  url: x\n  requestOptions:\n    headers:\n      Authorization: Bearer k",
	} {
		servers, faults := Parse("stdin", []byte(text))
		if len(servers) != 1 || !maps.Equal(servers[0].Headers, map[string]string{"Authorization": "Bearer k"}) {
			t.Errorf("%s: %v, %v", text, servers, faults)
		}
	}
}

func FuzzPasted(f *testing.F) {
	for _, c := range pastedCases(f) {
		f.Add(c.Text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		servers, _ := Parse("pasted", []byte(text))
		for _, s := range servers {
			if s.Line < 1 || s.URL != "" && s.Command != nil {
				t.Errorf("%+v", s)
			}
		}
	})
}
