package view

import (
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/site/internal/fixture"
)

func TestListsAreInOrderOfWhatTheyShow(t *testing.T) {
	want := []string{"apple", "Éclair", "example.com/d", "Fig 9", "Fig 10", "!!! zebra", "あんず", "イチゴ", "うめ"}
	var all []*Summary
	for i, title := range slices.Backward(want) {
		r := fixture.Server("example.com/"+strconv.Itoa(len(want)-i), 1)
		if r.Listing.Title = title; strings.Contains(title, "/") {
			r = fixture.Server(title, 1)
		}
		all = append(all, Summarize(r, fixture.Now))
	}
	for page := range english(t).Lists(all) {
		var got []string
		for _, row := range page.List.Rows {
			got = append(got, row.Title)
		}
		if page.List.Count != "0" && !slices.Equal(got, want) {
			t.Errorf("%s has %q", page.Path, got)
		}
	}
}

func TestEveryChipLeadsToAListOfItsCount(t *testing.T) {
	var all []*Summary
	for _, r := range fixture.Showcase() {
		all = append(all, Summarize(r, fixture.Now))
	}
	all[0].Entry.Publisher = &evidence.Publisher{Name: "github.com/alice", Proof: evidence.PublisherAccount}
	s, pages := english(t), map[string]*List{}
	for page := range s.Lists(all) {
		pages[s.Root+page.Path] = page.List
	}
	for path, list := range pages {
		for _, chip := range slices.Concat(list.Verdicts, list.Kinds, list.Publishers) {
			if to := pages[chip.Href]; to == nil || count(len(to.Rows)) != chip.Count || chip.Current != (chip.Href == path) {
				t.Errorf("on %s, the chip %s %s leads to %s", path, chip.Name, chip.Count, chip.Href)
			}
		}
	}
	if list := pages[s.Root+"browse/not-verified/pypi/domain/"]; list == nil || list.Rows[0].Title != "Pocket Ledger" {
		t.Errorf("three chips together give %+v", list)
	}
}
