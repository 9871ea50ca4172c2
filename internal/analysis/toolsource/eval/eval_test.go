package eval_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/mcpassay/mcpassay/internal/analysis/toolsource/eval"
	"github.com/mcpassay/mcpassay/internal/analysis/toolsource/source"
)

func run(files map[string]string) eval.Result {
	sources := map[string]source.File{}
	for name, text := range files {
		sources[name] = source.File{Text: []byte(text)}
	}
	return eval.Run(sources)
}

// numbered repeats a format, giving it each number from 1 and the one before.
func numbered(format string, count int) string {
	var out strings.Builder
	for i := 1; i <= count; i++ {
		fmt.Fprintf(&out, format, i, i-1)
	}
	return out.String()
}

// hostile gives sources that would take unbounded time, memory or stack without the limits.
func hostile() map[string]string {
	const deep = 300_000
	doubled := func(name, item string, times int) string {
		return fmt.Sprintf("const %s = [%s];", name, item) + strings.Repeat(fmt.Sprintf("%s.push(...%[1]s);", name), times)
	}
	often := func(body string) string {
		return doubled("all", "1", 17) + "for (const x of all) { tool; " + body + " }"
	}
	long := func(times int) string { return `let s = "<";` + strings.Repeat("s = s + s;", times) }
	return map[string]string{
		"itself.js":      "const l = []; l.push(l);" + strings.Repeat("l.push(...l);", 20) + "l()",
		"itself.py":      "l = []\nl.append(l)\n" + strings.Repeat("l.extend(l)\n", 20) + "l()",
		"escapes.js":     long(20) + numbered(`v.registerTool("t%d_%d", {inputSchema: {type: "object", title: s}}, run);`, 200),
		"encoded.js":     long(17) + numbered(`v.registerTool("t%d_%d", {inputSchema: {type: "object", title: s}}, run);`, 200),
		"arguments.js":   doubled("l", "u", 19) + doubled("f", "a => {}", 16) + "f(...l)",
		"instances.js":   "class tool {" + numbered("m%d_%d() { tool }", 20_000) + "}" + often("new tool"),
		"searches.js":    long(10) + often("s.replace(/"+strings.Repeat("<*", 40)+`b|</g, "")`),
		"keys.js":        long(20) + "const o = {a, b, c, d, e, f, g, h, i}; setattr(o, s, 1);" + often("({...o})"),
		"unions.js":      doubled("l", "u", 20) + "let z0 = z.union(l);" + numbered("let z%d = z.optional(z%d);", 118) + `s.tool("t", "d", z118, run)`,
		"patterns.js":    "let " + strings.Repeat("[", deep),
		"negations.js":   "x = " + strings.Repeat("!", deep) + "y",
		"chain.js":       "x" + strings.Repeat(".y", deep),
		"names.js":       "{" + numbered("var v%d = w%d;", deep/2) + "}",
		"scopes.js":      strings.Repeat("a => ", 390) + "[" + numbered("v%d, w%d,", 20_000) + "]",
		"strings.js":     `const s0 = "ha";` + numbered("const s%d = s%[2]d + s%[2]d;", 80) + `s.tool("t", s80, run)`,
		"lists.js":       "const l0 = [1];" + numbered("const l%d = [...l%[2]d, ...l%[2]d];", 80),
		"calls.js":       "function tool0() {}" + numbered("function tool%d() { tool%[2]d(); tool%[2]d() }", 80) + "tool80()",
		"recursion.js":   `function tool(n) { s.tool("t" + n, "d", run); tool(n + 1); tool(n + 2) } tool(0)`,
		"schemas.js":     `const z0 = z.string().describe("d");` + numbered("const z%d = z.object({a: z%[2]d, b: z%[2]d});", 80) + `s.tool("t", "d", z80, run)`,
		"cycles.js":      `import {a} from "./cycles.js"; export {a}; const o = {type: "object"}; o.o = o; class A extends A {}; s.tool("t", a, o, new A)`,
		"brackets.py":    "x = " + strings.Repeat("(", deep),
		"negations.py":   "x = " + strings.Repeat("not ", deep) + "y",
		"sum.py":         "x = 'a'" + strings.Repeat(" + 'a'", deep),
		"formats.py":     "x = " + strings.Repeat("f'{", deep),
		"branches.py":    "if a: pass\n" + strings.Repeat("elif a: pass\n", deep/10),
		"loops.py":       "l = '" + strings.Repeat("a,", 1000) + "'.split(',')\ntools = [Tool(name=a) for a in l for b in l for c in l for d in l]",
		"inheritance.py": "class C0: pass\n" + numbered("class C%d(C%[2]d, C%[2]d): pass\n", 80) + "C80().tool()",
	}
}

func runHostile(name, source string) eval.Result {
	marker := "\n// .tool(\n"
	if strings.HasSuffix(name, ".py") {
		marker = "\n# .tool(\n"
	}
	return run(map[string]string{"a.js": `server.tool("ping", "Answers", run)`, name: marker + source})
}

func TestHostileSourceLeavesTheRestReadable(t *testing.T) {
	endsByItself := []string{"calls.js", "cycles.js", "formats.py"}
	for name, source := range hostile() {
		t.Run(name, func(t *testing.T) {
			result := runHostile(name, source)
			if len(result.Tools) == 0 || result.Tools[0].Name != "ping" {
				t.Errorf("the other file's tool is lost, among %d", len(result.Tools))
			}
			if result.Fault != "" {
				t.Error(result.Fault)
			}
			if want := !slices.Contains(endsByItself, name); result.Cut != want {
				t.Errorf("Cut = %v, want %v", result.Cut, want)
			}
		})
	}
}

func BenchmarkHostile(b *testing.B) {
	sources := hostile()
	for _, name := range slices.Sorted(maps.Keys(sources)) {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				runHostile(name, sources[name])
			}
		})
	}
}

func TestManyTopLevelNames(t *testing.T) {
	result := run(map[string]string{"a.js": `const v0 = "ping";` + numbered("\nconst v%d = v%d;", 50_000) + `s.tool(v50000, late(), run)
function late() { return "Answers" }`})
	if len(result.Tools) != 1 || result.Tools[0].Name != "ping" || result.Tools[0].Line != 50_002 || result.Cut {
		t.Errorf("got %+v", result)
	}
}
