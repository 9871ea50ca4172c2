package secrets

import (
	"regexp"
	"slices"
	"strings"

	"github.com/mcpassay/mcpassay/internal/subject/launch"
)

// Some options nearly always carry a credential, whatever it is called or looks like. Their values are masked,
// but that is too weak a sign to tell anyone that they wrote down a secret. A masked value matches any other,
// so only the forms that can mean nothing else are taken: -H also names hosts, and -p ports, projects and packages.

// headerName has a group, which is the name.
const headerName = `([A-Za-z][\w.-]*)`

var (
	// Each of these matches the words up to a header's value, which is the rest of the last one. Line ends part the words.
	headerForms = []*regexp.Regexp{
		regexp.MustCompile(`^--headers?[\n=]` + headerName + ` *[:=] *`),
		regexp.MustCompile(`^-H[\n=]?` + headerName + `: +`),
		regexp.MustCompile(`^-H[\n=]?([Xx]-[\w.-]+)[:=] *`),
		regexp.MustCompile(`^(?:--headers?|-H)\n([Xx]-[\w.-]+|` + secretName + `)\n`),
	}
	// quotedHeader matches a header in a script, where only quotes show the end of its value.
	quotedHeader = regexp.MustCompile(`\s(?:--headers?|-H)[\s=]+(?:"` + headerName + `: *([^"]*)"|'` + headerName + `: *([^']*)')`)
	// plainHeader matches the names of headers that choose or describe.
	plainHeader = regexp.MustCompile(`(?i)^accept|^connection$|(?:^|[_-])(?:type|encoding|agent|version|host|origin|referer|url|region|locale|language|timezone|format|timeout|mode|env|environment` +
		`|control|level|slug|features?|servers?|tools?|toolsets?|read-?only|scopes?|(?:user)?name|email|source` +
		`|(?:user|client|app|tenant|team|project|workspace|org|organization|account)(?:[_-]?id)?|namespace|database|warning)$`)

	// userThenPassword matches the words before a password. The letters' case agrees, since Docker's -P takes no value.
	userThenPassword = regexp.MustCompile(`(?:^|\n)(?:(?:-u\n|--user(?:name)?[\n=])[A-Za-z_][\w-]*\n-p|-U\n[A-Za-z_][\w-]*\n-P)$`)
	// port matches what else -p gives after a user: a port or a container's mapping of ports.
	port = regexp.MustCompile(`^\d{1,5}(?:-\d{1,5})?(?:/(?:tcp|udp))?$|(?::|target=)\d{1,5}(?:-\d{1,5})?(?:/(?:tcp|udp))?(?:,|$)`)
	// expands matches a value that is filled in, at least in part, when the server starts.
	expands = regexp.MustCompile("\\$[{(]|\\$[A-Z_]{2}|%\\w+%|\\{\\{|`")
)

func isWrittenOut(value string) bool { return isLiteral(value) && !expands.MatchString(value) }

// headerSecret returns where a header's credential starts in its value, after any scheme, if it holds one.
func headerSecret(name, value string) (start int, found bool) {
	return len(scheme.FindString(value)), !plainHeader.MatchString(name) && !harmless.MatchString(name) && isWrittenOut(value)
}

// maskOptions masks the values of headers, and that of -p straight after a user's name.
func maskOptions(words []string) []string {
	masked := slices.Clone(words)
	for i, word := range words {
		if strings.HasPrefix(word, "-") && !strings.HasPrefix(word, "--header") && !strings.HasPrefix(word, "-H") {
			continue
		}
		if userThenPassword.MatchString(strings.Join(words[max(0, i-3):i], "\n")) && !port.MatchString(word) && isWrittenOut(word) {
			masked[i] = launch.Mask
		}
		// A header is one word, two, or three: --header=NAME:VALUE, --header NAME:VALUE, --headers NAME VALUE.
		for first := max(0, i-2); first <= i; first++ {
			text := strings.Join(words[first:i+1], "\n")
			for _, form := range headerForms {
				if m, at := form.FindStringSubmatch(text), len(text)-len(word); m != nil && len(m[0]) >= at {
					if start, found := headerSecret(m[1], text[len(m[0]):]); found {
						masked[i] = text[at:len(m[0])+start] + launch.Mask
					}
				}
			}
		}
	}
	return masked
}

// headerValues returns the places of the headers' credentials within a script.
func headerValues(script string) [][2]int {
	var places [][2]int
	for _, at := range quotedHeader.FindAllStringSubmatchIndex(script, -1) {
		if at[2] < 0 {
			at = at[4:]
		}
		if start, found := headerSecret(script[at[2]:at[3]], script[at[4]:at[5]]); found {
			places = append(places, [2]int{at[4] + start, at[5]})
		}
	}
	return places
}
