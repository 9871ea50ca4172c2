package site

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/files/textfile"
	"github.com/mcpassay/mcpassay/internal/subject"
	"github.com/mcpassay/mcpassay/site/internal/view"
)

// batchSize is how many servers one run of Hugo renders.
const batchSize = 400

// writeServers writes each server's pages, badge and record, and keeps its summary.
func (b *builder) writeServers(ctx context.Context, slugs []string) error {
	withoutPage, err := b.survey(ctx, slugs)
	if err != nil {
		return err
	}
	err = inBatches(ctx, slugs, func(ctx context.Context, batch []string) error {
		var pages []*view.Page
		for _, slug := range batch {
			if err := ctx.Err(); err != nil {
				return err
			}
			own, err := b.writeServer(slug, !withoutPage[slug])
			if err != nil {
				return err
			}
			pages = append(pages, own...)
		}
		if err := b.writePages(pages); err != nil {
			return err
		}
		b.mu.Lock()
		defer b.mu.Unlock()
		b.events = view.Newest(b.events)
		if b.done += len(batch); b.Progress != nil {
			b.Progress(b.done, len(slugs))
		}
		return nil
	})
	slices.SortFunc(b.servers, view.ByName)
	return err
}

func inBatches(ctx context.Context, slugs []string, do func(context.Context, []string) error) error {
	group, ctx := parallel(ctx)
	for batch := range slices.Chunk(slugs, batchSize) {
		group.Go(func() error { return do(ctx, batch) })
	}
	return group.Wait()
}

// survey reads every record for what no page can tell from its own: it works out the subjects and the health, and
// returns the slugs that site.max_servers leaves without a page.
func (b *builder) survey(ctx context.Context, slugs []string) (map[string]bool, error) {
	var all []*view.Summary
	listings := make([]subject.Listing, 0, len(slugs))
	err := inBatches(ctx, slugs, func(ctx context.Context, batch []string) error {
		for _, slug := range batch {
			if err := ctx.Err(); err != nil {
				return err
			}
			// An unreadable record is reported when its turn comes to be written.
			if record, _, err := b.read(slug); err == nil {
				summary := view.Summarize(record, b.Now)
				listing := subject.ListingOf(record, summary.Entry)
				b.mu.Lock()
				all, listings = append(all, summary), append(listings, listing)
				b.health.Add(record, b.Now)
				b.mu.Unlock()
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	b.health.Settle()
	subjects := subject.Resolve(listings, b.Now)
	directory := subject.New(subjects, b.Now)
	for _, language := range b.languages {
		language.Use(directory)
	}
	data, err := json.Marshal(subjects)
	if err != nil {
		return nil, err
	}

	past := map[string]bool{}
	if limit := b.Config.Site.MaxServers; limit > 0 {
		slices.SortFunc(all, view.ByClaimToPage)
		for _, summary := range all[min(limit, len(all)):] {
			past[summary.Entry.Slug] = true
		}
	}
	return past, b.out.Write("api/v1/subjects.json", append(data, '\n'))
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

// writeServer writes a server's badge and record, and returns its pages still to be rendered.
func (b *builder) writeServer(slug string, hasPage bool) ([]*view.Page, error) {
	record, text, err := b.read(slug)
	if err != nil {
		b.leaveOut(err)
		return nil, nil
	}
	summary := view.Summarize(record, b.Now)
	summary.HasPage = hasPage
	events := view.Events(record, summary)
	b.mu.Lock()
	b.servers, b.events = append(b.servers, summary), append(b.events, events...)
	b.mu.Unlock()

	var pages []*view.Page
	if hasPage {
		for _, language := range b.languages {
			pages = append(pages, language.Server(record))
		}
	} else if text, err = newestOnly(*record).Encode(); err != nil {
		return nil, err
	}
	folder := view.ServerFolder(slug)
	if err := b.out.Write(folder+"evidence.json", text); err != nil {
		return nil, err
	}
	return pages, b.out.Write(folder+"badge.svg", b.languages[0].Badge(record))
}

func (b *builder) leaveOut(err error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.unreadable++; b.Warn != nil {
		b.Warn(err)
	}
}

func newestOnly(r evidence.Record) *evidence.Record {
	r.Results = r.Results[:min(1, len(r.Results))]
	r.Tools, r.ToolLists, r.Subjects, r.Seen = nil, nil, nil, evidence.Seen{}
	return &r
}
