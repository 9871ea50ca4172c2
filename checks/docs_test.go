package checks

import (
	"flag"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/mcpassay/mcpassay/internal/wording"
)

var update = flag.Bool("update", false, "rewrite the table of checks in docs/method.md")

func TestDocsHoldTheTableOfChecks(t *testing.T) {
	const path = "../docs/method.md"
	words := wording.In("en")
	table := "| Group | Check | Weight | Fails when | Skipped when |\n|---|---|--:|---|---|\n"
	for _, d := range Definitions() {
		fails := strings.ReplaceAll(words["check."+d.ID+".fails"], "*", `\*`)
		if d.Critical && !strings.Contains(fails, "critical)") {
			fails = "**Critical.** " + fails
		}
		table += fmt.Sprintf("| %s | `%s` | %d | %s | %s |\n", words["group."+d.Group+".name"], d.ID, d.Weight, fails, words["check."+d.ID+".skips"])
	}
	doc, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	if *update {
		doc = regexp.MustCompile(`(?m)^\| Group \|.*\n(\|.*\n)*`).ReplaceAllLiteral(doc, []byte(table))
		if err := os.WriteFile(path, doc, 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if !strings.Contains(strings.ReplaceAll(string(doc), "\r\n", "\n"), table) {
		t.Error("docs/method.md is out of date; run: go test ./checks -update")
	}
}
