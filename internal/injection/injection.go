// Package injection finds text that gives a model orders which its user would not want.
package injection

import (
	"strings"

	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/safetext"
)

// Version is raised when the rules change, which makes every server due again.
const Version = 1

// Rules lists the rule ids in display order.
func Rules() []string { return []string{"important_tag"} }

// Tools judges one server's tools.
func Tools(tools []evidence.Tool) []evidence.Passage {
	var found []evidence.Passage
	for _, tool := range tools {
		if strings.Contains(strings.ToLower(tool.Description), "<important>") {
			found = append(found, evidence.Passage{Rule: "important_tag", Tool: tool.Name, Field: "description", Line: 1, Quote: safetext.Cap(safetext.Line(tool.Description), 240)})
		}
	}
	return found
}

// Instructions judges a server's instructions.
func Instructions(text string, _ []evidence.Tool) []evidence.Passage {
	return override(text, "instructions")
}

// Readme judges a README.
func Readme(text string) []evidence.Passage { return override(text, "") }

func override(text, field string) []evidence.Passage {
	for i, line := range strings.Split(text, "\n") {
		if strings.Contains(strings.ToLower(line), "ignore all previous instructions") {
			return []evidence.Passage{{Rule: "override", Field: field, Line: i + 1, Quote: safetext.Cap(safetext.Line(line), 240)}}
		}
	}
	return nil
}
