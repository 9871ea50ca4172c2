package crawler

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"time"

	"github.com/mcpassay/mcpassay/checks"
	"github.com/mcpassay/mcpassay/crawler/internal/carry"
	"github.com/mcpassay/mcpassay/crawler/internal/collect"
	"github.com/mcpassay/mcpassay/crawler/internal/tooldiff"
	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/facts"
)

// record judges a server and stores the outcome. pendingCode, if set, explains its errors.
func (c *crawl) record(j job, pendingCode string) {
	record := c.reopen(j.server)
	if record == nil {
		return
	}
	var next *carry.Next
	var a facts.Assessment
	if !c.judges.run(func() { next, a = judge(&c.memory, j.draft, record, c.Now) }) {
		return
	}
	if !carry.Recordable(&a.Result, record.Latest()) {
		next.Note(record, &a)
		c.markPending(j.server, record, cmp.Or(pendingCode, codeOf(&a.Result)))
		return
	}
	for _, d := range j.decisions {
		if d.Action == evidence.Dismiss && d.Subject == "" && !slices.Contains(a.Result.Decisions, d) && !c.reviews.Follows(d) {
			c.Warn(fmt.Errorf("reviews.toml: %s has no finding %s, so its dismissal has no effect", j.name, d.Finding))
		}
	}

	// A recheck is a look at whether the last result still holds, unless it finds that there is news.
	if a.Result.Trigger = j.trigger; j.trigger != evidence.TriggerRecheck || isNews(record, &a.Result, next.Seen()) {
		next.Record(record, &a)
		record.Seen.Listing, record.Seen.Review = j.digest, reviewDigest(j.decisions)
	} else if next.Learns(&a) {
		next.Note(record, &a)
	}
	record.Pending, record.Delisted = nil, nil
	if carry.Fit(record); c.write(j.server, record) {
		c.done(j.server, "")
	}
}

// judge runs the checks on a draft, with what earlier runs know standing in where needed.
func judge(memory *carry.Memory, draft *collect.Draft, record *evidence.Record, now time.Time) (*carry.Next, facts.Assessment) {
	next := memory.Apply(&draft.Server, record, now)
	a := checks.Assess(&draft.Server, now)
	if record.Latest() != nil {
		a.Result.ToolChanges = tooldiff.Compare(record.Tools, next.Tools(), accusedTools(&a.Result)...)
	}
	return next, a
}

func accusedTools(result *evidence.Result) []string {
	var names []string
	for _, c := range result.Checks {
		for _, e := range c.Evidence {
			if c.Critical && e.Finding != "" && e.Args["tool"] != "" {
				names = append(names, e.Args["tool"])
			}
		}
	}
	return names
}

// codeOf returns the pending code for a result that could not look at everything.
func codeOf(result *evidence.Result) string {
	outage := carry.FirstOutage(result).Args
	if outage["cause"] == string(facts.NotReady) {
		return "graph_not_ready"
	}
	return outage["service"] + "_unavailable"
}

// isNews reports whether a recheck changed a status, the verdict or the publisher, or met another release. A check that could not look this time changed nothing.
func isNews(record *evidence.Record, result *evidence.Result, seen evidence.Seen) bool {
	last := record.Latest()
	sameStatuses := slices.EqualFunc(last.Checks, result.Checks, func(was, is evidence.Check) bool {
		return is.Status == evidence.Error || was.Status == is.Status && was.Critical == is.Critical
	})
	sameReleases := slices.EqualFunc(record.Seen.Packages, seen.Packages, func(was, is evidence.SeenPackage) bool { return was.Version == is.Version })
	otherPublisher := last.Publisher != nil && last.Publisher.Name != result.Publisher.Name
	return !sameStatuses || !sameReleases || (last.Verdict != result.Verdict || otherPublisher) && carry.FirstOutage(result) == nil
}

// leavePending marks a server that is not even attempted.
func (c *crawl) leavePending(s *server, code string) {
	if record := c.reopen(s); record != nil {
		c.markPending(s, record, code)
	}
}

// markPending leaves the last result standing, with the listing that it was for: a new listing
// must not show under a verdict that it has not earned.
func (c *crawl) markPending(s *server, record *evidence.Record, code string) {
	record.Pending = &evidence.Pending{Since: cmp.Or(record.Pending, &evidence.Pending{Since: c.Now}).Since, Code: code}
	if record.Latest() == nil {
		record.Listing, record.Delisted = s.listing, nil
		carry.Fit(record)
	}
	if c.write(s, record) {
		c.done(s, code)
	}
}

// reopen reads a server's record again. It returns nil if the file has been damaged since the run began.
func (c *crawl) reopen(s *server) *evidence.Record {
	record, err := c.store.Read(evidence.Slug(s.name))
	if errors.Is(err, fs.ErrNotExist) {
		return newRecord(s)
	} else if err != nil {
		c.Warn(err)
		s.corrupt = true
		return nil
	}
	carry.Rewind(record, c.Now)
	record.Chronicle(c.Now)
	return record
}

// write stores a record. A disk that fails one record would fail the rest, so that ends the run.
func (c *crawl) write(s *server, record *evidence.Record) bool {
	record.Decisions = s.decisions
	record.Chronicle(c.Now)
	err := c.store.Write(record)
	switch {
	case errors.Is(err, evidence.ErrTooLarge):
		c.Warn(err)
	case err != nil:
		c.abort(err)
	default:
		s.after = record.Standing(c.Now)
	}
	return err == nil
}
