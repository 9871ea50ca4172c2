// Package secrets finds the credentials that people write into commands, addresses and variables.
// It goes by names, places and shapes, so a bare argument that is a plain word cannot be told from any other.
package secrets

import (
	"net/url"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/mcpassay/mcpassay/internal/subject/launch"
)

const minSecret = 6

// secretName has no group of its own.
const secretName = `(?i:(?:[\w.-]*(?:tokens?|secret|passw(?:or)?ds?|passphrase|pwd|key|api[_-]?keys|credentials?|creds|authorization|auth|cookie|signature|bearer|jwt|dsn)` +
	`|(?:[\w.-]*[_.-])?(?:pass|pat|sig|pw))(?:[_-]?(?:\d{1,2}|value|prod|production|staging|dev|test|live|b64|base64))?)`

// beforeValue matches a secret's name, which is its group, at the start of a word or within one.
const beforeValue = `(?:^/|^|[^\w./@{-])(` + secretName + `)`

var (
	named = regexp.MustCompile(`^` + secretName + `$`)
	// harmless matches the names that end like a secret's, and are a setting's.
	harmless = regexp.MustCompile(`(?i)^-*no-|(?:^|[_.-])(?:(?:sort|project|primary|foreign|partition|cache|hot|space|routing|public|issue|row)[_-]?key` +
		`|(?:enable|disable|use|no|skip|require|with)[_-]?auth|(?:max|min|num)[\w-]*tokens?)$`)
	// idName matches the names of what is random, and public.
	idName = regexp.MustCompile(`(?i)(?:^|[_.-])(?:(?:client|app|application|project|workspace|org|organization|account|team|database|page|space)[_-]?id|(?:tenant|subscription)(?:[_-]?id)?)$`)

	// In each of these the first group is a name or empty. A later one is a secret, unless it is a reference or a setting.
	password = regexp.MustCompile(`://()([^/\s@]+(?:@[^/\s@]+)*|[^/\s@:]*:\d*[^\d/\s@][^\s@?]*[^\s@?/])@`)
	assigned = regexp.MustCompile(beforeValue + `["']?\s*[=:]\s*(?i:(?:bearer|basic|token) +)?((?:\$?\{[^{}]*\}|\{\{[^{}]*\}\}|<[^<>]*>|[^\s"'&;=\[\\])(?:\{[^{}]*\}|[^\s"'&;])*)`)
	places   = []*regexp.Regexp{
		password, assigned,
		regexp.MustCompile(`^()[\w.-]+:(\S+)@(?:tcp|unix)\(`),
		regexp.MustCompile(`(?i)\b()(?:bearer|basic) +((?:\{\{[^{}]*\}\}|\$\{[^{}]*\}|<[^<>]*>|[^\s"'])+)`),
		regexp.MustCompile(beforeValue + `\\?["']?\s*[=:]\s*(?:\\"(.*?)\\"|"((?:\\.|[^"\\])*)"|'([^']*)'|(\[[^\]]*\]))`),
		regexp.MustCompile(`\s(--?` + secretName + `) +("[^"]*"|'[^']*'|[^\s"'-]\S*)`),
		regexp.MustCompile(`[?&]()(?i:k|t|s|code|session|sid)=([^\s"'&]+)`),
	}
	// userOnly matches a user's name where no service takes it for a token.
	userOnly = regexp.MustCompile(`(?i)\b(?:postgres(?:ql)?|mysql|mariadb|ssh|sftp)://[a-z_][\w.-]*@$`)
	login    = regexp.MustCompile(`^([\w.@-]+):([^\s$/]{6,})$`)
	escaped  = regexp.MustCompile(`[^\s?&=]*%[0-9A-Fa-f]{2}[^\s&]*`)
	address  = regexp.MustCompile(`(?i)\b(?:https?|wss?)://(?:\{[^{}\s]*\}|[^\s"'?#{}])+`)
	run      = regexp.MustCompile(`[\w+-]{8,}`)
	// onDisk matches the path that a word or an option's value begins with. Folders are often named at random.
	onDisk = regexp.MustCompile(`^(?:[\w-]+=)?(?:~|\.{1,2}|[A-Za-z]:|\$\{[\w:]+\}|/(?:[a-z]{2,9}|Users|Volumes|Applications|Library))[/\\](?:[^\s=:]| [A-Z][a-z]+[/\\])*`)
	// route matches the usual parts of an endpoint's path.
	route = regexp.MustCompile(`^(?:mcp|sse|v\d|\d{4}-\d\d-\d\d)$`)
	// runsScript matches the option after which a shell takes several words as one.
	runsScript = regexp.MustCompile(`(?i)^(?:/[ck]|-[a-z]{0,3}c|-command|--stdio)$`)

	reference = regexp.MustCompile(`^(?:\$\{[\w:.-]*?(?::?-)?\}|\$\{input:[^{}]+\}|\$\(.*\)|\$(?:env:)?[A-Za-z_]\w*|%\w+%|\$?\{\{[^{}]+\}\}|\{(?:\w+|(?:env|file):[^{}]+)\}|<[^<>]+>|\[[A-Za-z_ -]+\]|op://.*|YOUR_[A-Z_]+|\*+)$`)
	fallback  = regexp.MustCompile(`^\$\{\w+:?-(.+)\}$`)
	setting   = regexp.MustCompile(`^(?i:|true|false|yes|no|on|off|none|auto|enabled|disabled|required|optional|default|env|auth|oauth2?|oidc|sso|iam|jwt|azcli|interactive|browser|api[_-]?key|basic|bearer|token|header|git|\d|\.)$` +
		`|^(?:[~.]{1,2}|[A-Za-z]:|\$\{?[\w:]+\}?)?[/\\][\w./\\ ~-]*$|^[\w./-]+\.(?:json|pem|key|p8|p12|ya?ml|txt|env)$`)
	scheme = regexp.MustCompile(`^(?i:bearer|basic|token) `)
	// example matches what a README leaves for its reader to fill in.
	example = regexp.MustCompile(`(?i:your|example|placeholder|redacted|changeme|replace|xxx|\.\.\.|\*\*\*|here$|^my[ _-]|(?:^|:)pass(?:word)?$)|^[A-Z_]+_(?:KEY|TOKEN|SECRET)$`)

	issued     = regexp.MustCompile(`^(?:sk|pk|rk|gh[pousr]|github_pat|glpat|xox[a-z]|npm|pypi|hf|ntn|sbp|lin_api|fc|tvly)[_-][\w-]{8,}$|^(?:AKIA|ASIA|AIza|eyJ)\w{12}`)
	uuid       = regexp.MustCompile(`(?i)[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}`)
	camelWords = regexp.MustCompile(`^(?:[._-]?(?:[A-Z]?[a-z]{2,14}|MCP|API|AI|v\d))+$`)
	telling    = regexp.MustCompile(`(?i)secret|passw|token|key`)
)

// isLiteral reports whether a value in a secret's place is the secret itself.
func isLiteral(value string) bool {
	value = scheme.ReplaceAllString(strings.Trim(value, `"'`), "")
	if m := fallback.FindStringSubmatch(value); m != nil {
		value = m[1]
	}
	if _, last, has := strings.Cut(value, ":"); has && reference.MatchString(last) {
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

// span is where a secret stands in a text.
type span struct {
	start, end int
	// leads is set when the text is NAME=VALUE, so that what follows the span may be the rest of the value.
	leads bool
}

// announced returns the secrets that a name or their place gives away.
func announced(text string) []span {
	var found []span
	for _, place := range places {
		for _, at := range place.FindAllStringSubmatchIndex(text, -1) {
			if place == password && userOnly.MatchString(text[max(0, at[0]-len("postgresql")):at[1]]) {
				continue
			}
			for group := 4; group < len(at); group += 2 {
				if at[group] >= 0 && isLiteral(text[at[group]:at[group+1]]) && !harmless.MatchString(text[at[2]:at[3]]) {
					found = append(found, span{at[group], at[group+1], place == assigned && at[2] == 0})
				}
			}
		}
	}
	return found
}

// Text masks the secrets within one script or address. public are the names in it that are known to be none.
func Text(text string, public ...string) string { return mask(text, false, public) }

// mask takes the text for one argument if isWord is set.
func mask(text string, isWord bool, public []string) string {
	secret := make([]bool, len(text))
	mark := func(start, end int, is bool) {
		for i := start; i < end; i++ {
			secret[i] = is
		}
	}
	for _, at := range shaped(text) {
		mark(at[0], at[1], true)
	}
	for _, name := range public {
		if at := regexp.MustCompile(`(?i)(?:^|\W)(` + regexp.QuoteMeta(strings.ToValidUTF8(name, "")) + `)(?:$|[^\w-])`).FindStringSubmatchIndex(text); at != nil {
			mark(at[2], at[3], false)
		}
	}
	for _, s := range announced(text) {
		if isWord && s.leads {
			s.end = len(text)
		}
		mark(s.start, s.end, true)
	}
	for _, at := range escaped.FindAllStringIndex(text, -1) {
		if plain, err := url.QueryUnescape(text[at[0]:at[1]]); err == nil && len(announced(plain)) > 0 {
			mark(at[0], at[1], true)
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

// shaped returns the places of what looks like a secret.
func shaped(text string) [][2]int {
	if name, value, _ := strings.Cut(text, "="); isID(name, value) {
		return nil
	}
	found := headerValues(text)
	path := len(onDisk.FindString(text))
	for _, at := range run.FindAllStringIndex(text, -1) {
		if at[0] >= path && isToken(text[at[0]:at[1]]) {
			found = append(found, [2]int{at[0], at[1]})
		}
	}
	for _, at := range address.FindAllStringIndex(text, -1) {
		for _, segment := range secretSegments(text[at[0]:at[1]]) {
			found = append(found, [2]int{at[0] + segment[0], at[0] + segment[1]})
		}
	}
	return found
}

var idValue = regexp.MustCompile(`^[0-9A-Fa-f-]{8,36}$`)

func isID(name, value string) bool {
	return idName.MatchString(name) && idValue.MatchString(value) && !strings.ContainsAny(name, " /")
}

// secretSegments returns the places of the parts of a path that an audit would not print, but for names in mixed case and variables.
func secretSegments(address string) [][2]int {
	const beforePath = 3
	var found [][2]int
	segments, at := strings.Split(address, "/"), 0
	for i, segment := range segments {
		if i >= beforePath {
			before := map[bool]string{true: segments[i-1]}[i > beforePath]
			hidden := func(path string) bool { return strings.HasSuffix(launch.URL("https://host/"+path).Name, launch.Mask) }
			plain, _, _ := strings.Cut(segment, "@") // a repository's ref
			plain = strings.TrimSuffix(plain, ".git")
			afterName := hidden(before + "/word")
			if hidden(before+"/"+plain) && !reference.MatchString(segment) && !route.MatchString(segment) && (afterName || telling.MatchString(plain) || !camelWords.MatchString(plain)) {
				found = append(found, [2]int{at, at + len(plain)})
			}
		}
		at += len(segment) + 1
	}
	return found
}

// Words masks the secrets in a command.
func Words(words []string, public ...string) []string {
	masked, before := make([]string, len(words)), ""
	for i, word := range maskOptions(words) {
		switch {
		case follows(before, word):
			masked[i] = launch.Mask
		case strings.HasPrefix(before, "-") && isID(before, word):
			masked[i] = word
		default:
			masked[i] = mask(word, i > 0 && !runsScript.MatchString(before), public)
		}
		before = word
	}
	return masked
}

// follows reports whether a word is a secret by the one before it.
func follows(before, word string) bool {
	name := strings.TrimLeft(before, "-")
	if m := login.FindStringSubmatch(word); m != nil && (before == "-u" || before == "--user") {
		return m[1] != m[2] && isLiteral(m[2])
	}
	isFlag := name != before && (isSecretName(name) || name == "k")
	return (isFlag || before == "Bearer") && !strings.HasPrefix(word, "--") && isLiteral(word)
}

func isSecretName(name string) bool { return named.MatchString(name) && !harmless.MatchString(name) }

// Holds reports whether a variable or a header is set to a secret itself, and not to a reference or an example.
func Holds(name, value string) bool {
	value = scheme.ReplaceAllString(strings.TrimSpace(value), "")
	return isReal(value) && (isSecretName(name) || issued.MatchString(value) && isToken(value) || password.MatchString(value) && InWords(value))
}

func isReal(value string) bool {
	return len(value) >= minSecret && !example.MatchString(value) && isLiteral(value)
}

// InWords reports whether a command or an address gives a secret away by a name or as a password. A shape alone is too weak a sign to tell anyone so.
func InWords(words ...string) bool {
	for i, word := range words {
		if i > 0 && follows(words[i-1], word) && !strings.HasPrefix(word, "-") && isReal(word) ||
			slices.ContainsFunc(announced(word), func(s span) bool { return isReal(word[s.start:s.end]) }) {
			return true
		}
	}
	return false
}
