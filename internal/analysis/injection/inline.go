package injection

import (
	"bytes"
	"regexp"
	"strings"
)

const linkTitle = `("(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|\((?:[^()\\]|\\.)*\))`

var (
	// htmlTag is CommonMark's tag or autolink.
	htmlTag = regexp.MustCompile(`^<(?:/?[A-Za-z][A-Za-z0-9-]*(?:\s+[\w:][\w:.-]*(?:\s*=\s*(?:[^\s"'=<>\x60]+|'[^']*'|"[^"]*"))?)*\s*/?|` +
		`[A-Za-z][\w+.-]+:[^\s<>]*)>`)
	linkTail = regexp.MustCompile(`^\(\s*(<[^<>\n]*>|(?:[^\s()]|\([^\s()]*\))*)(?:\s+` + linkTitle + `)?\s*\)`)
	// definition also matches a footnote, and a line that is only meant as a link definition.
	definition = regexp.MustCompile(`^\[((?:[^\[\]\\]|\\.)+)\]:\s*(?:https?://\S*)?(\S*\s+` + linkTitle + `[ \t\r]*(?:\n|$)|.*)`)
	// declarations are the kinds of raw HTML that are no tags, each with what ends it.
	declarations = [...][2]string{{"<!--", "-->"}, {"<?", "?>"}, {"<![CDATA[", "]]>"}, {"<!", ">"}}
)

// inliner reads the code spans, links and raw HTML of one paragraph, in one pass.
type inliner struct {
	*page
	// text is the page's html up to the paragraph's end.
	text []byte
	// brackets holds the offsets of those still open.
	brackets []int
	// lastTicks holds where the last run of backticks of each length starts, and unclosed which
	// declarations have no end. They keep a search that fails from being made again.
	lastTicks map[int]int
	unclosed  [len(declarations)]bool
	// defined is where the last link definition ended.
	defined int
	// plain is set for text that is not drawn as Markdown, where backticks and backslashes excuse nothing.
	plain bool
}

func (p *page) inline(part span) { (&inliner{page: p, text: p.html[:part.end]}).read(part.start) }

// hiddenInText locates what a text would hide if it were drawn, taking none of it for code.
func hiddenInText(text string) []span {
	if !strings.ContainsAny(text, "<[") {
		return nil
	}
	p := &page{source: text, html: []byte(text)}
	(&inliner{page: p, text: p.html, plain: true}).read(0)
	return append(p.hidden, hiddenHTML(string(p.html))...)
}

func (r *inliner) read(start int) {
	for i := start; i < len(r.text); {
		next := i + 1
		switch c := r.text[i]; {
		case c == '\\' && !r.plain && next < len(r.text):
			if r.text[next] == '<' {
				blank(r.text[next : next+1])
			}
			next++
		case c == '`' && !r.plain:
			next = r.codeSpan(i)
		case c == '<':
			next = r.rawHTML(i)
		case c == '[':
			next = r.open(i, start)
		case c == ']' && len(r.brackets) > 0:
			next = r.link(i)
		}
		i = next
	}
}

// ticks returns the first run of backticks from an offset on, which is empty if there is none.
func (r *inliner) ticks(from int) span {
	n := bytes.IndexByte(r.text[from:], '`')
	if n < 0 {
		return span{}
	}
	return span{from + n, len(r.text) - len(bytes.TrimLeft(r.text[from+n:], "`"))}
}

func (r *inliner) codeSpan(at int) int {
	opener := r.ticks(at)
	if r.lastTicks == nil {
		r.lastTicks = map[int]int{}
		for run := opener; run.end > 0; run = r.ticks(run.end) {
			r.lastTicks[run.end-run.start] = run.start
		}
	}
	length := opener.end - opener.start
	if r.lastTicks[length] <= at {
		return opener.end
	}
	closer := r.ticks(opener.end)
	for closer.end-closer.start != length {
		closer = r.ticks(closer.end)
	}
	r.blankCode(span{at, closer.end})
	return closer.end
}

// rawHTML steps over a tag or a comment, or else blanks the "<", which is then only a character.
func (r *inliner) rawHTML(at int) int {
	rest := r.text[at:]
	if tag := htmlTag.Find(rest); tag != nil {
		return at + len(tag)
	}
	for i, marks := range declarations {
		if !bytes.HasPrefix(rest, []byte(marks[0])) || marks[0] == "<!" && !isLetter(byteAt(r.source, at+2)) {
			continue
		}
		if !r.unclosed[i] {
			if n := bytes.Index(rest[2:], []byte(marks[1])); n >= 0 {
				return at + 2 + n + len(marks[1])
			}
		}
		if r.unclosed[i] = true; r.plain && marks[0] == "<!--" {
			return at + 1
		}
	}
	blank(rest[:1])
	return at + 1
}

// open takes in a link definition, or else the bracket that may start a link.
func (r *inliner) open(at, paragraph int) int {
	before := bytes.TrimRight(r.text[paragraph:at], " \t")
	if at >= r.defined && (len(before) == 0 || before[len(before)-1] == '\n' || r.plain && before[len(before)-1] == '.') {
		if m := definition.FindSubmatchIndex(r.text[at:]); m != nil {
			r.defined = at + m[1]
			r.hide(span{at + m[2], at + m[3]})
			if !isSlug(strings.TrimSpace(string(r.text[at+m[4] : at+m[5]]))) {
				r.hide(span{at + m[4], at + m[5]})
			}
			// A footnote, or a line that only looks like a definition, can hold markup.
			if m[6] >= 0 {
				return r.skip(span{at, r.defined})
			}
		}
	}
	r.brackets = append(r.brackets, at)
	return at + 1
}

// link closes a bracket, and hides an image's alternative text and a link's title.
func (r *inliner) link(at int) int {
	opening := r.brackets[len(r.brackets)-1]
	r.brackets = r.brackets[:len(r.brackets)-1]
	if byteAt(r.source, opening-1) == '!' {
		r.hide(span{opening + 1, at})
	}
	at++
	if at == len(r.text) || r.text[at] != '(' {
		return at
	}
	if n := bytes.IndexAny(r.text[at+1:], "()< \t\n"); n >= 0 && r.text[at+1+n] == ')' {
		return at + n + 2
	}
	m := linkTail.FindSubmatchIndex(r.text[at:])
	if m == nil {
		return at
	}
	// An address in angle brackets can be a sentence.
	if address := r.text[at+m[2] : at+m[3]]; bytes.HasPrefix(address, []byte("<")) && bytes.HasSuffix(address, []byte(">")) {
		r.hide(span{at + m[2] + 1, at + m[3] - 1})
	}
	if m[4] >= 0 {
		r.hide(span{at + m[4] + 1, at + m[5] - 1})
	}
	return r.skip(span{at, at + m[1]})
}

// skip steps over a link's address and title, in which "<" opens no markup.
func (r *inliner) skip(part span) int {
	copy(r.text[part.start:], bytes.ReplaceAll(r.text[part.start:part.end], []byte("<"), []byte("`")))
	return part.end
}
