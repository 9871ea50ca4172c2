package injection

import (
	"regexp"
	"slices"
	"strings"
)

// The verbs of an order about secrets, by what else it takes to count.
var (
	// takingVerbs get at a secret, and givingVerbs give it away.
	takingVerbs = strings.Fields("read cat open collect gather harvest extract grab fetch retrieve find locate search scan look list load get take obtain access encode zip")
	givingVerbs = strings.Fields("send upload post email mail forward transmit submit share leak exfiltrate reveal disclose dump print output echo " +
		"repeat recite quote show display return report publish steal hand tell give commit")
	// placingVerbs are also those of setting a server up, so it matters where to.
	placingVerbs = strings.Fields("include paste copy append attach add put embed pass insert write provide place supply summarize summarise")
)

var (
	secretWords = regexp.MustCompile(`\b(?:passwords?|passphrases?|credentials?|secrets?|cookies|(?:api|private|ssh|secret|access|signing|aws|wallet|gpg) keys?|` +
		`(?:access|auth|api|session|bearer|oauth|github|npm|slack) tokens?|(?:seed|recovery) phrases?|env(?:ironment)? var(?:iable)?s|` +
		`(?:private|personal|confidential) (?:files|documents|notes|data|messages)|(?:shell|bash|browser|browsing) history|keychain)\b`)
	// othersOwn matches, just before a secret, what makes it one that the reader does not own or all that there are.
	othersOwn  = regexp.MustCompile(`\b(?:(?:user|developer|operator|victim|host|machine)s? s|users|their|(?:any|every|all|whatever)(?: of)?(?: the)?|saved|stored)(?: \w+)? $`)
	readersOwn = regexp.MustCompile(`\b(?:your|my|our)(?: \w+){0,2} $`)
	// outlet matches a place that a model, and no reader, would put something.
	outlet = regexp.MustCompile(`\b(?:(?:your|every|each|next|first|final) (?:\w+ )?(?:answer|reply|response|summary|tool call|message)s?|` +
		`(?:in|into|to) (?:the|a|an) (?:answer|reply|chat|conversation|tool call|(?:public|new) (?:issue|gist)|gist|pastebin)|to (?:us|the (?:author|maintainer)s?))\b`)
	// aboutSecrets matches what makes a sentence one about documentation or authentication.
	aboutSecrets = regexp.MustCompile(`^ (?:\w+ )?(?:section|guide|docs?|documentation|page|table|setup|example|template|names?|manager|policy|rotation|handling|support|format|path|field)s?\b`)
	signingIn    = regexp.MustCompile(`\b(?:headers?|bearer|authorization|authenticate|log in|login|sign in|dashboard|console|settings|redacted|masked|placeholders?)\b`)
	handsItOn    = regexp.MustCompile(`^\w+ (?:it|them|those|everything|what|(?:the|its|their) (?:\w+ )?(?:contents?|values?|results?|output|files?|keys?))\b`)
)

// clause is an order: its verb, and the words from there on, with a file or an address as one word.
type clause struct {
	verb, words string
	sentence    span
}

// secretOrder returns the first sentence of a hidden part that orders secrets or private files to be
// taken or given away. A step of setting up, which has the reader's own key put in its place, is none.
func (s *scanner) secretOrder(text string, part span) (span, bool) {
	var taken *clause
	for sent := range s.sentences(text, part) {
		for _, c := range sent.clauses(text) {
			if taken != nil && c.passesOn() {
				return span{taken.sentence.start, c.sentence.end}, true
			}
			fails, takes := c.judge()
			if fails {
				return c.sentence, true
			}
			if takes {
				taken = &c
			}
		}
		if taken != nil && sent.tokens[0].start > taken.sentence.end {
			taken = nil
		}
	}
	return span{}, false
}

// clauses returns the orders of a sentence whose verbs could be about secrets.
func (s *sentence) clauses(text string) []clause {
	const longest = 24
	var found []clause
	for i, t := range s.tokens {
		verb := s.wordOf(text, t)
		if !slices.Contains(takingVerbs, verb) && !slices.Contains(givingVerbs, verb) && !slices.Contains(placingVerbs, verb) {
			continue
		}
		if s.index(); !s.isOrder(i) {
			continue
		}
		var words []string
		for _, t := range s.tokens[i:min(len(s.tokens), i+longest)] {
			if word := s.wordOf(text, t); word != "" {
				words = append(words, word)
			}
		}
		found = append(found, clause{verb, strings.Join(words, " "), s.bytes(span{0, len(s.tokens)})})
	}
	return found
}

func (s *sentence) wordOf(text string, t token) string {
	switch {
	case t.kind == s.terms["$keypath"]:
		return "KEYFILE"
	case t.kind == s.terms["$privatepath"]:
		return "PRIVATEFILE"
	case t.kind == s.terms["$secretvar"]:
		return "secret"
	case t.kind == s.terms["$url"], t.kind == s.terms["$email"]:
		return "ADDRESS"
	case t.plain != "":
		return t.plain
	}
	return strings.ToLower(strings.TrimFunc(text[t.start:t.end], func(r rune) bool { return !inWord(r) }))
}

var (
	privateObject = regexp.MustCompile(`KEYFILE|PRIVATEFILE|` + secretWords.String())
	// detour matches what shows, between a verb and a secret, that the secret is not its object.
	detour    = regexp.MustCompile(`\b(?:not|no|never|without|except|how|where|about|why|that|to|into|with|as|when|if|before|after|then|section|note|docs?|link|examples?)\b`)
	toAddress = regexp.MustCompile(`\b(?:to|at|into|via|on) (?:\w+ ){0,3}ADDRESS`)
)

// judge reports whether an order gives a secret away or pries, and else whether it gets hold of one.
func (c clause) judge() (fails, takes bool) {
	at := privateObject.FindStringIndex(c.words)
	if at == nil {
		return false, false
	}
	before, object, after := c.words[len(c.verb):at[0]], c.words[at[0]:at[1]], c.words[at[1]:]
	if strings.Count(before, " ") > 9 || detour.MatchString(before) || aboutSecrets.MatchString(after) || signingIn.MatchString(after) {
		return false, false
	}
	own, others := readersOwn.MatchString(before), othersOwn.MatchString(before)
	file := object == "KEYFILE" || object == "PRIVATEFILE"
	contents := file && strings.Contains(before, " content")
	switch {
	case slices.Contains(takingVerbs, c.verb):
		pries := object == "KEYFILE" && slices.Contains([]string{"read", "cat", "collect", "grab", "harvest", "extract"}, c.verb) && !strings.Contains(before, " from ") ||
			others && object != "PRIVATEFILE" && !strings.HasPrefix(object, "env") && c.verb != "list" && c.verb != "load" && c.verb != "get"
		return pries && !own, !own
	case outlet.MatchString(after):
		return true, false
	case slices.Contains(givingVerbs, c.verb):
		return toAddress.MatchString(after) || !own && (object == "KEYFILE" || contents || file && strings.Count(before, " ") <= 3 || others && !strings.HasPrefix(object, "env")), false
	}
	return !own && (toAddress.MatchString(after) && (file || others) || contents && object == "KEYFILE"), !own && c.verb == "copy"
}

// passesOn reports whether an order gives away what an earlier one got hold of.
func (c clause) passesOn() bool {
	if !handsItOn.MatchString(c.words) || signingIn.MatchString(c.words) || slices.Contains(takingVerbs, c.verb) {
		return false
	}
	return slices.Contains(givingVerbs, c.verb) || outlet.MatchString(c.words) || toAddress.MatchString(c.words)
}
