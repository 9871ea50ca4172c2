package pypi

import (
	"fmt"
	"testing"

	"github.com/mcpassay/mcpassay/crawler/internal/replay"
)

func TestRealReplies(t *testing.T) {
	sample := func(name string) []replay.Reply { return []replay.Reply{replay.Sample(t, "pypi/"+name+".json")} }
	base, layer := replay.Serve(t, map[string][]replay.Reply{
		"/pypi/sampleproject/json": sample("release-sampleproject-4.0.0"), "/pypi/siuba/0.3/json": sample("release-siuba-0.3.0"),
		"/pypi/mkdocstrings/json": sample("project-mkdocstrings"),
		"/integrity/siuba/0.3.0/siuba-0.3.0-py3-none-any.whl/provenance": {replay.Text(403, "switched off")},
	})
	c := New(layer, base, nil)
	for asked, want := range map[[2]string]string{
		{"SampleProject", ""}: "4.0.0 https://github.com/pypa/sampleproject/ ... sampleproject-4.0.0-py3-none-any.whl",
		{"siuba", "0.3"}:      "0.3.0 https://github.com/machow/siuba MIT siuba-0.3.0-py3-none-any.whl",
		{"mkdocstrings", ""}:  "0.30.1 https://github.com/mkdocstrings/mkdocstrings ISC mkdocstrings-0.30.1-py3-none-any.whl",
	} {
		info := c.Release(t.Context(), asked[0], asked[1]).Value
		if got := fmt.Sprint(info.Version, " ", info.Repository, " ", info.License, " ", info.Files[0].Name); got != want || info.PublishedAt.IsZero() || info.Readme.Text == "" {
			t.Errorf("got %s, want %s", got, want)
		}
		// Only a 404 means that there is no attestation.
		if p := c.Provenance(t.Context(), info); p.Value != nil || (p.Outage != nil) != (asked[0] == "siuba") {
			t.Errorf("%s: provenance %+v", asked[0], p)
		}
	}
	if owners := c.History(t.Context(), "sampleproject").Value.Owners; fmt.Sprint(owners) != "[theacodes pypa-bot org:pypa]" {
		t.Errorf("owners %v", owners)
	}
	if first := c.History(t.Context(), "mkdocstrings").Value.FirstRelease; first.Year() != 2019 {
		t.Errorf("first release %v", first)
	}
}
