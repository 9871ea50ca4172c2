package toolsource_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/mcpassay/mcpassay/internal/analysis/toolsource"
)

func TestLocked(t *testing.T) {
	for lock, want := range map[string]string{
		`{"lockfileVersion": 3, "packages": {
			"": {"name": "self", "version": "1.0.0", "dependencies": {"b": "^1"}},
			"packages/inner": {"version": "1.0.0"},
			"node_modules/b": {"version": "1.0.0", "resolved": "https://packages.example/b/-/b-1.0.0.tgz"},
			"node_modules/x/node_modules/b": {"version": "1.0.0", "devOptional": true},
			"node_modules/alias": {"name": "@s/a", "version": "2.0.0-rc.1"},
			"node_modules/claimed": {"version": "9.0.0", "resolved": "https://packages.example/@s%2freal/-/real-0.1.0.tgz"},
			"node_modules/dev": {"version": "1.0.0", "dev": true},
			"node_modules/bundled": {"version": "1.0.0", "inBundle": true},
			"node_modules/link": {"resolved": "packages/inner", "link": true},
			"node_modules/git": {"version": "1.0.0", "resolved": "git+ssh://git@code.example/git.git#abc"},
			"node_modules/file": {"version": "1.0.0", "resolved": "file:file/-/file-1.0.0.tgz"},
			"node_modules/url": {"version": "1.0.0", "resolved": "https://files.example/url-1.0.0.tgz"}},
			"dependencies": {"old": {"version": "1.0.0"}}}`: "[{@s/a 2.0.0-rc.1} {@s/real 0.1.0} {b 1.0.0}] false",
		`{"lockfileVersion": 1, "dependencies": {
			"b": {"version": "1.0.0", "resolved": false, "dependencies": {"alias": {"version": "npm:@s/a@2.0.0"}}},
			"dev": {"version": "1.0.0", "dev": true}, "bundled": {"version": "1.0.0", "bundled": true},
			"git": {"version": "github:someone/git#abc"}, "none": null}}`: "[{@s/a 2.0.0} {b 1.0.0}] false",
		`{"packages": {"node_modules/a": {"version": "1.0.0"}, "node_modules/b": 7}}`: "[{a 1.0.0}] true",
		`{"packages": `:                   "[] true",
		"{}" + strings.Repeat(" ", 4<<20): "[] true",
	} {
		c := read(t, files{"npm-shrinkwrap.json": lock, "inner/npm-shrinkwrap.json": "{"}.tarball(t))
		if got := fmt.Sprint(c.Locked, c.LockedCut); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestLockedIsCapped(t *testing.T) {
	var entries []string
	for i := range toolsource.MaxLocked + 1 {
		entries = append(entries, fmt.Sprintf(`"node_modules/p%d": {"version": "1.0.0"}`, i))
	}
	c := read(t, files{"npm-shrinkwrap.json": `{"packages": {` + strings.Join(entries, ",") + `}}`}.tarball(t))
	if len(c.Locked) != toolsource.MaxLocked || !c.LockedCut {
		t.Errorf("got %d, cut %v", len(c.Locked), c.LockedCut)
	}
}
