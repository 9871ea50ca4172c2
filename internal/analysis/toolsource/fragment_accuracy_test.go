//go:build accuracy

package toolsource

import (
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/sharedtest"
)

// outgrown are the servers whose README does list over twice the tools of their recorded list. They are model-labelled.
var outgrown = strings.Fields("mcp-server-circleci mcp-server-ccxt app-store-connect-mcp-server mcp-kibela-server airtable-mcp anki-mcp")

// Any other server's recorded list is whole, so its README must not make it a fragment.
func TestAccuracyFragments(t *testing.T) {
	type row struct {
		Repository, Readme string
		Tools              []evidence.Tool
	}
	counts := map[string]int{}
	for _, r := range sharedtest.Lines[row](t, "corpus/tools.jsonl") {
		counts[strings.ToLower(r.Repository)] = max(counts[strings.ToLower(r.Repository)], len(r.Tools))
	}
	pairs, listing, fragments := 0, 0, 0
	for _, r := range sharedtest.Lines[row](t, "corpus/readmes.jsonl") {
		count, names := counts[strings.ToLower(r.Repository)], documented(r.Readme)
		if r.Repository == "" || count == 0 {
			continue
		}
		if pairs++; len(names) > 0 {
			listing++
		}
		if IsFragment(count, names) {
			fragments++
			if !slices.Contains(outgrown, path.Base(r.Repository)) {
				t.Errorf("%s: %d tools against %v", r.Repository, count, names)
			}
		}
	}
	t.Logf("figure: fragments, %d servers with a README and a recorded list: %d READMEs list tools; %d lists are called fragments", pairs, listing, fragments)
	if fragments < len(outgrown) {
		t.Errorf("only %d of the %d that are outgrown were noticed", fragments, len(outgrown))
	}
}
