package carry

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"maps"
	"slices"
	"time"

	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/ecosystem"
	"github.com/mcpassay/mcpassay/internal/facts"
	"github.com/mcpassay/mcpassay/internal/output/safetext"
	"github.com/mcpassay/mcpassay/internal/subject"
)

// What is stored of the tools is capped by its size as JSON. The checks see the lists whole.
const (
	maxStored       = 2 << 20
	maxInstructions = 100_000
)

// stored is a server's tool lists in the form that its record holds.
type stored struct {
	lists []evidence.ToolList
	tools []evidence.Tool
	// cut holds the origins that are not stored whole.
	cut  map[string]bool
	size int
	// first gives the first list that had the tools of a digest.
	first map[[sha256.Size]byte]int
}

// add stores a list. One with the tools of another, as a server's two transports have, refers to it
// instead. It returns a digest of the tools.
func (t *stored) add(list evidence.ToolList, tools []evidence.Tool) [sha256.Size]byte {
	tools = slices.Clone(tools)
	hash, sizes := sha256.New(), make([]int, len(tools))
	for i := range tools {
		tools[i].Origin = ""
		data, _ := json.Marshal(tools[i]) // its schemas were read as JSON
		hash.Write(data)
		tools[i].Origin, sizes[i] = list.Origin, len(data)
	}
	digest := [sha256.Size]byte(hash.Sum(nil))

	kept := safetext.Cap(list.Instructions, maxInstructions)
	if t.size += encodedSize(kept); t.size > maxStored {
		kept = ""
	}
	whole := kept == list.Instructions
	list.Instructions, list.SameAs = kept, ""
	if i, twin := t.first[digest]; twin && len(tools) > 0 {
		list.SameAs, whole, tools = t.lists[i].Origin, whole && !t.cut[t.lists[i].Origin], nil
	} else {
		t.first[digest] = len(t.lists)
	}
	originSize := encodedSize(list.Origin) + len(`,"origin":`)
	for i := range tools {
		if t.size += sizes[i] + originSize; t.size > maxStored {
			tools, whole = tools[:i], false
			break
		}
	}
	list.Cut, t.cut[list.Origin] = list.Cut || !whole, !whole
	t.lists, t.tools = append(t.lists, list), append(t.tools, tools...)
	return digest
}

func encodedSize[T any](value T) int {
	data, _ := json.Marshal(value) // parts of records always encode
	return len(data)
}

// lastLists returns a record's lists, by origin.
func lastLists(r *evidence.Record) map[string]facts.ToolList {
	tools, lists := map[string][]evidence.Tool{}, map[string]facts.ToolList{}
	for _, tool := range r.Tools {
		tools[tool.Origin] = append(tools[tool.Origin], tool)
	}
	for _, list := range r.ToolLists {
		lists[list.Origin] = facts.ToolList{ToolList: list, Tools: tools[cmp.Or(list.SameAs, list.Origin)]}
	}
	return lists
}

// settleTools decides which tool lists are judged, and returns what to store.
func settleTools(s *facts.Server, last *evidence.Record, now time.Time) stored {
	earlier := lastLists(last)
	var lists []facts.ToolList
	moved := movedList(s, last, earlier)
	for _, e := range s.Endpoints {
		old, had := earlier[e.URL]
		if !had && moved.Origin != "" {
			old = moved
			old.Origin, old.MovedFrom = e.URL, cmp.Or(moved.MovedFrom, moved.Origin)
		}
		if list, ok := endpointList(e, old, now); ok {
			list.Source, list.Subject = e.URL, subject.Asked(e.URL)
			lists = append(lists, list)
		}
	}
	taken := map[string]bool{}
	for _, p := range s.Packages {
		if list, ok := packageList(&p, earlier[p.Subject()], now); ok && !taken[p.Subject()] {
			list.Source, list.Subject, list.Release = p.Page, p.Subject(), p.Version
			lists, taken[p.Subject()] = append(lists, list), true
		}
	}
	// A folder's or the operator's list comes last, so that it takes no room from what was really seen.
	for _, list := range s.ToolLists {
		list.SeenAt = now
		lists = append(lists, list)
	}

	type content struct {
		tools        [sha256.Size]byte
		instructions string
		earlier, cut bool
	}
	kept, judged := stored{cut: map[string]bool{}, first: map[[sha256.Size]byte]int{}}, map[content]bool{}
	for i, list := range lists {
		same := content{kept.add(list.ToolList, list.Tools), list.Instructions, list.Earlier, list.Cut}
		lists[i].Repeats, judged[same] = judged[same], true
	}
	s.ToolLists = lists
	return kept
}

// movedList returns the list of an address that the listing has dropped. An endpoint that has no list
// of its own takes it over, so that moving clears nothing.
func movedList(s *facts.Server, last *evidence.Record, earlier map[string]facts.ToolList) facts.ToolList {
	for _, list := range last.ToolLists {
		if !list.FromSource && !list.Supplied && !slices.ContainsFunc(s.Endpoints, func(e facts.Endpoint) bool { return e.URL == list.Origin }) {
			return earlier[list.Origin]
		}
	}
	return facts.ToolList{}
}

// endpointList returns the list to judge for an endpoint. What it does not list now is judged as it
// was last seen, so that going quiet, or stopping half way, clears nothing.
func endpointList(e facts.Endpoint, old facts.ToolList, now time.Time) (facts.ToolList, bool) {
	list := facts.ToolList{Tools: e.Tools, ToolList: evidence.ToolList{Origin: e.URL, SeenAt: now, Cut: e.Cut, Instructions: e.Instructions}}
	switch {
	case e.Listed && e.Cut && old.MovedFrom == "":
		read := map[string]bool{}
		for _, tool := range e.Tools {
			read[tool.Name] = true
		}
		list.Tools = slices.Concat(e.Tools, slices.DeleteFunc(slices.Clone(old.Tools), func(tool evidence.Tool) bool { return read[tool.Name] }))
	case !e.Listed && old.Origin != "":
		old.Earlier, old.Instructions = true, cmp.Or(e.Instructions, old.Instructions)
		return old, true
	}
	return list, e.Listed || e.Instructions != ""
}

func isJudged(tool evidence.Tool) bool { return !tool.Unconfirmed }

func isEarlier(p *facts.Package, than string) bool {
	e := ecosystem.Of(p.Listed.Registry)
	return e != nil && e.Before(p.Version, than)
}

// holdsAny reports whether a file of a release was seen to hold one of the passages that were sought.
func holdsAny(p *facts.Package) bool {
	read := p.Archive.Value
	return read != nil && slices.Contains(slices.Collect(maps.Values(read.Holds)), true)
}

// packageList returns the list to judge for a package. When a release shows no tools, or cannot be
// read, the last that did stands in.
func packageList(p *facts.Package, old facts.ToolList, now time.Time) (facts.ToolList, bool) {
	read, version := p.Archive.Value, cmp.Or(p.Version, p.Listed.Version)
	// Tools that are not judged take the place of none that were.
	shows := read != nil && (slices.ContainsFunc(read.Tools, isJudged) || len(read.Tools) > 0 && !slices.ContainsFunc(old.Tools, isJudged))
	switch {
	case p.Unchecked != "" && p.Listed.Registry != evidence.MCPB:
		return old, false
	case read != nil && !read.Reused && (shows || len(old.Tools) == 0 && (read.Instructions != "" || read.Cut)):
		return facts.ToolList{Tools: read.Tools, ToolList: evidence.ToolList{
			Origin: p.Subject(), SeenAt: now, FromSource: true, Cut: read.Cut, Fragment: read.Fragment, Instructions: read.Instructions, Version: version,
		}}, true
	case isEarlier(p, old.Version) && !holdsAny(p):
		// A release from before the one that showed these tools, as after that was withdrawn, need not have them.
		return old, false
	case read != nil && !read.Reused && read.Instructions != "":
		old.Instructions = read.Instructions
	}
	old.Earlier = read == nil || !read.Reused || read.Unread != "" || p.Version != "" && old.Version != p.Version
	return old, old.Origin != ""
}
