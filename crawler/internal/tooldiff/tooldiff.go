// Package tooldiff tells how a server's tools changed between two results.
package tooldiff

import (
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff/lcs"

	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/output/safetext"
)

const (
	maxNames    = 30
	maxReworded = 8
	maxEdits    = 4
	maxSpan     = 240
	maxName     = 128
	context     = 4 // words on each side of an edit
)

var (
	number = regexp.MustCompile(`\d+(?:[.,]\d+)*`)
	// word is a run of text without spaces or JSON's punctuation; in Chinese and Japanese, one character.
	word = regexp.MustCompile(`(?:[\p{Han}\p{Hiragana}\p{Katakana}{}\[\]",]|(?:\d,\d|[^\s\p{Han}\p{Hiragana}\p{Katakana}{}\[\]",])+) ?`)
)

// Compare returns the changes from one list to the next, or nil when there are none.
func Compare(before, after []evidence.Tool) *evidence.ToolChanges {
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
	// Minor edits must not crowd a real one out of the list.
	major := slices.DeleteFunc(slices.Clone(c.Reworded), func(r evidence.Reworded) bool { return r.Minor })
	c.Reworded = slices.Concat(major, slices.DeleteFunc(c.Reworded, func(r evidence.Reworded) bool { return !r.Minor }))
	c.Added, c.Removed, c.Reworded = first(c.Added, maxNames), first(c.Removed, maxNames), first(c.Reworded, maxReworded)
	c.More = total - len(c.Added) - len(c.Removed) - len(c.Reworded)
	for i := range c.Reworded {
		r := &c.Reworded[i]
		r.Diff, r.Name = diff(old[r.Name], now[r.Name]), safetext.Cap(r.Name, maxName)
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

func diff(before, after string) []evidence.DiffSpan {
	a, b := word.FindAllString(before+" ", -1), word.FindAllString(after+" ", -1)
	var spans []evidence.DiffSpan
	add := func(op string, words []string) {
		if text := strings.TrimSpace(strings.Join(words, "")); text != "" {
			spans = append(spans, evidence.DiffSpan{Op: op, Text: safetext.Cap(text, maxSpan)})
		}
	}
	edits, end := lcs.DiffLines(a, b), 0
	for _, edit := range first(edits, maxEdits) {
		lead := context
		if end == 0 {
			lead = 0
		}
		add("=", elide(a[end:edit.Start], lead, context))
		add("-", a[edit.Start:edit.End])
		add("+", b[edit.ReplStart:edit.ReplEnd])
		end = edit.End
	}
	if len(edits) > maxEdits {
		add("=", []string{"…"})
	} else {
		add("=", elide(a[end:], context, 0))
	}
	return spans
}

// elide keeps the first head and the last tail words.
func elide(words []string, head, tail int) []string {
	if len(words) <= head+tail+1 {
		return words
	}
	return slices.Concat(words[:head], []string{"… "}, words[len(words)-tail:])
}
