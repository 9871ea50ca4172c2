package evidence

import (
	"encoding/json"
	"slices"
	"strings"
	"time"
)

// Index is a site's /api/v1/index.json.
type Index struct {
	Format      int       `json:"format"`
	GeneratedAt time.Time `json:"generated_at"`
	// Servers are sorted by name.
	Servers []IndexEntry `json:"servers"`
}

// IndexEntry is one server in the index.
type IndexEntry struct {
	Name    string  `json:"name"`
	Slug    string  `json:"slug"`
	Verdict Verdict `json:"verdict"`
	// Score and CheckedAt are null for a server with no result.
	Score     *int       `json:"score"`
	CheckedAt *time.Time `json:"checked_at"`
	Method    int        `json:"method,omitempty"`
	Publisher *Publisher `json:"publisher,omitempty"`
	// Signals holds each code once.
	Signals []SignalCode `json:"signals,omitempty"`
	// Critical holds the ids of the checks that failed critically.
	Critical       []string      `json:"critical,omitempty"`
	Source         ListingSource `json:"source,omitempty"`
	Repository     string        `json:"repository,omitempty"`
	RepositoryLink Link          `json:"repository_link,omitempty"`
	Packages       []Release     `json:"packages,omitempty"`
	Endpoints      []string      `json:"endpoints,omitempty"`
	// More counts the packages and endpoints that are left out, to keep the row within 32 KB.
	More int `json:"more,omitempty"`
}

// rowRoom is what a row's repository, packages and endpoints may take as JSON.
const rowRoom = 24_000

func (e IndexEntry) bounded() IndexEntry {
	room := rowRoom
	e.Repository = strings.Join(fitting([]string{e.Repository}, &room), "")
	count := len(e.Packages) + len(e.Endpoints)
	e.Packages, e.Endpoints = fitting(e.Packages, &room), fitting(e.Endpoints, &room)
	e.More = count - len(e.Packages) - len(e.Endpoints)
	return e
}

// fitting returns a copy of the items for which there is room, so that an entry does not keep its record in memory.
func fitting[T any](items []T, room *int) []T {
	var kept []T
	for _, item := range items {
		if data, _ := json.Marshal(item); len(data) < *room { // plain data
			kept, *room = append(kept, item), *room-len(data)-1
		}
	}
	return kept
}

// Entry returns the record's row of the index at the given time.
func (r *Record) Entry(now time.Time) IndexEntry {
	entry := IndexEntry{Name: r.Name, Slug: r.Slug, Verdict: r.Standing(now), Source: r.Listing.Source, Repository: r.Listing.Repository}
	for _, remote := range r.Listing.Remotes {
		entry.Endpoints = append(entry.Endpoints, remote.URL)
	}
	latest := r.Latest()
	if latest == nil {
		for _, p := range r.Listing.Packages {
			entry.Packages = append(entry.Packages, Release{Registry: p.Registry, Name: p.Name, BaseURL: p.BaseURL})
		}
		return entry.bounded()
	}
	// Copies, so that an entry does not keep the whole history in memory.
	entry.Score, entry.CheckedAt = new(latest.Score), new(latest.CheckedAt)
	entry.Critical, entry.Method, entry.Publisher = r.critical(now), latest.Method, latest.Publisher
	for _, signal := range latest.SignalsAt(now) {
		if !slices.Contains(entry.Signals, signal.Code) {
			entry.Signals = append(entry.Signals, signal.Code)
		}
	}
	entry.RepositoryLink = latest.RepositoryLink
	entry.Packages = latest.Packages
	if latest.Repository != nil {
		entry.Repository = latest.Repository.URL
	}
	return entry.bounded()
}
