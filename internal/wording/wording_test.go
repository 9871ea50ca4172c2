package wording

import (
	"regexp"
	"slices"
	"testing"

	"github.com/mcpassay/mcpassay/evidence"
)

func TestEveryLanguageHasEveryTextWithTheSameArguments(t *testing.T) {
	argument := regexp.MustCompile(`\{\w+\}`)
	arguments := func(text string) []string {
		return slices.Compact(slices.Sorted(slices.Values(argument.FindAllString(text, -1))))
	}
	for _, from := range Languages {
		for _, to := range Languages {
			for key, text := range In(from) {
				if other := In(to)[key]; other == "" || !slices.Equal(arguments(text), arguments(other)) {
					t.Errorf("%s: %s has %q, and %s has %q", key, from, text, to, other)
				}
			}
		}
	}
}

func TestArgumentsStayText(t *testing.T) {
	got := In("en").Evidence(evidence.Evidence{Code: "package_other_kind", Args: map[string]string{"package": "{registry}\x1b", "registry": "oci"}})
	if want := "{registry}<U+001B> is of the kind oci, which does not get this check."; got.Text != want {
		t.Errorf("got %q", got.Text)
	}
	if got := In("ja").Evidence(evidence.Evidence{Code: "from_a_later_release"}); got.Text != "from_a_later_release" {
		t.Errorf("an unknown code gave %q", got.Text)
	}
}
