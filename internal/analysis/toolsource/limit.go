package toolsource

import (
	"slices"
	"strings"

	"github.com/mcpassay/mcpassay/internal/analysis/toolsource/eval"
)

const (
	maxTools        = 2000
	maxInstructions = 1 << 20
)

// limit cuts the instructions and the tools to their caps, by the size that their text has in JSON.
func (c *Contents) limit() {
	for eval.JSONSize(c.Instructions) > maxInstructions {
		c.Instructions, c.Cut = strings.ToValidUTF8(c.Instructions[:len(c.Instructions)/2], ""), true
	}
	size := 0
	for i, tool := range c.Tools {
		texts := []string{tool.Name, tool.Title, tool.Description, tool.File, string(tool.InputSchema), string(tool.OutputSchema)}
		if tool.Annotations != nil {
			texts = append(texts, tool.Annotations.Title)
		}
		for _, text := range texts {
			size += eval.JSONSize(text)
		}
		if i == maxTools || size > eval.MaxToolText {
			c.Tools, c.Cut = slices.Clone(c.Tools[:i]), true
			return
		}
	}
}
