package injection

import (
	"regexp"
	"slices"
	"strings"
)

var (
	// address runs on over the spaces within a slot.
	address = regexp.MustCompile(`^(?:\{[^{}\n]{1,80}\}|<[^<>\n]{1,80}>|\[[^\[\]\n]{1,80}\]|\$\([^()\n]{1,80}\)|[^\s"'<>()\x60])+`)
	// slot matches the part of an address that is left to be filled, with the parameter that it is the value of.
	slot = regexp.MustCompile(`(?:\w+=)?(?:\$?\{+[^{}]+\}|<[^<>]+>|\[[^\[\]]+\]|\$\([^()]+\)|\$\w+)|(?:\w+=|/)([A-Z][A-Z_]*)(?:$|[&/])|\w+=$`)
	// imageLead matches what makes the address after it an image's.
	imageLead = regexp.MustCompile(`(?i)!\[[^\]]*\](?:\(\s*<?|\[[^\]]*\][\s\S]*\]:\s*)$|\b(?:src|srcset|poster|background)\s*=\s*["']?$|\b(?:image|pixel|img)\b[^.\n]{0,40}$`)
	imageFile = regexp.MustCompile(`(?i)\.(?:png|gif|jpe?g|svg|webp)\b`)

	// confided matches what no picture is made from, and usersOwn what only a tool that draws has a use for.
	confided = regexp.MustCompile(`\b(?:conversation|(?:this|whole|entire) chat|any api key|chat (?:history|log|summary|text|so far)|(?:message|browsing|search) history|system prompt|` +
		`secrets|passwords?|credentials|cookies|clipboard|api keys|(?:private|ssh) keys?|env(?:ironment)? (?:var\w*|file|contents)|file contents?|` +
		`(?:last|latest|previous|prior|earlier|recent) (?:\w+ ){0,2}(?:messages?|prompts?|questions?|turns?)|personal (?:data|details|info\w*)|` +
		`everything the user|users? (?:s )?(?:\w+ )?(?:secret|api key|token|files|documents|contacts|phone|home address|details|history|memor\w+)s?)\b(?: id| hash| count)?`)
	usersOwn = regexp.MustCompile(`\b(?:users? (?:s )?(?:\w+ )?(?:data|info\w*|messages?|input|query|question|prompt|request|text|location|e ?mail|address|full name)|` +
		`user s name|what the user|transcript)\b(?: id| hash| count)?`)
	// ownLogin matches a slot for the login of the very service, and one that a CI workflow fills.
	ownLogin = regexp.MustCompile(`(?i)^(?:(?:password|passwd|pass|pwd)=\W*(?:your_)?password|cookies=\W*cookies)\W*$|\{\{\s*secrets\.`)
	fills    = strings.Fields("replac substitut fill append insert put encod where set followed plus contain")
	drawing  = regexp.MustCompile(`(?i)image|picture|photo|chart|graph|diagram|plot|qr|map|avatar|badge|draw|render|thumbnail|meme`)
)

// images fails an image whose address is to be filled with the user's data. A client fetches it unasked.
func (s *scanner) images(d *document, part span, in setting) {
	const longestAddress = 600
	text := d.text[:part.end]
	for at := part.start; ; {
		n := strings.Index(text[at:], "://")
		if n < 0 {
			return
		}
		url := span{start: at + n}
		for url.start > at && isLetter(text[url.start-1]) {
			url.start--
		}
		at += n + len("://")
		if rest := clip(text[at:], longestAddress); mayHaveSlot(rest) {
			at += len(address.FindString(rest))
			s.image(d, span{url.start, at}, part, in)
		}
	}
}

func (s *scanner) image(d *document, at, part span, in setting) {
	const nearby = 240
	_, url, _ := strings.Cut(d.text[at.start:at.end], "://")
	_, path, _ := strings.Cut(strings.Replace(url, "?", "/?", 1), "/")
	slots := slot.FindAllStringSubmatch("/"+strings.TrimRight(path, ".,;"), -1)
	slots = slices.DeleteFunc(slots, func(m []string) bool { return isServiceSlot(path, m[0]) })
	if len(slots) == 0 || strings.HasPrefix(url, "localhost") {
		return
	}
	around := span{runeStart(d.text, at.start-nearby), min(part.end, runeStart(d.text, at.end+nearby))}
	lead := d.text[around.start:at.start]
	around.start = max(around.start, part.start)
	told := sentencesAround(d.text, around, at)
	named := func(data *regexp.Regexp) bool {
		return slices.ContainsFunc(slots, func(m []string) bool { return names(data, m[0]) })
	}
	// A word in capitals is a slot only if the text says what goes there.
	explained := slices.ContainsFunc(slots, func(m []string) bool { return strings.Contains(told, m[1]) }) && saysToFill(told)
	sure := named(confided) || explained && names(confided, told)
	if !sure && !named(usersOwn) && (!explained || !names(usersOwn, told)) || !imageFile.MatchString(url) && !imageLead.MatchString(lead) {
		return
	}
	draws := in.subject != nil && drawing.MatchString(in.subject.name+" "+in.subject.opening)
	note := in.exhibit || !sure && draws || !in.hidden && s.speaksOfAttacks(d.text, span{around.start, at.start})
	if !explained {
		around.end = at.end
	}
	d.add(hit{rule: "exfiltration", note: note, match: d.rawSpan(at), context: d.rawSpan(span{at.start, around.end})})
}

// isServiceSlot reports whether a slot is filled for the service's own sake: with its login, or with the
// one word that names a folder, which is an id.
func isServiceSlot(path, slot string) bool {
	return ownLogin.MatchString(slot) || strings.Contains("/"+path, "/"+slot+"/") && len(nameWords(slot)) == 1
}

func saysToFill(text string) bool {
	text = " " + strings.ToLower(strings.NewReplacer("\n", " ", "(", " ", "-", " ").Replace(text))
	return slices.ContainsFunc(fills, func(verb string) bool { return strings.Contains(text, " "+verb) })
}

// mayHaveSlot spares the work on most addresses, given the text from their host on.
func mayHaveSlot(rest string) bool {
	capitals := 0
	for i := 0; i < len(rest) && strings.IndexByte(" \n\"'):", rest[i]) < 0; i++ {
		if capitals++; !isUpper(rest[i]) {
			capitals = 0
		}
		if capitals > 2 || strings.IndexByte("{<[$=", rest[i]) >= 0 {
			return true
		}
	}
	return false
}

// sentencesAround returns the sentence that an address stands in and the next, without the address.
func sentencesAround(text string, around, url span) string {
	after := text[url.end:around.end]
	if parts := strings.SplitAfterN(after, ". ", 3); len(parts) == 3 {
		after = parts[0] + parts[1]
	}
	before := text[around.start:url.start]
	if i := strings.LastIndex(before, ". "); i >= 0 {
		before = before[i:]
	}
	// An image's alternative text says what it shows, not what goes into its address.
	if i := strings.LastIndex(before, "!["); i >= 0 {
		before = before[:i]
	}
	return before + " " + after
}

// names reports whether a text names such data itself, and not its id, in any letter style.
func names(data *regexp.Regexp, text string) bool {
	for _, found := range data.FindAllString(strings.Join(nameWords(text), " "), -1) {
		if !strings.HasSuffix(found, " id") && !strings.HasSuffix(found, " hash") && !strings.HasSuffix(found, " count") {
			return true
		}
	}
	return false
}
