package audit

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/mcpassay/mcpassay/evidence"
)

func TestWhatIsCheckedLive(t *testing.T) {
	o := options(t, "", listings{listing("a/a", ownsNotes), listing("a/bad", release("npm", "acme-bad", "1.0.0", true), poisoned)})
	var asked []string
	o.Live = func(_ context.Context, target string) (*evidence.Record, error) {
		asked = append(asked, target)
		return nil, errors.New("no answer")
	}
	config := strings.Replace(secretConfig, `"broken": {"command": "x", "args": "Pl4nt3dV4lue"}`, `
		"known": {"command": "npx acme-notes@1.0.0"}, "bad": {"command": "npx acme-bad"},
		"pinned": {"command": "npx acme-notes@0.9.0"}, "again": {"command": "bunx acme-notes@0.9.0"},
		"private": {"command": "npx --registry=https://npm.example ours"}, "ours": {"url": "http://wiki.example/mcp"}, "named": {"url": "https://c.example/Planted/mcp"}, "slash": {"url": "https://b.example/mcp/"}`, 1)
	report, err := Run(t.Context(), o, []string{file(t, "mcp.json", []byte(config))})
	want := []string{"npm:notes", "https://a.example/", "npm:mcp-remote", "oci:notes", "npm:acme-notes@0.9.0", "https://b.example/mcp/"}
	if err != nil || !slices.Equal(asked, want) || len(report.Unchecked) != len(want) {
		t.Errorf("asked about %q, and could not check %q: %v", asked, report.Unchecked, err)
	}
}
