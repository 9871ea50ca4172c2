package toolsource

import (
	"regexp"
	"strings"
)

// minDocumented is the shortest list in a README against which a count of tools means anything.
const minDocumented = 5

const identifier = `([a-z][\w.-]{1,127})`

var (
	heading    = regexp.MustCompile(`^(#{1,6})\s+(.*)`)
	aboutTools = regexp.MustCompile(`(?i)\btools\b|\btool (list|reference)|ツール|工具`)
	aboutOther = regexp.MustCompile(`(?i)\b(parameters?|arguments?|inputs?|options|returns|resources|prompts|variables|toolsets)\W*$`)
	parameters = regexp.MustCompile(`(?i)^(\*\*)?(parameters|arguments|inputs?)\W*$`)
	// toolEntry is a list item or a table's row that begins with a name in code or in bold.
	toolEntry = regexp.MustCompile("^(?:[-*+]|\\d+\\.|\\|)\\s*\\[?(?:\\*\\*`?|`)" + identifier + "[`*(]")
	// toolHeading wants code, or a name of several words, since a heading can be any word.
	toolHeading = regexp.MustCompile("^[^\\pL`]*(?:`" + identifier + "[`(]|([a-z][a-z0-9]*(?:[_-][a-z0-9]+|[A-Z][a-z]+){1,12})\\W*$)")
)

// documented returns the names that a Markdown README lists under a heading about tools.
func documented(readme string) (names []string) {
	seen := map[string]bool{}
	add := func(name string) {
		if !seen[name] && len(names) < maxTools {
			names, seen[name] = append(names, strings.Clone(name)), true
		}
	}
	// section is the level of the heading about tools. aside is set where entries are no tools, as below one tool's own heading.
	section, aside, fenced := 0, false, false
	for line := range strings.Lines(readme) {
		if line = strings.TrimRight(line, " \n"); strings.HasPrefix(strings.TrimSpace(line), "```") {
			fenced = !fenced
		}
		if fenced {
			continue
		}
		if h := heading.FindStringSubmatch(line); h != nil {
			level, title := len(h[1]), h[2]
			if level <= section {
				section = 0
			}
			aside = aboutOther.MatchString(title)
			if m := toolHeading.FindStringSubmatch(title); section > 0 && m != nil {
				add(m[1] + m[2])
				aside = true
			} else if section == 0 && level > 1 && aboutTools.MatchString(title) {
				section, aside = level, false
			}
		} else if m := toolEntry.FindStringSubmatch(line); m != nil && section > 0 && !aside {
			add(m[1])
		} else if parameters.MatchString(line) {
			aside = true
		}
	}
	return names
}

// IsFragment reports whether a number of tools is under half of those that a README lists.
func IsFragment(found int, documented []string) bool {
	return len(documented) >= minDocumented && 2*found < len(documented)
}
