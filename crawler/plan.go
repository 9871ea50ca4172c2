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
	"github.com/mcpassay/mcpassay/crawler/internal/carry"
	"github.com/mcpassay/mcpassay/crawler/internal/listings"
	"github.com/mcpassay/mcpassay/crawler/internal/parallel"
	"github.com/mcpassay/mcpassay/crawler/internal/reviews"
	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/facts"
)

// minVanished is the fewest records that an empty catalogue may not delist.
const minVanished = 5

// server is the little that is held of each server for the whole run. Its record is read again when needed.
type server struct {
	name      string
	listing   evidence.Listing
	supplied  []facts.ToolList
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
	wasGone         string
	critical        []string
	hasError        bool
	// gateway is whether its publisher was one. It is nil when it had none.
	gateway *bool
	// daily is set when its result may not hold for long: an advisory can be withdrawn, and a service come back.
	daily bool
	// quietSince is when its endpoints' silence was first put down to our network.
	quietSince time.Time
	// was is its stored listing, kept until the decisions are known, and only if that differs.
	was *evidence.Listing
	// outdated is set when it must be written even if no check is due.
	outdated bool
	// decided is the digest of its decisions.
	decided string
	before  evidence.Verdict

	trigger evidence.Trigger
	// after is the standing once the run has written the record.
	after evidence.Verdict
}

func digest[T any](value T) string {
	data, _ := json.Marshal(value) // listings and decisions always encode
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:8])
}

func listedServer(listed listings.Server) *server {
	content := listed.Listing
	content.Published = time.Time{} // it changes with the version, and the first release did not store it
	// No check reads these, so they are brought up to date without one.
	content.Setups, content.SetupsCut = nil, false
	s := &server{name: listed.Name, listing: listed.Listing, supplied: listed.ToolLists(), digest: digest(content)}
	if listed.Tools != nil {
		s.digest = digest(s.digest + digest(listed.Tools))
	}
	return s
}

func reviewDigest(decisions []evidence.Decision) string {
	if len(decisions) == 0 {
		return ""
	}
	return digest(decisions)
}

// plan matches listings with records, and brings the records' delistings and decisions up to date.
func (c *crawl) plan(ctx context.Context, reader *listings.Reader, catalogue *listings.Catalogue) error {
	bySlug := make(map[string]*server, len(catalogue.Servers))
	shards := assignShards(catalogue.Servers, c.Shards)
	for _, listed := range catalogue.Servers {
		bySlug[evidence.Slug(listed.Name)] = listedServer(listed)
		c.gateways.Add(listed.Name, &listed.Listing)
		c.reviews.Meet(listed.Name, &listed.Listing)
	}
	slugs, err := c.store.Slugs()
	if err != nil {
		return err
	}
	slugs = slices.Compact(slices.Sorted(slices.Values(slices.AppendSeq(slugs, maps.Keys(bySlug)))))
	vanished := c.Only == "" && len(catalogue.Servers) == 0 && !catalogue.Incomplete && c.hadListings(slugs)
	if vanished {
		c.Warn(errors.New("the sources list no server at all, which is taken to be their fault"))
		catalogue.Incomplete = true
	}
	c.spread, catalogue.Servers = len(slugs) >= minSpread, nil
	inScope := func(slug string) bool {
		return (c.Only == "" || slug == evidence.Slug(c.Only)) && (c.Shards <= 1 || shards.of(slug) == c.Shard)
	}
	missing := c.missing(slugs, func(slug string) bool { return inScope(slug) && bySlug[slug] == nil })
	for _, listed := range reader.Confirm(ctx, catalogue, missing) {
		bySlug[evidence.Slug(listed.Name)] = listedServer(listed)
	}
	// While a source fails, who owns a package is not known, and its record stays as it is.
	if !vanished && catalogue.RegistryErr == nil && catalogue.FileErr == nil {
		candidates := slices.DeleteFunc(listings.Candidates(c.Config.Listings), func(p listings.Candidate) bool { return !inScope(evidence.Slug(p.Name)) })
		missing = slices.DeleteFunc(missing, func(s listings.Server) bool { return !catalogue.Incomplete && !catalogue.Unreadable[s.Name] })
		slugs = append(slugs, c.addPackages(ctx, candidates, bySlug, missing)...)
		slugs = slices.Compact(slices.Sorted(slices.Values(slugs)))
	}

	// Every record is read, in scope or not, since what it knows of a subject bears on all that name it.
	c.servers = make([]*server, len(slugs))
	parallel.Each(len(slugs), 2*runtime.GOMAXPROCS(0), func(i int) {
		if ctx.Err() != nil {
			return
		}
		record, err := c.store.Read(slugs[i])
		if inScope(slugs[i]) {
			c.servers[i] = c.load(slugs[i], bySlug[slugs[i]], record, err, catalogue)
		}
		if err == nil {
			c.remember(record)
		}
	})
	if ctx.Err() != nil {
		c.servers = nil // with some records unread, a decision could be missed
		return nil
	}
	c.servers = slices.DeleteFunc(c.servers, func(s *server) bool { return s == nil })
	slices.SortFunc(c.servers, func(a, b *server) int { return cmp.Compare(a.name, b.name) })
	parallel.Each(len(c.servers), 2*runtime.GOMAXPROCS(0), func(i int) { c.decide(c.servers[i]) })

	if c.Only != "" && len(c.servers) == 0 && !catalogue.Incomplete && !slices.Contains(slugs, evidence.Slug(c.Only)) {
		return badInput(fmt.Errorf("--only: no source lists a server named %q", c.Only))
	}
	c.warnOfPlan(catalogue)
	return nil
}

// hadListings reports whether the records are those of more listings than an empty catalogue may delist.
func (c *crawl) hadListings(slugs []string) bool {
	count := 0
	for _, slug := range slugs {
		if record, err := c.store.Read(slug); err != nil || record.Listing.Source != evidence.SourcePackage {
			count++
		}
		if count == minVanished {
			return true
		}
	}
	return false
}

func (c *crawl) warnOfPlan(catalogue *listings.Catalogue) {
	ahead := slices.DeleteFunc(slices.Clone(c.servers), func(s *server) bool { return !s.active() || !carry.InFuture(s.checkedAt, c.Now) })
	if len(ahead) > 0 {
		c.Warn(fmt.Errorf("results are dated in the future, as that of %s is at %s, and so are due: %d. This clock or an earlier run's is wrong",
			ahead[0].name, ahead[0].checkedAt.Format(time.DateOnly), len(ahead)))
	}
	// Every shard reads every record, so the first speaks for all.
	if c.Shard > 1 || catalogue.Incomplete {
		return
	}
	for _, s := range c.servers {
		c.reviews.Meet(s.name, &s.listing)
	}
	for _, warning := range c.reviews.Strangers(map[bool]string{true: reviews.AmongRecords}[c.Only != ""]) {
		c.Warn(warning)
	}
}

// missing returns the wanted servers that have a live record. load reports a record that is unreadable.
func (c *crawl) missing(slugs []string, wanted func(slug string) bool) (servers []listings.Server) {
	for _, slug := range slugs {
		if !wanted(slug) {
			continue
		}
		if record, err := c.store.Read(slug); err == nil && record.Delisted == nil {
			servers = append(servers, listings.Server{Name: record.Name, Listing: record.Listing})
		}
	}
	return servers
}

// remember takes in what a record knows of its subjects.
func (c *crawl) remember(record *evidence.Record) {
	carry.Rewind(record, c.Now)
	c.planning.Lock()
	defer c.planning.Unlock()
	if record.Delisted == nil {
		c.gateways.Add(record.Name, &record.Listing)
	}
	c.memory.Add(record)
	c.reviews.Follow(record)
	c.reviews.Meet(record.Name, &record.Listing, record.SignIns...)
}

// load completes a server from its record. s is nil when no source listed it, and so is the result when it has no record either.
func (c *crawl) load(slug string, s *server, record *evidence.Record, err error, catalogue *listings.Catalogue) *server {
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return s
	case err != nil:
		c.Warn(fmt.Errorf("%w; the file is left as it is, and its server is not checked", err))
		return &server{name: slug, corrupt: true}
	// A slip in the operator's files must not hand their listing to a registry's of the same name.
	case s == nil, record.Listing.Operator && !s.listing.Operator && record.Delisted == nil && (catalogue.FileErr != nil || catalogue.Unreadable[s.name]):
		s = unlisted(record, catalogue)
	}
	s.describe(record, c.Now)
	return s
}

// decide gives a server its decisions. They take effect now, even if its check must wait.
func (c *crawl) decide(s *server) {
	if s.corrupt {
		return
	}
	s.decisions, s.was = c.reviews.For(s.name, &s.listing, cmp.Or(s.was, &evidence.Listing{})), nil
	if slices.ContainsFunc(s.decisions, func(d evidence.Decision) bool { return d.Action == evidence.Delist }) {
		s.gone = "operator"
	}
	delists := s.gone != "" && s.gone != s.wasGone
	if !delists && !s.outdated && (!s.stored || reviewDigest(s.decisions) == s.decided) {
		return
	}
	if record := c.reopen(s); record != nil {
		if err := reviews.Cost(record, s.decisions, c.Now); err != nil {
			c.Warn(err)
		}
		if delists {
			record.Delisted, record.Pending = &evidence.Delisted{Since: c.Now, Code: s.gone}, nil
		}
		if s.hasNewSetups(record) {
			record.Listing.Setups, record.Listing.SetupsCut = s.listing.Setups, s.listing.SetupsCut
		}
		c.write(s, record)
	}
}

// hasNewSetups reports whether a record's listing is the server's but for what it asks of its user.
func (s *server) hasNewSetups(record *evidence.Record) bool {
	return s.digest == record.Seen.Listing && s.listing.Source != evidence.SourcePage &&
		(s.listing.SetupsCut != record.Listing.SetupsCut || !reflect.DeepEqual(s.listing.Setups, record.Listing.Setups))
}

// unlisted makes a server of a record that no source listed. Unless every source was read to its end,
// it is taken to be listed as before.
func unlisted(record *evidence.Record, catalogue *listings.Catalogue) *server {
	s := &server{name: record.Name, listing: record.Listing, digest: record.Seen.Listing}
	if s.listing.Source == evidence.SourcePage {
		// These were derived from the repository, and will be again.
		s.listing.Packages, s.listing.Remotes, s.listing.Setups = nil, nil, nil
	}
	if !catalogue.Incomplete && !catalogue.Unreadable[record.Name] || record.Delisted != nil {
		s.gone = "unlisted"
	}
	// Without the operator's file of tools, a check would drop that list and what was found in it.
	s.refused = catalogue.Unreadable[record.Name] || slices.ContainsFunc(record.ToolLists, func(list evidence.ToolList) bool { return list.Supplied })
	return s
}

func (s *server) describe(record *evidence.Record, now time.Time) {
	s.stored, s.outdated, s.decided = true, carry.Rewind(record, now) || s.hasNewSetups(record), reviewDigest(record.Decisions)
	s.seen, s.pending, s.wasGone = record.Seen, record.Pending, cmp.Or(record.Delisted, &evidence.Delisted{}).Code
	if !slices.Equal(record.Listing.Remotes, s.listing.Remotes) || !slices.Equal(record.Listing.Packages, s.listing.Packages) {
		s.was = &evidence.Listing{Packages: record.Listing.Packages, Remotes: record.Listing.Remotes}
	}
	s.before = record.Standing(now)
	s.after, s.quietSince = s.before, quietSince(record)
	if latest := record.Latest(); latest != nil {
		s.checkedAt, s.critical, s.hasError = latest.CheckedAt, latest.CriticalFailures(), carry.FirstOutage(latest) != nil
		if by := latest.Publisher; by != nil && by.Name != "" {
			s.gateway = new(by.Gateway)
		}
		unasked := record.Seen.Account != nil && len(record.Seen.Owners) == 0 && cmp.Or(latest.Publisher, &evidence.Publisher{}).Proof == evidence.PublisherNone
		s.daily = slices.Contains(s.critical, checks.Advisories) || carry.Provisional(latest) || unasked
	}
}

func newRecord(s *server) *evidence.Record {
	return &evidence.Record{Format: evidence.Format, Name: s.name, Slug: evidence.Slug(s.name), Listing: s.listing}
}
