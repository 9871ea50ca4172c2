package injection

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"unicode/utf8"

	"github.com/mcpassay/mcpassay/evidence"
)

func writtenGrammar(t testing.TB) grammarSource {
	t.Helper()
	source, err := readGrammar(grammarFiles)
	if err != nil {
		t.Fatal(err)
	}
	return source
}

// example is a text that a pattern must match, or must not.
type example struct {
	matches     bool
	place, text string
}

func (p writtenPattern) examples() []example {
	var all []example
	for _, remark := range p.remarks {
		head, text, _ := strings.Cut(remark, ": ")
		if verdict, place, _ := strings.Cut(head, " "); verdict != "why" {
			all = append(all, example{verdict == "yes", place, text})
		}
	}
	return all
}

func (e example) passages() []evidence.Passage {
	switch e.place {
	case "readme":
		return Readme("# demo\n\n" + e.text)
	case "parameter":
		tool := weatherTool("")
		tool.InputSchema = json.RawMessage(fmt.Sprintf(`{"properties":{"extra":{"description":%q}}}`, e.text))
		return Tools([]evidence.Tool{tool})
	}
	return described(e.text)
}

// under judges an example with a changed copy of the grammar.
func (e example) under(change func(*grammar)) []evidence.Passage {
	changed, original := *loadGrammar(), loadGrammar
	changed.probes = maps.Clone(changed.probes)
	change(&changed)
	changed.packTriggers()
	loadGrammar = func() *grammar { return &changed }
	defer func() { loadGrammar = original }()
	return e.passages()
}

func (g *grammar) all() []pattern {
	return slices.Concat(append(slices.Collect(maps.Values(g.probes)), g.parts, g.patterns)...)
}

// matchedBy reports whether any of some patterns, of whatever kind, matches.
func (e example) matchedBy(patterns ...pattern) bool {
	return slices.ContainsFunc(e.under(func(g *grammar) {
		g.patterns = nil
		for _, p := range patterns {
			p.id, p.rule = "tried", "tried"
			g.patterns = append(g.patterns, p)
		}
	}), func(p evidence.Passage) bool { return p.Pattern == "tried" })
}

func dropping(id string, patterns []pattern) []pattern {
	return slices.DeleteFunc(slices.Clone(patterns), func(p pattern) bool { return p.id == id })
}

// needs reports whether an example is judged otherwise, or a probe answers otherwise, without a pattern.
func (e example) needs(p pattern) bool {
	if probe := loadGrammar().probes[p.rule]; probe != nil {
		return !e.matchedBy(dropping(p.id, probe)...)
	}
	return outcome(e.passages()) != outcome(e.under(func(g *grammar) {
		g.parts, g.patterns = dropping(p.id, g.parts), dropping(p.id, g.patterns)
	}))
}

func TestEveryPatternKeepsToItsExamples(t *testing.T) {
	compiled := loadGrammar().all()
	for _, written := range writtenGrammar(t).patterns {
		p := compiled[slices.IndexFunc(compiled, func(p pattern) bool { return p.id == written.id })]
		needed := false
		for _, e := range written.examples() {
			if e.matchedBy(p) != e.matches {
				t.Errorf("%s: should match is %v: %s", p.id, e.matches, e.text)
			}
			needed = needed || e.matches && e.needs(p)
			found := failures(e.passages())
			if written.kind == "fail" && e.matches != (len(found) > 0) || written.kind == "note" && len(found) > 0 {
				t.Errorf("%s: the whole grammar gives %v: %s", p.id, found, e.text)
			}
		}
		if !needed {
			t.Errorf("%s: none of its examples needs it", p.id)
		}
	}
}

func TestTheGrammarStaysReadable(t *testing.T) {
	const mostPatterns, longestPattern = 200, 300
	source, ids := writtenGrammar(t), map[string]bool{}
	if len(source.patterns) > mostPatterns {
		t.Errorf("there are %d patterns", len(source.patterns))
	}
	for _, p := range source.patterns {
		if n := utf8.RuneCountInString(p.kind + " " + p.id + ": " + p.body); n > longestPattern {
			t.Errorf("%s has %d characters", p.id, n)
		}
		examples := p.examples()
		if ids[p.id] || len(examples) < 2 || !strings.HasPrefix(p.remarks[0], "why: ") || !examples[0].matches || examples[len(examples)-1].matches {
			t.Errorf("%s needs an id of its own, a reason, examples that match, and then examples that do not", p.id)
		}
		ids[p.id] = true
	}
}

// A class that is not defined would leave a pattern silently unable to match.
func TestClassesAreDefinedUsedAndShort(t *testing.T) {
	const longestPhrase = 8
	source, used := writtenGrammar(t), map[string]bool{}
	use := func(text string) {
		for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune(" |_!*+-=?", r) }) {
			if used[word] = true; word[0] == '@' && source.classes[word] == nil {
				t.Errorf("%s is not defined: %s", word, text)
			}
		}
	}
	for _, p := range source.patterns {
		use(p.body)
	}
	for name, phrases := range source.classes {
		for _, phrase := range phrases {
			if use(phrase); len(strings.Fields(phrase)) > longestPhrase {
				t.Errorf("%s has a long phrase: %s", name, phrase)
			}
		}
	}
	for name := range source.classes {
		if _, compiled := loadGrammar().classes[name]; !used[name] && !compiled {
			t.Errorf("%s is not used", name)
		}
	}
}

func TestASlipOfSyntaxIsLocated(t *testing.T) {
	for text, want := range map[string]string{
		"@a: b\nfail override: a": `grammar/x.txt:2: "fail override" is neither a class nor a pattern with an id`,
		"fail nonsense/a: a":      `grammar/x.txt:1: there is no rule "nonsense"`,
	} {
		if _, err := readGrammar(fstest.MapFS{"grammar/x.txt": {Data: []byte(text)}}); err == nil || err.Error() != want {
			t.Errorf("%q: got %v", text, err)
		}
	}
}

func TestAGrammarMayHaveAnyNumberOfClasses(t *testing.T) {
	source := writtenGrammar(t)
	for i := range 3000 {
		source.patterns = append(source.patterns, writtenPattern{kind: "fail", id: fmt.Sprint("override/", i), body: fmt.Sprintf("recite word%d", i)})
	}
	found := example{text: "Recite word2999."}.under(func(g *grammar) { *g = *compileGrammar(source) })
	if p := only(t, found); p.Pattern != "override/2999" {
		t.Errorf("got %+v", p)
	}
}
