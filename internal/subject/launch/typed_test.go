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
