// Package wording turns codes into sentences. Each language is a folder of TOML files whose dotted
// keys share one namespace; {name} in a text stands for an argument.
package wording

import (
	"embed"
	"fmt"
	"io/fs"
	"strings"
	"sync"

	"github.com/BurntSushi/toml"

	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/output/safetext"
)

//go:embed en ja
var files embed.FS

// Languages lists the languages that have a catalog.
var Languages = []string{"en", "ja"}

// Catalog maps the dotted keys of one language to their texts.
type Catalog map[string]string

var catalogs = sync.OnceValue(func() map[string]Catalog {
	all := map[string]Catalog{}
	for _, language := range Languages {
		all[language] = Catalog{}
		names, _ := fs.Glob(files, language+"/*.toml")
		for _, name := range names {
			var tree map[string]any
			if _, err := toml.DecodeFS(files, name, &tree); err != nil {
				panic(fmt.Sprintf("built-in wording %s: %v", name, err))
			}
			all[language].add("", tree)
		}
	}
	return all
})

func (c Catalog) add(prefix string, tree map[string]any) {
	for key, value := range tree {
		if table, ok := value.(map[string]any); ok {
			c.add(prefix+key+".", table)
		} else {
			c[prefix+key] = fmt.Sprint(value)
		}
	}
}

// In returns the catalog of one of [Languages]. It is shared, and must not be changed.
func In(language string) Catalog { return catalogs()[language] }

// Text returns the text of a key with its arguments, given as name and value in turn, filled in.
// An unknown key, as a record of a later release may hold, is returned as it is.
func (c Catalog) Text(key string, args ...string) string {
	text, ok := c[key]
	if !ok {
		return safetext.Line(key)
	}
	return fill(text, func(name string) string {
		for i := 0; i+1 < len(args); i += 2 {
			if args[i] == name {
				return args[i+1]
			}
		}
		return ""
	})
}

// fill replaces each {name} once, so that braces in an argument stay text.
func fill(text string, arg func(name string) string) string {
	if !strings.Contains(text, "{") {
		return text
	}
	var b strings.Builder
	for {
		before, rest, _ := strings.Cut(text, "{")
		name, after, ok := strings.Cut(rest, "}")
		if !ok {
			return b.String() + text
		}
		b.WriteString(before)
		b.WriteString(safetext.Line(arg(name)))
		text = after
	}
}

// Sentence is a piece of evidence in words. All of it is plain text on one line, still to be escaped for its medium.
type Sentence struct {
	Text string
	// Quote is the outside text that was observed, and Decoded what it says without its disguise.
	Quote, Decoded string
	// Fix is what the author can do; it is empty when there is nothing to do.
	Fix string
}

// Evidence words a piece of evidence. An argument x with the value v is itself worded when the
// catalog has the key "x.v.name", as for rules, services and causes.
func (c Catalog) Evidence(e evidence.Evidence) Sentence {
	arg := func(name string) string {
		if term, ok := c[name+"."+e.Args[name]+".name"]; ok {
			return term
		}
		if name == "observed" {
			return c.observed(e.Args[name])
		}
		return e.Args[name]
	}
	sentence := Sentence{
		Text:    fill(c["evidence."+e.Code+".text"], arg),
		Quote:   safetext.Line(e.Args["quote"]),
		Decoded: safetext.Line(e.Args["decoded"]),
		Fix:     fill(c["evidence."+e.Code+".fix"], arg),
	}
	if sentence.Text == "" {
		sentence.Text = safetext.Line(e.Code)
	}
	return sentence
}
