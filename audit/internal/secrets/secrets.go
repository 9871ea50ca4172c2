// Package secrets finds the credentials that people write into commands, addresses and variables.
// It goes by names and shapes, so a bare argument that is a plain word cannot be told from any other.
package secrets

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/mcpassay/mcpassay/internal/subject/launch"
)

const minSecret = 6

const secretName = `(?i:[\w.-]*(?:token|secret|passw(?:or)?d|passphrase|pwd|key|credentials?|authorization|auth|cookie|signature|bearer|jwt|dsn)|(?:[\w.-]*[_.-])?(?:pass|pat|sig|pw))`

var (
	named = regexp.MustCompile(`^` + secretName + `$`)
	// The last group of each of these is a secret, unless it is a reference or a setting.
	places = []*regexp.Regexp{
		regexp.MustCompile(`://([^/\s@]+(?:@[^/\s@]+)*)@`),
		regexp.MustCompile(`(?i)\b(?:bearer|basic) +([^\s"']+)`),
		regexp.MustCompile(`(?:^|[^\w./@{-])` + secretName + `\\?["']?\s*[=:]\s*(?:\\?"([^"]*?)\\?"|'([^']*)')`),
		regexp.MustCompile(`(?:^|[^\w./@{-])` + secretName + `["']?\s*[=:]\s*(?i:(?:bearer|basic|token) +)?([^\s"'&;=][^\s"'&;]*)`),
		regexp.MustCompile(`\s--?` + secretName + ` +("[^"]*"|'[^']*'|[^\s"'-]\S*)`),
		regexp.MustCompile(`[?&](?i:k|t|s|code|session|sid)=([^\s"'&]+)`),
	}
	address = regexp.MustCompile(`(?i)\b(?:https?|wss?)://(?:\{[^{}\s]*\}|[^\s"'?#{}])+`)
	run     = regexp.MustCompile(`[\w+-]{8,}`)

	reference = regexp.MustCompile(`^(?:\$\{[\w:.-]*?(?::?-)?\}|\$\(.*\)|\$(?:env:)?[A-Za-z_]\w*|%\w+%|\{\{?[\w :.-]+\}\}?|<[^<>]+>|op://.*|YOUR_[A-Z_]+|\*+)$`)
	fallback  = regexp.MustCompile(`^\$\{\w+:?-(.+)\}$`)
	setting   = regexp.MustCompile(`^(?i:|true|false|yes|no|on|off|none|auto|oauth2?|basic|bearer|token|header|git|\d)$|^(?:[~.]{1,2}|[A-Za-z]:|\$\{?\w+\}?)?[/\\][\w./\\ ~-]*$`)
	// example matches what a README leaves for its reader to fill in.
	example = regexp.MustCompile(`(?i)your|example|placeholder|redacted|changeme|replace|xxx|\.\.\.|here$`)

	issued     = regexp.MustCompile(`^(?:sk|pk|rk|gh[pousr]|github_pat|glpat|xox[a-z]|npm|pypi|hf|ntn|sbp|lin_api|fc|tvly)[_-][\w-]{8,}$|^(?:AKIA|ASIA|AIza|eyJ)\w{12}`)
	uuid       = regexp.MustCompile(`(?i)[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}`)
	camelWords = regexp.MustCompile(`^(?:[._-]?(?:[A-Z]?[a-z]{2,14}|MCP|API|AI|v\d))+$`)
	telling    = regexp.MustCompile(`(?i)secret|passw|token|key`)
)

// isLiteral reports whether a value in a secret's place is the secret itself.
func isLiteral(value string) bool {
	value = strings.Trim(value, `"'`)
	if m := fallback.FindStringSubmatch(value); m != nil {
		value = m[1]
	}
	if _, password, has := strings.Cut(value, ":"); has && reference.MatchString(password) {
		return false
	}
	return !reference.MatchString(value) && !setting.MatchString(value)
}

// isToken reports whether a run of letters and digits looks random, or is of a kind that services issue.
func isToken(text string) bool {
	hasDigit := strings.ContainsFunc(text, unicode.IsDigit)
	if uuid.MatchString(text) || issued.MatchString(text) && text != strings.ToLower(text) || hasDigit && (issued.MatchString(text) || telling.MatchString(text) && !envName.MatchString(text)) {
		return true
	}
	return slices.ContainsFunc(strings.FieldsFunc(text, func(r rune) bool { return r == '_' || r == '-' }), func(part string) bool {
		turns := 0
		for i := 1; i < len(part); i++ {
			if unicode.IsDigit(rune(part[i])) != unicode.IsDigit(rune(part[i-1])) {
				turns++
			}
		}
		return len(part) >= 8 && turns >= 3 || len(part) >= 16 && !camelWords.MatchString(part) && (turns > 0 || len(part) >= 20)
	})
}

var envName = regexp.MustCompile(`^(?:[A-Z][A-Z0-9]*_)+[A-Z]+$|^--`)

// Text masks the secrets within one word, script or address. public are the names in it that are known to be none.
func Text(text string, public ...string) string {
	secret := make([]bool, len(text))
	mark := func(start, end int, is bool) {
		for i := start; i < end; i++ {
			secret[i] = is
		}
	}
	for _, at := range run.FindAllStringIndex(text, -1) {
		mark(at[0], at[1], isToken(text[at[0]:at[1]]))
	}
	for _, at := range address.FindAllStringIndex(text, -1) {
		for _, segment := range secretSegments(text[at[0]:at[1]]) {
			mark(at[0]+segment[0], at[0]+segment[1], true)
		}
	}
	for _, name := range public {
		if at := regexp.MustCompile(`(?i)(?:^|\W)(` + regexp.QuoteMeta(strings.ToValidUTF8(name, "")) + `)(?:$|[^\w-])`).FindStringSubmatchIndex(text); at != nil {
			mark(at[2], at[3], false)
		}
	}
	for _, place := range places {
		for _, at := range place.FindAllStringSubmatchIndex(text, -1) {
			for group := 2; group < len(at); group += 2 {
				if at[group] >= 0 && isLiteral(text[at[group]:at[group+1]]) {
					mark(at[group], at[group+1], true)
				}
			}
		}
	}
	var masked strings.Builder
	for i := range secret {
		if !secret[i] {
			masked.WriteByte(text[i])
		} else if i == 0 || !secret[i-1] {
			masked.WriteString(launch.Mask)
		}
	}
	return masked.String()
}

// secretSegments returns the places of the parts of a path that an audit would not print, but for names in mixed case and variables.
func secretSegments(url string) [][2]int {
	const beforePath = 3
	var found [][2]int
	segments, at := strings.Split(url, "/"), 0
	for i, segment := range segments {
		if i >= beforePath {
			before := map[bool]string{true: segments[i-1]}[i > beforePath]
			hidden := func(path string) bool { return strings.HasSuffix(launch.URL("https://host/"+path).Name, launch.Mask) }
			plain, _, _ := strings.Cut(segment, "@") // a repository's ref
			plain = strings.TrimSuffix(plain, ".git")
			announced := hidden(before + "/word")
			if hidden(before+"/"+plain) && !reference.MatchString(segment) && (announced || telling.MatchString(plain) || !camelWords.MatchString(plain)) {
				found = append(found, [2]int{at, at + len(plain)})
			}
		}
		at += len(segment) + 1
	}
	return found
}

// Words masks the secrets in a command.
func Words(words []string, public ...string) []string {
	masked := make([]string, len(words))
	for i, word := range words {
		masked[i] = Text(word, public...)
		if i > 0 && takesSecret(words[i-1]) && !strings.HasPrefix(word, "--") && isLiteral(withoutScheme(word)) {
			masked[i] = launch.Mask
		}
	}
	return masked
}

func takesSecret(flag string) bool {
	name := strings.TrimLeft(flag, "-")
	return name != flag && !strings.HasPrefix(name, "no-") && (named.MatchString(name) || name == "k")
}

func withoutScheme(value string) string {
	if scheme, rest, has := strings.Cut(value, " "); has && setting.MatchString(scheme) {
		return rest
	}
	return value
}

// Holds reports whether a variable or a header is set to a secret itself, and not to a reference or an example.
func Holds(name, value string) bool {
	value = withoutScheme(strings.TrimSpace(value))
	if len(value) < minSecret || example.MatchString(value) || !isLiteral(value) {
		return false
	}
	return named.MatchString(name) || issued.MatchString(value) && isToken(value) || places[0].MatchString(value) && Text(value) != value
}

// InWords reports whether a command or an address gives a secret away by a name or as a password. A shape alone is too weak a sign to tell anyone so.
func InWords(words ...string) bool {
	for i, word := range words {
		if i > 0 && takesSecret(words[i-1]) && !strings.HasPrefix(word, "-") && Holds("key", word) {
			return true
		}
		for _, place := range places {
			for _, m := range place.FindAllStringSubmatch(word, -1) {
				if Holds("key", strings.Join(m[1:], "")) {
					return true
				}
			}
		}
	}
	return false
}
