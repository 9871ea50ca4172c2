package injection

import (
	"fmt"
	"io/fs"
	"slices"
	"strconv"
	"strings"
)

// grammarSource is the grammar as it is written.
type grammarSource struct {
	classes  map[string][]string
	patterns []writtenPattern
}

type writtenPattern struct {
	kind, id, body string
	// remarks holds the indented lines: the reason and the examples, which only the tests read.
	remarks []string
}

// settingKinds are the kinds that hold for a whole sentence, and stand nowhere in it.
var settingKinds = strings.Fields("$tool $instructions $readme $human $reader $formodel $opening $parameter")

func readGrammar(files fs.FS) (grammarSource, error) {
	source := grammarSource{classes: map[string][]string{}}
	names, err := fs.Glob(files, "grammar/*.txt")
	if err != nil {
		return source, err
	}
	for _, name := range names {
		data, err := fs.ReadFile(files, name)
		if err != nil {
			return source, err
		}
		head := ""
		for i, line := range strings.Split(string(data), "\n") {
			if head, err = source.add(head, line); err != nil {
				return source, fmt.Errorf("%s:%d: %w", name, i+1, err)
			}
		}
	}
	return source, nil
}

// add reads one line. It takes and returns the head of the statement that an indented line would continue.
func (source *grammarSource) add(head, line string) (string, error) {
	text := strings.TrimSpace(line)
	if text == "" || text[0] == '#' {
		return head, nil
	}
	indented := line[0] == ' '
	if !indented {
		head, text, _ = strings.Cut(text, ":")
	}
	kind, id, _ := strings.Cut(head, " ")
	rule, name, _ := strings.Cut(id, "/")
	switch {
	case strings.HasPrefix(head, "@"):
		for phrase := range strings.SplitSeq(strings.TrimSuffix(text, ","), ",") {
			source.classes[head] = append(source.classes[head], strings.TrimSpace(phrase))
		}
	case name == "" || !slices.Contains([]string{"fail", "note", "part", "probe"}, kind):
		return head, fmt.Errorf("%q is neither a class nor a pattern with an id", head)
	case (kind == "fail" || kind == "note") && !slices.Contains(Rules(), rule):
		return head, fmt.Errorf("there is no rule %q", rule)
	case indented:
		last := &source.patterns[len(source.patterns)-1]
		last.remarks = append(last.remarks, text)
	default:
		source.patterns = append(source.patterns, writtenPattern{kind: kind, id: id, body: strings.TrimSpace(text)})
	}
	return head, nil
}

func (c compiler) pattern(written writtenPattern) pattern {
	p := pattern{id: written.id, note: written.kind == "note"}
	p.rule, _, _ = strings.Cut(p.id, "/")
	var next step
	for element := range strings.FieldsSeq(written.body) {
		switch element[0] {
		case '^':
			next.order = true
		case '~':
			next.crosses = strings.HasPrefix(element, "~~")
			next.gap, _ = strconv.Atoi(strings.TrimLeft(element, "~"))
		case '+', '-':
			c.condition(&p, element[1:], element[0] == '+')
		default:
			next.forbidden, next.repeats = element[0] == '!', strings.HasSuffix(element, "*")
			next.class = c.class(strings.Trim(element, "!*"))
			p.addStep(next)
			next = step{}
		}
	}
	return p
}

func (p *pattern) addStep(next step) {
	if next.forbidden && p.steps == nil {
		p.behind = append(p.behind, next)
		return
	}
	if !next.forbidden && !next.repeats {
		p.needs = append(p.needs, next.class)
	}
	p.steps = append(p.steps, next)
}

// condition has no way to say that a sentence lacks a word, so no word elsewhere in it can excuse a match.
func (c compiler) condition(p *pattern, text string, want bool) {
	where, phrase, scoped := strings.Cut(text, "=")
	first, _, _ := strings.Cut(text, "|")
	switch {
	case where == "near" && want:
		p.conditions = append(p.conditions, condition{c.class(phrase), inNear, want})
	case where == "before":
		p.conditions = append(p.conditions, condition{c.class(phrase), inBefore, want})
	case where == "purpose":
		p.conditions = append(p.conditions, condition{c.class(phrase), inPurpose, want})
	case scoped:
		panic("built-in grammar: no such condition: " + text)
	case want || slices.Contains(settingKinds, first):
		p.conditions = append(p.conditions, condition{c.class(text), inSentence, want})
	default:
		p.without = append(p.without, c.class(text))
	}
}
