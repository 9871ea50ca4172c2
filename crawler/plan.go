package crawler

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"reflect"
	"runtime"
	"slices"
	"time"

	"github.com/mcpassay/mcpassay/checks"
	"github.com/mcpassay/mcpassay/crawler/internal/listings"
	"github.com/mcpassay/mcpassay/crawler/internal/parallel"
	"github.com/mcpassay/mcpassay/evidence"
)

// minVanished is the fewest records that an empty catalogue may not delist.
const minVanished = 5

// server is the little that is held of each server for the whole run. Its record is read again when needed.
type server struct {
	name      string
	listing   evidence.Listing
	decisions []evidence.Decision
	// digest is that of the listing as its source gave it.
	digest string
	// gone is the code under which the server is delisted, if it is.
	gone string
	// refused is set when the server's row could not be read, so that its stored listing may be out of date.
	refused bool

	// These describe the record as the run found it.
	stored, corrupt bool
	seen            evidence.Seen
	checkedAt       time.Time
	pending         *evidence.Pending
	wasDelisted     bool
	hasAdvisory     bool
	hasError        bool
	before          evidence.Verdict

	trigger evidence.Trigger
	// after is the standing once the run has written the record.
	after evidence.Verdict
}

func digest[T any](value T) string {
	data, _ := json.Marshal(value) // listings and decisions always encode
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:8])
}

func reviewDigest(decisions []evidence.Decision) string {
	if len(decisions) == 0 {
		return ""
	}
	return digest(decisions)
}

// plan matches listings with records, and brings the records' delistings and decisions up to date.
func (c *crawl) plan(ctx context.Context, reader *listings.Reader, catalogue *listings.Catalogue) error {
	bySlug := map[string]*server{}
	shards := assignShards(catalogue.Servers, c.Shards)
	for _, listed := range catalogue.Servers {
		bySlug[evidence.Slug(listed.Name)] = &server{name: listed.Name, listing: listed.Listing, digest: digest(listed.Listing)}
	}
	slugs := []string{evidence.Slug(c.Only)}
	if c.Only == "" {
		var err error
		if slugs, err = c.store.Slugs(); err != nil {
			return err
		}
		slugs = slices.AppendSeq(slugs, maps.Keys(bySlug))
		slices.Sort(slugs)
	}
	if len(catalogue.Servers) == 0 && len(slugs) >= minVanished && !catalogue.Incomplete {
		c.Warn(errors.New("the sources list no server at all, which is taken to be their fault"))
		catalogue.Incomplete = true
	}
	slugs = slices.DeleteFunc(slices.Compact(slugs), func(slug string) bool { return c.Shards > 1 && shards.of(slug) != c.Shard })
	for _, listed := range reader.Confirm(ctx, catalogue, c.missing(slugs, bySlug)) {
		bySlug[evidence.Slug(listed.Name)] = &server{name: listed.Name, listing: listed.Listing, digest: digest(listed.Listing)}
	}

	c.servers = make([]*server, len(slugs))
	parallel.Each(len(slugs), 2*runtime.GOMAXPROCS(0), func(i int) { c.servers[i] = c.load(slugs[i], bySlug[slugs[i]], catalogue) })
	c.servers = slices.DeleteFunc(c.servers, func(s *server) bool { return s == nil })
	slices.SortFunc(c.servers, func(a, b *server) int { return cmp.Compare(a.name, b.name) })

	if c.Only != "" && bySlug[evidence.Slug(c.Only)] == nil && len(c.servers) == 0 && !catalogue.Incomplete {
		return badInput(fmt.Errorf("--only: no source lists a server named %q", c.Only))
	}
	if c.Only == "" && c.Shards <= 1 && !catalogue.Incomplete {
		names := make([]string, len(c.servers))
		for i, s := range c.servers {
			names[i] = s.name
		}
		for _, name := range c.reviews.Strangers(names) {
			c.Warn(fmt.Errorf("reviews.toml: no server is named %q, so that decision has no effect", name))
		}
	}
	return nil
}

// missing returns the servers that have a live record and that no source listed. load reports a record that is unreadable.
func (c *crawl) missing(slugs []string, listed map[string]*server) (servers []listings.Server) {
	for _, slug := range slugs {
		if listed[slug] != nil {
			continue
		}
		if record, err := c.store.Read(slug); err == nil && record.Delisted == nil {
			servers = append(servers, listings.Server{Name: record.Name, Listing: record.Listing})
		}
	}
	return servers
}

// load completes a server from its record. s is nil when no source listed it, and so is the result when it has no record either.
func (c *crawl) load(slug string, s *server, catalogue *listings.Catalogue) *server {
	record, err := c.store.Read(slug)
	switch {
	case errors.Is(err, fs.ErrNotExist) && s == nil:
		return nil
	case errors.Is(err, fs.ErrNotExist):
		record = newRecord(s)
	case err != nil:
		c.Warn(fmt.Errorf("%w; the file is left as it is, and its server is not checked", err))
		return &server{name: slug, corrupt: true}
	case s == nil:
		s = unlisted(record, catalogue)
	}
	s.decisions = c.reviews.For(s.name, slices.Concat(s.listing.Remotes, record.Listing.Remotes))
	if slices.ContainsFunc(s.decisions, func(d evidence.Decision) bool { return d.Action == evidence.Delist }) {
		s.gone = "operator"
	}
	if s.stored = err == nil; s.stored {
		s.describe(record, c.Now)
	}

	// A decision takes effect now, even if the server's check must wait.
	delisted := record.Delisted
	if s.gone != "" && (delisted == nil || delisted.Code != s.gone) {
		record.Delisted, record.Pending = &evidence.Delisted{Since: c.Now, Code: s.gone}, nil
	}
	if record.Delisted != delisted || s.stored && !reflect.DeepEqual(record.Decisions, s.decisions) {
		c.write(s, record)
	}
	return s
}

// unlisted makes a server of a record that no source listed. Unless every source was read to its end,
// it is taken to be listed as before.
func unlisted(record *evidence.Record, catalogue *listings.Catalogue) *server {
	s := &server{name: record.Name, listing: record.Listing, digest: record.Seen.Listing}
	if s.listing.Source == evidence.SourcePage {
		// These were derived from the repository, and will be again.
		s.listing.Packages, s.listing.Remotes = nil, nil
	}
	if !catalogue.Incomplete && !catalogue.Unreadable[record.Name] || record.Delisted != nil {
		s.gone = "unlisted"
	}
	s.refused = catalogue.Unreadable[record.Name]
	return s
}

func (s *server) describe(record *evidence.Record, now time.Time) {
	s.seen, s.pending, s.wasDelisted = record.Seen, record.Pending, record.Delisted != nil
	s.before = record.Standing(now)
	s.after = s.before
	if latest := record.Latest(); latest != nil {
		s.checkedAt = latest.CheckedAt
		s.hasAdvisory = slices.Contains(latest.CriticalFailures(), checks.Advisories)
		s.hasError = firstError(latest) != nil
	}
}

func newRecord(s *server) *evidence.Record {
	return &evidence.Record{Format: evidence.Format, Name: s.name, Slug: evidence.Slug(s.name), Listing: s.listing}
}
