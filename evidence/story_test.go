package evidence

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"
)

const day = 24 * time.Hour

func told(events []Event) string {
	var words []string
	for _, e := range events {
		words = append(words, strings.TrimSpace(fmt.Sprint(e.Kind, " ", e.Cause, " ", strings.Join(e.Checks, "+"))))
	}
	return strings.Join(words, ", ")
}

func TestALossNamesItsCause(t *testing.T) {
	sound := []Check{{ID: "source_repository", Status: Pass, Earned: 10}, {ID: "license", Status: Pass, Earned: 5}, {ID: "scorecard", Status: Partial, Earned: 9}}
	for want, after := range map[string]Result{
		"lost repository":         {Verdict: VerdictNotVerified, Checks: []Check{{ID: "source_repository", Status: Fail}}},
		"lost score license":      {Verdict: VerdictNotVerified, Unmet: []Condition{ConditionScore}, Checks: []Check{sound[0], {ID: "license", Status: Fail}, sound[2]}},
		"lost coverage scorecard": {Verdict: VerdictInsufficientData, Checks: []Check{sound[0], sound[1], {ID: "scorecard", Status: Skip}}},
		"lost withheld":           {Verdict: VerdictNotVerified, Checks: sound},
	} {
		after.CheckedAt = now
		r := Record{Results: []Result{after, {Verdict: VerdictVerified, CheckedAt: now.Add(-day), Checks: sound}}}
		if got := told(r.Story(now)); got != want+", gained" {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestAnOlderRecordDoesNotRepeatADismissedAccusation(t *testing.T) {
	accused := Check{ID: "advisories", Status: Fail, Critical: true, Evidence: []Evidence{{Finding: "advisories:1"}}}
	for dismissed, want := range map[string]string{"advisories:1": "", "advisories:2": "critical  advisories"} {
		r := Record{
			Results:   []Result{{Verdict: VerdictNotVerified, CheckedAt: now, Checks: []Check{accused}}},
			Decisions: []Decision{{Action: Dismiss, Finding: dismissed}},
		}
		if r.Chronicle(now); told(r.Story(now)) != want {
			t.Errorf("with %s dismissed, got %q, want %q", dismissed, told(r.Story(now)), want)
		}
	}
}

func TestStoringTheStoryOfAnOlderRecordChangesNoEvent(t *testing.T) {
	paths, _ := filepath.Glob("testdata/format1/*.json")
	events := 0
	for _, path := range paths {
		stored, _ := os.ReadFile(path)
		r, err := Decode(path, stored)
		if err != nil {
			t.Fatal(err)
		}
		later := now.AddDate(1, 0, 0)
		before := r.Story(later)
		if r.Chronicle(later); fmt.Sprint(r.Story(later)) != fmt.Sprint(before) {
			t.Errorf("%s: %v became %v", path, before, r.Events)
		}
		events += len(before)
	}
	if events == 0 {
		t.Error("no record has a story")
	}
}

// Whatever runs do to a record, and whenever it is read, what was told stays, and the story ends at its standing.
func TestAStoryOnlyGrows(t *testing.T) {
	for seed := range uint64(300) {
		random := rand.New(rand.NewPCG(seed, 1))
		var r Record
		var known []Event
		at := now
		read := func() {
			events := r.Story(at)
			if len(events) < len(known) || len(known) > 0 && !reflect.DeepEqual(events[len(events)-len(known):], known) {
				t.Fatalf("seed %d: %v became %v", seed, known, events)
			}
			if marked := (&story{events}).mark(&Result{}).Kind == EventGained; marked != (r.Standing(at) == VerdictVerified) {
				t.Fatalf("seed %d: %s, after %s", seed, r.Standing(at), told(events))
			}
			known = events
		}
		for range 16 {
			at = at.Add([]time.Duration{time.Hour, 7 * day, 30 * day}[random.IntN(3)])
			read()
			r.Chronicle(at)
			change(&r, random, at)
			r.Chronicle(at)
			read()
		}
	}
}

func change(r *Record, random *rand.Rand, at time.Time) {
	switch random.IntN(6) {
	case 0:
		r.Delisted = &Delisted{Since: at, Code: "unlisted"}
	case 1:
		r.Delisted = nil
	case 2:
		r.Decisions = []Decision{{Action: Withhold}}[len(r.Decisions):]
	default:
		result := Result{CheckedAt: at, Verdict: VerdictVerified}
		if critical := random.IntN(2) == 0; critical || Withheld(r.Decisions) {
			result.Verdict, result.Checks = VerdictNotVerified, []Check{{ID: "advisories", Critical: critical}}
		}
		r.Add(result)
		r.Delisted = nil
	}
}
