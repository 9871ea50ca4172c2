package view

import (
	"regexp"
	"slices"
	"strings"

	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/ecosystem"
	"github.com/mcpassay/mcpassay/internal/subject"
)

// Install is the section on installing a server.
type Install struct {
	Snippets []Snippet
	Note     string
}

// Snippet is a text to copy.
type Snippet struct{ Label, Text string }

// Nothing in such an address or in a run command is special to a POSIX shell, PowerShell or cmd, except what needsQuotes finds.
var (
	plainEndpoint = regexp.MustCompile(`^https://[\w.:/@%+=,~?&-]+$`)
	needsQuotes   = regexp.MustCompile(`[!~]`)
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
	for _, remote := range first(r.Listing.Remotes, maxItems) {
		if !failedAt(latest, remote.URL) && !s.accused(subject.QueryOf(subject.OfEndpoint(remote.URL))) && webURL(remote.URL) != "" && plainEndpoint.MatchString(remote.URL) {
			v = Install{[]Snippet{{s.text("install_endpoint"), remote.URL}}, s.text("install_hosted")}
			break
		}
	}
	var commands []Snippet
	for _, release := range first(latest.Packages, maxItems) {
		runs := subject.Query{Key: subject.OfPackage(release.Registry, release.Name), Version: release.Version}
		if command := installCommand(release); command != "" && !s.accused(runs) {
			commands = append(commands, Snippet{s.T["kind_"+release.Registry], command})
			v.Note = s.text("install_pinned")
		}
	}
	v.Snippets = append(commands, v.Snippets...)
	return v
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

// installCommand runs exactly the given release, or is empty.
func installCommand(p evidence.Release) string {
	words := ecosystem.Command(p.Registry, p.Name, p.Version)
	if words == nil || p.Version == "" || p.Version == "latest" {
		return ""
	}
	if spec := &words[len(words)-1]; needsQuotes.MatchString(*spec) {
		*spec = "'" + *spec + "'"
	}
	return strings.Join(words, " ")
}
