package view

import (
	"cmp"
	"iter"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/collate"
	"golang.org/x/text/language"

	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/subject"
)

const (
	rowsPerPage = 100
	rowsAtHome  = 8
)

// Row is a server in a list.
type Row struct {
	// Name is empty when the title is the name.
	Href, Title, Name, Description string
	Verdict                        Tag
	Score, Kinds, Publisher        string
}

// List is one page of a list of servers.
type List struct {
	Count                       string
	Verdicts, Kinds, Publishers []Filter
	Rows                        []Row
	// Pages has a gap wherever a link has no Href.
	Pages          []Link
	Previous, Next string
	// Rest leads to the search, from a list that has only its first page.
	Rest *Link
}

// Filter is one of the static lists.
type Filter struct {
	// ID is the filter's value in the search page's address.
	ID, Name, Href, Count, Meaning string
	Current                        bool

	servers []*Summary
}

// Home is the front page.
type Home struct {
	Verdicts, Kinds, Publishers []Filter
	// Tiles are the verdicts worth a place on the page.
	Tiles    []Filter
	Featured []Row
	// FeaturedTitle says how Featured was chosen.
	FeaturedTitle, All string
	Changes            []Change
}

// Change is an event of the feed.
type Change struct {
	Tag        Tag
	Name, Href string
	Date       Date
}

func (s *Site) row(server *Summary) Row {
	row := Row{
		Href: s.Root + server.path(s), Title: server.heading(), Name: line(server.Entry.Name, 2*maxName),
		Description: server.description, Verdict: s.standing(server.Entry), Score: server.score,
	}
	if row.Title == row.Name {
		row.Name = ""
	}
	if class := publisherClass(server.Entry.Publisher); class != "" {
		row.Publisher = s.text(map[bool]string{true: "row_gateway", false: "row_by"}[class == gateway], "name", line(server.Entry.Publisher.Name, maxName))
	}
	var labels []string
	if len(server.Entry.Critical) > 0 && subject.IsCurrent(server.Entry.Verdict) {
		labels = append(labels, s.text("event_critical"))
	}
	for _, kind := range kinds {
		if server.kinds&kindBit(kind) != 0 {
			labels = append(labels, s.T["kind_"+kind])
		}
	}
	if !server.HasPage {
		labels = append(labels, s.text("record_only"))
	}
	row.Kinds = strings.Join(labels, " · ")
	return row
}

func (s *Site) optionName(facet int, id string) string {
	switch {
	case id == "":
		return s.T["any_"+facets[facet]]
	case facet == 0:
		return s.verdict(evidence.Verdict(id)).Text
	}
	return s.T[facets[facet]+"_"+id]
}

// describe returns a list's title and what it holds.
func (s *Site) describe(sel selection) (title, meaning string) {
	var names []string
	for facet, id := range sel {
		if id != "" {
			names = append(names, s.optionName(facet, id))
		}
	}
	switch title = strings.Join(names, " · "); {
	case len(names) == 0:
		return s.text("all_servers"), s.text("all_meaning")
	case len(names) > 1:
		return title, s.text("list_combined")
	case sel[0] != "":
		return title, s.T["meaning_"+sel[0]]
	case sel[1] != "":
		return title, s.text("kind_meaning", "kind", title)
	}
	return title, s.text("publisher_meaning", "proof", title)
}

func (s *Site) filter(found lists, sel selection, facet int) Filter {
	f := Filter{ID: sel[facet], Name: s.optionName(facet, sel[facet]), Href: s.Home + sel.path(1), Count: count(found[sel].count), servers: found[sel].servers}
	_, f.Meaning = s.describe(sel)
	return f
}

// filters returns the list of each verdict, kind and proof of a publisher.
func (s *Site) filters(all []*Summary) (byVerdict, byKind, byPublisher []Filter) {
	found := listsOf(all)
	var by [len(facets)][]Filter
	for facet := range facets {
		for _, id := range options(facet) {
			by[facet] = append(by[facet], s.filter(found, selection{}.with(facet, id), facet))
		}
	}
	return by[0], by[1], by[2]
}

// choices are the filters worth offering, with the current one marked.
func choices(filters []Filter, currentID string) []Filter {
	var offered []Filter
	for _, f := range filters {
		if f.Current = f.ID == currentID; f.Current || len(f.servers) > 0 {
			offered = append(offered, f)
		}
	}
	return offered
}

// chips offers the values of one facet that have servers, given the others as they are chosen.
func (s *Site) chips(found lists, sel selection, facet int) []Filter {
	var offered []Filter
	for _, id := range append([]string{""}, options(facet)...) {
		if to := sel.with(facet, id); found[to] != nil {
			offered = append(offered, s.filter(found, to, facet))
		}
	}
	return choices(offered, sel[facet])
}

// heading is what a list calls a server.
func (s *Summary) heading() string {
	return cmp.Or(strings.TrimSpace(s.title), line(s.Entry.Name, 2*maxName))
}

// inOrder sorts servers by their headings, as a reader of the language would.
func (s *Site) inOrder(all []*Summary) []*Summary {
	collator, buffer := collate.New(language.Make(s.Lang), collate.Loose, collate.Numeric), new(collate.Buffer)
	keys := make(map[*Summary]string, len(all))
	for _, server := range all {
		// A title does not come first by starting with a dot.
		heading := strings.TrimLeftFunc(server.heading(), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsNumber(r) })
		keys[server] = string(collator.KeyFromString(buffer, cmp.Or(heading, server.Entry.Name)))
		buffer.Reset()
	}
	return slices.SortedFunc(slices.Values(all), func(a, b *Summary) int { return cmp.Or(strings.Compare(keys[a], keys[b]), ByName(a, b)) })
}

// Lists yields the pages of the list of all servers, and of each choice of a verdict, a kind and a proof of a publisher.
func (s *Site) Lists(all []*Summary) iter.Seq[*Page] {
	return func(yield func(*Page) bool) {
		found := listsOf(s.inOrder(all))
		for _, sel := range slices.SortedFunc(maps.Keys(found), func(a, b selection) int { return slices.Compare(a[:], b[:]) }) {
			for n := 1; n <= found[sel].pages(); n++ {
				p := s.listPage(sel, found[sel], n)
				p.List.Verdicts, p.List.Kinds, p.List.Publishers = s.chips(found, sel, 0), s.chips(found, sel, 1), s.chips(found, sel, 2)
				if !yield(p) {
					return
				}
			}
		}
	}
}

func (l *listed) pages() int { return max(1, (len(l.servers)+rowsPerPage-1)/rowsPerPage) }

func (s *Site) listPage(sel selection, l *listed, n int) *Page {
	list, last := &List{Count: count(l.count)}, l.pages()
	for _, server := range first(l.servers[(n-1)*rowsPerPage:], rowsPerPage) {
		list.Rows = append(list.Rows, s.row(server))
	}
	for i := 1; i <= last && last > 1; i++ {
		// Tenths of the way are offered too, so that any page is a few clicks away.
		if i == 1 || i == last || max(i-n, n-i) <= 2 || i%max(last/10, 1) == 0 {
			list.Pages = append(list.Pages, Link{Text: strconv.Itoa(i), Href: s.Home + sel.path(i), Current: i == n})
		} else if list.Pages[len(list.Pages)-1].Href != "" {
			list.Pages = append(list.Pages, Link{Text: "…"})
		}
	}
	if l.count > len(l.servers) {
		query := url.Values{}
		for facet, id := range sel {
			if id != "" {
				query.Set(facets[facet], id)
			}
		}
		list.Rest = &Link{Text: s.text("list_rest", "count", list.Count), Href: s.Home + "?" + query.Encode()}
	}
	title, meaning := s.describe(sel)
	p := s.page("list", sel.path(n), title, meaning)
	if n > 1 {
		list.Previous = s.Home + sel.path(n-1)
		p.HeadTitle = s.text("list_page", "title", title, "page", strconv.Itoa(n)) + " · " + s.Title
	}
	if n < last {
		list.Next = s.Home + sel.path(n+1)
	}
	if !sel.paged() {
		p.Canonical, p.NoIndex = "", true
	}
	p.List = list
	return p
}

// FrontPage returns the page with the search. Its heading and prose come from content/.
func (s *Site) FrontPage(prose Prose, all []*Summary, events []Event) *Page {
	home := &Home{FeaturedTitle: s.text("featured"), All: s.text("browse_all", "count", count(len(all)))}
	home.Verdicts, home.Kinds, home.Publishers = s.filters(all)
	home.Tiles = home.Verdicts[:3]
	featured := slices.DeleteFunc(slices.Clone(home.Verdicts[0].servers), func(s *Summary) bool { return s.Entry.RepositoryLink != evidence.LinkConfirmed })
	if len(featured) == 0 {
		home.FeaturedTitle = s.text("nav_servers")
		featured = slices.DeleteFunc(slices.Clone(all), func(s *Summary) bool { return s.Entry.Verdict == evidence.VerdictDelisted })
	}
	slices.SortStableFunc(featured, func(a, b *Summary) int { return cmp.Compare(b.ownStars(), a.ownStars()) })
	for _, server := range first(featured, rowsAtHome) {
		home.Featured = append(home.Featured, s.row(server))
	}
	for _, e := range first(events, rowsAtHome) {
		home.Changes = append(home.Changes, Change{s.eventTag(e), line(e.server.Entry.Name, maxName), s.Root + e.server.path(s), s.date(e.at)})
	}
	p := s.Prose("", prose)
	p.Layout, p.HeadTitle, p.Home = "front", s.Title, home
	return p
}
