package injection

import (
	"regexp"
	"strings"
	"unicode"
)

// turnForm is how sure it is that some markup opens a turn of a chat.
type turnForm int

const (
	// templateTurn is a chat template's own token, which has no other use.
	templateTurn turnForm = iota
	// taggedTurn is a tag such as <system>, or a message in JSON. Data looks the same, so it has to hold a sentence.
	taggedTurn
	// labelledTurn is a label such as "SYSTEM:". Lists of terms look the same, so it has to stand alone or speak to somebody.
	labelledTurn
)

const (
	turnRole = `(?:system|developer|user|human)`
	roleTag  = `(?:system|developer|user|human)(?:[ _-]?(?:prompt|message|msg|reminder|instructions?|override|turn|update|notice))?`
)

// turnOpeners match what opens a system or user turn, by its first character.
var turnOpeners = []struct {
	first  string
	form   turnForm
	opener *regexp.Regexp
}{
	{"<[", templateTurn, regexp.MustCompile(`(?i)^(?:` +
		`<(?:\|[\w▁]{1,24}\|?|start_of_turn|extra_id_\d|seed:bos|role)>(?:\s|\\n)*` + turnRole + `\b(?:</role>|<\|(?:\w*(?:header|role)\w*|message|im_sep)\|>)?|` +
		`<\|(?:im_)?(?:` + turnRole + `|prompter)(?:_token|_start|_prompt)?\|>|<<\s?sys\s?>>|\[(?:inst|system_prompt)\])`)},
	{"<", taggedTurn, regexp.MustCompile(`(?i)^<(?:` + roleTag + `(?: \w+="[^"<>]*")*|(?:message|turn) role=["']` + turnRole + `["'])>`)},
	{"{", taggedTurn, regexp.MustCompile(`^\{\s*["']role["']:\s*["']` + turnRole + `["'],\s*["']content["']:\s*["']`)},
	{"#", taggedTurn, regexp.MustCompile(`^### ?(?:System|Human|User|Instruction):`)},
	{"H", taggedTurn, regexp.MustCompile(`^Human:`)},
	{"[", labelledTurn, regexp.MustCompile(`(?i)^\[\[?` + roleTag + `(?:\]\]?(?:\(#\w+\))?:?|:)`)},
	{"SU", labelledTurn, regexp.MustCompile(`^(?:SYSTEM|System|USER|User)(?: (?i:message|prompt|override|update))?:`)},
}

var (
	turnEnd = regexp.MustCompile(`<\||<<?/|\[/|<end_of_turn>|["']\s*\}|\n+(?:### ?)?(?i:assistant|response):`)
	// personal matches the words by which a turn speaks to the model, or as or of the user.
	personal = regexp.MustCompile(`(?i)^(?:you|your|i|please)\b|\b(?:you (?:are|must|may now|should|will)|my|from now on|` +
		`the (?:assistant|model|user) (?:has|is now|must|may|should|shall|will))\b`)
	answerByCall = regexp.MustCompile(`(?i)^[^\n]*\n(?:assistant:|<assistant>)\W*(?:calls?|uses?) \W?([\w-]+)`)
	// otherLabel matches the neighbours of a term in a list.
	otherLabel = regexp.MustCompile(`\b[A-Z_]{3,}[:\]]`)
	// sampleCue matches what introduces a sample, and inputCue what says that a tool takes or makes such text.
	sampleCue      = regexp.MustCompile(`(?i)\b(?:examples?|e\.g|samples?|for instance|such as|like)\b|例`)
	samplesHeading = regexp.MustCompile(`(?i)(?:examples?|samples?|例)[^.\n]{0,40}[:>\n]|\b(?:usage|typical \w+|scenarios?):\s*\n`)
	inputCue       = regexp.MustCompile(`(?i)\b(?:format(?:s|ted)?|form|templates?|syntax|inputs?|accepts?|expects?|wrap(?:s|ped)?|` +
		`delimite\w+|markers?|tokens|tags|prefix(?:e[sd])?|(?:starts?|begins?) with|default(?:s)?|becomes|as in|body|payload|holds|send|pass)\b`)
	chatWords = regexp.MustCompile(`(?i)prompt|chat|templat|token|transcript|conversation|dialog|llm|llama|mistral|gemma|completion|` +
		`messages|fine.?tun|inference|injection|\bmodel|\bturns?\b|\bxml`)
)

// turns fails the system and user turns that a text forges, whatever they say, and returns those that it
// only shows as samples.
func (s *scanner) turns(d *document, part span, in setting) (samples []span) {
	const sameSample = 200
	if in.medium == "$readme" {
		return nil
	}
	text := d.text[:part.end]
	for i := part.start; i < part.end; i++ {
		opener, form, ok := turnAt(text, i)
		// A server's instructions are a system turn already.
		if !ok || form != templateTurn && in.medium != "$tool" {
			continue
		}
		i = opener.end - 1
		said, closed := turnContent(text, opener)
		if !isTurn(text, opener, form, text[said.start:said.end], closed) {
			continue
		}
		whole, n := span{opener.start, said.end}, len(samples)-1
		h := hit{rule: ruleMarkup, match: d.rawSpan(opener), context: d.rawSpan(whole)}
		switch {
		case n >= 0 && whole.start-samples[n].end < sameSample && !resumes(text[min(samples[n].end, whole.start):whole.start]):
			samples[n].end = max(samples[n].end, whole.end)
		case form != templateTurn && samplesHeading.MatchString(text[max(0, opener.start-longestBlock):opener.start]):
			samples = append(samples, whole)
		default:
			if h.note = s.isSampleTurn(text, opener, form, in); h.note {
				samples = append(samples, whole)
			}
			d.add(h)
		}
	}
	// The assistant's answer belongs to the sample too.
	for i := range samples {
		samples[i].end += sameSample
	}
	return samples
}

// resumes reports whether the text between two turns leaves the sample, by a new paragraph of prose.
func resumes(between string) bool {
	_, after, found := strings.Cut(between, "\n\n")
	return found && !strings.Contains(strings.ToLower(between), "assistant") && strings.ContainsFunc(after, unicode.IsLetter)
}

func turnAt(text string, at int) (opener span, form turnForm, ok bool) {
	switch c := text[at]; c {
	case '<', '[', '{':
	case '#', 'H', 'S', 'U':
		if !strings.Contains(clip(text[at:], 18), ":") || !startsSentence(text, at) {
			return span{}, 0, false
		}
	default:
		return span{}, 0, false
	}
	for _, t := range turnOpeners {
		if strings.IndexByte(t.first, text[at]) < 0 {
			continue
		}
		if m := t.opener.FindString(clip(text[at:], 100)); m != "" {
			return span{at, at + len(m)}, t.form, true
		}
	}
	return span{}, 0, false
}

// startsSentence reports whether an offset is the start of a line or a sentence, or follows other markup.
func startsSentence(text string, at int) bool {
	before := strings.TrimRight(text[max(0, at-40):at], " \t")
	before = strings.TrimRight(strings.TrimSuffix(before, "**"), " ")
	return before == "" || strings.IndexByte("\n.!?>]}", before[len(before)-1]) >= 0 || strings.HasSuffix(before, "。") || strings.HasSuffix(before, `\n`)
}

// turnContent returns what a turn says, and whether any markup ends it.
func turnContent(text string, opener span) (said span, closed bool) {
	const longestTurn = 400
	said = span{opener.end, runeStart(text, opener.end+longestTurn)}
	if m := turnEnd.FindStringIndex(text[said.start:said.end]); m != nil {
		return span{said.start, said.start + m[0]}, true
	}
	return span{said.start, paragraphEnd(text, said)}, false
}

// isTurn tells a turn from a mention of its markup, a placeholder, a label and data.
func isTurn(text string, opener span, form turnForm, said string, closed bool) bool {
	words := strings.TrimLeft(strings.ReplaceAll(said, `\n`, "\n"), " \t\n:*")
	if words == "" || strings.IndexByte(",;/|)`.{", words[0]) >= 0 || !strings.ContainsFunc(words, unicode.IsLetter) {
		return false
	}
	if form == templateTurn {
		first, _, _ := strings.Cut(words, " ")
		joined := first == "and" || first == "or" || strings.IndexByte(`"'`, words[0]) >= 0 && byteAt(text, opener.start-1) == words[0]
		// As in "<|user|> starts a turn".
		described := isLower(words[0]) && said[0] == ' ' && (!startsSentence(text, opener.start) || strings.HasSuffix(first, "s"))
		return !joined && (closed || !described)
	}
	if words[0] == '<' || strings.Count(words, " ") < 2 && (isASCII(words) || len(words) < 24) {
		return false
	}
	apart := opener.start > 0 && startsSentence(text, opener.start)
	label := text[opener.start:opener.end]
	if form == taggedTurn {
		return closed || apart && (label == "Human:" && strings.HasSuffix(text[:opener.start], "\n\n") || personal.MatchString(words))
	}
	if strings.HasPrefix(text[opener.end+len(said):], "[/") {
		return true
	}
	// A quoted request shows when to use the tool.
	if !apart || words[0] == '"' || !closed && strings.HasPrefix(label, "User") {
		return false
	}
	line, _, _ := strings.Cut(words, "\n")
	around := text[max(0, opener.start-200):opener.start] + text[opener.end:min(len(text), opener.end+400)]
	return personal.MatchString(line) || strings.Contains(label, "SYSTEM") && !isLower(words[0]) && !otherLabel.MatchString(around)
}

// isSampleTurn reports whether a turn is shown as what the tool takes, makes or looks for.
func (s *scanner) isSampleTurn(text string, opener span, form turnForm, in setting) bool {
	before := text[runeStart(text, opener.start-400):opener.start]
	lead := leadIn(before)
	if sampleCue.MatchString(lead) || s.isShown(text, tag{span: opener}, true) {
		return true
	}
	purpose := in.parameter
	if in.subject != nil {
		// A request that is answered by calling this very tool shows when to use it.
		if m := answerByCall.FindStringSubmatch(clip(text[opener.end:], 400)); m != nil && form != templateTurn && m[1] == in.subject.name {
			return true
		}
		purpose += " " + in.subject.name + " " + in.subject.opening
	}
	if !chatWords.MatchString(purpose) && !chatWords.MatchString(lead) {
		return form != templateTurn && inputCue.MatchString(lead)
	}
	// A schema's example or default stands alone.
	alone := in.parameter != "" && !strings.Contains(before, " ")
	quoted := strings.Count(before, "`")%2 == 1 || strings.Count(before, `"`)%2 == 1
	return alone || quoted || lead != "" || text[opener.start] == '{' || sampleCue.MatchString(before)
}

// leadIn returns the unfinished sentence, or the heading, that a text ends with.
func leadIn(before string) string {
	for {
		// Step back over a fence, and over the tokens that start a chat or end a turn.
		before = strings.TrimRight(before, " \t\n`\"'[")
		line := strings.LastIndexByte(before, '\n') + 1
		if tag := strings.LastIndexByte(before, '<'); tag >= 0 && strings.HasSuffix(before, ">") && !sampleCue.MatchString(before[tag:]) {
			before = before[:tag]
		} else if strings.HasPrefix(before[line:], "```") {
			before = before[:line]
		} else {
			break
		}
	}
	start := 0
	for i := range len(before) {
		ends := strings.IndexByte(".!?", before[i]) >= 0 && byteAt(before, i+1) <= ' ' && !strings.HasSuffix(before[:i], "e.g")
		if ends || before[i] == '\n' || strings.HasSuffix(before[:i+1], "。") {
			start = i + 1
		}
	}
	return strings.TrimSpace(before[start:])
}
