// Package tooldiff tells how a server's tools changed between two results.
package tooldiff

import (
	"cmp"
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/output/safetext"
)

const (
	maxNames = 30
	maxName  = 128
	// An edit of digits alone is kept only among the first few.
	maxReworded, maxMinor = 20, 8
	// Characters of added text: for one tool, for all of them, and for each that comes after those are spent.
	toolRoom, wholeRoom, leastRoom = 4000, 12000, 400
)

var number = regexp.MustCompile(`\d+(?:[.,]\d+)*`)

// Compare returns the changes from one list to the next, or nil when there are none. accused are the
// tools that have a finding, whose changes are the last to be left out.
func Compare(before, after []evidence.Tool, accused ...string) *evidence.ToolChanges {
	old, now := texts(before), texts(after)
	var c evidence.ToolChanges
	for _, name := range slices.Sorted(maps.Keys(now)) {
		text, existed := old[name]
		switch {
		case !existed:
			c.Added = append(c.Added, safetext.Cap(name, maxName))
		case text != now[name]:
			c.Reworded = append(c.Reworded, evidence.Reworded{Name: name, Minor: number.ReplaceAllString(text, "0") == number.ReplaceAllString(now[name], "0")})
		}
	}
	for _, name := range slices.Sorted(maps.Keys(old)) {
		if _, remains := now[name]; !remains {
			c.Removed = append(c.Removed, safetext.Cap(name, maxName))
		}
	}
	total := len(c.Added) + len(c.Removed) + len(c.Reworded)
	if total == 0 {
		return nil
	}
	// Harmless edits must not crowd out the one that matters.
	isAccused := map[string]bool{}
	for _, name := range accused {
		isAccused[name] = true
	}
	rank := func(r evidence.Reworded) int { return slices.Index([]bool{isAccused[r.Name], !r.Minor, true}, true) }
	growth := func(r evidence.Reworded) int { return len(now[r.Name]) - len(old[r.Name]) }
	slices.SortStableFunc(c.Reworded, func(a, b evidence.Reworded) int { return cmp.Or(rank(a)-rank(b), growth(b)-growth(a)) })
	if i := slices.IndexFunc(c.Reworded, func(r evidence.Reworded) bool { return r.Minor && !isAccused[r.Name] }); i >= 0 {
		c.Reworded = first(c.Reworded, max(i, maxMinor))
	}
	c.Added, c.Removed, c.Reworded = first(c.Added, maxNames), first(c.Removed, maxNames), first(c.Reworded, maxReworded)
	c.More = total - len(c.Added) - len(c.Removed) - len(c.Reworded)
	left := wholeRoom
	for i := range c.Reworded {
		r := &c.Reworded[i]
		r.Diff, r.Cut = diff(old[r.Name], now[r.Name], min(max(left, leastRoom), toolRoom))
		r.Name, left = safetext.Cap(r.Name, maxName), left-addedIn(r.Diff)
	}
	return &c
}

func first[T any](list []T, n int) []T { return list[:min(len(list), n)] }

// texts gives all that a model is told of each tool, with white space folded and schemas in one spelling.
func texts(tools []evidence.Tool) map[string]string {
	variants := map[string][]string{}
	for _, tool := range tools {
		parts := []string{tool.Title, tool.Description, canonical(tool.InputSchema), canonical(tool.OutputSchema)}
		if tool.Annotations != nil {
			hints, _ := json.Marshal(tool.Annotations) // strings and booleans always encode
			parts = append(parts, canonical(hints))
		}
		if text := strings.Join(strings.Fields(strings.Join(parts, " ")), " "); !slices.Contains(variants[tool.Name], text) {
			variants[tool.Name] = append(variants[tool.Name], text)
		}
	}
	all := make(map[string]string, len(variants))
	for name, texts := range variants {
		all[name] = strings.Join(texts, " | ")
	}
	return all
}

// canonical sorts a schema's keys and undoes needless escapes.
func canonical(schema json.RawMessage) string {
	var tree any
	if json.Unmarshal(schema, &tree) != nil {
		return string(schema)
	}
	var b strings.Builder
	encoder := json.NewEncoder(&b)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(tree) // what was just decoded encodes
	return b.String()
}
