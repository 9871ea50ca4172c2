package npm

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/mcpassay/mcpassay/crawler/internal/replay"
	"github.com/mcpassay/mcpassay/internal/facts"
)

func TestInstallScripts(t *testing.T) {
	scripts := func(field string) []facts.Script {
		reply := replay.Text(200, `{"version": "1", "scripts": `+field+`}`)
		return client(t, map[string][]replay.Reply{"/p/latest": {reply}}).Release(t.Context(), "p", "").Value.Scripts
	}
	got := scripts(`{"postinstall": "node b.js", "test": "jest", "prepare": "tsc", "install": " ", "preinstall": "node a.js"}`)
	if !slices.Equal(got, []facts.Script{{Name: "preinstall", Command: "node a.js"}, {Name: "postinstall", Command: "node b.js"}}) {
		t.Errorf("got %v", got)
	}
	if got := scripts(`{"install": "` + strings.Repeat("あ", 400) + `"}`); len(got) != 1 || len(got[0].Command) > maxScript {
		t.Errorf("a long one gave %v", got)
	}
	if got := slices.Concat(scripts(`["install"]`), scripts(`{"install": 5}`)); len(got) > 0 {
		t.Errorf("wrong types gave %v", got)
	}
}

func TestHistoryTellsWhichVersionsAreAttested(t *testing.T) {
	c := client(t, map[string][]replay.Reply{"/p": {replay.Text(200, `{"name": "p", "versions": {
		"1.0.0": {"dist": {"attestations": {"url": "https://npm.example/-/npm/v1/attestations/p@1.0.0"}}}, "1.1.0": {"dist": {}}, "1.2.0": "latest"}}`)}})
	if got := c.History(t.Context(), "p").Value.Attested; !maps.Equal(got, map[string]bool{"1.0.0": true, "1.1.0": false}) {
		t.Errorf("got %v", got)
	}
}
