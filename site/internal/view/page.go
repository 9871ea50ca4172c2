// Package view works out everything that a page shows, so that templates compute nothing.
// Every string in a view is plain text, capped and with invisible characters spelled out; templates escape it.
package view

import (
	"cmp"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/yuin/goldmark/util"

	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/config"
	"github.com/mcpassay/mcpassay/internal/output/safetext"
	"github.com/mcpassay/mcpassay/internal/subject"
	"github.com/mcpassay/mcpassay/internal/wording"
)

// Policy is the Content-Security-Policy of every page. Icons are data: images in the style sheet.
const Policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self'; form-action 'self'; base-uri 'none'"

const defaultPace = 2

// Caps on outside text, in characters.
const (
	maxName     = 120
	maxSummary  = 160
	maxSentence = 500
	maxReply    = 2000
	maxURL      = 500
)

// Site is the site in one language.
type Site struct {
	Lang, Title string
	// Root is the path that the site is served under, and Home the same with the language's folder.
	Root, Home string
	// T holds the texts under [site] in the language's wording.
	T         map[string]string
	Fictional bool
	Contact   string
	Policy    string

	config config.Site
	// pace is how many requests a second the crawler sends to one domain.
	pace     float64
	words    wording.Catalog
	now      time.Time
	folder   string
	all      []*Site
	subjects *subject.Directory
}

// Use gives the site the answers of all its records together, which must be done before any server's page is made.
func (s *Site) Use(subjects *subject.Directory) { s.subjects = subjects }

// Sites returns the site in each of its languages, the one at the root first.
func Sites(cfg config.Config, now time.Time, fictional bool) ([]*Site, error) {
	c := cfg.Site
	base, err := url.Parse(c.BaseURL)
	if err != nil {
		return nil, err
	}
	root := strings.TrimRight(base.EscapedPath(), "/") + "/"
	c.BaseURL = base.Scheme + "://" + base.Host + root
	all := make([]*Site, len(c.Languages))
	for i, lang := range c.Languages {
		s := &Site{
			Lang: lang, Title: c.Title, Root: root, Fictional: fictional, Contact: c.Contact, Policy: Policy,
			T: map[string]string{}, config: c, pace: cmp.Or(cfg.Upstream.RequestsPerSecond, defaultPace), words: wording.In(lang), now: now, all: all,
			subjects: subject.New(evidence.Subjects{}, now),
		}
		if i > 0 {
			s.folder = lang + "/"
		}
		s.Home = root + s.folder
		for key, text := range s.words {
			if key, ok := strings.CutPrefix(key, "site."); ok {
				s.T[key] = text
			}
		}
		if c.Title == config.Default().Site.Title {
			s.Title = s.text("default_title")
		}
		all[i] = s
	}
	return all, nil
}

// URL is the public address of a file of the site.
func (s *Site) URL(file string) string { return s.config.BaseURL + file }

// Folder is the language's folder within the site: empty, or like "ja/".
func (s *Site) Folder() string { return s.folder }

// OwnBadges reports whether the language has badges of its own. Where the host counts files, only the first has.
func (s *Site) OwnBadges() bool { return s.folder == "" || s.config.Limits().Files == 0 }

// BadgeFile is the badge that the language's pages show for a server.
func (s *Site) BadgeFile(slug string) string {
	if !s.OwnBadges() {
		return s.all[0].BadgeFile(slug)
	}
	return s.folder + ServerFolder(slug) + "badge.svg"
}

// Local returns the address of a link in Markdown, with the site's base path if it begins with a slash and lacks that.
func (s *Site) Local(destination string) string {
	address := string(util.URLEscape([]byte(destination), true))
	if !strings.HasPrefix(address, "/") || strings.HasPrefix(address, "//") || strings.HasPrefix(address+"/", s.Root) {
		return address
	}
	return s.Root + address[1:]
}

// Page is one HTML file. Of its last fields, only those that its layout needs are set.
type Page struct {
	Site *Site
	// Layout names the template, and Path is the page's place within the site.
	Layout, Path       string
	Title, Description string
	// HeadTitle is the title for tabs and search engines.
	HeadTitle, Canonical string
	NoIndex              bool
	Translations         []Translation

	Server *Server
	Home   *Home
	List   *List
	Stats  *Stats
	// Elsewhere is the site in its other languages, on the one page for a missing address that most hosts show.
	Elsewhere []*Site
	// Prose is the operator's or our own Markdown, never outside text.
	Prose  Prose
	Method *Method
}

// Translation is a page's address in one language.
type Translation struct {
	Lang, Name, Href, URL string
	Current               bool
}

// Link is a text that may lead somewhere.
type Link struct {
	Text, Href string
	Current    bool
	// Tag says whether a package or an endpoint is shown to be the server's own, and Place whose domain it is on.
	Tag, Place *Tag `json:",omitempty"`
}

// Tag is a verdict or a status: a word, and the class that gives it a colour and an icon.
type Tag struct{ Class, Text string }

// Date is a day in words and for machines.
type Date struct{ ISO, Text string }

func (s *Site) page(layout, path, title, description string) *Page {
	p := &Page{
		Site: s, Layout: layout, Path: s.folder + path, Title: title, Description: description,
		HeadTitle: title + " · " + s.Title, Canonical: s.URL(s.folder + path), NoIndex: s.Fictional,
	}
	if len(s.all) > 1 {
		for _, other := range s.all {
			p.Translations = append(p.Translations,
				Translation{other.Lang, other.text("language"), other.Home + path, s.URL(other.folder + path), other == s})
		}
	}
	return p
}

// NotFound is the page that hosts show for a missing address.
func (s *Site) NotFound() *Page {
	p := s.page("missing", "", s.text("missing_title"), s.text("missing_text"))
	p.Path, p.Canonical, p.NoIndex = s.folder+"404.html", "", true
	if s.folder == "" {
		p.Elsewhere = s.all[1:]
	}
	return p
}

func (s *Site) text(key string, args ...string) string { return s.words.Text("site."+key, args...) }

// textOr words a code that a record of a later release may not share with us.
func (s *Site) textOr(key, fallback string) string {
	if text, ok := s.words[key]; ok {
		return text
	}
	return line(fallback, maxSentence)
}

func (s *Site) date(t time.Time) Date {
	return Date{t.UTC().Format(time.DateOnly), t.UTC().Format(s.T["date_layout"])}
}

func (s *Site) verdict(v evidence.Verdict) Tag {
	return Tag{string(v), s.words.Text("verdict." + string(v) + ".name")}
}

func (s *Site) status(class string) Tag {
	return Tag{class, s.words.Text("status." + class + ".label")}
}

// statusClass is a check's status, with critical failures apart. A status unknown to us counts as no data.
func statusClass(c evidence.Check) string {
	if c.Critical {
		return "critical"
	}
	switch c.Status {
	case evidence.Pass, evidence.Partial, evidence.Fail, evidence.Error:
		return string(c.Status)
	}
	return string(evidence.Skip)
}

func (s *Site) checkName(id string) string { return s.textOr("check."+id+".name", id) }

func (s *Site) checkNames(ids []string) string {
	names := make([]string, len(ids))
	for i, id := range ids {
		names[i] = s.text("quoted", "text", s.checkName(id))
	}
	return line(strings.Join(names, s.T["comma"]), maxSentence)
}

// line makes outside text fit to show. It caps twice, since spelling out lengthens.
func line(text string, limit int) string {
	return safetext.Cap(safetext.Line(safetext.Cap(text, limit)), limit)
}

func webURL(raw string) string {
	if len(raw) > maxURL {
		return ""
	}
	return safetext.WebURL(raw)
}

// bare is an address without its scheme.
func bare(address string) string {
	if rest, ok := strings.CutPrefix(address, "https://"); ok {
		return rest
	}
	return strings.TrimPrefix(address, "http://")
}

func first[T any](list []T, n int) []T { return list[:min(n, len(list))] }

// decimal drops trailing zeros: 8.25, 8.5, 8.
func decimal(x float64) string {
	return strings.TrimSuffix(strings.TrimRight(strconv.FormatFloat(x, 'f', 2, 64), "0"), ".")
}

// count groups thousands, as both languages do.
func count(n int) string {
	text := strconv.Itoa(n)
	for i := len(text) - 3; i > 0; i -= 3 {
		text = text[:i] + "," + text[i:]
	}
	return text
}
