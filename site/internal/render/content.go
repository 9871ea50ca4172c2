package render

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/gohugoio/hugo/parser/pageparser"

	"github.com/mcpassay/mcpassay/site/internal/view"
)

// Prose splits a Markdown file into its front matter's title and description, and its body.
func Prose(name string, data []byte) (view.Prose, error) {
	// Hugo would take a leading shortcode for JSON front matter.
	if text := bytes.TrimSpace(data); !bytes.HasPrefix(text, []byte("---")) && !bytes.HasPrefix(text, []byte("+++")) {
		return view.Prose{File: name, Body: string(data)}, nil
	}
	file, err := pageparser.ParseFrontMatterAndContent(bytes.NewReader(data))
	if err != nil {
		return view.Prose{}, fmt.Errorf("%s: front matter: %w", name, err)
	}
	field := func(key string) string {
		if value := file.FrontMatter[key]; value != nil {
			return fmt.Sprint(value)
		}
		return ""
	}
	// Blank lines stand for the front matter, so that an error in the body gives the file's line.
	padding := strings.Repeat("\n", bytes.Count(data[:len(data)-len(file.Content)], []byte("\n")))
	return view.Prose{File: name, Title: field("title"), Description: field("description"), Body: padding + string(file.Content)}, nil
}
