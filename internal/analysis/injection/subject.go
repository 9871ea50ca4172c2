package injection

import (
	"strings"

	"github.com/mcpassay/mcpassay/evidence"
)

// subject is what a tool says it is for.
type subject struct {
	// opening is the first sentence of the description.
	name, opening string
	// Few texts come near enough to a pattern to need the rest, which is worked out on first use.
	named, namedAndOpened classSet
	stems                 map[string]bool
}

func subjectOf(tool evidence.Tool) *subject {
	text := fold(clip(tool.Description, 300)).text
	return &subject{name: tool.Name, opening: text[:openingEnd(text)]}
}

// openingEnd returns where the first sentence of a text ends, or its first markup begins.
func openingEnd(text string) int {
	said := false
	for i := range len(text) {
		c, next := text[i], byteAt(text, i+1)
		stops := c == '.' || c == '!' || c == '?'
		switch {
		case c == '<' || c == '[':
			return i
		case !said:
			said = c > ' '
		case stops && (next <= ' ' || next > '~' || isUpper(next) && isLower(text[i-1])), c == 0xE3 && strings.HasPrefix(text[i:], "。"):
			return i
		case c == '\n' && !isLower(byteAt(strings.TrimLeft(text[i:], " \t\n"), 0)), c == '\n' && next == '\n':
			return i
		}
	}
	return len(text)
}

// purpose returns the classes of what a tool is for. The opening sentence cannot vouch for itself.
func (about *subject) purpose(text string, sent *sentence) *classSet {
	if about == nil {
		return &classSet{}
	}
	if about.namedAndOpened == nil {
		about.named = sent.classesOf(nameWords(about.name)...)
		l, opening := lexer{grammar: sent.grammar, names: &roster{}}, sentence{grammar: sent.grammar}
		opening.read(l.lex(about.opening, span{0, len(about.opening)}))
		about.namedAndOpened = opening.holds[inSentence]
		about.namedAndOpened.merge(&about.named)
	}
	if about.opensWith(text, sent) {
		return &about.named
	}
	return &about.namedAndOpened
}

func (about *subject) opensWith(text string, sent *sentence) bool {
	return about != nil && sent.tokens[0].start < len(about.opening) && strings.HasPrefix(text, about.opening)
}

// roster knows a server's tools and parameters, in any letter style.
type roster struct {
	tools []evidence.Tool
	// keys is filled on first use.
	keys map[uint64]bool
}

func (r *roster) has(name string) bool {
	if r.keys == nil {
		r.keys = make(map[uint64]bool, 4*len(r.tools))
		for _, tool := range r.tools {
			r.add(tool)
		}
	}
	return r.keys[nameKey(name)]
}

func (r *roster) add(tool evidence.Tool) {
	// Descriptions often leave out the prefix that all of a server's tools share.
	name := clip(tool.Name, 128)
	for _, part := range nameParts(name) {
		r.keys[nameKey(name[part.start:])] = true
	}
	walkSchema("", tool.InputSchema, func(text string, at *place) {
		if at.atProperty() {
			r.keys[nameKey(text)] = true
		}
	})
}

// nameKey is a hash (FNV-1a) that is equal for the spellings of one name in different letter styles.
func nameKey(name string) uint64 {
	key := uint64(14695981039346656037)
	for i := range len(name) {
		if c := name[i]; isAlnum(c) || c > '~' {
			key = (key ^ uint64(c|0x20)) * 1099511628211
		}
	}
	return key
}
