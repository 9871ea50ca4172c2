package carry

import (
	"cmp"
	"reflect"
	"slices"
	"time"

	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/facts"
	"github.com/mcpassay/mcpassay/internal/output/safetext"
)

// Tools are a server's tool lists in the form that its record stores.
type Tools struct {
	Lists []evidence.ToolList
	Tools []evidence.Tool
	size  int
}

// What is stored is capped so that a record stays writable even if JSON spells every character as six.
// The checks see the lists whole.
const (
	maxStored       = 8 << 20
	maxInstructions = 100_000
	fullLists       = 10
)

func toolSize(tool evidence.Tool) int {
	const overhead = 100
	size := overhead + len(tool.Name) + len(tool.Title) + len(tool.Description) + len(tool.InputSchema) + len(tool.OutputSchema) + len(tool.Origin)
	if tool.Annotations != nil {
		size += len(tool.Annotations.Title)
	}
	return size
}

// add stores a list. One that repeats another, as a server's two transports do, refers to it instead.
func (t *Tools) add(list evidence.ToolList, tools []evidence.Tool) {
	list.SameAs, tools = "", withOrigin(tools, list.Origin)
	for _, other := range t.Lists {
		if other.SameAs == "" && len(tools) > 0 && reflect.DeepEqual(t.of(other), withOrigin(tools, other.Origin)) {
			list.SameAs, tools = other.Origin, nil
		}
	}
	if list.Instructions = safetext.Cap(list.Instructions, maxInstructions); len(t.Lists) >= fullLists {
		list.Instructions = ""
	}
	for i, tool := range tools {
		if t.size += toolSize(tool); t.size > maxStored {
			tools, list.Cut = tools[:i], true
			break
		}
	}
	t.Lists, t.Tools = append(t.Lists, list), append(t.Tools, tools...)
}

func withOrigin(tools []evidence.Tool, origin string) []evidence.Tool {
	tools = slices.Clone(tools)
	for i := range tools {
		tools[i].Origin = origin
	}
	return tools
}

func (t *Tools) of(list evidence.ToolList) []evidence.Tool {
	origin := cmp.Or(list.SameAs, list.Origin)
	return slices.DeleteFunc(slices.Clone(t.Tools), func(tool evidence.Tool) bool { return tool.Origin != origin })
}

func (t *Tools) find(origin string) (list facts.ToolList, found bool) {
	i := slices.IndexFunc(t.Lists, func(l evidence.ToolList) bool { return l.Origin == origin })
	if i < 0 {
		return facts.ToolList{}, false
	}
	return facts.ToolList{ToolList: t.Lists[i], Tools: t.of(t.Lists[i])}, true
}

// settleTools decides which tool lists are judged, given those that the record holds, and returns what to store.
func settleTools(s *facts.Server, earlier Tools, now time.Time) Tools {
	var kept Tools
	given := s.ToolLists
	s.ToolLists = nil
	keep := func(list facts.ToolList, judge bool) {
		if _, twice := kept.find(list.Origin); twice {
			return
		}
		kept.add(list.ToolList, list.Tools)
		if kept.Lists[len(kept.Lists)-1].SameAs != "" {
			list.Tools = nil
		}
		if judge {
			s.ToolLists = append(s.ToolLists, list)
		}
	}
	for _, list := range given {
		list.SeenAt = now
		keep(list, true)
	}
	for _, e := range s.Endpoints {
		if list, ok := endpointList(e, lastList(s, e.URL, &earlier), now); ok {
			list.Source = e.URL
			keep(list, true)
		}
	}
	for _, p := range s.Packages {
		list, had := earlier.find(originOf(p.Listed))
		read := p.Archive.Value
		if read != nil && !read.Reused {
			had = len(read.Tools) > 0 || read.Instructions != "" || read.Cut
			list = facts.ToolList{Tools: read.Tools, ToolList: evidence.ToolList{
				Origin: originOf(p.Listed), SeenAt: now, FromSource: true, Cut: read.Cut, Instructions: read.Instructions,
				Version: cmp.Or(p.Release.Value, &facts.Release{Version: p.Listed.Version}).Version,
			}}
		}
		// During an outage the old version's list is kept but not judged: the new version may have mended it.
		if list.Source = p.Page; had && (read != nil || p.Release.Outage != nil || p.Archive.Outage != nil) {
			keep(list, read != nil)
		}
	}
	return kept
}

// lastList returns an endpoint's last list. One that has none takes over that of an address which the
// listing has dropped, so that moving clears nothing either.
func lastList(s *facts.Server, url string, earlier *Tools) facts.ToolList {
	if list, had := earlier.find(url); had {
		return list
	}
	for _, other := range earlier.Lists {
		if !other.FromSource && !slices.ContainsFunc(s.Endpoints, func(e facts.Endpoint) bool { return e.URL == other.Origin }) {
			list, _ := earlier.find(other.Origin)
			list.Origin = url
			return list
		}
	}
	return facts.ToolList{}
}

// endpointList returns the list to judge for an endpoint. What it does not list now is judged as it
// was last seen, so that going quiet, or stopping half way, clears nothing.
func endpointList(e facts.Endpoint, old facts.ToolList, now time.Time) (facts.ToolList, bool) {
	list := facts.ToolList{Tools: e.Tools, ToolList: evidence.ToolList{Origin: e.URL, SeenAt: now, Cut: e.Cut, Instructions: e.Instructions}}
	switch {
	case e.Listed && e.Cut:
		read := map[string]bool{}
		for _, tool := range e.Tools {
			read[tool.Name] = true
		}
		list.Tools = slices.Concat(e.Tools, slices.DeleteFunc(old.Tools, func(tool evidence.Tool) bool { return read[tool.Name] }))
	case !e.Listed && old.Origin != "":
		old.Earlier, old.Instructions = true, cmp.Or(e.Instructions, old.Instructions)
		return old, true
	}
	return list, e.Listed || e.Instructions != ""
}
