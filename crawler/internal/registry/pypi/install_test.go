package pypi

import (
	"testing"

	"github.com/mcpassay/mcpassay/crawler/internal/replay"
)

func TestSourceOnly(t *testing.T) {
	for files, want := range map[string]bool{`{"packagetype": "sdist"}`: true, `{"packagetype": "sdist"}, {"packagetype": "bdist_wheel"}`: false, ``: false} {
		base, layer := replay.Serve(t, map[string][]replay.Reply{"/pypi/p/json": {replay.Text(200, `{"info": {"version": "1"}, "urls": [`+files+`]}`)}})
		if got := New(layer, base, nil).Release(t.Context(), "p", "").Value.SourceOnly; got != want {
			t.Errorf("[%s] gave %v", files, got)
		}
	}
}
