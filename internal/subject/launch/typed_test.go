package launch

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/mcpassay/mcpassay/internal/ecosystem"
)

type named struct{ Kind, Name, Version string }

// pastedCases returns the rows that are no configs. The browser's tracer and the configs' reader are tested on the same file.
func pastedCases(t testing.TB) map[string][]named {
	t.Helper()
	data, err := os.ReadFile("testdata/pasted.json")
	var rows []struct {
		Text   string
		Config bool
		Want   []named
	}
	if err != nil || json.Unmarshal(data, &rows) != nil {
		t.Fatal("cannot read the cases", err)
	}
	cases := map[string][]named{}
	for _, row := range rows {
		if !row.Config {
			cases[row.Text] = row.Want
		}
	}
	return cases
}

func TestTyped(t *testing.T) {
	for text, want := range pastedCases(t) {
		id := Typed(text)
		var got []named
		if id.Key != "" {
			got = []named{{id.Kind, id.Subject(), id.Version}}
		}
		if fmt.Sprint(got) != fmt.Sprint(want) || strings.Contains(id.Name, "SECRET") {
			t.Errorf("%q\n got %v (%s)\nwant %v", text, got, describe(id), want)
		}
		// What is shown can be pasted again.
		if shown := strings.TrimSuffix(id.Kind+":"+id.Subject()+"@"+id.Version, "@"); id.Key != "" && !strings.Contains(shown, Mask) {
			if again := Typed(shown); again.Key != id.Key || again.Version != id.Version {
				t.Errorf("%s reads as %s", shown, describe(again))
			}
		}
	}
}

func TestTypedAsAShellsWords(t *testing.T) {
	for want, words := range map[string][]string{
		"npm notes":     {"$", "KEY=a b", "npx", "-y", "notes", "it's"},
		"pypi notes":    {"claude", "mcp", "add-json", "my notes", `{"command": "uvx", "args": ["notes"]}`},
		"local node":    {"node", "server.js"},
		"local command": nil,
	} {
		if got := describe(Typed(words...)); got != want {
			t.Errorf("%q: got %s, want %s", words, got, want)
		}
	}
}

func TestWhatAClientWouldHold(t *testing.T) {
	for text, want := range map[string]string{
		`$ KEY=1 npx -y 'notes@1.0.0' --folder "a b"`:                      "npx|-y|notes@1.0.0|--folder|a b",
		"claude mcp add notes -e KEY=1 -- uvx notes":                       "uvx|notes",
		"claude mcp add -t http notes https://a.example/mcp -H 'Key: 1'":   "https://a.example/mcp",
		`code --add-mcp '{"name": "a", "command": "node", "args": ["a"]}'`: "node|a",
		"https://a.example/mcp?a=1":                                        "https://a.example/mcp?a=1",
		"npm:notes":                                                        "",
		"npm install notes":                                                "",
		"cd notes && npx notes":                                            "",
	} {
		if _, entry := Pasted(text); strings.Join(entry, "|") != want {
			t.Errorf("%s: got %q, want %s", text, entry, want)
		}
	}
}

func TestWhatElseRuns(t *testing.T) {
	for text, want := range map[string]string{
		"npx notes@1.0.0":                                       "",
		"npx mcp-remote https://a.example/mcp":                  "",
		"npx -p notes -p mole@1.0.0 notes":                      "npm:mole",
		"uvx --with mole notes":                                 "pypi:mole",
		"npm i notes mole":                                      "npm:mole",
		"npx notes && npx mcp-remote https://a.example/mcp":     "https://a.example/mcp npm:mcp-remote",
		"npx notes && npx --registry=https://npm.example other": "",
	} {
		id := Typed(text)
		var keys []string
		for _, other := range id.Others {
			keys = append(keys, other.Key)
		}
		if strings.Join(keys, " ") != want || id.Key == "" {
			t.Errorf("%s: %s with %q, want %s", text, id.Key, keys, want)
		}
	}
}

func TestPagesAreOnTheRegistriesOwnSites(t *testing.T) {
	for address, want := range map[string]string{
		strings.NewReplacer("registry.", "www.", ".org", ".com").Replace(ecosystem.NPM.Registry) + "/package/notes": "npm notes",
		ecosystem.PyPI.Registry + "/project/notes/":                                                                 "pypi notes",
		ecosystem.Cargo.Registry + "/crates/notes":                                                                  "cargo notes",
		strings.NewReplacer("api.", "www.", "v3/index.json", "packages/Notes").Replace(ecosystem.NuGet.Registry):    "nuget notes",
	} {
		if got := describe(Typed(address)); got != want {
			t.Errorf("%s: got %s, want %s", address, got, want)
		}
	}
}

func FuzzTyped(f *testing.F) {
	for text := range pastedCases(f) {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if id := Typed(text); id.Kind == "" || id.Name == "" || strings.ContainsAny(id.Name+id.Version, "?\n\x1b") {
			t.Errorf("%+v", id)
		}
	})
}
