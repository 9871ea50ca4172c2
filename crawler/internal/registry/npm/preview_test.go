package npm

import (
	"fmt"
	"testing"

	"github.com/mcpassay/mcpassay/crawler/internal/registry"
)

func TestPreviewTakesWhatAnInstallerWould(t *testing.T) {
	p := new(Client).Preview(registry.Manifests{packageJSON: []byte(`{"name": "notes", "private": true, "maintainers": ["famous"], "scripts": {"postinstall": "x"},
		"dependencies": {"a": "^1", "b": "npm:@s/c@2", "d": "workspace:*", "e": "owner/repo", "f": "file:../f"}, "devDependencies": {"g": "1"},
		"peerDependencies": {"h": "1", "i": "1"}, "peerDependenciesMeta": {"i": {"optional": true}},}`)})
	want := "[{a ^1 false} {@s/c 2 false} {d  false} {e  true} {f  true} {h 1 false}]"
	if got := fmt.Sprint(p.Dependencies); got != want || !p.Private || len(p.Owners) > 0 || len(p.Scripts) != 1 {
		t.Errorf("%+v", p)
	}
}
