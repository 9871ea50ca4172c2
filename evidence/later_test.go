package evidence

import (
	"regexp"
	"strings"
	"testing"
)

const laterRecord = `{"format": 1, "name": "a/b", "slug": "a/b", "x_top": {"n": [1]}, "listing": {"title": "Old", "x_listing": 2, "deprecated": false},
	"seen": {"x_seen": 3}, "pending": {"code": "gone", "x_pending": 4}, "tools": [{"name": "t", "x_tool": 5}, {"name": "u", "x_replaced": 6}],
	"results": [{"checked_at": "2026-01-01T00:00:00Z", "verdict": "verified", "x_result": 7, "checks": [{"evidence": [{"code": "c", "x_evidence": 8}]}]}]}`

func TestFieldsOfALaterReleaseSurviveARewrite(t *testing.T) {
	data := []byte(laterRecord)
	for range 2 {
		r, err := Decode("r.json", data)
		if err != nil {
			t.Fatal(err)
		}
		r.Listing.Title, r.Listing.Deprecated, r.Pending, r.Tools = "New", true, nil, []Tool{{Name: "v"}, {Name: "t"}}
		r.Add(Result{CheckedAt: now, Verdict: VerdictNotVerified})
		data, _ = r.Encode()
	}
	want := `"x_listing":2 "x_seen":3 "x_tool":5 "x_result":7 "x_evidence":8 "x_top":{"n":[1]}`
	if got := strings.Join(regexp.MustCompile(`"x_\w+":(\d|{.*?})`).FindAllString(string(data), -1), " "); got != want {
		t.Errorf("kept %s", got)
	}
	if r, err := Decode("r.json", data); err != nil || r.Listing.Title != "New" || !r.Listing.Deprecated || r.Pending != nil || len(r.Results) != 3 {
		t.Errorf("%v: %s", err, data)
	}
}

func FuzzRewrite(f *testing.F) {
	f.Add([]byte(laterRecord))
	f.Fuzz(func(t *testing.T, data []byte) {
		r, err := Decode("r.json", data)
		if err != nil {
			return
		}
		r.Listing.Title, r.Pending = "New", nil
		r.Add(Result{CheckedAt: now, Verdict: VerdictVerified})
		written, err := r.Encode()
		if err != nil {
			return // a time that JSON cannot hold
		}
		if again, err := Decode("r.json", written); err != nil || again.Listing.Title != "New" || again.Pending != nil || len(again.Results) != len(r.Results) {
			t.Errorf("%v: %s", err, written)
		}
	})
}
