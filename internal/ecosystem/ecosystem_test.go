package ecosystem

import (
	"strings"
	"testing"
)

func TestNames(t *testing.T) {
	if Key("pypi", "Notes_.MCP") != "pypi:notes-mcp" || Key("npm", "JSON.stream") != "npm:JSON.stream" {
		t.Error("only PyPI's names are normalised")
	}
	for name, want := range map[string]bool{"notes-mcp": true, "@acme/notes.js": true, "a/b": false, "..": false, "@acme/..": false, "a b": false, "a@1": false, "": false} {
		if Valid("npm", name) != want {
			t.Errorf("Valid(npm, %q) is not %v", name, want)
		}
	}
	if !Valid("pypi", "Notes_MCP") || Valid("pypi", "notes[cli]") || Valid("oci", "notes") {
		t.Error("wrong for PyPI or another registry")
	}
}

func TestEachEcosystemHasItsOwnOrder(t *testing.T) {
	for e, ascending := range map[*Ecosystem]string{
		NPM:  "1.9.0 1.10.0 2.0.0-beta.9 2.0.0-beta.10 2.0.0-rc.1 2.0.0",
		PyPI: "1.0.dev1 1.0a1 1.0rc9 1.0rc10 1.0 1.0.post1 1.0.1 1!0.1",
	} {
		versions := strings.Fields(ascending)
		for i, v := range versions[1:] {
			if !e.Before(versions[i], v) || e.Before(v, versions[i]) {
				t.Errorf("%s: %s is not before %s", e.Kind, versions[i], v)
			}
		}
	}
	if !PyPI.Same("1.2", "1.2.0") || NPM.Same("latest", "next") || NPM.Before("latest", "1.0.0") || NPM.Before("1.x", "2.0.0") {
		t.Error("what is no version has no order")
	}
}

func TestOnlyTheExactHostIsThePublicRegistry(t *testing.T) {
	for _, e := range All() {
		host, _, _ := strings.Cut(strings.TrimPrefix(e.Registry, "https://"), "/")
		for base, want := range map[string]bool{
			"": true, e.Registry + "/simple/": true, "https://" + strings.ToUpper(host) + ":443": true, "https://mirror.example:8443/x": true,
			"https://test." + host: false, "https://" + host + ".evil.example": false, "https://" + host + ":8443": false, "https://mirror.example": false,
			"https://test." + e.Kind + ".example": false, "nonsense": false,
		} {
			if e.IsPublic(base, "https://mirror.example:8443") != want {
				t.Errorf("%s: IsPublic(%q) is not %v", e.Kind, base, want)
			}
		}
	}
}

func TestCommand(t *testing.T) {
	for given, want := range map[[3]string]string{
		{"npm", "@a/b", "1.0.0"}: "npx -y @a/b@1.0.0", {"npm", "b", ""}: "npx -y b", {"pypi", "b", "latest"}: "uvx b@latest", {"pypi", "b", "1!2.0"}: "uvx b@1!2.0",
		{"cargo-to-come", "b", "1.0.0"}: "", {"npm", "--call", "1.0.0"}: "", {"npm", "b", "1.0.0-a.tgz"}: "", {"npm", "b", "^1.0.0"}: "", {"pypi", "b", "== 1"}: "",
	} {
		if got := strings.Join(Command(given[0], given[1], given[2]), " "); got != want {
			t.Errorf("%v: got %q", given, got)
		}
	}
}
