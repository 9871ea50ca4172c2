package checks

import (
	"slices"
	"strconv"
	"strings"

	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/facts"
)

// split parts a list's tools into those that are judged, and those of a dependency that may not be served.
func split(list facts.ToolList) (judged, unconfirmed []evidence.Tool) {
	for _, tool := range list.Tools {
		if tool.Unconfirmed {
			unconfirmed = append(unconfirmed, tool)
		} else {
			judged = append(judged, tool)
		}
	}
	return judged, unconfirmed
}

// dependencyOf returns the name of the dependency in which a tool was read, if it was.
func dependencyOf(tool *evidence.Tool) string {
	return tool.Dependency[:max(strings.LastIndex(tool.Dependency, "@"), 0)]
}

// partsOf says where else a package's list was read, and what it is known to lack.
func partsOf(list facts.ToolList) []observation {
	var all []observation
	var dependencies []string
	for _, tool := range list.Tools {
		if tool.Dependency != "" && !slices.Contains(dependencies, tool.Dependency) {
			dependencies = append(dependencies, tool.Dependency)
		}
	}
	if len(dependencies) > 0 {
		all = append(all, observe(noted, "tools_in_dependency", list.Source, "package", strings.Join(dependencies, ", ")))
	}
	if _, unconfirmed := split(list); len(unconfirmed) > 0 {
		all = append(all, observe(noted, "tools_unconfirmed", list.Source, "count", strconv.Itoa(len(unconfirmed))))
	}
	if list.Fragment {
		all = append(all, observe(noted, "tools_fragment", list.Source))
	}
	return all
}

// counts reports whether a list can earn a pass. An earlier release's can only fail: the code that runs is another.
func counts(list facts.ToolList) bool { return !list.Repeats && (!list.Earlier || !list.FromSource) }

// toolListLimits says, for both tool-safety checks, what is missing from the tool lists or uncertain about them.
func toolListLimits(s *facts.Server) []observation {
	var all []observation
	for _, list := range s.ToolLists {
		switch {
		case list.Earlier && list.FromSource:
			all = append(all, observe(noted, "tools_earlier_release", list.Source, "date", date(list.SeenAt)))
		case list.Earlier:
			all = append(all, observe(noted, "tools_earlier", list.Source, "date", date(list.SeenAt)))
		case list.Supplied:
			all = append(all, observe(noted, "tools_supplied", ""))
		case list.FromSource && len(list.Tools) > 0:
			all = append(all, observe(noted, "tools_from_source", list.Source))
		}
		all = append(all, partsOf(list)...)
		if list.Cut && counts(list) {
			all = append(all, observe(unfinished, "tools_cut", list.Source))
		}
	}
	for _, endpoint := range s.Endpoints {
		if endpoint.Outage != nil {
			all = append(all, unavailable(endpoint.Outage))
		}
	}
	for _, p := range s.Packages {
		switch {
		case p.Release.Outage != nil:
			all = append(all, unavailable(p.Release.Outage))
		case p.Archive.Outage != nil:
			all = append(all, unavailable(p.Archive.Outage))
		case crowdedOut(&p):
			all = append(all, observe(unfinished, facts.ArchiveCrowdedOut, "", "package", p.Listed.Name))
		case p.Archive.Value != nil && p.Archive.Value.Cut && len(p.Archive.Value.Tools) == 0:
			all = append(all, observe(unfinished, "tools_cut", p.Page))
		case p.Archive.Value != nil && p.Archive.Value.Unread != "":
			all = append(all, observe(noted, p.Archive.Value.Unread, p.Page, "package", p.Listed.Name))
		}
	}
	return all
}
