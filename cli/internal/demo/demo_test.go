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
		noteUnscored(shown, record, now)
		for _, result := range record.Results {
			shown[string(result.RepositoryLink)], shown["tool changes"] = true, shown["tool changes"] || result.ToolChanges != nil
			for _, check := range result.Checks {
				for _, e := range check.Evidence {
					shown["evidence "+e.Code] = true
				}
				shown[check.ID] = shown[check.ID] || check.Status == evidence.Fail || check.Status == evidence.Partial
				shown["dismissed"] = shown["dismissed"] || check.Evidence[0].Dismissed && result.Verdict == evidence.VerdictVerified
			}
		}
	}
	wanted := []string{"confirmed", "unconfirmed", "contradicted", "tool changes", "dismissed",
		"npm", "pypi", "nuget", "cargo", "oci", "mcpb", "domain", "organization", "account", "none", "gateway", "sign-in",
		"signal install_script", "signal fresh", "signal deprecated", "signal advisory", "signal provenance_lost", "signal tools_unseen",
		"evidence tools_supplied", "evidence tools_fragment", "evidence tools_in_dependency"}
	for _, definition := range checks.Definitions() {
		wanted = append(wanted, definition.ID)
	}
	for _, want := range wanted {
		if !shown[want] {
			t.Errorf("the demo does not show: %s", want)
		}
	}
}

func noteUnscored(shown map[string]bool, record *evidence.Record, now time.Time) {
	entry := record.Entry(now)
	for _, code := range entry.Signals {
		shown["signal "+string(code)] = true
	}
	for _, p := range entry.Packages {
		shown[p.Registry] = shown[p.Registry] || entry.Verdict == evidence.VerdictVerified
	}
	if by := entry.Publisher; by != nil {
		shown[string(by.Proof)], shown["gateway"] = true, shown["gateway"] || by.Gateway
	}
	shown["sign-in"] = shown["sign-in"] || len(record.SignIns) > 0 && record.SignIns[0].PKCE != ""
}
