package audit

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/mcpassay/mcpassay/evidence"
)

func subjectsText(verdict evidence.Verdict) string {
	return fmt.Sprintf(`{"format":1,"generated_at":%[1]q,"subjects":[{"key":"https://g.example/mcp?a=1\u0026b=2","kind":"remote","name":"g","listing":"a/g","answers":[{"verdict":%[2]q,"checked_at":%[1]q}]},`+
		`{"key":"npm:acme-notes","kind":"npm","name":"acme-notes","listing":"a/a","latest":"1.0.0","answers":[{"version":"1.0.0","verdict":%[2]q,"checked_at":%[1]q}]}]}`, now.Format(time.RFC3339), verdict)
}

func TestTheEvidenceIsKeptAndRevalidated(t *testing.T) {
	for _, validator := range []string{"ETag", "Last-Modified"} {
		body, status, sent, changed := subjectsText("verified"), http.StatusOK, 0, now.AddDate(-1, 0, 0)
		site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			value := map[string]string{"ETag": fmt.Sprintf(`"%d"`, changed.Unix()), "Last-Modified": changed.Format(http.TimeFormat)}[validator]
			w.Header().Set(validator, value)
			if status == http.StatusOK && r.Header.Get("If-None-Match")+r.Header.Get("If-Modified-Since") == value {
				w.WriteHeader(http.StatusNotModified)
				return
			}
			sent++
			w.WriteHeader(status)
			fmt.Fprint(w, body)
		}))
		var warned error
		o := Options{Evidence: site.URL + "/?key=SECRET", Cache: t.TempDir(), Now: now, Warn: func(err error) { warned = err }}
		expect := func(why, verdict string, downloads int, warns bool) {
			t.Helper()
			warned, sent = nil, 0
			got := auditOne(t, o, "npx acme-notes@1.0.0")
			if !strings.HasPrefix(got, verdict) || sent != downloads || (warned != nil) != warns || strings.Contains(fmt.Sprint(warned), "SECRET") {
				t.Errorf("%s, %s: %q after %d downloads, with the warning %v", validator, why, got, sent, warned)
			}
		}
		expect("at first", "verified", 1, false)
		expect("unchanged", "verified", 0, false)
		body, changed = subjectsText("not_verified"), changed.Add(time.Hour)
		expect("changed", "not_verified", 1, false)
		kept, _ := filepath.Glob(filepath.Join(o.Cache, "*"))
		if err := os.Truncate(kept[0], 200); err != nil {
			t.Fatal(err)
		}
		expect("with a copy that was cut", "not_verified", 1, false)
		body, changed = "<html>Sign in to this network", changed.Add(time.Hour)
		expect("behind a portal", "not_verified", 1, true)
		status = http.StatusBadGateway
		expect("in an outage", "not_verified", 1, true)
		site.Close()
		expect("offline", "not_verified", 0, true)
		o.Now = now.AddDate(0, 0, 22)
		expect("offline for long", "stale", 0, true)
		if o.Cache = ""; validator == "ETag" {
			if _, err := Run(t.Context(), o, nil); !errors.Is(err, ErrUnavailable) {
				t.Errorf("offline with no copy: %v", err)
			}
		}
	}
}

func TestACompactFileAnswersAsAnyOtherForm(t *testing.T) {
	compact := subjectsText("verified")
	for _, text := range []string{compact, "\ufeff" + compact + "\r\n", strings.ReplaceAll(compact, `":`, `": `), strings.ReplaceAll(compact, `\u0026`, "&")} {
		o := Options{Evidence: file(t, "subjects.json", []byte(text)), Now: now}
		for launch, want := range map[string]string{"npx acme-notes@1.0.0": "verified a/a |", "https://g.example/mcp?b=2&a=1": "verified a/g |", "https://g.example/mcp": "unknown | unknown"} {
			if got := auditOne(t, o, launch); got != want {
				t.Errorf("%.30s: %s: got %q, want %q", text, launch, got, want)
			}
		}
	}
	// Cut after a whole subject, it would otherwise read as a smaller site.
	cut, _, _ := strings.Cut(compact, `,{"key"`)
	if _, err := Run(t.Context(), Options{Evidence: file(t, "subjects.json", []byte(cut))}, nil); err == nil {
		t.Error("a file that was cut short is read")
	}
}
