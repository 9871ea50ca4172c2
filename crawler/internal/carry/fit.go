package carry

import (
	"maps"

	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/output/safetext"
)

// maxRecord leaves room under 4 MiB for the decisions that are written without a new result.
const maxRecord = 4<<20 - 64<<10

// Fit cuts a record down until it is within the bound on its size. Only a hostile listing comes near
// that. What goes first is what matters least, and no verdict or finding depends on any of it.
func Fit(r *evidence.Record) {
	fits := func() bool {
		data, err := r.Encode()
		return err != nil || len(data) <= maxRecord
	}
	steps := []func(){func() {
		r.Listing.Packages, r.Listing.Remotes = within(r.Listing.Packages), within(r.Listing.Remotes)
		for i := range r.Results {
			r.Results[i].Packages = within(r.Results[i].Packages)
		}
	}, func() {
		for i := range r.Results {
			shorten(&r.Results[i])
		}
	}, func() {
		r.Tools, r.ToolLists = nil, nil
		r.Seen = evidence.Seen{Listing: r.Seen.Listing, Review: r.Seen.Review, Rules: r.Seen.Rules, Account: r.Seen.Account}
	}}
	for _, step := range steps {
		if fits() {
			return
		}
		step()
	}
	for len(r.Results) > 1 && !fits() {
		r.Results = r.Results[:len(r.Results)-1]
	}
}

// within returns as many of the first items as take 64 KiB.
func within[T any](items []T) []T {
	size := 0
	for i, item := range items {
		if size += encodedSize(item); size > 64<<10 {
			return items[:i]
		}
	}
	return items
}

// shorten cuts the outside text in a result's evidence to its beginning.
func shorten(result *evidence.Result) {
	const maxText, maxSource = 40, 300
	result.ToolChanges = nil
	for _, c := range result.Checks {
		for i := range c.Evidence {
			e := &c.Evidence[i]
			if e.Args = maps.Clone(e.Args); encodedSize(e.Source) > maxSource {
				e.Source = ""
			}
			for name, text := range e.Args {
				e.Args[name] = safetext.Cap(text, maxText)
			}
		}
	}
}
