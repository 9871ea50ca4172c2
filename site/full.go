package site

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/mcpassay/mcpassay/site/internal/view"
)

// mostFull is how many of some servers site.max_servers allows a full page.
func (b *builder) mostFull(servers int) int {
	return min(cmp.Or(b.Config.Site.MaxServers, servers), servers)
}

// writeFullPages gives servers their full pages and whole records, in order of claim, for as long as there is room.
func (b *builder) writeFullPages(ctx context.Context) error {
	allowance := b.allowance()
	for round := range slices.Chunk(b.byClaim[:allowance.wanted], batchSize*batchesAtOnce()) {
		files, err := b.renderRound(ctx, round)
		if err != nil {
			return err
		}
		for i, s := range round {
			if fits, err := b.promote(s, files[i/batchSize], allowance); err != nil {
				return err
			} else if !fits {
				b.warn(fmt.Errorf("to fit %s, only %d servers have a full page, not the %d that site.max_servers allows", b.Config.Site.Host, b.full, allowance.wanted))
				return nil
			}
		}
		b.advance(fullPageSteps * len(round))
	}
	return nil
}

// renderRound returns the files of each batch of the servers.
func (b *builder) renderRound(ctx context.Context, round []*server) ([]map[string][]byte, error) {
	group, ctx := parallel(ctx)
	batches := slices.Collect(slices.Chunk(round, batchSize))
	files := make([]map[string][]byte, len(batches))
	for i, batch := range batches {
		group.Go(func() (err error) {
			files[i], err = b.renderFull(ctx, batch)
			return err
		})
	}
	return files, group.Wait()
}

func (b *builder) renderFull(ctx context.Context, batch []*server) (map[string][]byte, error) {
	var pages []*view.Page
	records := map[string][]byte{}
	for _, s := range batch {
		record, text, err := b.read(s.Entry.Slug)
		if err != nil {
			return nil, fmt.Errorf("a record changed during the build: %w", err)
		}
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		records[recordFile(record.Slug)] = text
		for _, language := range b.languages {
			pages = append(pages, language.Server(record))
		}
	}
	files, err := b.render(pages)
	if err == nil {
		maps.Copy(files, records)
	}
	return files, err
}

// promote puts a server's full files in place of its brief ones, if there is room.
func (b *builder) promote(s *server, files map[string][]byte, a *allowance) (fits bool, err error) {
	names, full := b.pageFiles(s), server{Summary: s.Summary, extraBytes: s.extraBytes}
	for _, name := range names {
		full.pageBytes += int64(len(files[name]))
	}
	names = append(names, recordFile(s.Entry.Slug))
	full.recordBytes = int64(len(files[recordFile(s.Entry.Slug)]))
	if !b.allows(a, s, full.pageBytes+full.recordBytes-s.pageBytes-s.recordBytes) {
		return false, nil
	}
	for _, name := range names {
		if b.briefs != nil {
			err = b.out.Remove(name)
		}
		if err := cmp.Or(err, b.out.Write(name, files[name])); err != nil {
			return false, err
		}
	}
	*s = full
	b.full++
	return true, nil
}

func (b *builder) pageFiles(s *server) []string {
	var names []string
	for _, language := range b.languages {
		names = append(names, pageFile(language, s.Entry.Slug))
	}
	return names
}
