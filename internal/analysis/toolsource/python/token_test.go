package python

import (
	"strings"
	"testing"

	"github.com/mcpassay/mcpassay/internal/analysis/toolsource/budget"
)

func spell(src string) string {
	names := map[tokenKind]string{newlineToken: "⏎", indentToken: "→", dedentToken: "←", endToken: "∎"}
	tokens := tokenize(src, 1, &budget.Budget{Left: 1000})
	var words []string
	for _, t := range tokens {
		words = append(words, t.text+names[t.kind])
	}
	return strings.Join(words, " ")
}

func TestTokenize(t *testing.T) {
	for src, want := range map[string]string{
		"":                                 "∎",
		"if a:\n\tb\n\n  # note\n\tc\nd":   "if a : ⏎ → b ⏎ c ⏎ ← d ⏎ ∎",
		"f(a,\n  b) \\\n  + 1.5e3":         "f ( a , b ) + 1.5e3 ⏎ ∎",
		"a **= b // c -> d := e != f":      "a **= b // c -> d := e != f ⏎ ∎",
		`rb'\'' "#" '''a'b''' größe`:       `rb'\'' "#" '''a'b''' größe ⏎ ∎`,
		`f"{d["k"]} {{" x`:                 `f"{d["k"]} {{" x ⏎ ∎`,
		"'unclosed\nx":                     "'unclosed ⏎ x ⏎ ∎",
		"def f():\n    if a:\n        b\n": "def f ( ) : ⏎ → if a : ⏎ → b ⏎ ← ← ∎",
	} {
		if got := spell(src); got != want {
			t.Errorf("%q:\n got %s\nwant %s", src, got, want)
		}
	}
}

func FuzzTokenize(f *testing.F) {
	f.Add("@mcp.tool()\ndef f(a: int = 1):\n\t'''Doc\n\t'''\n\treturn f'{a!r:>{w}} {b['c']}' \\\n + r'\\\\'")
	f.Fuzz(func(t *testing.T, src string) {
		tokens := tokenize(src, 1, &budget.Budget{Left: 4*len(src) + 4})
		if tokens[len(tokens)-1].kind != endToken {
			t.Fatal("the tokens do not end")
		}
		lines, level := strings.Split(src, "\n"), 0
		for _, token := range tokens {
			level += map[tokenKind]int{indentToken: 1, dedentToken: -1}[token.kind]
			if start, _, _ := strings.Cut(token.text, "\n"); level < 0 || !strings.Contains(lines[token.line-1], start) {
				t.Fatalf("%q is not on line %d, or is at level %d", token.text, token.line, level)
			}
		}
		if level != 0 {
			t.Errorf("%d indents are left open", level)
		}
	})
}
