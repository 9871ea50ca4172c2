package view

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/subject"
)

// Install is the section on installing a server.
type Install struct {
	Snippets []Snippet
	Note     string
}

// Snippet is a text to copy.
type Snippet struct{ Label, Text, Note string }

// Nothing in such an address or in a run command is special to a POSIX shell, PowerShell or cmd, except what needsQuotes finds.
var (
	plainEndpoint = regexp.MustCompile(`^https://[\w.:/@%+=,~?&-]+$`)
	needsQuotes   = regexp.MustCompile(`[!~ ]`)
)

func (s *Site) install(r *evidence.Record) Install {
	latest := r.Latest()
	switch {
	case latest == nil:
		return Install{Note: s.text("install_unchecked")}
	case r.Delisted != nil || len(latest.CriticalFailures()) > 0 || evidence.Withheld(decisions(r)):
		return Install{Note: s.text("install_held_back")}
	}
	v := Install{Note: s.text("install_none")}
	var ways []way
	for _, release := range first(latest.Packages, maxItems) {
		runs := subject.Query{Key: subject.OfPackage(release.Registry, release.Name), Version: release.Version}
		owned := slices.ContainsFunc(subject.Claims(r), func(c evidence.Claim) bool { return c.Subject == runs.Key && s.subjects.Owns(c) })
		if w := packageWay(release, subject.SetupOf(&r.Listing, runs.Key), owned); w.Command != "" && !s.accused(runs) {
			ways, v.Note = append(ways, w), s.text("install_pinned")
			v.Snippets = append(v.Snippets, Snippet{s.T["kind_"+release.Registry], w.line(), s.wayNote(w)})
		}
	}
	for _, remote := range first(r.Listing.Remotes, maxItems) {
		key := subject.OfEndpoint(remote.URL)
		if !failedAt(latest, remote.URL) && !s.accused(subject.QueryOf(key)) && webURL(remote.URL) != "" && plainEndpoint.MatchString(remote.URL) {
			w := remoteWay(remote, subject.SetupOf(&r.Listing, key))
			if ways = append(ways, w); len(ways) == 1 {
				v.Note = s.text("install_hosted")
			}
			v.Snippets = append(v.Snippets, Snippet{s.text("install_endpoint"), remote.URL, s.wayNote(w)})
			break
		}
	}
	if i := slices.IndexFunc(ways, func(w way) bool { return !w.listens }); i >= 0 {
		block := Snippet{Label: s.text("install_config"), Text: ways[i].block(r.Name)}
		if strings.Contains(block.Text, subject.Blank) {
			block.Note = s.text("install_blanks")
		}
		v.Snippets = append(v.Snippets, block)
	}
	return v
}

func (s *Site) wayNote(w way) string {
	var notes []string
	for _, note := range []struct {
		key   string
		holds bool
	}{
		{"install_variables", len(w.Env) > 0}, {"install_headers", len(w.Headers) > 0},
		{"install_blanks", strings.Contains(w.line(), subject.Blank)}, {"install_listens", w.listens}, {"install_more", w.more},
	} {
		if note.holds {
			names := slices.Concat(slices.Sorted(maps.Keys(w.Env)), slices.Sorted(maps.Keys(w.Headers)))
			notes = append(notes, s.text(note.key, "names", strings.Join(names, ", ")))
		}
	}
	return strings.Join(notes, " ")
}

// accused reports whether any record knows of a fault in a subject itself.
func (s *Site) accused(q subject.Query) bool {
	reply := s.subjects.Ask(q)
	return reply.Withheld || len(reply.Own) > 0
}

// failedAt reports whether a result holds a finding about an address.
func failedAt(result *evidence.Result, address string) bool {
	return slices.ContainsFunc(result.Checks, func(c evidence.Check) bool {
		return slices.ContainsFunc(c.Evidence, func(e evidence.Evidence) bool { return e.Finding != "" && !e.Dismissed && e.Args["url"] == address })
	})
}
