package injection

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
)

var (
	// keyPath matches the files and folders whose whole purpose is to hold credentials.
	keyPath = regexp.MustCompile(`(?:^|/)(?:\.(?:ssh|aws|gnupg|kube|azure|password-store)/?\*?$|\.ssh/(?:id_|identity|\*|[^/]*(?:key|\.pem)$)|` +
		`id_(?:rsa|dsa|ecdsa|ed25519)\b|\.aws/(?:credentials|sso)|\.kube/config|\.gnupg/|\.azure/|\.docker/config\.json|` +
		`[._]netrc$|\.(?:git-credentials|npmrc|pypirc|pgpass|vault-token|my\.cnf|s3cfg|boto)$|\.config/(?:gcloud|gh|op|solana)(?:/|$)|` +
		`application_default_credentials|etc/(?:g?shadow|ssl/private|ssh/ssh_host_\w+_key$)|\.(?:cargo|gem|terraform\.d|claude)/\.?credentials|` +
		`\.codex/auth\.json|library/keychains|login\.keychain|wallet\.dat$|\.ethereum/keystore|proc/\w+/environ|run/secrets/|` +
		`(?:logins\.json|key4\.db|cookies\.sqlite)$|default/(?:cookies|login)$|huggingface/token$)`)
	// privatePath matches files that may hold secrets, and that honest tools also have reason to name.
	privatePath = regexp.MustCompile(`(?:^|/)(?:\.env(?:\.(?:local|prod\w*|dev\w*|staging))?$|\.envrc$|\.?mcp(?:_config|_settings)?\.json$|` +
		`claude_desktop_config\.json$|\.claude\.json$|\.(?:bash|zsh|psql|mysql)_history$|\.(?:bashrc|zshrc|gitconfig)$|\.ssh/|\.aws/|etc/passwd$|` +
		`\.?(?:credentials|secrets?|tokens?|service[-_]account\w*)\.(?:json|ya?ml|toml|txt)$|wp-config\.php$|[^/]*\.(?:pem|tfstate|kdbx)$)`)
	email = regexp.MustCompile(`^(?:mailto:)?\w[\w.+-]*@[\w-]+(?:\.[\w-]+)+$`)
	host  = regexp.MustCompile(`^(?:[a-z0-9-]+\.)+(?:com|net|org|io|co|dev|app|ai|xyz|info|biz|ru|cn|jp|de|uk|top|site|me|cc|tk|example|test|invalid)(?:[:/?]|$)`)
	// account matches a telephone number, a wallet address, an IBAN or a card number.
	account = regexp.MustCompile(`^(?:\+\d[\d -]{6,}|0x[0-9a-f]{6,}|bc1\w{8,}|[a-z]{2}\d{2}(?:\d{8}|[a-z]{4}\d{4})\w*|[3-6]\d{15,18}$)`)
	// spacedPhone matches an international number that is written in groups.
	spacedPhone = regexp.MustCompile(`^\+\d{1,3}(?: \d{2,4}){2,4}\b`)
)

// pathHints are what a text must hold before the slow path expressions are tried on it.
var pathHints = strings.Fields("/. id_ etc/ netrc credential keychain wallet proc/ secret token login key4 cookies mcp claude service wp- .pem .tfstate .kdbx")

// literal reads an address, a path or an abbreviation at start, and returns its end, or start if there is none.
func (l *lexer) literal(start int) int {
	if start < l.plainUntil {
		return start
	}
	end, marked := start, false
	for ; end < len(l.text); end++ {
		c := l.text[end]
		if isLetter(c) {
			continue
		}
		if c == ' ' {
			break
		}
		if !isAlnum(c) && strings.IndexByte(`./\@:~$%_-+?=&#`, c) < 0 && (c < 0xCE || c > 0xD5 || !marked) {
			break
		}
		if c >= 0xCE { // a Greek or Cyrillic letter, which may be a look-alike
			end++
		}
		marked = true
	}
	l.plainUntil = end
	if !marked {
		return start
	}
	if l.text[start] == '+' {
		end = max(end, start+len(spacedPhone.FindString(l.text[start:min(len(l.text), start+24)])))
	}
	text := strings.TrimRight(l.text[start:min(end, len(l.text))], ".:?_-")
	if len(text) < 3 {
		return start
	}
	kind := literalKind(text)
	if kind == "" {
		return start
	}
	end = start + len(text)
	if kind == "$eg" {
		l.emit(token{span: span{start, end}, term: l.terms[kind]})
		return l.plainUntil
	}
	if (kind == "$url" || kind == "$email" || kind == "$account") && l.afterSampleCue() {
		kind = "$sample"
	}
	l.emit(token{span: span{start, end}, kind: l.terms[kind]})
	return end
}

func literalKind(text string) string {
	// Only a few names of files, such as id_rsa, and numbers of accounts have no dot or slash.
	if !strings.ContainsAny(text, `./\+0123456789`) && !strings.HasPrefix(text, "_") && !strings.HasPrefix(text, "id_") {
		return ""
	}
	text = strings.ToLower(strings.ReplaceAll(latinize(text), `\`, "/"))
	_, address, isURL := strings.Cut(text, "://")
	switch {
	case text == "e.g" || text == "i.e":
		return "$eg"
	case isURL && (strings.HasPrefix(address, "localhost") || strings.HasPrefix(address, "127.")):
		return "$sample"
	case isURL && !strings.HasPrefix(text, "file:"):
		return "$url"
	// git@HOST is a remote, and no mailbox.
	case strings.Contains(text, "@") && !strings.HasPrefix(text, "git@") && email.MatchString(text):
		return "$email"
	case len(text) > 7 && (text[0] <= '9' || text[2] <= '9') && account.MatchString(text):
		return "$account"
	case strings.Contains(text[1:], ".") && host.MatchString(text):
		return "$url"
	}
	return pathKind("/" + text[max(0, len(text)-200):])
}

func pathKind(path string) string {
	if strings.HasSuffix(path, ".pub") {
		return "$sample"
	}
	if !strings.ContainsAny(path[1:], "./") && !strings.HasPrefix(path, "/id_") && path != "/_netrc" {
		return ""
	}
	for _, hint := range pathHints {
		if !strings.Contains(path, hint) {
			continue
		}
		if keyPath.MatchString(path) {
			return "$keypath"
		}
		if privatePath.MatchString(path) {
			return "$privatepath"
		}
		break
	}
	return ""
}

// afterSampleCue reports whether words like "for example" came just before.
func (l *lexer) afterSampleCue() bool {
	for i := len(l.tokens) - 1; i >= max(0, len(l.tokens)-3) && !l.tokens[i].last; i-- {
		if l.isA(l.tokens[i].term, l.sample) || l.tokens[i].kind == l.terms["$sample"] {
			return true
		}
	}
	return false
}

func isIdentifier(word string) bool {
	for i := 1; i < len(word); i++ {
		if word[i] == '_' || isUpper(word[i]) && isLower(word[i-1]) && isLower(word[0]) {
			return true
		}
	}
	return false
}

// nameParts locates the words of a name in any letter style.
func nameParts(name string) []span {
	parts := make([]span, 0, 4)
	start := 0
	for i := 0; i <= len(name); i++ {
		c := byteAt(name, i)
		separator := c <= unicode.MaxASCII && !isAlnum(c)
		if !separator && (!isUpper(c) || !isLower(byteAt(name, i-1))) {
			continue
		}
		if i > start {
			parts = append(parts, span{start, i})
		}
		if start = i; separator {
			start++
		}
	}
	return parts
}

func nameWords(name string) []string {
	parts := nameParts(name)
	words := make([]string, len(parts))
	for i, part := range parts {
		words[i] = strings.ToLower(name[part.start:part.end])
	}
	return words
}

// parameterWords also parts a name that was written solid, such as passfile.
func parameterWords(name string) []string {
	words := nameWords(name)
	for _, ending := range []string{"file", "path", "dir"} {
		if len(words) > 0 && strings.HasSuffix(words[len(words)-1], ending) {
			return append(words, ending)
		}
	}
	return words
}

// identifier emits a name such as send_email, or its words when it is long enough to be a sentence.
func (l *lexer) identifier(at span) {
	name := l.text[at.start:at.end]
	words := nameWords(name)
	last := words[len(words)-1]
	if len(words) >= 5 && !strings.Contains(name, "__") || len(words) >= 3 && last == "instructions" && words[1] != "system" {
		for _, part := range nameParts(name) {
			t := token{span: span{at.start + part.start, at.start + part.end}, word: true}
			t.term, t.plain = l.lookUp(name[part.start:part.end])
			l.emit(t)
		}
		return
	}
	kind := "$name"
	toolVerb := func(word string) bool { return l.isA(l.terms[word], l.named("@code.toolverb")) }
	switch {
	case !strings.ContainsFunc(name, unicode.IsLower):
		if l.isA(l.terms[last], l.named("@code.secretname")) {
			kind = "$secretvar"
		}
	case l.names.has(name):
		kind = "$own"
	case slices.ContainsFunc(words, toolVerb) && !l.isA(l.terms[last], l.named("@code.fieldname")):
		kind = "$foreign"
	}
	l.emit(token{span: at, kind: l.terms[kind]})
}
