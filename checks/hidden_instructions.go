package checks

import (
	"net/url"
	"slices"
	"strconv"
	"time"

	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/analysis/injection"
	"github.com/mcpassay/mcpassay/internal/facts"
)

func hiddenInstructions(s *facts.Server, _ time.Time) []observation {
	all := toolListLimits(s)
	tools, hasToolText := 0, false
	for _, list := range s.ToolLists {
		var unconfirmed []evidence.Tool
		if list.Tools, unconfirmed = split(list); counts(list) {
			all = append(all, unconfirmedPassages(unconfirmed, list.Source)...)
			tools += len(list.Tools)
			hasToolText = hasToolText || len(list.Tools) > 0 || list.Instructions != ""
		}
		all = append(all, toolPassages(list)...)
	}
	inReadmes, hasReadme := readmePassages(s)
	all = append(all, inReadmes...)

	count := strconv.Itoa(tools)
	switch {
	case hasToolText && hasReadme:
		return append(all, observe(passed, "read_tools_and_readme", "", "count", count))
	case hasToolText:
		return append(all, observe(passed, "read_tools", "", "count", count))
	case hasReadme:
		return append(all, observe(passed, "read_readme_only", ""))
	}
	return append(all, observe(skipped, "no_text", ""))
}

func toolPassages(list facts.ToolList) []observation {
	var all []observation
	for _, p := range injection.Instructions(list.Instructions, list.Tools) {
		all = append(all, passage(p, "instructions", list.Source))
	}
	inSource := map[string]*evidence.Tool{}
	for i, tool := range slices.Backward(list.Tools) {
		if tool.File != "" {
			inSource[tool.Name] = &list.Tools[i]
		}
	}
	for _, p := range injection.Tools(list.Tools) {
		place, args := "tool", []string{"tool", p.Tool, "field", p.Field}
		if tool := inSource[p.Tool]; tool != nil {
			place, args = "source", append(args, "file", tool.File, "line", strconv.Itoa(max(tool.Line, 1)), "dependency", dependencyOf(tool))
		}
		all = append(all, passage(p, place, list.Source, args...))
	}
	for i := range all {
		o := &all[i]
		// What another address gave is not this one's own, or a listing could move its poison onto a stranger's.
		if o.repeats = list.Repeats; list.MovedFrom == "" {
			*o = o.of(list.Subject, list.Release)
		}
		if list.Earlier {
			if o.Earlier, o.at = o.rank == critical, list.SeenAt; list.Release != "" && list.Version != list.Release {
				o.from = list.Version
			}
		}
	}
	return all
}

const unconfirmedText = "unconfirmed_in_source"

// unconfirmedPassages accuses nobody of text that may never reach a model, and gives no mark while it is there.
func unconfirmedPassages(tools []evidence.Tool, source string) []observation {
	var all []observation
	for _, o := range toolPassages(facts.ToolList{Tools: tools, Source: source}) {
		if o.rank == critical {
			o.rank, o.Code = unfinished, unconfirmedText
			all = append(all, o)
		}
	}
	return all
}

func readmePassages(s *facts.Server) (all []observation, found bool) {
	read := func(readme *evidence.Readme, source, subject, version string) {
		found = found || !readme.Blank
		for _, p := range readme.Passages {
			all = append(all, passage(p, "readme", source, "file", readme.Path, "line", strconv.Itoa(p.Line)).of(subject, version))
		}
		if readme.Cut {
			all = append(all, observe(unfinished, "readme_cut", source, "file", readme.Path))
		}
	}
	if s.Local != nil {
		// A folder's README is about to replace the repository's.
		read(s.Local, "", "", "")
	} else if outage := repositoryOutage(s); outage != nil {
		all = append(all, unavailable(outage))
	} else if repo := s.Repository; repo != nil && repo.Readme.Outage != nil {
		all = append(all, unavailable(repo.Readme.Outage))
	} else if repo != nil && repo.Readme.Value != nil {
		read(repo.Readme.Value, repoFileURL(repo, repo.Readme.Value.Path), "", "")
	}
	for _, p := range s.Packages {
		if archive := p.Archive.Value; archive != nil && archive.Readme != nil {
			read(archive.Readme, p.Page, p.Subject(), p.Version)
		}
	}
	return all, found
}

// repoFileURL shows the file's source, where comments and hidden elements can be seen.
func repoFileURL(repo *facts.Repository, path string) string {
	commit := "HEAD"
	if readable(&repo.RepoRef) && repo.GitHub.Value.Commit != "" {
		commit = repo.GitHub.Value.Commit
	}
	file := url.URL{Path: "/blob/" + commit + "/" + path, RawQuery: "plain=1"}
	return repoURL(&repo.RepoRef) + file.String()
}

func passage(p evidence.Passage, place, source string, args ...string) observation {
	r, code := critical, "hidden_in_"+place
	if p.Note {
		r, code = noted, "noted_in_"+place
	}
	args = append(args, "rule", p.Rule, "pattern", p.Pattern, "quote", p.Quote, "decoded", p.Decoded)
	return observe(r, code, source, args...).identifiedBy(p.Rule, p.Tool, p.Field, p.Digest, p.Quote)
}
