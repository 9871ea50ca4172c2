package render

import (
	"bytes"
	"fmt"
	"html"
	"html/template"
	"maps"
	"strings"

	"github.com/mcpassay/mcpassay/site/internal/view"
)

const briefLayout = "layouts/brief.html"

// A slot stands in a frame for what differs between pages: slotMark and one digit. Digits pass through any filter.
const slotMark = "8302971546"

const (
	slotMain        = '0'
	slotTitle       = '1'
	slotHeadTitle   = '2'
	slotDescription = '3'
	slotSlug        = '4'
)

func slot(digit rune) string { return slotMark + string(digit) }

// Brief renders one language's brief pages, of which there are too many for Hugo. It renders their frame once, so that
// they follow an operator's header and footer, and Go's own templates do the rest. It is safe for concurrent use.
type Brief struct {
	// frame is split at each slotMark.
	frame []string
	main  *template.Template
}

// Briefs returns a Brief for each language.
func Briefs(layouts map[string][]byte, languages []*view.Site) ([]*Brief, error) {
	file, err := template.New(briefLayout).Parse(string(layouts[briefLayout]))
	if err != nil {
		return nil, err
	}
	main := file.Lookup("main")
	if main == nil {
		return nil, fmt.Errorf(`%s: it must define "main"`, briefLayout)
	}
	layouts = maps.Clone(layouts)
	layouts[briefLayout] = []byte(`{{ define "main" }}` + slot(slotMain) + `{{ end }}`)
	var pages []*view.Page
	for _, language := range languages {
		pages = append(pages, language.BriefFrame(slot(slotSlug), slot(slotTitle), slot(slotHeadTitle), slot(slotDescription)))
	}
	frames, err := Pages(layouts, pages)
	if err != nil {
		return nil, err
	}
	var briefs []*Brief
	for _, page := range pages {
		briefs = append(briefs, &Brief{strings.Split(string(frames[page.Path+"index.html"]), slotMark), main})
	}
	return briefs, nil
}

// Render returns a page's HTML.
func (b *Brief) Render(page *view.Brief) ([]byte, error) {
	texts := map[byte]string{slotTitle: page.Title, slotHeadTitle: page.HeadTitle, slotDescription: page.Summary, slotSlug: page.Slug}
	out := bytes.NewBuffer(make([]byte, 0, 5<<10))
	out.WriteString(b.frame[0])
	for _, part := range b.frame[1:] {
		if part[0] != slotMain {
			out.WriteString(html.EscapeString(texts[part[0]]))
		} else if err := b.main.Execute(out, page); err != nil {
			return nil, err
		}
		out.WriteString(part[1:])
	}
	return out.Bytes(), nil
}
