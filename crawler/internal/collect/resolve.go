package collect

import (
	"cmp"
	"context"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/mcpassay/mcpassay/internal/ecosystem"
	"github.com/mcpassay/mcpassay/internal/facts"
)

// maxCandidates bounds the versions in a range that are tried for one that is neither removed nor withdrawn.
const maxCandidates = 5

var distTag = regexp.MustCompile(`^[A-Za-z][\w.-]*$`)

// Resolve returns the version that an installer takes today for a version, a tag or a range. It is absent when there is none.
// An exact version is returned without asking, since one that was removed still has its advisories.
func (c *Collector) Resolve(ctx context.Context, kind, name, asked string) facts.Fact[string] {
	e := ecosystem.Of(kind)
	if exact, ok := e.Exact(asked); ok {
		return facts.Found(exact)
	}
	tag, unbounded := "", slices.Contains([]string{"", "*", "x", "latest"}, asked)
	if !unbounded && distTag.MatchString(asked) && !strings.ContainsAny(asked[1:min(2, len(asked))], "0123456789") {
		tag, unbounded = asked, true
	}
	newest := c.release(ctx, keyOf(kind, name, tag))
	switch {
	case newest.Value == nil:
		return facts.Unavailable[string](newest.Outage)
	case unbounded, e.Admits(asked, newest.Value.Version):
		return facts.Found(newest.Value.Version)
	}
	history := c.history(ctx, kind, name)
	if history.Value == nil {
		return facts.Unavailable[string](history.Outage)
	}
	versions := slices.DeleteFunc(slices.Collect(maps.Keys(history.Value.Published)), func(v string) bool { return !e.Admits(asked, v) })
	slices.SortFunc(versions, func(a, b string) int {
		order, _ := e.Compare(b, a)
		return cmp.Or(order, strings.Compare(a, b))
	})
	var withdrawn facts.Fact[string]
	for _, version := range versions[:min(len(versions), maxCandidates)] {
		switch found := c.release(ctx, keyOf(kind, name, version)); {
		case found.Outage != nil:
			return facts.Unavailable[string](found.Outage)
		case found.Value == nil:
		case !found.Value.Deprecated:
			return facts.Found(version)
		case withdrawn.Value == nil:
			withdrawn = facts.Found(version)
		}
	}
	return withdrawn
}
