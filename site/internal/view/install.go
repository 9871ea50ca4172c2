package view

import (
	"regexp"
	"strings"

	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/pkgname"
)

// Install is the section on installing a server.
type Install struct {
	Snippets []Snippet
	Note     string
}

// Snippet is a text to copy.
type Snippet struct{ Label, Text string }

// Nothing that these admit is special to a POSIX shell, PowerShell or cmd, except what needsQuotes finds.
var (
	exactVersion = regexp.MustCompile(`^v?[0-9][0-9A-Za-z.+!_-]{0,63}$`)
	// npm takes such an argument for a local file.
	archiveName   = regexp.MustCompile(`(?i)\.(tgz|tar|tar\.gz)$`)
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

// installCommand runs exactly the given release. It is empty unless the name and the version are plainly
// what they claim to be, so that a listing cannot slip in an option, a path or a second command.
func installCommand(p evidence.Release) string {
	if !pkgname.Valid(p.Registry, p.Name) || strings.HasPrefix(p.Name, "-") || !exactVersion.MatchString(p.Version) || archiveName.MatchString(p.Version) {
		return ""
	}
	spec := p.Name + "@" + p.Version
	if needsQuotes.MatchString(spec) {
		spec = "'" + spec + "'"
	}
	if p.Registry == evidence.PyPI {
		return "uvx " + spec
	}
	return "npx -y " + spec
}
