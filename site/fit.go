package site

import (
	"context"
	"fmt"
	"math"
	"slices"
)

// This file decides what gives way when a site would be over its host's limits. With no site.max_servers, nothing does.

// A few files and a hundredth of the bytes are left for what the build does not count: its marker, and what the operator keeps in the site's folder.
const (
	spareFiles = 5
	spareShare = 100
)

// room returns the files and bytes that the site may have.
func (b *builder) room() (files, bytes int64) {
	files, bytes = math.MaxInt64, math.MaxInt64
	if b.Config.Site.MaxServers > 0 && b.limits.Files > 0 {
		files = b.limits.Files - spareFiles
	}
	if b.Config.Site.MaxServers > 0 && b.limits.Bytes > 0 {
		bytes = b.limits.Bytes - b.limits.Bytes/spareShare
	}
	return files, bytes
}

// excess returns the files and bytes by which the site is over its room. Either may be negative.
func (b *builder) excess() (files, bytes int64) {
	has, takes := b.out.Size()
	files, bytes = b.room()
	return int64(has) - files, takes - bytes
}

// writeIfItFits leaves out a file that is larger than the host allows one to be. Nothing else may be written meanwhile.
func (b *builder) writeIfItFits(name string, write func(name string) error) error {
	_, before := b.out.Size()
	if err := write(name); err != nil {
		return err
	}
	if _, after := b.out.Size(); b.Config.Site.MaxServers == 0 || b.limits.FileBytes == 0 || after-before <= b.limits.FileBytes {
		return nil
	}
	b.warn(fmt.Errorf("to fit %s, %s is left out, so audit knows only what the index holds; another site.host may have room for it", b.Config.Site.Host, name))
	return b.out.Remove(name)
}

// allowance says how many servers get their full pages.
type allowance struct {
	wanted int
	// crowded is set when brief pages alone are too large. Then they are the ones to give way, and sheddable is
	// what that would free among the servers that have no full page yet.
	crowded   bool
	sheddable int64
	// hopeless is set once it is clear that the site will not fit, so that there is no point in shortening it.
	hopeless bool
}

func (b *builder) allowance() *allowance {
	_, over := b.excess()
	a := &allowance{wanted: b.mostFull(len(b.byClaim)), crowded: over > 0}
	for _, s := range b.byClaim {
		a.sheddable += s.sheddable()
	}
	return a
}

// sheddable is what leaving out a server's brief pages frees, less a tenth for its longer rows in the lists.
func (s *server) sheddable() int64 { return (s.pageBytes + s.extraBytes) * 9 / 10 }

// allows reports whether the next server may grow by some bytes. A crowded site keeps at least half of its full pages.
func (b *builder) allows(a *allowance, s *server, growth int64) bool {
	_, over := b.excess()
	if a.sheddable -= s.sheddable(); a.crowded {
		over -= a.sheddable
		a.hopeless = a.hopeless || over+growth > 0 && 2*b.full < a.wanted
	}
	return over+growth <= 0 || a.hopeless
}

// shed takes the pages from the servers with the least claim until the site fits. They keep their first badge and their
// record, to which lists then link. A site that cannot fit this way is left whole, for publish to refuse.
func (b *builder) shed(ctx context.Context) error {
	kept := len(b.byClaim)
	// The lists grow a little with each round, so another may be needed.
	for keep := b.pagesToKeep(kept); keep < kept; keep = b.pagesToKeep(kept) {
		names := b.overview
		for _, s := range b.byClaim[keep:kept] {
			s.HasPage, names = false, append(names, b.pageFiles(s)...)
			for _, language := range b.withBadges()[1:] {
				names = append(names, language.BadgeFile(s.Entry.Slug))
			}
		}
		for _, name := range names {
			if err := b.out.Remove(name); err != nil {
				return err
			}
		}
		if err := b.writeOverview(ctx); err != nil {
			return err
		}
		kept = keep
	}
	if shed := len(b.byClaim) - kept; shed > 0 {
		b.warn(fmt.Errorf("to fit %s, %d of %d servers have no page, only a badge and a record; another site.host may have room for them",
			b.Config.Site.Host, shed, len(b.byClaim)))
	}
	return nil
}

// pagesToKeep returns how many of the servers that still have pages can keep them. A full page is never shed for its bytes.
func (b *builder) pagesToKeep(paged int) int {
	files, bytes := b.excess()
	for i, s := range slices.Backward(b.byClaim[:paged]) {
		if files <= 0 && bytes <= 0 {
			return i + 1
		}
		if files -= int64(len(b.languages)); i >= b.full {
			bytes -= s.sheddable()
		}
	}
	if files <= 0 && bytes <= 0 {
		return 0
	}
	return paged
}
