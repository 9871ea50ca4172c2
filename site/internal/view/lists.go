package view

import (
	"cmp"
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/mcpassay/mcpassay/evidence"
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
}

// Filter is one of the static lists.
type Filter struct {
	// ID is the filter's value in the search page's address.
	ID, Name, Href, Count, Meaning string
	Current                        bool

	path    string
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
		Href: s.Root + server.path(s), Title: server.title, Name: line(server.Entry.Name, 2*maxName),
		Description: server.description, Verdict: s.verdict(server.Entry.Verdict), Score: server.score,
	}
	if strings.TrimSpace(row.Title) == "" || row.Title == row.Name {
		row.Title, row.Name = row.Name, ""
	}
	if class := publisherClass(server.Entry.Publisher); class != "" {
		row.Publisher = s.text(map[bool]string{true: "row_gateway", false: "row_by"}[class == gateway], "name", line(server.Entry.Publisher.Name, maxName))
	}
	var labels []string
	if len(server.Entry.Critical) > 0 {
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

func (s *Site) filter(id, name string, all []*Summary, keep func(*Summary) bool) Filter {
	f := Filter{ID: id, Name: name, path: "browse/" + strings.ReplaceAll(id, "_", "-") + "/"}
	for _, server := range all {
		if keep(server) {
			f.servers = append(f.servers, server)
		}
	}
	f.Href, f.Count = s.Home+f.path, count(len(f.servers))
	return f
}

func (s *Site) filters(all []*Summary) (byVerdict, byKind, byPublisher []Filter) {
	for _, v := range verdicts {
		f := s.filter(string(v), s.verdict(v).Text, all, func(server *Summary) bool { return server.Entry.Verdict == v })
		f.Meaning = s.T["meaning_"+string(v)]
		byVerdict = append(byVerdict, f)
	}
	for _, kind := range kinds {
		f := s.filter(kind, s.T["kind_"+kind], all, func(server *Summary) bool { return server.kinds&kindBit(kind) != 0 })
		f.Meaning = s.text("kind_meaning", "kind", f.Name)
		byKind = append(byKind, f)
	}
	for _, class := range publisherClasses {
		f := s.filter(class, s.T["publisher_"+class], all, func(server *Summary) bool { return publisherClass(server.Entry.Publisher) == class })
		f.Meaning = s.text("publisher_meaning", "proof", f.Name)
		byPublisher = append(byPublisher, f)
	}
	return byVerdict, byKind, byPublisher
}

// Lists yields the pages of the list of all servers, and of one list for each verdict, kind and proof of a publisher.
func (s *Site) Lists(all []*Summary) iter.Seq[*Page] {
	byVerdict, byKind, byPublisher := s.filters(all)
	// Most servers have just an account, so that list would nearly repeat the whole.
	byPublisher = slices.DeleteFunc(byPublisher, func(f Filter) bool { return f.ID == string(evidence.PublisherAccount) })
	everything := s.filter("all", s.text("all_servers"), all, func(*Summary) bool { return true })
	everything.Href, everything.Meaning = s.Home+"servers/", s.text("all_meaning")
	byVerdict = append([]Filter{everything}, byVerdict...)
	return func(yield func(*Page) bool) {
		for _, f := range slices.Concat(byVerdict, byKind, byPublisher) {
			for n := 1; n <= f.pages(); n++ {
				p := s.listPage(f, n)
				p.List.Verdicts, p.List.Kinds, p.List.Publishers = choices(byVerdict, f.ID), choices(byKind, f.ID), choices(byPublisher, f.ID)
				if !yield(p) {
					return
				}
			}
		}
	}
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

func (f Filter) pages() int { return max(1, (len(f.servers)+rowsPerPage-1)/rowsPerPage) }

// pagePath keeps numbered pages out of servers/, where a server could be named "2".
func (f Filter) pagePath(n int) string {
	switch {
	case n > 1:
		return f.path + strconv.Itoa(n) + "/"
	case f.ID == "all":
		return "servers/"
	}
	return f.path
}

func (s *Site) listPage(f Filter, n int) *Page {
	list, last := &List{Count: f.Count}, f.pages()
	for _, server := range first(f.servers[(n-1)*rowsPerPage:], rowsPerPage) {
		list.Rows = append(list.Rows, s.row(server))
	}
	for i := 1; i <= last && last > 1; i++ {
		// Tenths of the way are offered too, so that any page is a few clicks away.
		if i == 1 || i == last || max(i-n, n-i) <= 2 || i%max(last/10, 1) == 0 {
			list.Pages = append(list.Pages, Link{Text: strconv.Itoa(i), Href: s.Home + f.pagePath(i), Current: i == n})
		} else if list.Pages[len(list.Pages)-1].Href != "" {
			list.Pages = append(list.Pages, Link{Text: "…"})
		}
	}
	p := s.page("list", f.pagePath(n), f.Name, f.Meaning)
	if n > 1 {
		list.Previous = s.Home + f.pagePath(n-1)
		p.HeadTitle = s.text("list_page", "title", f.Name, "page", strconv.Itoa(n)) + " · " + s.Title
	}
	if n < last {
		list.Next = s.Home + f.pagePath(n+1)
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
