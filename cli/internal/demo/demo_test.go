package demo

import (
	"testing"
	"time"

	"github.com/mcpassay/mcpassay/checks"
	"github.com/mcpassay/mcpassay/evidence"
)

func TestDemoShowsEveryVerdictAndEveryWayToFail(t *testing.T) {
	store, now := evidence.Store{Dir: t.TempDir()}, time.Date(2031, 3, 1, 12, 0, 0, 0, time.UTC)
	_, summary, err := Crawl(t.Context(), store, now, func(err error) { t.Error(err) }, func(int, int) {})
	if err != nil || len(summary.Verdicts) != 6 {
		t.Fatalf("%v; verdicts: %v", err, summary.Verdicts)
	}
	shown := map[string]bool{}
	slugs, _ := store.Slugs()
	for _, slug := range slugs {
		record, err := store.Read(slug)
		if err != nil {
			t.Fatal(err)
		}
		for _, result := range record.Results {
			shown[string(result.RepositoryLink)], shown["tool changes"] = true, shown["tool changes"] || result.ToolChanges != nil
			for _, check := range result.Checks {
				shown[check.ID] = shown[check.ID] || check.Status == evidence.Fail || check.Status == evidence.Partial
				shown["dismissed"] = shown["dismissed"] || check.Evidence[0].Dismissed && result.Verdict == evidence.VerdictVerified
			}
		}
	}
	wanted := []string{"confirmed", "unconfirmed", "contradicted", "tool changes", "dismissed"}
	for _, definition := range checks.Definitions() {
		wanted = append(wanted, definition.ID)
	}
	for _, want := range wanted {
		if !shown[want] {
			t.Errorf("the demo does not show: %s", want)
		}
	}
}
