package view

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/mcpassay/mcpassay/evidence"
)

// selection is a verdict, a kind and a proof of a publisher, any of which may be empty.
type selection [3]string

// facets name the parts of a selection, in the wording and in the search page's address.
var facets = selection{"verdict", "kind", "publisher"}

// listed is the servers of a selection. One that is not paged keeps only those of its first page.
type listed struct {
	count   int
	servers []*Summary
}

type lists map[selection]*listed

func (sel selection) with(facet int, id string) selection {
	sel[facet] = id
	return sel
}

func (sel selection) chosen() []string {
	return slices.DeleteFunc(sel[:], func(id string) bool { return id == "" })
}

// paged reports whether a list has all its pages. The rest have only their first, since together they would hold each
// server five times more. Most servers have just an account, so that list would nearly repeat the whole.
func (sel selection) paged() bool {
	return len(sel.chosen()) <= 1 && sel[2] != string(evidence.PublisherAccount)
}

// path keeps numbered pages out of servers/, where a server could be named "2".
func (sel selection) path(page int) string {
	folder := "browse/" + cmp.Or(strings.ReplaceAll(strings.Join(sel.chosen(), "/"), "_", "-"), "all") + "/"
	switch {
	case page > 1:
		return folder + strconv.Itoa(page) + "/"
	case sel == selection{}:
		return "servers/"
	}
	return folder
}

// options returns a facet's values, in display order.
func options(facet int) []string {
	if facet > 0 {
		return [][]string{kinds, publisherClasses}[facet-1]
	}
	ids := make([]string, len(verdicts))
	for i, v := range verdicts {
		ids[i] = string(v)
	}
	return ids
}

// listsOf sorts servers into every selection that has any. One of a single facet is there even when empty.
func listsOf(all []*Summary) lists {
	found := lists{{}: {}}
	for facet := range facets {
		for _, id := range options(facet) {
			found[selection{}.with(facet, id)] = &listed{}
		}
	}
	for _, server := range all {
		for _, sel := range server.selections() {
			l := found[sel]
			if l == nil {
				l = &listed{}
				found[sel] = l
			}
			if l.count++; l.count <= rowsPerPage || sel.paged() {
				l.servers = append(l.servers, server)
			}
		}
	}
	return found
}

func (s *Summary) selections() []selection {
	all := append(make([]selection, 0, 16), selection{})
	for i, kind := range kinds {
		if s.kinds&(1<<i) != 0 {
			all = append(all, selection{1: kind})
		}
	}
	for facet, id := range (selection{0: string(s.Entry.Verdict), 2: publisherClass(s.Entry.Publisher)}) {
		for _, sel := range all {
			if id != "" {
				all = append(all, sel.with(facet, id))
			}
		}
	}
	return all
}
