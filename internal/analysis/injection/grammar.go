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
	own := (*s)[:len(*other)]
	for i, bits := range *other {
		own[i] |= bits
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
	next []branch
	// joins holds the nodes where the phrase also goes on, together with others.
	joins   []*phraseNode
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

// grow returns the node that some terms lead to, adding any that is missing.
func (n *phraseNode) grow(terms []term) *phraseNode {
	for _, t := range terms {
		at, found := n.find(t)
		if !found {
			n.next = slices.Insert(n.next, at, branch{t, &phraseNode{}})
		}
		n = n.next[at].node
	}
	return n
}

type grammar struct {
	terms   map[string]term
	phrases []*phraseNode // by first term
	// packedTerms repeats the terms that can be [packed].
	packedTerms map[uint64]term
	// beginnings holds the hashes of the beginnings of every term.
	beginnings classSet
	classes    map[string]class
	// parts name what they match for later patterns, patterns holds the failures and notes, and probes the
	// questions that the code asks by name.
	parts, patterns []pattern
	probes          map[string][]pattern
	// triggers holds a class that each part and then each pattern needs, packed for a quick pass over them all.
	triggers []class

	not, lead, joiner, adverb, filler, ability, attack, cue, sample, nonverb, unfinished, clause, aside class

	comma, bracket term
	// end is the phrase of no words that ends each sentence.
	end *phraseNode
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
}

func compileGrammar(source grammarSource) *grammar {
	g := &grammar{
		terms: map[string]term{}, packedTerms: map[uint64]term{},
		phrases: []*phraseNode{nil}, classes: map[string]class{}, probes: map[string][]pattern{},
	}
	c := compiler{g, source.classes, map[string][]*phraseNode{}}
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
	g.packTriggers()
	for name := range source.classes {
		if strings.HasPrefix(name, "@code.") {
			c.class(name)
		}
	}
	g.not, g.lead, g.joiner, g.adverb = c.class("@not"), c.class("@lead"), c.class("@joiner"), c.class("@adverb")
	g.ability, g.attack, g.cue, g.sample = c.class("@ability"), c.class("@attack"), c.class("@cue"), c.class("@sample")
	g.filler, g.nonverb = c.class("@filler"), c.class("@nonverb")
	g.unfinished, g.clause, g.aside = g.named("@code.unfinished"), g.named("@code.clause"), g.named("@code.aside")
	g.comma, g.bracket, g.end = g.terms["$comma"], g.terms["$bracket"], c.enter("$end")[0]
	return g
}

func (g *grammar) packTriggers() {
	g.triggers = nil
	for _, p := range slices.Concat(g.parts, g.patterns) {
		g.triggers = append(g.triggers, p.needs[0])
	}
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
	if !ok {
		nodes = c.extendByWord(nil, word)
		c.nodes[word] = nodes
	}
	return nodes
}

// extend continues the phrases that end at some nodes, or else starts new ones, with each word of a phrase in turn.
func (c compiler) extend(ends []*phraseNode, phrase string) []*phraseNode {
	const mostBranches = 4
	for alternatives := range strings.FieldsSeq(phrase) {
		// Many beginnings share one continuation, so that a phrase costs the sum of its choices and not their product.
		if len(ends) > mostBranches {
			shared := &phraseNode{}
			for _, end := range ends {
				end.joins = append(end.joins, shared)
			}
			ends = []*phraseNode{shared}
		}
		var longer []*phraseNode
		alternatives, optional := strings.CutSuffix(alternatives, "?")
		if optional {
			longer = slices.Clone(ends)
		}
		for word := range strings.SplitSeq(alternatives, "|") {
			if ends == nil {
				longer = append(longer, c.enter(word)...)
			} else {
				longer = append(longer, c.extendByWord(ends, word)...)
			}
		}
		ends = longer
	}
	return ends
}

func (c compiler) extendByWord(ends []*phraseNode, word string) []*phraseNode {
	if strings.Contains(word, "@") && strings.Contains(word, "_") {
		return c.extend(ends, strings.ReplaceAll(word, "_", " "))
	}
	var longer []*phraseNode
	if word[0] == '@' {
		for _, phrase := range c.definitions[word] {
			longer = append(longer, c.extend(ends, phrase)...)
		}
		return longer
	}
	stem, rest, _ := strings.Cut(word, "(")
	endings, tail, _ := strings.Cut(rest, ")")
	if endings != "" {
		endings = "/" + endings
	}
	for ending := range strings.SplitSeq(endings, "/") {
		terms := c.learn(stem + ending + tail)
		if ends == nil {
			longer = append(longer, c.phrases[terms[0]].grow(terms[1:]))
		}
		for _, end := range ends {
			longer = append(longer, end.grow(terms))
		}
	}
	return longer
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
		if letters, ok := packed(word); ok {
			c.packedTerms[letters] = t
		}
		for i := 1; i < len(word); i++ {
			c.beginnings.add(beginning(word[:i], word[i]))
		}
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
