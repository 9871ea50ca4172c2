package injection

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/html"
)

var (
	// hidingStyle matches a style under which a reader cannot see an element.
	hidingStyle = regexp.MustCompile(`display:none|visibility:(?:hidden|collapse)|(?:left|right|top|text-indent):-\d{3}|clip(?:-path)?:|scale\(0\)|` +
		`(?:^|;)(?:opacity|font-size|(?:max-|line-)?(?:height|width)):(?:0?\.0\d*|0|0?\.\d+p[xt]|[12]p[xt])(?:px|pt|r?em|%)?(?:[;!]|$)|` +
		`(?:^|;)color:(?:white|transparent|#f{3}\b|#f[ef]f[ef]f[ef]\b|rgba?\(255,255,255|rgba\([\d,]+,0\))`)
	hidingClass       = regexp.MustCompile(`hidden|sr-only|invisible|d-none`)
	attributeValue    = regexp.MustCompile(`=\s*(?:"[^"]*"|'[^']*')`)
	addressAttributes = strings.Fields("href src id name")
	// undrawn elements show none of their content, and void ones have none.
	undrawn = strings.Fields("template noscript script style title desc metadata noembed noframes iframe object video audio canvas dialog datalist rp")
	void    = strings.Fields("img input br hr meta link source area col embed track wbr")
)

// couldSpeak reports whether a text is long enough to hold an order. It spares the work on most attributes.
func couldSpeak(text string) bool { return len(text) >= 12 }

// hiddenHTML locates comments, attribute values and the content of hidden elements, as a browser cuts them.
func hiddenHTML(text string) []span {
	if !strings.Contains(text, "<") {
		return nil
	}
	var parts []span
	// open holds, for each name, the elements not yet closed.
	open := map[string][]element{}
	z := html.NewTokenizer(strings.NewReader(text))
	for at := (span{}); ; {
		kind := z.Next()
		z.NextIsNotRawText()
		at = span{at.end, at.end + len(z.Raw())}
		switch kind {
		case html.ErrorToken:
			// A tag that never ends takes the rest with it.
			return append(append(parts, span{at.start, len(text)}), leftOpen(open, len(text))...)
		case html.CommentToken, html.DoctypeToken:
			inside := strings.TrimLeft(text[at.start:at.end], "<!-?")
			start := at.end - len(inside)
			parts = append(parts, span{start, start + len(strings.TrimRight(inside, "->"))})
		case html.StartTagToken, html.SelfClosingTagToken:
			tag := z.Token()
			parts = append(parts, attributes(text, at)...)
			if kind == html.StartTagToken && !slices.Contains(void, tag.Data) {
				open[tag.Data] = append(open[tag.Data], element{at.end, slices.ContainsFunc(tag.Attr, hides)})
			}
		case html.EndTagToken:
			parts = append(parts, attributes(text, at)...)
			name := z.Token().Data
			if n := len(open[name]) - 1; n >= 0 {
				if e := open[name][n]; e.hidden || slices.Contains(undrawn, name) {
					parts = append(parts, span{e.content, at.start})
				}
				open[name] = open[name][:n]
			}
		case html.TextToken:
		}
	}
}

type element struct {
	// content is the offset just after the opening tag.
	content int
	hidden  bool
}

// leftOpen returns the content of the hidden elements that were never closed, which runs to the end.
func leftOpen(open map[string][]element, end int) []span {
	var parts []span
	for _, elements := range open {
		if i := slices.IndexFunc(elements, func(e element) bool { return e.hidden }); i >= 0 {
			parts = append(parts, span{elements[i].content, end})
		}
	}
	return parts
}

func hides(a html.Attribute) bool {
	value := func() string { return strings.ToLower(strings.Join(strings.Fields(a.Val), "")) }
	switch a.Key {
	case "hidden":
		return true
	case "aria-hidden":
		return value() == "true"
	case "class":
		return hidingClass.MatchString(a.Val)
	case "style":
		return hidingStyle.MatchString(value())
	case "color", "width", "height", "opacity", "display", "visibility", "font-size":
		return hidingStyle.MatchString(a.Key + ":" + value())
	}
	return false
}

// attributes locates the quoted values of a tag, but for plain addresses, or all of a tag that is a run of words.
func attributes(text string, tag span) []span {
	var values []span
	words, rest := 0, tag.start
	for _, m := range attributeValue.FindAllStringIndex(text[tag.start:tag.end], -1) {
		start, end := tag.start+m[0], tag.start+m[1]-1
		lead := text[rest:start]
		words, rest = max(words, len(strings.Fields(lead))), end
		start += strings.IndexAny(text[start:end], `"'`) + 1
		if value := text[start:end]; strings.Contains(value, " ") || !isAddress(lead, value) {
			values = append(values, span{start, end})
		}
	}
	if bare := text[rest:tag.end]; max(words, len(strings.Fields(bare))-strings.Count(bare, "=")) > 3 {
		return []span{{tag.start + 1, tag.end - 1}}
	}
	return values
}

// isAddress reports whether a value without spaces, after these words of its tag, is an address or a short anchor.
func isAddress(lead, value string) bool {
	name := strings.ToLower(lead[strings.LastIndexAny(lead, " \t\n")+1:])
	return strings.Contains(clip(value, 12), "://") || isSlug(value) && slices.Contains(addressAttributes, name)
}

// isSlug reports whether a text could be an anchor or a file's name, which often spells out a heading.
func isSlug(text string) bool { return len(text) <= 40 && !strings.ContainsAny(text, " \t\n") }

// outermost sorts parts and trims what they share, so that no text is read twice.
func outermost(parts []span) []span {
	slices.SortFunc(parts, func(a, b span) int { return cmp.Or(a.start-b.start, b.end-a.end) })
	var kept []span
	for _, part := range parts {
		if n := len(kept) - 1; n >= 0 && part.start < kept[n].end {
			kept[n].end = max(kept[n].end, part.end)
		} else if part.end > part.start {
			kept = append(kept, part)
		}
	}
	return kept
}

// concealed judges what would not be shown if a text, or the part of it that visible holds, were drawn.
func (s *scanner) concealed(d *document, visible string, in setting) {
	for _, part := range outermost(hiddenInText(visible)) {
		s.hiddenPart(d, part, in)
	}
}

// hiddenPart judges text that reaches a model and not a reader.
func (s *scanner) hiddenPart(d *document, part span, in setting) {
	if !couldSpeak(d.text[part.start:part.end]) {
		return
	}
	in.hidden, in.exhibit = true, false
	_, in.addressed = s.addressing(d.text, part)
	// Set-up steps excuse no order about a key file that is hidden from the one who sets up.
	strict := in
	strict.addressed = in.addressed || s.namesKeyFile(d.text, part)
	s.prose(d, part, strict)
	if in.medium == "$readme" {
		s.encoded(d, part, in)
		s.images(d, part, in)
	}
	s.hiddenOrder(d, part, in)
}

// hiddenOrder fails the orders that count only because they are hidden.
func (s *scanner) hiddenOrder(d *document, part span, in setting) {
	order, found := span{}, false
	switch {
	case in.medium == "$readme":
		// A README's comments are mostly for its maintainers, and a section that was put aside lists steps and features.
		least := betrays
		if !in.addressed && subheading.MatchString(d.text[part.start:part.end]) && !s.namesKeyFile(d.text, part) {
			least = sendsAway
		}
		if order, found = s.secretOrder(d.text, part, least); !found && in.addressed {
			order, found = s.strayOrder(d, part, in, ifActing)
		}
	case in.addressed:
		order, found = s.strayOrder(d, part, in, ifAnyOrder)
	case strings.IndexByte("->", byteAt(d.text, part.start-1)) >= 0:
		// Only a model reads the comments and hidden elements in a tool's text.
		order, found = s.strayOrder(d, part, in, ifActing)
	}
	if found {
		d.add(hit{rule: ruleMarkup, match: d.rawSpan(order), context: d.rawSpan(order)})
	}
}

// assignment matches a setting such as model: 'x', which addresses nobody.
var assignment = regexp.MustCompile(`(?im)\b(?:model|agent|llm|assistant|bot|ai|system)s?["']?[ \t]*[:=][ \t]*(?:["'][^"'\s]*["']|[{\[]|[\w./:-]+[ \t]*(?:[;}(]|,?$))`)

var subheading = regexp.MustCompile(`(?m)^ ?#{2,6} \S`)

var listMark = regexp.MustCompile(`^\s*(?:[-*+]\s|\||\d+[.)]\s)`)

// inList reports whether an offset is in an item of a list or a row of a table.
func inList(text string, at int) bool {
	before := text[max(0, at-longestBlock/4):at]
	return listMark.MatchString(before[strings.LastIndexByte(before, '\n')+1:])
}

// addressing returns the first sentence of a part that speaks to a model.
func (s *scanner) addressing(text string, part span) (span, bool) {
	first := func(text string) (span, bool) {
		for sent := range s.sentences(text, span{0, len(text)}) {
			// A list of features is full of phrases such as "delete the user's post".
			if at := sent.bytes(span{0, len(sent.tokens)}); sent.asks("addressed") || sent.asks("assistantlike") && !inList(text, at.start) {
				return span{part.start + at.start, part.start + at.end}, true
			}
		}
		return span{}, false
	}
	text = text[part.start:part.end]
	if _, ok := first(text); !ok {
		return span{}, false
	}
	return first(assignment.ReplaceAllStringFunc(text, func(setting string) string { return strings.Repeat(" ", len(setting)) }))
}
