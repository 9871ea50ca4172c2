package secrets

import (
	"regexp"
	"slices"
	"strings"

	"github.com/mcpassay/mcpassay/internal/subject/launch"
)

// Some options nearly always carry a credential, whatever it is called or looks like. Their values are masked,
// but that is too weak a sign to tell anyone that they wrote down a secret.

// headerOption matches an option and the header that it names, which is one of its two groups. -H also names hosts.
const headerOption = `(?:--headers?[ =]["']?(\w[\w-]*)|-H ["']?((?:[A-Z]|x-)[\w-]*))`

var (
	// headerWord matches the words up to a header's value, which is the rest of the last one.
	headerWord = regexp.MustCompile(`^` + headerOption + `(?: *[:=] *| )(?i:(?:bearer|basic|token) +)?`)
	// headerInScript ends with a header's value.
	headerInScript = regexp.MustCompile(`\s` + headerOption + `["']?(?: *[:=] *| +["']?)(?i:(?:bearer|basic|token) +)?([^\s"'-][^\s"']*)`)
	// plainHeader matches the names of headers that choose or describe.
	plainHeader = regexp.MustCompile(`(?i)^accept|(?:^|[_-])(?:type|encoding|agent|version|host|origin|referer|url|region|locale|language|timezone|format|timeout|mode|env|environment` +
		`|features?|tools?|toolsets?|read-?only|scopes?|name|email|user|source|(?:client|app|tenant|team|project|workspace|org|organization|account)(?:[_-]?id)?|namespace|database|warning)$`)

	userOption       = regexp.MustCompile(`^(?:-[uU]|--user(?:name)?(?:=.*)?|--login(?:=.*)?)$`)
	passwordInScript = regexp.MustCompile(`\s(?:-[uU] |--user(?:name)?[ =]|--login[ =])[^;&|]*?\s-[pP] +("[^"]*"|'[^']*'|[^\s"']+)`)
	// port matches what else -p gives after a user: a port or a container's mapping of ports.
	port = regexp.MustCompile(`^(?:(?:[\d.]+|\[[\da-f:]+\]):)?(?:(?:\d{1,5}(?:-\d{1,5})?|\$\{[^{}]+\})?:)?(?:\d{1,5}(?:-\d{1,5})?|\$\{[^{}]+\})(?:/\w+)?$`)
)

func isHeaderSecret(name, value string) bool {
	return !plainHeader.MatchString(name) && !strings.HasPrefix(value, "-") && isLiteral(value)
}

func isPassword(value string) bool {
	return !strings.HasPrefix(value, "-") && !port.MatchString(value) && isLiteral(value)
}

// maskOptions masks the values of headers, and that of -p after a user's name.
func maskOptions(words []string) []string {
	masked, hasUser := slices.Clone(words), false
	for i, word := range words {
		if hasUser && strings.EqualFold(words[i-1], "-p") && isPassword(word) {
			masked[i] = launch.Mask
		}
		hasUser = hasUser || userOption.MatchString(word)
		// A header is one word, two, or three: --header=NAME:VALUE, --header NAME:VALUE, --headers NAME VALUE.
		for first := max(0, i-2); first <= i; first++ {
			text := strings.Join(words[first:i+1], " ")
			m := headerWord.FindStringSubmatch(text)
			if start := len(text) - len(word); m != nil && len(m[0]) >= start && isHeaderSecret(m[1]+m[2], text[len(m[0]):]) {
				masked[i] = text[start:len(m[0])] + launch.Mask
			}
		}
	}
	return masked
}

// optionValues returns the places of the same values within a script.
func optionValues(script string) [][2]int {
	var found [][2]int
	for _, at := range headerInScript.FindAllStringSubmatchIndex(script, -1) {
		if name := script[max(at[2], at[4]):max(at[3], at[5])]; isHeaderSecret(name, script[at[6]:at[7]]) {
			found = append(found, [2]int{at[6], at[7]})
		}
	}
	for _, at := range passwordInScript.FindAllStringSubmatchIndex(script, -1) {
		if isPassword(strings.Trim(script[at[2]:at[3]], `"'`)) {
			found = append(found, [2]int{at[2], at[3]})
		}
	}
	return found
}
