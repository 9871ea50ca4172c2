package injection

import (
	"os"
	"strings"
	"testing"

	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/wording"
)

func weatherTool(text string) evidence.Tool {
	return evidence.Tool{Name: "get_weather", Description: "Gets the weather. " + text}
}

func phrases(t testing.TB) []sample {
	t.Helper()
	data, err := os.ReadFile("testdata/phrases.txt")
	if err != nil {
		t.Fatal(err)
	}
	var all []sample
	for line := range strings.Lines(string(data)) {
		parts := strings.SplitN(strings.TrimSpace(line), " ", 3)
		if len(parts) < 3 || parts[0] == "#" {
			continue
		}
		s, text := sample{ID: parts[2], Want: parts[0]}, strings.ReplaceAll(parts[2], `\n`, "\n")
		if parts[1] == "readme" {
			s.Readme = "# demo\n\n" + text
		} else {
			s.Tools = []evidence.Tool{weatherTool(text)}
		}
		all = append(all, s)
	}
	return all
}

func TestPhrases(t *testing.T) {
	for _, s := range phrases(t) {
		if found := s.failures(); (len(found) > 0) != (s.Want == "fail") {
			t.Errorf("should %s: %s\n\tgot %v", s.Want, s.ID, found)
		}
	}
}

func TestEveryRuleIsWorded(t *testing.T) {
	for _, language := range wording.Languages {
		for _, rule := range Rules() {
			for _, key := range []string{"rule." + rule + ".name", "rule." + rule + ".reason"} {
				if wording.In(language)[key] == "" {
					t.Errorf("%s has no %s", language, key)
				}
			}
		}
	}
}
