package render

import (
	"bytes"
	"fmt"

	"github.com/gohugoio/hugo/parser/pageparser"

	"github.com/mcpassay/mcpassay/site/internal/view"
)

// Prose splits a Markdown file into its front matter's title and description, and its body.
func Prose(name string, data []byte) (view.Prose, error) {
	file, err := pageparser.ParseFrontMatterAndContent(bytes.NewReader(data))
	if err != nil {
		return view.Prose{}, fmt.Errorf("%s: front matter: %w", name, err)
	}
	if file.FrontMatterFormat == "" {
		return view.Prose{Body: string(data)}, nil
	}
	field := func(key string) string {
		if value := file.FrontMatter[key]; value != nil {
			return fmt.Sprint(value)
		}
		return ""
	}
	return view.Prose{Title: field("title"), Description: field("description"), Body: string(file.Content)}, nil
}
