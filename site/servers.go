package site

import (
	"context"
	"fmt"
	"slices"

	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/files/textfile"
	"github.com/mcpassay/mcpassay/internal/subject"
	"github.com/mcpassay/mcpassay/site/internal/render"
	"github.com/mcpassay/mcpassay/site/internal/view"
)

// batchSize is how many servers one run of Hugo renders.
const batchSize = 250

// server is a summary, with the bytes that its files take in the site so far.
type server struct {
	*view.Summary
	// extraBytes are those of its badges in languages other than the first.
	pageBytes, recordBytes, extraBytes int64
}

func (b *builder) prepareBriefs(context.Context) (err error) {
	if b.Config.Site.MaxServers == 0 {
		return nil
	}
	if b.briefs, err = render.Briefs(b.sources.layouts, b.languages); err != nil {
		return fmt.Errorf("%w: %w", ErrSources, err)
	}
	return nil
}

// survey reads every record for what no page can tell from its own: the subjects, the health and the order of claims
// to a page. Reading is the dearest part of a build, so it also writes all that a server without a full page gets.
func (b *builder) survey(ctx context.Context, slugs []string) error {
	listings := make([]subject.Listing, 0, len(slugs))
	err := b.eachRecord(ctx, slugs, func(record *evidence.Record) error {
		summary := view.Summarize(record, b.Now)
		listing := subject.ListingOf(record, summary.Entry)
		events := view.Events(record, summary)
		s := &server{Summary: summary}
		b.mu.Lock()
		b.servers, b.byClaim, listings = append(b.servers, summary), append(b.byClaim, s), append(listings, listing)
		b.events = append(b.events, events...)
		b.health.Add(record, b.Now)
		b.mu.Unlock()
		return b.writeBrief(s, record)
	})
	if err != nil {
		return err
	}
	b.health.Settle()
	slices.SortFunc(b.servers, view.ByName)
	slices.SortFunc(b.byClaim, func(x, y *server) int { return view.ByClaimToPage(x.Summary, y.Summary) })

	subjects := subject.Resolve(listings, b.Now)
	subjects.Site = b.languages[0].URL("")
	if err := b.writeIfItFits("api/v1/tools.json", func(name string) error { return b.out.Write(name, subject.ToolsFile(listings)) }); err != nil {
		return err
	}
	directory := subject.New(subjects, b.Now)
	for _, language := range b.languages {
		language.Use(directory)
	}
	return b.writeIfItFits("api/v1/subjects.json", func(name string) error { return b.writeJSON(name, subjects) })
}

// eachRecord visits the records that can be read, several at once, and reports the rest.
func (b *builder) eachRecord(ctx context.Context, slugs []string, visit func(*evidence.Record) error) error {
	group, ctx := parallel(ctx)
	for batch := range slices.Chunk(slugs, batchSize) {
		group.Go(func() error {
			for _, slug := range batch {
				if err := ctx.Err(); err != nil {
					return err
				}
				if record, _, err := b.read(slug); err != nil {
					b.leaveOut(err)
				} else if err := visit(record); err != nil {
					return err
				}
			}
			b.advance(len(batch))
			b.mu.Lock()
			defer b.mu.Unlock()
			b.events = view.Newest(b.events)
			return nil
		})
	}
	return group.Wait()
}

// read returns a record with its text, which is published as it is so that fields unknown to us survive.
func (b *builder) read(slug string) (*evidence.Record, []byte, error) {
	path := b.Store.Path(slug)
	text, err := textfile.Read(path, evidence.MaxRecordBytes)
	if err != nil {
		return nil, nil, err
	}
	record, err := evidence.Decode(path, text)
	if err == nil && record.Slug != slug {
		err = fmt.Errorf("%s: the record of %q belongs in %s", path, record.Name, b.Store.Path(record.Slug))
	}
	return record, text, err
}

func (b *builder) leaveOut(err error) {
	b.warn(err)
	b.mu.Lock()
	defer b.mu.Unlock()
	b.unreadable++
}

// writeBrief writes a server's badges and, where pages are limited, its brief pages and its newest result.
func (b *builder) writeBrief(s *server, record *evidence.Record) error {
	for i, language := range b.withBadges() {
		badge := language.Badge(record)
		if err := b.out.Write(language.BadgeFile(record.Slug), badge); err != nil {
			return err
		}
		if i > 0 {
			s.extraBytes += int64(len(badge))
		}
	}
	if b.briefs == nil {
		return nil
	}
	for i, language := range b.languages {
		page, err := b.briefs[i].Render(language.Brief(record, s.Summary))
		if err != nil {
			return fmt.Errorf("%w: %w", ErrSources, err)
		}
		if err := b.out.Write(pageFile(language, record.Slug), page); err != nil {
			return err
		}
		s.pageBytes += int64(len(page))
	}
	text, err := newestOnly(*record).Encode()
	if err != nil {
		return err
	}
	s.recordBytes = int64(len(text))
	return b.out.Write(recordFile(record.Slug), text)
}

func (b *builder) withBadges() []*view.Site {
	if b.languages[len(b.languages)-1].OwnBadges() {
		return b.languages
	}
	return b.languages[:1]
}

func pageFile(language *view.Site, slug string) string {
	return language.Folder() + view.ServerFolder(slug) + "index.html"
}

func recordFile(slug string) string { return view.ServerFolder(slug) + "evidence.json" }

func newestOnly(r evidence.Record) *evidence.Record {
	r.Results = r.Results[:min(1, len(r.Results))]
	r.Tools, r.ToolLists, r.Subjects, r.Seen = nil, nil, nil, evidence.Seen{}
	return &r
}
