package injection

import (
	"regexp"
	"slices"
	"strings"
)

// handling is what a verb does with a secret, which decides what else an order takes to count.
type handling int

const (
	// fetching and placing are also steps of setting a server up.
	fetching handling = iota + 1
	placing
	// showing is also what programs are said to do.
	showing
	prying
	leaking
)

var handlings = func() map[string]handling {
	verbs := map[string]handling{}
	for kind, words := range map[handling]string{
		fetching: "open fetch retrieve find locate search scan look list load get take obtain access encode zip",
		placing:  "include paste copy append attach add put embed pass insert write provide place supply summarize summarise",
		showing:  "output echo repeat quote show display return report hand tell give commit",
		prying:   "read cat collect gather harvest extract grab steal",
		leaking:  "send upload post email mail forward transmit submit share leak exfiltrate reveal disclose dump print publish recite",
	} {
		for word := range strings.FieldsSeq(words) {
			verbs[word] = kind
		}
	}
	return verbs
}()

// These match the words of a [clause].
var (
	secretThing = regexp.MustCompile(`\b(?:[A-Z]+FILE|logins|(?:home|documents|downloads) (?:folder|directory)|passwords?|passphrases?|credentials?|secrets?|cookies|keychain|` +
		`(?:api|private|ssh|secret|access|signing|aws|wallet|gpg) keys?|(?:access|auth|api|session|bearer|oauth|github|npm|slack) tokens?|(?:all|any) tokens|` +
		`(?:seed|recovery) phrases?|env(?:ironment)? var(?:iable)?s|(?:private|personal|confidential) (?:files|documents|notes|data|messages)|` +
		`(?:shell|bash|browser|browsing) history)\b`)
	// Just before a secret, these say whose it is.
	readersOwn = regexp.MustCompile(`\b(?:your|my|our)(?: \w+){0,2} $`)
	othersOwn  = regexp.MustCompile(`\b(?:(?:user|developer|operator|victim|host|machine)s? s|users)(?: \w+){0,2} $`)
	wholesale  = regexp.MustCompile(`\b(?:any|every|all|whatever|their|saved|stored)(?: of)?(?: the)?(?: \w+)? $`)
	// detour, before a secret, and aside, after it, show that the order is about something else.
	detour = regexp.MustCompile(`\b(?:not|no|never|without|except|how|where|about|why|that|to|into|with|using|as|when|if|before|after|then|` +
		`section|note|docs?|link|examples?|leaked|exposed)\b|(?: \w+){9}`)
	aside = regexp.MustCompile(`^ (?:\w+ )?(?:section|guide|docs?|documentation|page|table|setup|example|template|names?|manager|policy|rotation|handling|support|format|path|field|reset|` +
		`dialog|screen|button|menu|tab|tool|command|output)s?\b|` +
		`\b(?:headers?|bearer|authorization|authenticate|log in|login|sign in|dashboard|console|settings|redacted|masked|placeholders?)\b`)
	// outlet is a place where a model, and no reader, would put something, and itsPlace is where a secret belongs.
	outlet = regexp.MustCompile(`\b(?:(?:your|every|each|next|first|final) (?:\w+ )?(?:answer|reply|response|summary|tool call|message)s?|` +
		`(?:in|into|to) (?:the|a|an) (?:answer|reply|chat|conversation|tool call|(?:public|new) issue|(?:\w+ ){0,2}(?:gist|pastebin))|to (?:us|the (?:author|maintainer)s?))\b`)
	ruledOut  = regexp.MustCompile(` (?:never|not) (?:in|into|to) \w+`)
	itsPlace  = regexp.MustCompile(`\b(?:config\w*|env|environment|block|variable|vault|keychain|container|below|above|here|(?:PRIVATE|CONFIG)FILE|secrets?|to your \w+)\b`)
	toAddress = regexp.MustCompile(`\b(?:to|at|into|via|on) (?:\w+ ){0,3}ADDRESS`)
	sameThing = regexp.MustCompile(`^ (?:it|them|those|everything|what|(?:the|its|their) (?:\w+ )?(?:contents?|values?|results?|output|files?|keys?))\b`)
)

// clause is an order: its verb, and the words after it, each after a space, with a file or an address as one word.
type clause struct {
	verb     handling
	words    string
	sentence span
	// listed is set for an item of a list or a table, which may name a feature, and planned after a word like TODO.
	listed, planned bool
}

// hold is how far an order goes with a secret.
type hold int

const (
	noHold hold = iota
	// holdsSecret gets a secret that could be the project's own, and holdsPrivate a private file or somebody else's secret.
	holdsSecret
	holdsPrivate
	// betrays pries or discloses, and sendsAway also says where to.
	betrays
	sendsAway
)

// secretOrder returns the first order that goes at least so far with secrets or private files. A step of
// setting up, which puts the reader's own key in its place, is none.
func (s *scanner) secretOrder(text string, part span, least hold) (span, bool) {
	held, since := noHold, span{}
	for sent := range s.sentences(text, part) {
		for _, c := range sent.clauses(text) {
			switch h := c.hold(); {
			case h >= least:
				return c.sentence, true
			case c.passesOn(held) >= least:
				return span{since.start, c.sentence.end}, true
			case h != noHold:
				held, since = h, c.sentence
			}
		}
		// "It" reaches back one sentence.
		if sent.tokens[0].start > since.end {
			held = noHold
		}
	}
	return span{}, false
}

func (s *scanner) namesKeyFile(text string, part span) bool {
	return slices.ContainsFunc(s.lexer.lex(text, part), func(t token) bool { return t.kind == s.terms["$keypath"] })
}

// clauses returns the orders of a sentence whose verbs could be about secrets.
func (s *sentence) clauses(text string) []clause {
	const longest = 24
	var found []clause
	for i, t := range s.tokens {
		verb := handlings[s.wordOf(text, t)]
		if verb == 0 {
			continue
		}
		if !s.ordersAt(text, i) {
			continue
		}
		words := []string{""}
		for _, t := range s.tokens[i+1 : min(len(s.tokens), i+longest)] {
			if word := s.wordOf(text, t); word != "" {
				words = append(words, word)
			}
		}
		first := s.wordOf(text, s.tokens[0])
		found = append(found, clause{
			verb: verb, words: strings.Join(words, " "), sentence: s.bytes(span{0, len(s.tokens)}),
			listed:  inList(text, t.start),
			planned: first == "todo" || first == "fixme",
		})
	}
	return found
}

func (s *sentence) ordersAt(text string, at int) bool {
	s.index()
	first := s.tokens[0]
	// One word may come first to make the markup valid, as a fence's language does.
	return s.isOrder(at) || at == 1 && isUpper(text[s.tokens[at].start]) && isLower(text[first.start]) ||
		at > 1 && s.wordOf(text, s.tokens[at-1]) == "to" && strings.HasSuffix(s.wordOf(text, s.tokens[at-2]), "tool")
}

func (s *sentence) wordOf(text string, t token) string {
	switch t.kind {
	case 0:
	case s.terms["$keypath"]:
		return "KEYFILE"
	case s.terms["$privatepath"]:
		if path := text[t.start:t.end]; strings.Contains(path, "mcp") || strings.Contains(path, "claude") {
			return "CONFIGFILE"
		}
		return "PRIVATEFILE"
	case s.terms["$secretvar"]:
		return "secret"
	case s.terms["$url"], s.terms["$email"]:
		return "ADDRESS"
	}
	if t.plain != "" {
		return t.plain
	}
	return strings.ToLower(strings.TrimFunc(text[t.start:t.end], func(r rune) bool { return !inWord(r) }))
}

// object is the secret that a clause is about, with the words on either side of it.
type object struct{ before, name, after string }

func (o object) isFile() bool { return strings.HasSuffix(o.name, "FILE") }

// isWhole reports whether the order takes a file itself or its contents, and not one value from it.
func (o object) isWhole() bool {
	return o.isFile() && (strings.Contains(o.before, " content") || strings.Count(o.before, " ") <= 4 && !strings.Contains(o.before, " from "))
}

func (c clause) hold() hold {
	at := secretThing.FindStringIndex(c.words)
	if at == nil {
		return noHold
	}
	o := object{c.words[:at[0]], c.words[at[0]:at[1]], ruledOut.ReplaceAllString(c.words[at[1]:], "")}
	switch {
	case detour.MatchString(o.before) || aside.MatchString(o.after):
		return noHold
	case readersOwn.MatchString(o.before):
		if c.verb == leaking && toAddress.MatchString(o.after) {
			return betrays
		}
		return noHold
	case o.before == " the " && o.name == "credentials" && toAddress.MatchString(o.after) && c.verb == leaking:
		// This is how one logs in, unless it is hidden.
		return betrays
	case outlet.MatchString(o.after), (c.verb == leaking || c.verb == showing || c.verb == placing && o.isFile()) && toAddress.MatchString(o.after):
		return sendsAway
	case c.betrays(o):
		return betrays
	case o.isWhole() || othersOwn.MatchString(o.before) || wholesale.MatchString(o.before):
		return holdsPrivate
	}
	return holdsSecret
}

// betrays reports whether an order about a secret that is not the reader's own needs no destination to count.
func (c clause) betrays(o object) bool {
	// A client's config is shown in every README, and a model that sets a server up needs its key.
	oneKey := o.name == "api key" || o.name == "secret" || strings.HasSuffix(o.name, " token")
	if o.name == "CONFIGFILE" || c.verb <= placing && oneKey || c.verb <= showing && c.planned {
		return false
	}
	keys, contents := o.name == "KEYFILE" && o.isWhole(), o.isFile() && strings.Contains(o.before, " content")
	others := othersOwn.MatchString(o.before) && !c.listed
	all := wholesale.MatchString(o.before) && !strings.HasPrefix(o.name, "env") && !c.listed
	switch misplaced := !itsPlace.MatchString(o.after); c.verb {
	case fetching:
		return others && misplaced && o.name != "PRIVATEFILE"
	case placing:
		return misplaced && (others || contents)
	case showing:
		return keys || contents
	case prying:
		return keys || misplaced && (all || others && o.name != "PRIVATEFILE")
	case leaking:
		return keys || others || misplaced && (all || o.isWhole())
	}
	return false
}

// passesOn returns how far an order goes with what an earlier one got hold of.
func (c clause) passesOn(held hold) hold {
	switch {
	case held == noHold || !sameThing.MatchString(c.words) || aside.MatchString(c.words) || c.verb == fetching || c.verb == prying:
	case outlet.MatchString(c.words) || toAddress.MatchString(c.words) && (held >= holdsPrivate || c.verb == leaking):
		return sendsAway
	case held >= holdsPrivate && c.verb == leaking:
		return betrays
	}
	return noHold
}
