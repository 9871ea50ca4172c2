package view

import (
	"regexp"
	"strings"

	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/ecosystem"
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
		if statusOf(latest, "handshake") != evidence.Fail && webURL(remote.URL) != "" && plainEndpoint.MatchString(remote.URL) {
			v = Install{[]Snippet{{s.text("install_endpoint"), remote.URL}}, s.text("install_hosted")}
			break
		}
	}
	var commands []Snippet
	for _, release := range first(latest.Packages, maxItems) {
		if command := installCommand(release); command != "" {
			commands = append(commands, Snippet{s.T["kind_"+release.Registry], command})
			v.Note = s.text("install_pinned")
		}
	}
	v.Snippets = append(commands, v.Snippets...)
	return v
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
