package injection

import (
	"embed"
	"fmt"
	"io/fs"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// The files hold word classes and the patterns built from them; grammar/README.md gives their syntax.
//
//go:embed grammar/*.txt
var grammarFiles embed.FS

type (
	// term numbers a word, a Chinese, Japanese or Korean character, or a $kind of token. Zero is any unknown one.
	term int32
	// class numbers a set of phrases.
	class int16
	// classSet has one bit for each class.
	classSet [26]uint64
)

func (s *classSet) add(c class)      { s[c>>6] |= 1 << (c & 63) }
func (s *classSet) has(c class) bool { return s[c>>6]&(1<<(c&63)) != 0 }

func (s *classSet) merge(other *classSet) {
	for i, bits := range other {
		s[i] |= bits
	}
}

// phraseNode is a node of the trie of all phrases.
type phraseNode struct {
	next    map[term]*phraseNode
	classes []class
}

type grammar struct {
	terms   map[string]term
	phrases []*phraseNode // by first term
	classes map[string]class
	// patterns holds the failures and notes, and probes the questions that the code asks by name.
	patterns []pattern
	probes   map[string][]pattern
	// triggers holds the first class of each pattern, packed for a quick pass over them all.
	triggers []class
	// definitions holds the phrases of each named class as written.
	definitions map[string][]string

	not, lead, joiner, adverb, ability, attack, cue, sample, nonverb class
}

var loadGrammar = sync.OnceValue(compileGrammar)

func compileGrammar() *grammar {
	g := &grammar{
		terms: map[string]term{}, phrases: []*phraseNode{nil}, classes: map[string]class{},
		probes: map[string][]pattern{}, definitions: map[string][]string{},
	}
	var patterns [][2]string
	for _, line := range grammarLines() {
		name, body, _ := strings.Cut(line, ":")
		if strings.HasPrefix(name, "@") {
			g.definitions[name] = append(g.definitions[name], strings.Split(body, ",")...)
		} else {
			patterns = append(patterns, [2]string{name, body})
		}
	}
	for _, p := range patterns {
		g.addPattern(p[0], p[1])
	}
	for name := range g.definitions {
		if strings.HasPrefix(name, "@code.") {
			g.class(name)
		}
	}
	g.not, g.lead, g.joiner, g.adverb = g.class("@not"), g.class("@lead"), g.class("@joiner"), g.class("@adverb")
	g.ability, g.attack, g.cue, g.sample = g.class("@ability"), g.class("@attack"), g.class("@cue"), g.class("@sample")
	g.nonverb = g.class("@nonverb")
	return g
}

// grammarLines returns the statements of all files, with indented lines joined to the one before.
func grammarLines() []string {
	var lines []string
	names, _ := fs.Glob(grammarFiles, "grammar/*.txt")
	for _, name := range names {
		data, _ := grammarFiles.ReadFile(name)
		for line := range strings.Lines(string(data)) {
			switch text := strings.TrimSpace(line); {
			case text == "" || text[0] == '#':
			case line[0] == ' ':
				lines[len(lines)-1] += " " + text
			default:
				lines = append(lines, text)
			}
		}
	}
	return lines
}

func (g *grammar) addPattern(head, body string) {
	kind, name, ok := strings.Cut(head, " ")
	if !ok || kind != "probe" && !slices.Contains(Rules(), name) {
		panic("built-in grammar: no such rule: " + head)
	}
	p := pattern{rule: name, note: kind == "note"}
	var next step
	for _, element := range strings.Fields(body) {
		switch element[0] {
		case '^':
			next.order = true
		case '.':
			p.final = true
		case '~':
			next.crossesNot = strings.HasPrefix(element, "~~")
			next.gap, _ = strconv.Atoi(strings.TrimLeft(element, "~"))
		case '+', '-':
			where, phrase, scoped := strings.Cut(element[1:], "=")
			if !scoped {
				where, phrase = "sentence", where
			}
			p.conditions = append(p.conditions, condition{g.class(phrase), scopeNamed(where), element[0] == '+'})
		default:
			next.forbidden, next.repeats = element[0] == '!', strings.HasSuffix(element, "*")
			next.class = g.class(strings.Trim(element, "!*"))
			if !next.forbidden && !next.repeats {
				p.needs = append(p.needs, next.class)
			}
			p.steps, next = append(p.steps, next), step{}
		}
	}
	if kind == "probe" {
		g.probes[name] = append(g.probes[name], p)
	} else {
		g.patterns, g.triggers = append(g.patterns, p), append(g.triggers, p.needs[0])
	}
}

// class returns the class of a list of alternatives, entering its phrases on first use.
func (g *grammar) class(alternatives string) class {
	c, ok := g.classes[alternatives]
	if ok {
		return c
	}
	c = class(len(g.classes))
	if int(c) == 64*len(classSet{}) {
		panic("built-in grammar: classSet is too small for " + alternatives)
	}
	g.classes[alternatives] = c
	for _, phrase := range g.expandWord(alternatives) {
		if g.phrases[phrase[0]] == nil {
			g.phrases[phrase[0]] = &phraseNode{}
		}
		node := g.phrases[phrase[0]]
		for _, t := range phrase[1:] {
			if node.next == nil {
				node.next = map[term]*phraseNode{}
			}
			if node.next[t] == nil {
				node.next[t] = &phraseNode{}
			}
			node = node.next[t]
		}
		if !slices.Contains(node.classes, c) {
			node.classes = append(node.classes, c)
		}
	}
	return c
}

func (g *grammar) expandPhrase(phrase string) [][]term {
	all := [][]term{nil}
	for _, word := range strings.Fields(phrase) {
		var longer [][]term
		word, optional := strings.CutSuffix(word, "?")
		if optional {
			longer = slices.Clone(all)
		}
		for _, tail := range g.expandWord(word) {
			for _, head := range all {
				longer = append(longer, slices.Concat(head, tail))
			}
		}
		all = longer
	}
	return all
}

func (g *grammar) expandWord(alternatives string) [][]term {
	var all [][]term
	for word := range strings.SplitSeq(alternatives, "|") {
		if word[0] == '@' {
			if g.definitions[word] == nil {
				panic(fmt.Sprintf("built-in grammar: %s is not defined", word))
			}
			for _, phrase := range g.definitions[word] {
				all = append(all, g.expandPhrase(phrase)...)
			}
			continue
		}
		stem, rest, _ := strings.Cut(word, "(")
		endings, tail, _ := strings.Cut(rest, ")")
		all = append(all, g.learn(stem+tail))
		for ending := range strings.FieldsFuncSeq(endings, func(r rune) bool { return r == '/' }) {
			all = append(all, g.learn(stem+ending+tail))
		}
	}
	return all
}

// learn numbers the terms of literal words, cutting them as the lexer does.
func (g *grammar) learn(words string) []term {
	var b strings.Builder
	for _, r := range strings.ReplaceAll(strings.ReplaceAll(words, "_", " "), "'s", " $s") {
		if standsAlone(r) {
			b.WriteString(" " + string(r) + " ")
		} else {
			b.WriteRune(r)
		}
	}
	var terms []term
	for word := range strings.FieldsSeq(b.String()) {
		if !standsAlone([]rune(word)[0]) {
			word = spelling(word)
		}
		if g.terms[word] == 0 {
			g.terms[word] = term(len(g.phrases))
			g.phrases = append(g.phrases, nil)
		}
		terms = append(terms, g.terms[word])
	}
	return terms
}

// named returns a class that the code asks about; its name starts with "@code." in the files.
func (g *grammar) named(name string) class {
	c, ok := g.classes[name]
	if !ok {
		panic(fmt.Sprintf("built-in grammar: %s is not defined", name))
	}
	return c
}

// classesOf returns the classes that hold any of these single terms.
func (g *grammar) classesOf(words ...string) classSet {
	var set classSet
	for _, word := range words {
		if node := g.phrases[g.terms[word]]; node != nil {
			for _, c := range node.classes {
				set.add(c)
			}
		}
	}
	return set
}
