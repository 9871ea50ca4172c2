package launch

import (
	"regexp"
	"strings"
)

// maxTyped bounds a pasted text, in bytes.
const maxTyped = 64 << 10

// Typed returns the identity of what a person types or pastes, as one text or as a shell's words: a command,
// a client's line that adds one, an address, an image, a package's web page or KIND:NAME[@VERSION].
// Whatever cannot be traced is local, a bare name too, since it could be of any registry.
func Typed(words ...string) Identity {
	id, _ := Pasted(words...)
	return id
}

// Pasted is [Typed] with the command, or the address alone, that a client's config would hold. That may have
// secrets in it, and is empty for what only names or installs a server.
func Pasted(words ...string) (id Identity, entry []string) {
	u := unwrapper{typed: true}
	if len(words) > 1 && words[0] == "$" {
		words = words[1:]
	}
	if len(words) == 1 && len(words[0]) <= maxTyped {
		text := unwrap(words[0])
		u.remoteScript, words = runsDownload.MatchString(text), split(text)
		if spacedRange.MatchString(text) || webScheme.MatchString(u.expand(text)) && !strings.ContainsAny(text, " \t\n") || installLink.MatchString(text) {
			words = []string{text}
		}
	}
	if id, ok := u.pasted(words); ok {
		return u.finish(id), u.entry
	}
	// A lone word may be a key that was pasted by mistake.
	name := "command"
	if len(words) > 0 && plainSegment.MatchString(localName(words[0])) {
		name = localName(words[0])
	}
	return u.finish(Identity{Kind: Local, Name: name}), u.entry
}

func (u *unwrapper) pasted(words []string) (Identity, bool) {
	switch {
	case len(words) == 0 || len(words[0]) > maxTyped:
		return Identity{}, false
	case len(words) == 1 || webScheme.MatchString(words[0]):
		if id, ok := u.reference(u.expand(words[0])); ok {
			if id.Kind == Remote && u.entry == nil && webScheme.MatchString(u.expand(words[0])) {
				u.entry = words[:1]
			}
			return id, true
		}
	case len(words) > 2 && words[0] == "git" && words[1] == "clone":
		if _, rest := cloneOptions.parse(words[2:]); len(rest) > 0 && strings.Contains(rest[0], ":") {
			return Repository(rest[0], "", "")
		}
	}
	if len(cutAt(words, separators...)) == 1 {
		u.entry = new(unwrapper).takeEnv(words)
	}
	if id, ok := u.commands(words); ok || len(u.installed) == 0 {
		return id, ok
	}
	u.entry = nil
	return u.installed[0], true
}

var (
	cloneOptions = newOptions("-q --quiet --recursive --recurse-submodules --single-branch", "--depth -b --branch")
	spacedRange  = regexp.MustCompile(`(?i)^(npm|pypi|nuget|cargo):[^\n]+$`)
)

// rewrite replaces what a pattern matches.
type rewrite struct {
	pattern *regexp.Regexp
	with    string
}

// rewrites take a command out of a README or a terminal, in this order.
var rewrites = []rewrite{
	{regexp.MustCompile(`\r\n?`), "\n"},
	{regexp.MustCompile("[\u200b\ufeff]"), ""},
	{regexp.MustCompile("[\u00a0\u3000]"), " "},
	{regexp.MustCompile("[\u201c\u201d]"), `"`},
	{regexp.MustCompile("[\u2018\u2019]"), "'"},
	// Fences, also once a box of one line has made spaces of the line ends.
	{regexp.MustCompile("(?:```+|~~~+)(?:(?:bash|sh|shell|zsh|console|powershell|pwsh|cmd|bat|text|json[c5]?|toml|ya?ml)\\b|[\\w-]+\\n)?"), "\n"},
	// Continued lines, of sh, cmd and PowerShell.
	{regexp.MustCompile("\\\\[ \\t]*\\n(?:[ \\t]*#.*\\n)*|[ \\t]\\\\[ \\t]+(?:#.*\\n)?|[ \\t][\\^`][ \\t]*\\n"), " "},
	{regexp.MustCompile(`(?m)^[ \t]*#.*$|[ \t]#[ \t][^"'\n]*$`), ""},
	// A code span, alone or in a sentence.
	{regexp.MustCompile("^\\s*(?:[^\\x00-@\\[-~][^`\\n=$\"'/@]*\\s)?`([^`]+)`[^`]*$"), "$1"},
	{regexp.MustCompile(`(?m)^[ \t]*(?:[$>%❯]|PS [^>\n]*>|[A-Z]:\\[^>\n]*>|[\w.-]+@[\w.-]+:[^\s$]*\$)[ \t]+`), ""},
	{regexp.MustCompile(`^\s+|(\S)\s+$`), "$1"},
	{regexp.MustCompile(`^(?:"([^"]*)"|'([^']*)'|<(\w+://[^>]*)>)$`), "$1$2$3"},
}

func unwrap(text string) string {
	for _, r := range rewrites {
		text = r.pattern.ReplaceAllString(text, r.with)
	}
	return text
}
