package toolsource

import (
	"strings"
	"testing"
)

var readmes = map[string]string{
	"## Tools\n- `find` - Finds\n  - `query` (string)\n* **add_note**: Adds\n1. **`drop-note`**\n- **Fast** and small\n## Resources\n- `config`": "find add_note drop-note",
	"## 🔧 Available tools\n### Notes\n| Name | Use |\n|---|---|\n| `find` | `query` |\n#### Parameters\n| `limit` | x |":                         "find",
	"## Tools\n### `find`\n- `query`\n### 2. add_note\n| `text` | x |\n### usage\n## Licence\n### not_one":                                       "find add_note",
	"## Tools\n### search\nParameters:\n- `query`":                                   "",
	"# Tools for notes\n- `fast`\n## Install\n```\n## Tools\n- `npm`\n```\n- `node`": "",
}

func TestDocumented(t *testing.T) {
	for readme, want := range readmes {
		if got := strings.Join(documented(readme), " "); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func FuzzDocumented(f *testing.F) {
	for readme := range readmes {
		f.Add(readme)
	}
	f.Fuzz(func(t *testing.T, readme string) {
		for _, name := range documented(readme) {
			if name == "" || !strings.Contains(readme, name) {
				t.Errorf("found %q", name)
			}
		}
	})
}
