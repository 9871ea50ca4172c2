package launch

import "strings"

// Typed returns the identity of what a person types or pastes, as one text or as a shell's words.
func Typed(words ...string) Identity {
	if len(words) == 1 && webScheme.MatchString(strings.TrimSpace(words[0])) {
		return URL(words[0])
	}
	return Command(words, nil)
}
