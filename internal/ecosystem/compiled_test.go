package ecosystem

import (
	"strings"
	"testing"
)

func TestNuGetAndCargo(t *testing.T) {
	if Key("nuget", "Acme.Notes_MCP") != "nuget:acme.notes_mcp" || Key("cargo", "Notes_mcp-x") != "cargo:notes-mcp-x" {
		t.Error("wrong normal forms")
	}
	for _, name := range []string{"", "..", "a/b", "a b", "-a", "a@1", "a?b"} {
		if Valid("nuget", name) || Valid("cargo", name) {
			t.Errorf("%q is valid", name)
		}
	}
	for e, ascending := range map[*Ecosystem]string{
		NuGet: "1.0.0-alpha 1.0.0-Beta.9 1.0.0-beta.10 1.0.0 1.0.0.1 1.9 1.10.0",
		Cargo: "0.9.0 0.10.0-rc.2 0.10.0-rc.10 0.10.0 1.0.0+build",
	} {
		versions := strings.Fields(ascending)
		for i, v := range versions[1:] {
			if !e.Before(versions[i], v) || e.Before(v, versions[i]) {
				t.Errorf("%s: %s is not before %s", e.Kind, versions[i], v)
			}
		}
	}
	if !NuGet.Same("1.2", "1.2.0.0") || !NuGet.Same("1.0.0-RC", "1.0.0-rc+5") || !Cargo.Admits("^0.2.22", "0.2.30") || Cargo.Admits("^0.2.22", "0.3.0") {
		t.Error("wrong likeness of versions")
	}
	for given, want := range map[[3]string]string{
		{"nuget", "Acme.Notes", "1.0.0-beta.1"}: "dnx Acme.Notes@1.0.0-beta.1 --yes", {"nuget", "Acme.Notes", ""}: "dnx Acme.Notes --yes",
		{"nuget", "Acme.Notes", "1.*"}: "", {"cargo", "notes", "1.0.0"}: "",
	} {
		if got := strings.Join(Command(given[0], given[1], given[2]), " "); got != want {
			t.Errorf("%v: got %q", given, got)
		}
	}
}
