package lookalike

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/mcpassay/mcpassay/data/popular"
	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/ecosystem"
)

const npm, pypi = evidence.NPM, evidence.PyPI

var lists = map[string][]string{npm: strings.Fields(popular.NPM), pypi: strings.Fields(popular.PyPI)}

func accused(registry, name string) bool {
	matches := Near(registry, name)
	return len(matches) > 0 && matches[0].Excuse == ""
}

func TestNear(t *testing.T) {
	for _, c := range []struct {
		why, registry, name string
		want                Match
	}{
		{"a swap is one edit", npm, "chrome-devtoosl-mcp", Match{"chrome-devtools-mcp", 1, ""}},
		{"two edits", npm, "firekrawll-mcp", Match{"firecrawl-mcp", 2, ""}},
		{"a misspelt scope", npm, "@playwrigth/mcp", Match{"@playwright/mcp", 1, ""}},
		{"a dropped scope", npm, "upstash-context7-mcp", Match{"@upstash/context7-mcp", 2, ""}},
		{"another separator", npm, "firecrawl_mcp", Match{"firecrawl-mcp", 1, ""}},
		{"a dropped separator", npm, "crossenv", Match{"cross-env", 1, ""}},
		{"a singular", pypi, "pdf-tool-mcp", Match{"pdf-tools-mcp", 1, ""}},
		{"a plural", pypi, "workspaces-mcp", Match{"workspace-mcp", 1, ""}},
		{"PyPI names are normalised", pypi, "MCP_Atlasian", Match{"mcp-atlassian", 1, ""}},
		{"five letters tell one edit", pypi, "mcp-server-fetcj", Match{"mcp-server-fetch", 1, ""}},
		{"four do not", pypi, "mcp-server-timr", Match{"mcp-server-time", 1, "short"}},
		{"six do not tell two", pypi, "mcp-server-qdrxxt", Match{"mcp-server-qdrant", 2, "short"}},
		{"seven do", pypi, "blxndxr-mcp", Match{"blender-mcp", 2, ""}},
		{"an established word", pypi, "mssql-mcp-server", Match{"mysql-mcp-server", 1, "word"}},
		{"mcp is one", pypi, "dagster-mcp", Match{"dagster-gcp", 1, "word"}},
		{"one scope has one owner", npm, "@playwright/mcq", Match{"@playwright/mcp", 1, "scope"}},
	} {
		if got := Near(c.registry, c.name); len(got) == 0 || got[0] != c.want {
			t.Errorf("%s: Near(%s) = %v, want %v first", c.why, c.name, got, c.want)
		}
	}
}

func TestAWordDoesNotCoverATypoBesideIt(t *testing.T) {
	if got := excuse("mssql-toolbux", "mysql-toolbox", 2); got != "" {
		t.Errorf("excuse = %q", got)
	}
}

func TestPopularPackagesAreNoLookalikes(t *testing.T) {
	for _, c := range [][2]string{{npm, "preact"}, {npm, "react"}, {pypi, "uvicorn"}, {pypi, "gunicorn"}, {pypi, "MCP_Server.Git"}} {
		if !Popular(c[0], c[1]) || Near(c[0], c[1]) != nil {
			t.Errorf("%v: popular %v, near %v", c, Popular(c[0], c[1]), Near(c[0], c[1]))
		}
	}
}

func TestTwoEditsOfAShortNameProveNothing(t *testing.T) {
	if got := excuse("mask", "flask", distance("mask", "flask")); got != "short" || accused(pypi, "mask") {
		t.Errorf("excuse %q, matches %v", got, Near(pypi, "mask"))
	}
}

func TestNothingNear(t *testing.T) {
	for _, c := range [][2]string{{npm, "quite-another-thing"}, {npm, "mcp-atlasian"}, {"oci", "reacts"}, {npm, strings.Repeat("a", 1<<20)}} {
		if got := Near(c[0], c[1]); len(got) > 0 || Popular(c[0], c[1]) {
			t.Errorf("%.40v: %v", c, got)
		}
	}
}

func TestListsAreWellFormed(t *testing.T) {
	for registry, names := range lists {
		if unique := len(slices.Compact(slices.Sorted(slices.Values(names)))); unique != len(names) || unique < 5000 {
			t.Errorf("%s: %d names, %d of them different", registry, len(names), unique)
		}
		for _, name := range names {
			if !ecosystem.Valid(registry, name) || ecosystem.Normalize(registry, name) != name {
				t.Errorf("%s: %q is not a normalised package name", registry, name)
			}
		}
	}
}

// neighbours returns every string one edit from s over an alphabet.
func neighbours(s, alphabet string) []string {
	var all []string
	for i := range len(s) + 1 {
		for _, r := range alphabet {
			all = append(all, s[:i]+string(r)+s[i:], s[:i]+string(r)+s[min(i+1, len(s)):])
		}
		all = append(all, s[:i]+s[min(i+1, len(s)):])
		if i+1 < len(s) {
			all = append(all, s[:i]+s[i+1:i+2]+s[i:i+1]+s[i+2:])
		}
	}
	return all
}

// editsFrom returns every string that up to three edits make of name, with the fewest edits that do.
func editsFrom(name, alphabet string) map[string]int {
	edits := map[string]int{name: 0}
	for step := 1; step <= maxEdits+1; step++ {
		for _, s := range slices.Collect(maps.Keys(edits)) {
			for _, n := range neighbours(s, alphabet) {
				if _, seen := edits[n]; !seen {
					edits[n] = step
				}
			}
		}
	}
	return edits
}

func TestIndexAndDistanceAgainstEnumeration(t *testing.T) {
	const letters = "abcacbbdca"
	for length := 1; length <= len(letters); length++ {
		name := letters[:length]
		x := newIndex([]string{name})
		for typo, want := range editsFrom(name, "abcd") {
			if got := distance(typo, name); got != want {
				t.Fatalf("distance(%q, %q) = %d, want %d", typo, name, got, want)
			}
			if want <= maxEdits && len(x.candidates(typo)) != 1 {
				t.Fatalf("the index misses %q for %q", name, typo)
			}
		}
	}
}

func BenchmarkNear(b *testing.B) {
	for b.Loop() {
		Near(pypi, "mcp-server-weather")
	}
}
