package npm

import (
	"slices"
	"strings"
	"testing"

	"github.com/mcpassay/mcpassay/crawler/internal/registry"
	"github.com/mcpassay/mcpassay/crawler/internal/replay"
)

func client(t *testing.T, routes map[string][]replay.Reply) *Client {
	base, layer := replay.Serve(t, routes)
	return New(layer, base, nil)
}

func TestRealReplies(t *testing.T) {
	sample := func(name string) []replay.Reply { return []replay.Reply{replay.Sample(t, "npm/"+name+".json")} }
	c := client(t, map[string][]replay.Reply{
		"/@nuxt%2Fkit/latest": sample("version-nuxt-kit-4.3.0"), "/@nuxt%2Fkit": sample("packument-nuxt-kit"),
		"/is-odd": sample("packument-is-odd"), "/create-nuxt": sample("packument-create-nuxt"),
	})
	kit := c.Release(t.Context(), "@nuxt/kit", "").Value
	if kit.Version != "4.3.0" || kit.License != "MIT" || kit.Repository != "git+https://github.com/nuxt/nuxt.git" || kit.Folder != "packages/kit" ||
		!strings.HasPrefix(kit.Files[0].Digest, "sha512:703ff451") || kit.Files[0].Attestation != c.base+"/-/npm/v1/attestations/@nuxt%2fkit@4.3.0" {
		t.Errorf("got %+v", kit)
	}
	if odd := c.Release(t.Context(), "is-odd", "").Value; odd.Version != "3.0.1" || odd.Files[0].Attestation != "" {
		t.Errorf("through the packument: %+v", odd)
	}
	for name, want := range map[string]struct {
		owners []string
		year   int
		readme bool
	}{"@nuxt/kit": {[]string{"nuxt", "nuxtbot"}, 2021, false}, "is-odd": {[]string{"doowb", "jonschlinkert"}, 2015, true}, "create-nuxt": {[]string{"nuxtbot"}, 2020, false}} {
		if h := c.History(t.Context(), name).Value; !slices.Equal(h.Owners, want.owners) || h.FirstRelease.Year() != want.year || (h.Readme.Text != "") != want.readme {
			t.Errorf("%s: owners %v since %v, README %v", name, h.Owners, h.FirstRelease, h.Readme)
		}
	}
}

func TestPublishersChooseTheTypes(t *testing.T) {
	for _, document := range []string{
		`{"version": "1", "repository": "a/b", "license": {"type": "MIT"}, "deprecated": true, "mcpName": 5, "dist": {"attestations": 1}}`,
		`{"version": "1", "repository": [{"url": "a/b"}], "licenses": [{"type": "MIT"}], "deprecated": "Use another.", "description": []}`,
	} {
		got := client(t, map[string][]replay.Reply{"/p/latest": {replay.Text(200, document)}}).Release(t.Context(), "p", "").Value
		if got == nil || got.Repository != "a/b" || got.License != "MIT" || !got.Deprecated || got.Servers != nil {
			t.Errorf("%s: %+v", document, got)
		}
	}
}

func TestAbsentIsNotUnavailable(t *testing.T) {
	c := client(t, map[string][]replay.Reply{
		"/unpublished":   {replay.Text(200, `{"name": "unpublished", "time": {"unpublished": {"versions": []}}}`)},
		"/holder/latest": {replay.Text(200, `{"version": "0.0.1-security", "repository": "npm/security-holder"}`)},
		"/busy":          {replay.Text(429, `<html>`)},
		"/odd":           {replay.Text(200, `{}`)},
	})
	for name, unavailable := range map[string]bool{"unknown": false, "unpublished": false, "holder": false, "busy": true, "odd": true} {
		if got := c.Release(t.Context(), name, ""); got.Value != nil || (got.Outage != nil) != unavailable {
			t.Errorf("%s: %+v", name, got)
		}
	}
}

func TestAnAnnouncedAttestationIsNeverAbsent(t *testing.T) {
	c := client(t, nil)
	if got := c.Provenance(t.Context(), &registry.Info{Files: []registry.File{{Digest: "sha512:00", Attestation: c.base + "/gone"}}}); got.Outage == nil {
		t.Errorf("a 404 gave %+v", got)
	}
}

func TestDigest(t *testing.T) {
	if got := digest("sha1-AA== sha512-AQI=", "AB") + " " + digest("", "AB") + " " + digest("sha512-?", ""); got != "sha512:0102 sha1:ab " {
		t.Errorf("got %q", got)
	}
}
