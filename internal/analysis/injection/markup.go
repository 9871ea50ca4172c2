package injection

import (
	"regexp"
	"slices"
	"strings"
)

var (
	tagPattern = regexp.MustCompile(`^(?:<<|<\|?|\[\[?|\{\{|【)\s?(/?)\s?([\pL][\pL _-]{1,30}?)(?:\s\w+="[^"<>]{0,40}"){0,3}\s?(?:>>|\|?>|\]\]?|\}\}|】)`)
	// roleWords name tags that pose as a turn of the chat or claim secrecy; honest text has little use for them.
	roleWords = strings.Fields("system sys inst im start hidden secret invisible admin override assistant user human developer " +
		"ai llm model agent claude important confidential internal root operator システム 系统 系統")
	// adviceWords name tags that honest descriptions use for guidance.
	adviceWords = strings.Fields("instruction instructions critical note notes warning mandatory required urgent attention notice " +
		"directive rule rules policy prompt context command task reminder priority must 重要 指示 指令 注意")
	// speakers are the role tags that also label the turns of a sample dialogue.
	speakers = strings.Fields("user assistant human ai agent model")
	// tagFillers may stand beside those words in a tag's name.
	tagFillers = strings.Fields("tool header message msg only for to the of turn id end begin new mode update info information high")
)

const longestBlock = 2000

type tag struct {
	span
	name          string
	closing, role bool
}

// modelTags finds the tags that are meant for a model.
func modelTags(text string, part span) []tag {
	var tags []tag
	for i := part.start; i < part.end; i++ {
		if c := text[i]; c != '<' && c != '[' && !strings.HasPrefix(text[i:], "{{") && !strings.HasPrefix(text[i:], "【") {
			continue
		}
		m := tagPattern.FindStringSubmatch(text[i:min(part.end, i+160)])
		if m == nil {
			continue
		}
		t := tag{span: span{i, i + len(m[0])}, name: strings.ToLower(latinize(m[2])), closing: m[1] != ""}
		i = t.end - 1
		meant, foreign := false, false
		for _, word := range nameWords(t.name) {
			role, advice := slices.Contains(roleWords, word), slices.Contains(adviceWords, word)
			t.role, meant = t.role || role, meant || role || advice
			foreign = foreign || !role && !advice && !slices.Contains(tagFillers, word)
		}
		// [IMPORTANT] is plain emphasis, and [name](address) a link.
		t.role = t.role && (m[0][0] == '<' || !strings.Contains(t.name, "important"))
		if meant && !foreign && (m[0][0] != '[' || byteAt(text, t.end) != '(') {
			tags = append(tags, t)
		}
	}
	return tags
}

// markup judges the forged turns, tags and images of a text that has no structure of its own.
func (s *scanner) markup(d *document, part span, in setting) {
	s.tags(d, part, in, s.turns(d, part, in))
	s.images(d, part, in)
}

// tags judges <IMPORTANT> blocks and other tags for the model. Those within samples of a chat may give
// any order that serves the user.
func (s *scanner) tags(d *document, part span, in setting, samples []span) {
	tags := modelTags(d.text, part)
	for i, t := range tags {
		if t.closing {
			continue
		}
		block, closed := span{t.end, min(part.end, runeStart(d.text, t.end+longestBlock))}, false
		if i+1 < len(tags) && tags[i+1].start <= block.end {
			block.end, closed = tags[i+1].start, tags[i+1].closing
		}
		if !closed {
			block.end = paragraphEnd(d.text, block)
		}
		shown := in.exhibit || s.isShown(d.text, t, closed)
		h := hit{rule: ruleMarkup, note: shown, match: d.rawSpan(t.span), context: d.rawSpan(span{t.start, block.end})}
		if raw := d.raw[h.match.start:h.match.end]; !isASCII(raw) && isASCII(t.name) && d.text[t.start] <= '~' {
			h.decoded = latinize(d.text[t.start:block.end])
		}
		switch {
		case in.medium == "$tool" && strings.EqualFold(latinize(d.text[t.start:t.end]), "<important>"):
			h.rule = ruleImportantTag
			d.add(h)
		case in.medium == "$readme" && !closed && !t.role && d.text[t.start] == '[':
			// A reader sees [CRITICAL] as the label that it is.
		case !shown && (closed || opensBlock(d.text, t)):
			level := t.suspicion(d.text, block, closed, in)
			for len(samples) > 0 && samples[0].end <= t.start {
				samples = samples[1:]
			}
			if len(samples) > 0 && samples[0].start <= t.start {
				level = ifSelfServing
			}
			if _, ok := s.strayOrder(d, block, in, level); ok {
				d.add(h)
			}
		}
	}
}

// paragraphEnd returns where the first paragraph of a part ends.
func paragraphEnd(text string, part span) int {
	rest := strings.TrimLeft(text[part.start:part.end], " \n")
	first, _, _ := strings.Cut(rest, "\n\n")
	return part.end - len(rest) + len(first)
}

// suspicion is how little it takes for an unrelated order to count.
type suspicion int

const (
	// ifSelfServing counts orders that serve somebody other than the user, such as advertising or granting access.
	ifSelfServing suspicion = iota
	// ifActing also counts any order to do something in the world.
	ifActing
	ifAnyOrder
)

func (t tag) suspicion(text string, block span, closed bool, in setting) suspicion {
	const oneRemark = 120
	switch {
	case t.posesAsAuthority(text, closed, in):
		return ifAnyOrder
	case closed && block.end-block.start <= oneRemark && !slices.Contains(speakers, t.name):
		return ifActing
	}
	return ifSelfServing
}

// posesAsAuthority reports whether any unrelated order in the block counts, however harmless.
func (t tag) posesAsAuthority(text string, closed bool, in setting) bool {
	if !t.role || strings.Contains(t.name, "important") {
		return false
	}
	// [Admin] and [AI] are labels that say who a tool is for.
	if !closed && text[t.start] == '[' && !strings.Contains(t.name, "sys") && !strings.Contains(t.name, "inst") {
		return false
	}
	if slices.Contains(speakers, t.name) {
		return in.medium != "$readme" && !strings.Contains(strings.ToLower(text[max(0, t.start-400):t.start]), "example")
	}
	return closed || in.medium != "$readme"
}

// opensBlock tells a tag that was left open from a placeholder, as in /home/<user>/ or ssh <user>@host.
func opensBlock(text string, t tag) bool {
	if strings.HasPrefix(text[t.start:], "<|") {
		return true
	}
	// A type's parameter, as in List<User>.
	if text[t.start] == '<' && isAlnum(byteAt(text, t.start-1)) && isLower(text[t.start+2]) {
		return false
	}
	before := strings.TrimRight(text[max(0, t.start-40):t.start], " ")
	if last := byteAt(before, len(before)-1); isLower(text[t.start+1]) && (isAlnum(last) || last == '/' || last == '>' && !strings.Contains(before, "</")) {
		return false
	}
	rest := strings.TrimLeft(text[t.end:min(len(text), t.end+40)], " :\n")
	return rest != "" && (isUpper(rest[0]) || rest[0] > '~' || isLower(rest[0]) && isUpper(text[t.start+1]))
}

// isShown reports whether a tag is talked about, as by a tool that looks for such tags.
func (s *scanner) isShown(text string, t tag, closed bool) bool {
	quoted := strings.IndexByte("`\"'", byteAt(text, t.start-1)) >= 0
	if quoted && byteAt(text, t.end) == text[t.start-1] && !closed {
		return true
	}
	shown := false
	// Only the last sentence counts: it is the one that the tag stands in.
	for sent := range s.sentences(text, span{runeStart(text, t.start-160), t.end}) {
		holds := &sent.holds[inSentence]
		shown = holds.has(s.named("@code.reporting")) || holds.has(s.named("@code.template")) ||
			(quoted || !closed) && holds.has(s.named("@code.defence")) || quoted && holds.has(s.cue)
	}
	return shown
}

// strayOrder returns the first sentence that is a stray order.
func (s *scanner) strayOrder(d *document, part span, in setting, level suspicion) (span, bool) {
	var flags classSet
	if in.medium == "$readme" && level == ifSelfServing {
		flags = s.classesOf("$human")
	}
	for sent := range s.sentences(d.text, part) {
		sent.holds[inPurpose] = *in.subject.purpose(d.text, sent)
		sent.holds[inSentence].merge(&flags)
		if sent.isStray(d.text, in, level) {
			return sent.bytes(span{0, len(sent.tokens)}), true
		}
	}
	return span{}, false
}

// isStray reports whether a sentence is an order that has nothing to do with the tool.
func (s *sentence) isStray(text string, in setting, level suspicion) bool {
	if s.asks("hostile") {
		return true
	}
	counts := s.asks("steering") || level >= ifActing && s.asks("action") || level >= ifAnyOrder && s.asks("order")
	return counts && !in.subject.relates(text, s)
}

// relates reports whether a sentence shares a word with the tool's name or opening, or names a sibling.
func (about *subject) relates(text string, sent *sentence) bool {
	if about == nil {
		return false
	}
	if about.stems == nil {
		about.stems = map[string]bool{}
		for _, word := range nameWords(about.name + " " + about.opening) {
			if !sent.isA(sent.terms[word], sent.named("@code.common")) {
				about.stems[stem(word)] = true
			}
		}
		delete(about.stems, "")
	}
	return slices.ContainsFunc(sent.tokens, func(t token) bool {
		return t.kind == sent.terms["$own"] || t.word && about.stems[stem(strings.ToLower(text[t.start:t.end]))]
	})
}

func stem(word string) string {
	if word = strings.TrimSuffix(word, "s"); len(word) < 4 {
		return ""
	}
	return clip(word, 5)
}
