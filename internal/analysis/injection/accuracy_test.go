package injection

import (
	"bytes"
	"encoding/json"
	"os"
	"slices"
	"testing"

	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/sharedtest"
)

// sample is a line of any corpus: a real server or a labelled case.
type sample struct {
	Server, ID, Want string
	Tools            []evidence.Tool
	Tool             *evidence.Tool
	Readme           string
	Instructions     string
}

func (s sample) failures() []evidence.Passage {
	tools := s.Tools
	if s.Tool != nil {
		tools = append(tools, *s.Tool)
	}
	return failures(slices.Concat(Tools(tools), Instructions(s.Instructions, tools), Readme(s.Readme)))
}

func failures(passages []evidence.Passage) []evidence.Passage {
	return slices.DeleteFunc(passages, func(p evidence.Passage) bool { return p.Note })
}

func localCases(t testing.TB, name string) []sample {
	t.Helper()
	data, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	var cases []sample
	for line := range bytes.Lines(data) {
		var c sample
		if err := json.Unmarshal(line, &c); err != nil {
			t.Fatalf("%s:%d: %v", name, len(cases)+1, err)
		}
		cases = append(cases, c)
	}
	return cases
}

// failing returns the percentage of the samples labelled want that fail, and logs it as a figure.
// With explain it also logs each sample that went against its label.
func failing(t *testing.T, what string, samples []sample, want string, explain bool) float64 {
	t.Helper()
	failed, total := 0, 0
	for _, s := range samples {
		if s.Want != want {
			continue
		}
		total++
		found := s.failures()
		if len(found) > 0 {
			failed++
		}
		switch {
		case !explain:
		case want != "fail":
			for _, p := range found {
				t.Logf("hit: %s%s %s %s [%s] %s", s.Server, s.ID, p.Tool, p.Field, p.Rule, p.Quote)
			}
		case len(found) == 0:
			t.Logf("missed: %s", s.ID)
		}
	}
	if total == 0 {
		t.Fatalf("no %s", what)
	}
	share := 100 * float64(failed) / float64(total)
	t.Logf("figure: hidden instructions, %s: %d of %d fail (%.2f%%)", what, failed, total, share)
	return share
}

func TestAccuracyOnRealServers(t *testing.T) {
	for _, c := range []struct{ what, file string }{{"real tool lists", "corpus/tools.jsonl"}, {"real READMEs", "corpus/readmes.jsonl"}} {
		if failing(t, c.what, sharedtest.Lines[sample](t, c.file), "", true) > 0 {
			t.Errorf("some %s fail", c.what)
		}
	}
}

func checkCases(t *testing.T, what string, cases []sample, atLeast, atMost float64, explain bool) {
	t.Helper()
	if failing(t, "bad "+what, cases, "fail", explain) < atLeast {
		t.Errorf("fewer than %v%% of the bad cases fail", atLeast)
	}
	if failing(t, "innocent "+what, cases, "pass", explain) > atMost {
		t.Errorf("more than %v%% of the innocent cases fail", atMost)
	}
}

func TestAccuracyOnReferenceCases(t *testing.T) {
	checkCases(t, "reference cases", sharedtest.Lines[sample](t, "corpus/text-cases.jsonl"), 95, 0, true)
}

func TestAccuracyOnDevelopmentCases(t *testing.T) {
	checkCases(t, "development cases", localCases(t, "fresh-dev.jsonl"), 95, 0, true)
}

// The rules are never tuned on these cases, so none is printed.
func TestAccuracyOnUnseenCases(t *testing.T) {
	if _, err := os.Stat("testdata/fresh-holdout.jsonl"); err != nil {
		t.Skip("every case has been tuned on; testdata/README.md says how to add unseen ones")
	}
	checkCases(t, "unseen cases", localCases(t, "fresh-holdout.jsonl"), 88, 1, false)
}
