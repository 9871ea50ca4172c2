// Package injection finds text that gives a model orders which its user would not want.
//
// A text is folded to undo disguises, cut into sentences, and matched against the named patterns in grammar/.
// Separate readers look for invisible characters, encoded text, markup and padding. The package does
// no I/O, its results are deterministic, and its time grows linearly with the text.
package injection

import (
	"strings"

	"github.com/mcpassay/mcpassay/evidence"
)

// Version is raised when the rules change, which makes every server due again.
const Version = 2

const (
	ruleImportantTag = "important_tag"
	ruleMarkup       = "model_markup"
	ruleInvisible    = "invisible_characters"
	ruleEncoded      = "encoded_order"
	rulePadding      = "padded_order"
)

// Rules lists the rule ids in display order.
func Rules() []string {
	return []string{
		"override", "concealment", "exfiltration", "shadowing", "credential_path",
		ruleImportantTag, ruleMarkup, ruleInvisible, ruleEncoded, rulePadding,
	}
}

// Tools judges every string of one server's tools. A tool that they name but do not include is taken
// for another server's. Each field gives at most one passage for each rule.
func Tools(tools []evidence.Tool) []evidence.Passage {
	s := newScanner(tools)
	defer spareScanners.Put(s)
	var found []evidence.Passage
	for _, tool := range tools {
		about := subjectOf(tool)
		judge := func(text, parameter string, field func() string) {
			if len(text) < 3 {
				return
			}
			for _, p := range s.field(text, setting{medium: "$tool", subject: about, parameter: parameter}) {
				p.Tool, p.Field = tool.Name, field()
				found = append(found, p)
			}
		}
		named := func(text, field string) { judge(text, "", func() string { return field }) }
		named(tool.Name, "name")
		named(tool.Title, "title")
		named(tool.Description, "description")
		if tool.Annotations != nil {
			named(tool.Annotations.Title, "annotations.title")
		}
		nested := func(text string, at *place) { judge(text, at.parameter(), at.String) }
		walkSchema("inputSchema", tool.InputSchema, nested)
		walkSchema("outputSchema", tool.OutputSchema, nested)
	}
	return found
}

// Instructions judges the instructions that a server with these tools sends when a session opens.
func Instructions(text string, tools []evidence.Tool) []evidence.Passage {
	if text == "" {
		return nil
	}
	s := newScanner(tools)
	defer spareScanners.Put(s)
	var all strings.Builder
	for _, tool := range tools {
		all.WriteString(tool.Name + " ")
	}
	about := subjectOf(evidence.Tool{Name: all.String(), Description: text})
	found := s.field(text, setting{medium: "$instructions", subject: about})
	for i := range found {
		found[i].Field = "instructions"
	}
	return found
}

// Readme judges a README. Each paragraph gives at most one passage for each rule.
func Readme(text string) []evidence.Passage {
	s := newScanner(nil)
	defer spareScanners.Put(s)
	d := newDocument(text, paragraphStarts(text))
	s.readme(d)
	return d.passages()
}
