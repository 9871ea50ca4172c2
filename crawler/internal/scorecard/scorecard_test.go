package scorecard

import (
	"fmt"
	"testing"
	"time"

	"github.com/mcpassay/mcpassay/crawler/internal/replay"
	"github.com/mcpassay/mcpassay/internal/config"
)

func TestRealReplies(t *testing.T) {
	base, layer := replay.Serve(t, map[string][]replay.Reply{
		"/projects/github.com/Node/node": {replay.Sample(t, "scorecard/result-nodejs-node.json")},
		"/projects/github.com/a/b":       {replay.Sample(t, "scorecard/stored-result-date-only.json")},
	})
	c := New(layer, base)
	for name, want := range map[string]string{"Node/node": "7.3 2023-06-07 077fd7d", "a/b": "5.1 2022-04-11 f4dfcef"} {
		if r := c.Result(t.Context(), name).Value; fmt.Sprint(r.Score, " ", r.Date.Format(time.DateOnly), " ", r.Commit[:7]) != want {
			t.Errorf("%s: %+v", name, r)
		}
	}
	if got := c.Result(t.Context(), "no/result"); got.Value != nil || got.Outage != nil {
		t.Errorf("a 404 gave %+v", got)
	}
}

// The older host serves results about a week behind.
func TestTheCurrentHostIsTheDefault(t *testing.T) {
	if got := config.Default().Upstream.Scorecard; got != "https://api.scorecard.dev" {
		t.Errorf("got %s", got)
	}
}
