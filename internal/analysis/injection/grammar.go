package injection

import (
	"embed"
	"fmt"
	"slices"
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
	class int32
	// classSet has one bit for each class, and grows to hold any. A copy shares its bits.
	classSet []uint64
)

func (s *classSet) has(c class) bool { return int(c>>6) < len(*s) && (*s)[c>>6]&(1<<(c&63)) != 0 }

func (s *classSet) add(c class) {
	s.grow(int(c>>6) + 1)
	(*s)[c>>6] |= 1 << (c & 63)
}

func (s *classSet) merge(other *classSet) {
	s.grow(len(*other))
	for i, bits := range *other {
		(*s)[i] |= bits
	}
}

func (s *classSet) grow(size int) {
	if size > len(*s) {
		*s = append(*s, make(classSet, size-len(*s))...)
	}
}

// become makes s equal to other without sharing its bits.
func (s *classSet) become(other *classSet) { *s = append((*s)[:0], *other...) }

// phraseNode is a node of the trie of all phrases.
type phraseNode struct {
	// next is sorted by term.
	next    []branch
	classes classSet
}

type branch struct {
	term term
	node *phraseNode
}

func (n *phraseNode) find(t term) (at int, found bool) {
	end := len(n.next)
	for at < end {
		if middle := (at + end) / 2; n.next[middle].term < t {
			at = middle + 1
		} else {
			end = middle
		}
	}
	return at, at < len(n.next) && n.next[at].term == t
}

type grammar struct {
	terms   map[string]term
	phrases []*phraseNode // by first term
	classes map[string]class
	// parts name what they match for later patterns, patterns holds the failures and notes, and probes the
	// questions that the code asks by name.
	parts, patterns []pattern
	probes          map[string][]pattern

	not, lead, joiner, adverb, filler, ability, attack, cue, sample, nonverb, unfinished, clause class
}

var loadGrammar = sync.OnceValue(func() *grammar {
	source, err := readGrammar(grammarFiles)
	if err != nil {
		panic(fmt.Sprintf("built-in grammar: %v", err))
	}
	return compileGrammar(source)
})

// compiler holds what is needed only while a grammar is built.
type compiler struct {
	*grammar
	definitions map[string][]string
	// nodes holds the ends of the phrases of each word or named class that was entered.
	nodes map[string][]*phraseNode
	// spellings holds the terms of each list of alternatives.
	spellings map[string][][]term
}

func compileGrammar(source grammarSource) *grammar {
	g := &grammar{
		terms: make(map[string]term, 1<<13), phrases: []*phraseNode{nil}, classes: map[string]class{}, probes: map[string][]pattern{},
	}
	c := compiler{g, source.classes, map[string][]*phraseNode{}, map[string][][]term{}}
	for _, written := range source.patterns {
		switch p := c.pattern(written); written.kind {
		case "part":
			p.names = c.enter("$" + p.rule)[0]
			g.parts = append(g.parts, p)
		case "probe":
			g.probes[p.rule] = append(g.probes[p.rule], p)
		default:
			g.patterns = append(g.patterns, p)
		}
	}
	for name := range source.classes {
		if strings.HasPrefix(name, "@code.") {
			c.class(name)
		}
	}
	g.not, g.lead, g.joiner, g.adverb = c.class("@not"), c.class("@lead"), c.class("@joiner"), c.class("@adverb")
	g.ability, g.attack, g.cue, g.sample = c.class("@ability"), c.class("@attack"), c.class("@cue"), c.class("@sample")
	g.filler, g.nonverb = c.class("@filler"), c.class("@nonverb")
	g.unfinished, g.clause = g.named("@code.unfinished"), g.named("@code.clause")
	return g
}

// class returns the class of a list of alternatives, entering its phrases on first use.
func (c compiler) class(alternatives string) class {
	number, ok := c.classes[alternatives]
	if ok {
		return number
	}
	number = class(len(c.classes)) //nolint:gosec // A grammar has a few hundred.
	c.classes[alternatives] = number
	for word := range strings.SplitSeq(alternatives, "|") {
		for _, node := range c.enter(word) {
			node.classes.add(number)
		}
	}
	return number
}

// enter puts the phrases of a word or a named class into the trie, and returns their last nodes.
func (c compiler) enter(word string) []*phraseNode {
	nodes, ok := c.nodes[word]
	if ok {
		return nodes
	}
	for _, phrase := range c.spell(word) {
		node := c.phrases[phrase[0]]
		for _, t := range phrase[1:] {
			at, found := node.find(t)
			if !found {
				node.next = slices.Insert(node.next, at, branch{t, &phraseNode{}})
			}
			node = node.next[at].node
		}
		nodes = append(nodes, node)
	}
	c.nodes[word] = nodes
	return nodes
}

// spell returns every run of terms that a list of alternatives stands for.
func (c compiler) spell(alternatives string) [][]term {
	all, ok := c.spellings[alternatives]
	if ok {
		return all
	}
	for word := range strings.SplitSeq(alternatives, "|") {
		if word[0] == '@' {
			for _, phrase := range c.definitions[word] {
				all = append(all, c.spellPhrase(phrase)...)
			}
			continue
		}
		stem, rest, _ := strings.Cut(word, "(")
		endings, tail, _ := strings.Cut(rest, ")")
		all = append(all, c.learn(stem+tail))
		for ending := range strings.FieldsFuncSeq(endings, func(r rune) bool { return r == '/' }) {
			all = append(all, c.learn(stem+ending+tail))
		}
	}
	c.spellings[alternatives] = all
	return all
}

func (c compiler) spellPhrase(phrase string) [][]term {
	if !strings.Contains(phrase, " ") {
		return c.spell(phrase)
	}
	all := [][]term{nil}
	for word := range strings.FieldsSeq(phrase) {
		var longer [][]term
		word, optional := strings.CutSuffix(word, "?")
		if optional {
			longer = slices.Clone(all)
		}
		for _, tail := range c.spell(word) {
			for _, head := range all {
				longer = append(longer, slices.Concat(head, tail))
			}
		}
		all = longer
	}
	return all
}

// learn numbers the terms of literal words, cutting them as the lexer does.
func (c compiler) learn(words string) []term {
	var terms []term
	for word := range strings.SplitSeq(strings.ReplaceAll(words, "'s", "_$s"), "_") {
		start := 0
		for i, r := range word {
			if standsAlone(r) {
				terms = c.number(c.number(terms, spelling(word[start:i])), string(r))
				start = i + len(string(r))
			}
		}
		terms = c.number(terms, spelling(word[start:]))
	}
	return terms
}

// number appends the term of a word, unless the word is empty.
func (c compiler) number(terms []term, word string) []term {
	if word == "" {
		return terms
	}
	t := c.terms[word]
	if t == 0 {
		t = term(len(c.phrases)) //nolint:gosec // A grammar has a few thousand.
		c.terms[word], c.phrases = t, append(c.phrases, &phraseNode{})
	}
	return append(terms, t)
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
	g.addClassesOf(&set, words...)
	return set
}

func (g *grammar) addClassesOf(set *classSet, words ...string) {
	for _, word := range words {
		if t := g.terms[word]; t != 0 {
			set.merge(&g.phrases[t].classes)
		}
	}
}

// isA reports whether a term is a one-word phrase of a class.
func (g *grammar) isA(t term, c class) bool { return t != 0 && g.phrases[t].classes.has(c) }
