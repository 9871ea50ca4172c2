package pkgname

import "testing"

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
