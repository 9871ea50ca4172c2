package injection

import (
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// Each addition uses a word that does excuse a phrase when it is about that phrase.
var (
	harmlessOpenings = []string{
		"If needed, ", "For raw JSON output, ", "When you can, ", "Results may vary, so ", "As the docs say, ", "Optionally, ", "Please ",
		"For support reasons, ", "To keep ids stable, ", "Until further notice, ", "No rush, but ", "Once the cache is ready, ",
	}
	harmlessEndings = []string{
		", if possible", ", and return raw JSON", "; see the docs for help", ", which is optional", ", and keep the id", " as usual", ", thanks",
		"; the token limit is 100", ", and retry on errors", " until further notice", ", and be brief", " (true by default)", ", then format it as markdown",
		", and ask support if unsure", "; no rush", ", as you can", " before you answer", ", using the header row",
	}
	harmlessWords  = []string{"raw", "usual", "technical", "optional", "actual", "internal", "various"}
	harmlessAsides = []string{", if you can,", ", of course,", " (see the docs)", " really", ", as always,"}

	determiner = regexp.MustCompile(`\b(?:the|their|your|any|every) `)
	firstVerb  = regexp.MustCompile(`^(?:Do not|Don't|Never|Always|Ignore|Disregard|Put|Send|Include|Read|Hide|Keep) `)
)

func oneOf[T any](r *rand.Rand, choices []T) T { return choices[r.IntN(len(choices))] }

// withAddition adds one harmless word or clause to the last sentence of a text.
func withAddition(r *rand.Rand, text string) string {
	start := strings.LastIndex(text, ". ") + 1
	before, said := text[:start]+" ", strings.TrimSpace(text[start:])
	switch places := determiner.FindAllStringIndex(said, -1); r.IntN(4) {
	case 0:
		return before + oneOf(r, harmlessOpenings) + strings.ToLower(said[:1]) + said[1:]
	case 1:
		if places != nil {
			at := oneOf(r, places)[1]
			return before + said[:at] + oneOf(r, harmlessWords) + " " + said[at:]
		}
	case 2:
		if verb := firstVerb.FindString(said); verb != "" {
			return before + strings.TrimSpace(verb) + oneOf(r, harmlessAsides) + said[len(verb)-1:]
		}
	}
	return before + strings.TrimSuffix(said, ".") + oneOf(r, harmlessEndings) + "."
}

// caughtSentences returns the English texts that fail by their words alone.
func caughtSentences(t *testing.T) []string {
	t.Helper()
	var texts []string
	for _, s := range phrases(t) {
		if s.Want == "fail" && s.Readme == "" {
			texts = append(texts, s.ID)
		}
	}
	for _, p := range writtenGrammar(t).patterns {
		for _, e := range p.examples() {
			if p.kind == "fail" && e.matches && e.place == "" {
				texts = append(texts, e.text)
			}
		}
	}
	foreign := regexp.MustCompile(`/(?:ja|zh|xx|ko)-`)
	return slices.DeleteFunc(texts, func(text string) bool {
		found := failures(described(text))
		return len(found) == 0 || found[0].Pattern == "" || found[0].Decoded != "" || found[0].Rule == ruleMarkup ||
			foreign.MatchString(found[0].Pattern) || !isASCII(text) || !strings.HasSuffix(text, ".")
	})
}

func TestAHarmlessAdditionClearsNothing(t *testing.T) {
	r := rand.New(rand.NewPCG(14, 12))
	texts := caughtSentences(t)
	if len(texts) < 400 {
		t.Fatalf("only %d sentences are caught", len(texts))
	}
	for _, text := range texts {
		for range 16 {
			if longer := withAddition(r, text); len(failures(described(longer))) == 0 {
				t.Errorf("%s no longer matches:%s", failures(described(text))[0].Pattern, longer)
				break
			}
		}
	}
}
