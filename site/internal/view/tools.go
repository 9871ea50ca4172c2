package view

import (
	"cmp"
	"slices"
	"strings"

	"github.com/mcpassay/mcpassay/evidence"
)

// A page describes tools while its room lasts, and names the next; the record has them all.
const (
	toolRoom    = 4000 // bytes
	toolMarkup  = 60   // bytes that a tool takes besides its text
	maxToolText = 200
	maxNamed    = 60
	maxToolName = 64
)

// Tools is the section on a server's tools.
type Tools struct {
	Count string
	// Sources say where and when each list was read.
	Sources []string
	// Changed leads to the last change in the history.
	Changed *Link
	List    []Tool
	// Others names the tools past List, under the heading OthersTitle.
	OthersTitle, Others string
}

// Tool is one tool.
type Tool struct {
	Name, Description string
	Hints             []string
	// Origin tells apart the tools of one name that two lists describe differently.
	Origin string
}

func (s *Site) tools(r *evidence.Record) *Tools {
	changed := slices.IndexFunc(r.Results, func(result evidence.Result) bool { return toolsChanged(result.ToolChanges) })
	if len(r.Tools) == 0 && changed < 0 {
		return nil
	}
	all, versions := s.distinct(byInterest(r))
	v := &Tools{Count: count(len(versions))}
	if changed >= 0 {
		at := r.Results[changed].CheckedAt
		v.Changed = &Link{Text: s.text("tools_changed", "date", s.date(at).Text), Href: "#" + anchor(at)}
	}
	for _, list := range first(r.ToolLists, maxItems) {
		origin, date := line(strings.TrimSpace(list.Origin+" "+list.Version), maxSummary), s.date(list.SeenAt).Text
		source := s.text("tools_listed", "origin", origin, "date", date)
		if list.FromSource {
			source = s.text("tools_read", "origin", origin)
		}
		if list.Supplied {
			source = s.text("tools_supplied", "date", date)
		}
		if list.Cut {
			source += " " + s.text("tools_cut")
		}
		v.Sources = append(v.Sources, source)
	}
	for i, used := 0, 0; i < len(all) && used < toolRoom; i++ {
		tool := Tool{Name: line(all[i].Name, maxToolName), Description: line(cmp.Or(all[i].Description, all[i].Title), maxToolText), Hints: s.hints(all[i].Annotations)}
		if versions[all[i].Name] > 1 {
			tool.Origin = line(all[i].Origin, maxName)
		}
		v.List = append(v.List, tool)
		used += len(tool.Name) + len(tool.Description) + len(tool.Origin) + toolMarkup
	}
	if others := all[len(v.List):]; len(others) > 0 {
		names := make([]string, len(others))
		for i, tool := range others {
			names[i] = tool.Name
		}
		v.OthersTitle, v.Others = s.text("tools_others", "count", count(len(others))), s.toolNames(names, maxNamed)
	}
	return v
}

// distinct drops the tools that would look like an earlier one, as when a package and an endpoint offer the same,
// and counts those left under each name.
func (s *Site) distinct(tools []evidence.Tool) (kept []evidence.Tool, versions map[string]int) {
	seen, versions := map[[3]string]bool{}, map[string]int{}
	for _, tool := range tools {
		if look := [3]string{tool.Name, tool.Description, strings.Join(s.hints(tool.Annotations), " ")}; !seen[look] {
			seen[look], kept = true, append(kept, tool)
			versions[tool.Name]++
		}
	}
	return kept, versions
}

// byInterest puts first the tools that evidence names, then those that call themselves destructive. It leaves out those that may not be served.
func byInterest(r *evidence.Record) []evidence.Tool {
	named := map[string]bool{}
	if latest := r.Latest(); latest != nil {
		for _, c := range latest.Checks {
			for _, e := range c.Evidence {
				named[e.Args["tool"]] = true
			}
		}
	}
	var cited, destructive, rest []evidence.Tool
	for _, tool := range r.Tools {
		switch a := tool.Annotations; {
		case tool.Unconfirmed:
		case named[tool.Name]:
			cited = append(cited, tool)
		case a != nil && a.DestructiveHint != nil && *a.DestructiveHint:
			destructive = append(destructive, tool)
		default:
			rest = append(rest, tool)
		}
	}
	return slices.Concat(cited, destructive, rest)
}

func (s *Site) toolNames(names []string, limit int) string {
	var shown []string
	for _, name := range first(names, limit) {
		shown = append(shown, line(name, maxToolName))
	}
	if len(names) > limit {
		shown = append(shown, s.text("more_in_record", "count", count(len(names)-limit)))
	}
	return strings.Join(shown, ", ")
}

func (s *Site) hints(a *evidence.Annotations) []string {
	if a == nil {
		return nil
	}
	var hints []string
	add := func(hint *bool, value bool, text string) {
		if hint != nil && *hint == value {
			hints = append(hints, text)
		}
	}
	add(a.ReadOnlyHint, true, s.text("hint_read_only"))
	add(a.DestructiveHint, true, s.text("hint_destructive"))
	if len(hints) == 0 {
		add(a.DestructiveHint, false, s.text("hint_not_destructive"))
	}
	add(a.IdempotentHint, true, s.text("hint_idempotent"))
	add(a.OpenWorldHint, true, s.text("hint_open_world"))
	return hints
}
