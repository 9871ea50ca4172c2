package checks

import "github.com/mcpassay/mcpassay/internal/facts"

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
		case list.FromSource && len(list.Tools) > 0:
			all = append(all, observe(noted, "tools_from_source", list.Source))
		}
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
