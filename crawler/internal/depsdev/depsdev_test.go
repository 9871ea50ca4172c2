package depsdev

import (
	"fmt"
	"testing"

	"github.com/mcpassay/mcpassay/crawler/internal/replay"
)

func TestRealReplies(t *testing.T) {
	base, layer := replay.Serve(t, map[string][]replay.Reply{
		"/v3/systems/npm/packages/pino/versions/6.14.0:dependencies": {replay.Sample(t, "depsdev/dependencies-npm-pino-6.14.0.json")},
		"/v3/systems/npm/packages/pino/versions/99.0.0:dependencies": {replay.Sample(t, "depsdev/not-found-404.json")},
	})
	c := New(layer, base)
	all := c.Graph(t.Context(), "npm", "pino", "6.14.0").Value.Dependencies
	if len(all) != 8 || fmt.Sprint(all[2], all[7]) != "{flatstr 1.0.12 [pino flatstr] [^1.0.12 ^1.0.12]} {atomic-sleep 1.0.0 [pino sonic-boom atomic-sleep] [^1.0.0]}" {
		t.Errorf("got %v", all)
	}
	if got := c.Graph(t.Context(), "npm", "pino", "99.0.0"); got.Value != nil || got.Outage != nil {
		t.Errorf("a 404 gave %+v", got)
	}
}

func TestOddGraphs(t *testing.T) {
	const self, b = `{"versionKey": {"name": "a", "version": "1"}}`, `{"versionKey": {"name": "b", "version": "2"}}`
	graph := func(body string) []replay.Reply { return []replay.Reply{replay.Text(200, body)} }
	base, layer := replay.Serve(t, map[string][]replay.Reply{
		"/v3/systems/pypi/packages/a-b/versions/25.0.0:dependencies": graph(`{"nodes": [` + self + `,` + b + `,` + b +
			`, {"versionKey": {"name": "a>1>c", "version": "3"}, "bundled": true}], "edges": [{"toNode": 1}, {"fromNode": 1}, {"toNode": 9}]}`),
		"/v3/systems/npm/packages/%40s%2Fa/versions/1:dependencies": graph(`{"nodes": [` + self + `], "error": "could not resolve"}`),
		"/v3/systems/npm/packages/%40s%2Fa/versions/2:dependencies": graph(`{"nodes": [` + self + `]}`),
	})
	c := New(layer, base)
	if got := c.Graph(t.Context(), "pypi", "A_b", "25.0").Value; got == nil || fmt.Sprint(got.Dependencies) != "[{b 2 [a b] []}]" {
		t.Errorf("padded, with a repeat, a cycle and a bundled node: %+v", got)
	}
	if faulty, sound := c.Graph(t.Context(), "npm", "@s/a", "1"), c.Graph(t.Context(), "npm", "@s/a", "2"); !faulty.Value.Partial || sound.Value.Partial {
		t.Errorf("faulty %+v, sound %+v", faulty, sound)
	}
}
