package audit

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/ecosystem"
	"github.com/mcpassay/mcpassay/internal/subject/launch"
)

var (
	// literalURL matches an address in which a client finds no wildcard, variable, template or user.
	literalURL  = regexp.MustCompile(`^(?i:https?)://[\w.:\[\]-]+([/?][\w./?=&%:@~+,;-]*)?$`)
	origin      = regexp.MustCompile(`^(?i:https?|wss?)://[\w.:\[\]-]+([/?]|$)`)
	variable    = regexp.MustCompile(`\$\{[^{}]*\}|\$[A-Za-z_]\w*`)
	withDefault = regexp.MustCompile(`\$\{\w+:-([^{}]+)\}`)
)

// destination returns an address as clients compare it, or "" when its host is not written out. It always has a
// path: without one VS Code matches nothing, and Claude Code every path. A variable with a default stands for that.
func destination(address string) string {
	address = withDefault.ReplaceAllString(address, "$1")
	at := origin.FindStringSubmatchIndex(address)
	if at == nil {
		return ""
	}
	start, rest := strings.ToLower(address[:at[2]]), address[at[2]:]
	if strings.HasPrefix(start, "https:") {
		start = strings.TrimSuffix(start, ":443")
	} else if strings.HasPrefix(start, "http:") {
		start = strings.TrimSuffix(start, ":80")
	}
	return start + "/" + strings.TrimPrefix(rest, "/")
}

func withDefaults(command []string) []string {
	words := slices.Clone(command)
	for i, word := range words {
		words[i] = withDefault.ReplaceAllString(word, "$1")
	}
	return words
}

// variableChooses reports whether a variable gives a command's program, package, version, image or host, and not just an argument.
func variableChooses(command []string) bool {
	const marker = "chosen-by-variable"
	if len(command) == 0 {
		return false
	}
	return slices.ContainsFunc([]string{marker, "https://" + marker + ".example/"}, func(value string) bool {
		words := slices.Clone(command)
		for i, word := range words {
			words[i] = variable.ReplaceAllString(word, value)
		}
		id := launch.Command(words, nil)
		if id.Kind == launch.Remote {
			return strings.Contains(id.Address.Host, marker)
		}
		return value == marker && strings.Contains(id.Name+id.Version, marker)
	})
}

// matcherOf returns the entry for an address, or for a package at a version as id gives it, if there can be one.
func matcherOf(id launch.Identity, spelling string, arguments ...string) (Matcher, bool) {
	if id.Kind == launch.Remote {
		return Matcher{URL: destination(spelling)}, literalURL.MatchString(spelling)
	}
	command := ecosystem.Command(id.Kind, spelling, id.Version, arguments...)
	if len(arguments) > 0 {
		// Arguments can make a bridge or a runner start something else than what was checked.
		whole := launch.Command(command, nil)
		return Matcher{Command: command}, whole.Key == id.Key && !whole.ExtraCode
	}
	return Matcher{Command: command}, command != nil
}

// candidate is one way to run a subject.
type candidate struct {
	id      launch.Identity
	matcher Matcher
	// checked is set when it runs just what was checked. The others can only be denied.
	checked bool
}

// candidates returns a subject's address, or its commands: clients match one exactly, so there is one
// for each version that is known, each spelling, and the usual unpinned forms.
func candidates(s *evidence.Subject) []candidate {
	var all []candidate
	add := func(id launch.Identity, spelling string, checked bool) {
		if whole, ok := matcherOf(id, spelling, s.Arguments...); ok && len(s.Arguments) > 0 {
			all, checked = append(all, candidate{id, whole, checked}), false
		}
		if matcher, ok := matcherOf(id, spelling); ok {
			all = append(all, candidate{id, matcher, checked})
		}
	}
	if s.Kind == launch.Remote {
		for i, spelling := range append([]string{s.Name, s.Key}, s.Spellings...) {
			add(launch.URL(spelling), spelling, i == 0 && len(s.Answers) > 0)
		}
	}
	versions := map[string]bool{"": false, "latest": false, s.Latest: false}
	for _, f := range s.Findings {
		versions[f.Version] = false
	}
	for _, advisory := range s.Advisories {
		for _, version := range advisory.Versions {
			versions[version] = false
		}
	}
	for _, answer := range s.Answers {
		versions[answer.Version] = !s.Gone
	}
	for version, checked := range versions {
		if id, ok := launch.Package(s.Kind, s.Name, version); ok && id.Version == version {
			add(id, s.Name, checked && id.Pinned)
			for _, spelling := range append([]string{id.Name}, s.Spellings...) {
				if spelling != s.Name && ecosystem.Key(s.Kind, spelling) == s.Key {
					add(id, spelling, false)
				}
			}
		}
	}
	return all
}

// sorted never returns nil: a missing allowlist would allow everything.
func sorted(matchers []Matcher) []Matcher {
	compare := func(a, b Matcher) int {
		return cmp.Or(strings.Compare(a.URL, b.URL), slices.Compare(a.Command, b.Command))
	}
	slices.SortFunc(matchers, compare)
	return append([]Matcher{}, slices.CompactFunc(matchers, func(a, b Matcher) bool { return compare(a, b) == 0 })...)
}
