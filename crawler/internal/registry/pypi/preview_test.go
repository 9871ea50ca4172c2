package pypi

import (
	"fmt"
	"testing"

	"github.com/mcpassay/mcpassay/crawler/internal/registry"
)

func TestPreview(t *testing.T) {
	for want, files := range map[string]registry.Manifests{
		"Notes 1.2 MIT https://github.com/a_b/c [{a >=1,<2 false} {b-c ==2 false} {f @ git+https://git.example/f true} {g  false}]": {pyproject: []byte(`[project]
name = "Notes"
version = "1.2"
license = { text = "MIT" }
urls = { "Source Code" = "https://github.com/a_b/c" }
dependencies = ["a[x] >=1,<2", "B_c (==2)", "d; sys_platform == 'win32'", "e; python_version < '3.11'", "f @ git+https://git.example/f", "g; sys_platform != 'win32'"]`)},
		"notes 1.2 MIT https://github.com/a_b/c [{a >=1.2.3,<2 false} {b >=0.2.3,<0.3 false} {c >=1.2,<1.3 false} {d ==1.0 false} {e  false} {g @ true} {h >=0.0,<0.1 false}]": {pyproject: []byte(`[tool.poetry]
name = "notes"
version = "1.2"
license = "MIT"
repository = "https://github.com/a_b/c"
[tool.poetry.dependencies]
python = "^3.11"
a = "^1.2.3"
b = { version = "^0.2.3", extras = ["x"] }
c = "~1.2"
d = "1.0"
e = "*"
f = { version = "1", optional = true }
g = { git = "https://git.example/g" }
h = "^0.0"`)},
		"notes 2.0 MIT https://github.com/a_b/c [{a >=1 false}]": {pyproject: []byte("[project]\nname = 'other'"), registry.PythonMetadata: []byte(
			"Metadata-Version: 2.1\nName: notes\nVersion: 2.0\nSummary: Two\n  lines\nLicense: MIT\nHome-page: https://github.com/a_b/c\nRequires-Dist: a>=1\nRequires-Dist: b; extra == 'dev'\n\nName: no")},
	} {
		p := new(Client).Preview(files)
		if got := fmt.Sprintf("%s %s %s %s %v", p.Name, p.Version, p.License, p.Repository, p.Dependencies); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
	if p := new(Client).Preview(registry.Manifests{pyproject: []byte("[tool.ruff]\n")}); p != nil {
		t.Errorf("a file of settings makes %+v", p)
	}
}

func FuzzPreview(f *testing.F) {
	f.Add("^0.0.1")
	f.Add("a[b]>=1; extra == 'c'")
	f.Fuzz(func(_ *testing.T, text string) {
		poetryRange(text)
		new(Client).Preview(registry.Manifests{registry.PythonMetadata: []byte("Name: a\nRequires-Dist: " + text)})
		new(Client).Preview(registry.Manifests{pyproject: []byte("[tool.poetry]\nname = 'a'\ndependencies.b = " + text)})
	})
}
