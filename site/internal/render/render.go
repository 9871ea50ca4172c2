// Package render turns views into HTML with Hugo. Each call is a small site of its own, held in memory,
// because Hugo's memory grows with a site's pages.
package render

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bep/logg"
	"github.com/gohugoio/hugo/common/hmaps"
	"github.com/gohugoio/hugo/common/loggers"
	"github.com/gohugoio/hugo/config"
	"github.com/gohugoio/hugo/config/allconfig"
	"github.com/gohugoio/hugo/deps"
	"github.com/gohugoio/hugo/hugofs"
	"github.com/gohugoio/hugo/hugolib"
	"github.com/spf13/afero"

	"github.com/mcpassay/mcpassay/site/internal/view"
)

const hugoConfig = `
disableKinds = ["home", "section", "taxonomy", "term", "rss", "sitemap", "robotstxt", "404"]
disableHugoGeneratorInject = true
[markup.highlight]
codeFences = false
[markup.goldmark.parser.attribute]
title = true
`

const adapterFile = "content/_content.gotmpl"

// adapter makes a Hugo page of each view. Hugo cleans paths and merges those that then collide, so it
// is given only numbers; a template finds its view with the "view" partial.
const adapter = `{{ range $i, $view := site.Params.views }}
{{ $page := dict "path" (print $i) "layout" .Layout "params" (dict "view" $i) }}
{{ with .Prose.Body }}{{ $page = merge $page (dict "content" (dict "mediaType" "text/markdown" "value" .)) }}{{ end }}
{{ $.AddPage $page }}
{{ end }}`

// Pages renders pages with the given templates, whose names begin with "layouts/", and returns the files by name.
func Pages(layouts map[string][]byte, pages []*view.Page) (map[string][]byte, error) {
	files := make(map[string][]byte, len(pages))
	if len(pages) == 0 {
		return files, nil
	}
	source, rendered := afero.NewMemMapFs(), afero.NewMemMapFs()
	err := errors.Join(put(source, "hugo.toml", []byte(hugoConfig)), put(source, adapterFile, []byte(adapter)))
	for name, data := range layouts {
		err = errors.Join(err, put(source, name, data))
	}
	if err != nil {
		return nil, err
	}
	if err := build(source, rendered, pages); err != nil {
		return nil, explain(err, layouts, pages)
	}
	for i, page := range pages {
		data, err := afero.ReadFile(rendered, inMemory(fmt.Sprintf("public/%d/index.html", i)))
		if err != nil {
			return nil, fmt.Errorf("layouts/%s.html rendered nothing for /%s", page.Layout, page.Path)
		}
		name := page.Path
		if !strings.HasSuffix(name, ".html") {
			name += "index.html"
		}
		if _, taken := files[name]; taken {
			return nil, fmt.Errorf("two pages would both be /%s", page.Path)
		}
		files[name] = data
	}
	return files, nil
}

// Hugo gives up when ten pages have failed, and may then never return. With fewPages it always does.
const fewPages = 9

var errGaveUp = errors.New("many pages failed")

// explain names the file at fault. Hugo names templates, but knows prose only by number, so each page of it is tried alone.
func explain(err error, layouts map[string][]byte, pages []*view.Page) error {
	if errors.Is(err, errGaveUp) {
		for few := range slices.Chunk(pages, fewPages) {
			if _, err := Pages(layouts, few); err != nil {
				return err
			}
		}
	}
	text := strings.ReplaceAll(err.Error(), inMemory("")+string(filepath.Separator), "")
	if len(pages) == 1 {
		return errors.New(strings.ReplaceAll(text, filepath.FromSlash(adapterFile), pages[0].Prose.File))
	}
	for _, page := range pages {
		if page.Prose.Body == "" {
			continue
		}
		if _, err := Pages(layouts, []*view.Page{page}); err != nil {
			return err
		}
	}
	return errors.New(text)
}

// inMemory is a file's path in Hugo's file systems.
func inMemory(name string) string {
	return filepath.FromSlash(strings.TrimSuffix("/mcpassay-site/"+name, "/"))
}

func put(files afero.Fs, name string, data []byte) error {
	return afero.WriteReader(files, inMemory(name), bytes.NewReader(data))
}

func build(source, rendered afero.Fs, pages []*view.Page) error {
	var log bytes.Buffer
	flags := config.New()
	flags.Set("workingDir", inMemory(""))
	flags.Set("publishDir", "public")
	flags.Set("cacheDir", inMemory("cache"))
	flags.Set("baseURL", pages[0].Site.URL(""))
	configs, err := allconfig.LoadConfig(allconfig.ConfigSourceDescriptor{
		Fs: source, Flags: flags, SkipNpmCheck: true,
		Logger:  loggers.New(loggers.Options{Level: logg.LevelError, StdOut: io.Discard, StdErr: io.Discard}),
		Environ: []string{"MCPASSAY=1"}, // with none, Hugo would take settings from ours
	})
	if err != nil {
		return err
	}
	for _, language := range configs.LanguageConfigMap {
		language.Params = hmaps.Params{"views": pages}
	}
	sites, err := hugolib.NewHugoSites(deps.DepsCfg{
		Configs: configs, Fs: hugofs.NewFromSourceAndDestination(source, rendered, flags),
		LogLevel: logg.LevelError, StdOut: io.Discard, StdErr: &log,
	})
	if err != nil {
		return err
	}
	var gaveUp <-chan bool
	if len(pages) > fewPages {
		gaveUp = sites.Done()
	}
	built := make(chan error, 1)
	go func() { built <- errors.Join(sites.Build(hugolib.BuildCfg{NoBuildLock: true}), sites.Close()) }()
	select {
	case err = <-built:
	case <-gaveUp:
		return errGaveUp
	}
	if first, _, _ := strings.Cut(log.String(), "\n"); err != nil && first != "" {
		return fmt.Errorf("%w: %s", err, first)
	}
	return err
}
