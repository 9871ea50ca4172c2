package osv

import (
	"fmt"
	"strings"
	"testing"

	"github.com/mcpassay/mcpassay/crawler/internal/replay"
	"github.com/mcpassay/mcpassay/internal/sharedtest"
)

func batch(body string) replay.Reply { return replay.Text(200, `{"results": [`+body+`]}`) }

func TestRealRecords(t *testing.T) {
	for file, c := range map[string]struct {
		registry string
		version  Version
		want     string
	}{
		"critical-v3-GHSA-4w8f-hjm9-xwgf":        {"pypi", Version{"Django_S3File", "5.0"}, "true 5.5.1"},
		"critical-v3-and-v4-GHSA-hvr8-466p-75rh": {"pypi", Version{"pillow", "3.0.0"}, "true 3.1.1"},
		"critical-v4-only-GHSA-7f8r-222p-6f5g":   {"npm", Version{"@modelcontextprotocol/inspector", "0.9.0"}, "true 0.14.1"},
		"critical-v3-served-GHSA-mq8p-h798-xcrp": {"npm", Version{"another", "1"}, "true "},
		"label-only-high-GHSA-qmh2-h7r6-gm6q":    {"npm", Version{"another", "1"}, "false "},
		"withdrawn-PYSEC-2023-73":                {"pypi", Version{"redis", "1"}, ""},
	} {
		id := file[max(strings.Index(file, "GHSA"), strings.Index(file, "PYSEC")):]
		base, layer := replay.Serve(t, map[string][]replay.Reply{
			"/v1/querybatch": {batch(`{"vulns": [{"id": "` + id + `"}]}`)}, "/v1/vulns/" + id: {replay.Sample(t, "osv/"+file+".json")},
		})
		got := ""
		for _, a := range *New(layer, base).Advisories(t.Context(), c.registry, []Version{c.version})[0].Value {
			got += fmt.Sprint(a.Critical, " ", a.Fixed)
		}
		if got != c.want {
			t.Errorf("%s: %q, want %q", file, got, c.want)
		}

		// The vectors alone must give the same answer as the label.
		unlabelled := sharedtest.JSON[record](t, "upstream/samples/osv/"+file+".json")
		if unlabelled.DatabaseSpecific.Severity = ""; unlabelled.rating().critical != strings.HasPrefix(file, "critical") {
			t.Errorf("%s without its label: %+v", file, unlabelled.rating())
		}
	}
}

func TestRealBatches(t *testing.T) {
	for file, want := range map[string]string{
		"npm":  "[[GHSA-whgm-jr23-g3j9] [] [GHSA-9f46-5r25-5wfm] [] [] []]",
		"pypi": "[[] [GHSA-7gcm-g887-7qv7 GHSA-8qvm-5x2c-j2w7 PYSEC-2026-1805 PYSEC-2026-1806]]",
	} {
		base, layer := replay.Serve(t, map[string][]replay.Reply{"/v1/querybatch": {replay.Sample(t, "osv/querybatch-"+file+".json")}})
		if ids, err := New(layer, base).Match(t.Context(), file, make([]Version, strings.Count(want, "[")-1)); err != nil || fmt.Sprint(ids) != want {
			t.Errorf("got %v, %v", ids, err)
		}
	}
}

func TestPagesAndAliases(t *testing.T) {
	base, layer := replay.Serve(t, map[string][]replay.Reply{
		"/v1/querybatch":    {batch(`{}, {"next_page_token": "more"}`), batch(`{"vulns": [{"id": "PYSEC-1"}]}`)},
		"/v1/vulns/PYSEC-1": {replay.Text(200, `{"id": "PYSEC-1", "aliases": ["GHSA-gone", "GHSA-1"], "a_new_field": 1}`)},
		"/v1/vulns/GHSA-1":  {replay.Text(200, `{"id": "GHSA-1", "database_specific": {"severity": "CRITICAL"}}`)},
	})
	found := New(layer, base).Advisories(t.Context(), "pypi", []Version{{"a", "1"}, {"b", "1"}})
	if got := fmt.Sprint(*found[0].Value, *found[1].Value); got != "[] [{PYSEC-1 true false false b 1 []  false}]" {
		t.Errorf("got %s", got)
	}
}

func TestScoreBoundary(t *testing.T) {
	for vector, want := range map[string]bool{
		"CVSS:3.1/AV:N/AC:H/PR:N/UI:N/S:C/C:H/I:H/A:H/E:U": true,  // 9.0
		"CVSS:3.1/AV:N/AC:H/PR:N/UI:N/S:C/C:H/I:H/A:L":     false, // 8.9
		"AV:N/AC:L/Au:N/C:C/I:C/A:C":                       false, // version 2 does not count
	} {
		if r := (record{Affected: []affected{{Severity: []severity{{vector}}}}}); r.rating().critical != want {
			t.Errorf("%s: %+v", vector, r.rating())
		}
	}
}
