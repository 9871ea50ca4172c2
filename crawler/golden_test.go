package crawler

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/mcpassay/mcpassay/crawler/internal/carry"
)

var update = flag.Bool("update", false, "rewrite testdata/results.golden")

// Stored results are checked again only when the rules' version differs, so a change that alters one must raise it.
func TestResultsChangeOnlyWithTheRulesVersion(t *testing.T) {
	t.Parallel()
	const path = "testdata/results.golden"
	got := map[string]string{"rules": carry.Rules()}
	for group, cases := range caseGroups {
		d, servers := crawlCases(t, cases)
		for i, c := range cases {
			got[group+"/"+c.name] = digest(d.record(servers[i]).Results)
		}
	}
	stored, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	want := map[string]string{}
	for line := range strings.Lines(string(stored)) {
		value, name, _ := strings.Cut(strings.TrimSpace(line), " ")
		want[name] = value
	}
	var text strings.Builder
	for _, name := range slices.Sorted(maps.Keys(got)) {
		if want[name] != "" && want[name] != got[name] && want["rules"] == got["rules"] {
			t.Errorf("%q has another result: raise revision in carry, or Version in injection or toolsource", name)
		}
		fmt.Fprintln(&text, got[name], name)
	}
	switch {
	case t.Failed() || maps.Equal(got, want):
	case !*update:
		t.Error(path + " is out of date; run: go test ./crawler -run RulesVersion -update")
	case os.WriteFile(path, []byte(text.String()), 0o644) != nil:
		t.Error("cannot write", path)
	}
}
