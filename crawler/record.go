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
	result, kept := judge(j.draft, record, c.Now)
	if !recordable(&result) {
		c.markPending(j.server, record, cmp.Or(pendingCode, codeOf(firstError(&result))))
		return
	}
	for _, d := range j.decisions {
		if d.Action == evidence.Dismiss && !slices.Contains(result.Decisions, d) {
			c.Warn(fmt.Errorf("reviews.toml: %s has no finding %s, so its dismissal has no effect", j.name, d.Finding))
		}
	}
	seen := kept.Seen
	seen.Listing, seen.Review = j.digest, reviewDigest(j.decisions)

	// A recheck is a look at whether the last result still holds, unless it finds that there is news.
	if j.trigger != evidence.TriggerRecheck || isNews(record, &result, &seen) {
		result.Trigger = j.trigger
		record.Add(result)
		record.Listing, record.Seen, record.ToolLists, record.Tools = j.draft.Listing, seen, kept.Lists, kept.Tools.Tools
	}
	record.Pending, record.Delisted = nil, nil
	if c.write(j.server, record) {
		c.done(j.server, "")
	}
}

// judge runs the checks on a draft, with the record's earlier tool lists standing in where needed.
func judge(draft *collect.Draft, record *evidence.Record, now time.Time) (evidence.Result, carry.Kept) {
	kept := carry.Apply(&draft.Server, record, now)
	result := checks.Run(&draft.Server, now)
	if record.Latest() != nil {
		result.ToolChanges = tooldiff.Compare(record.Tools, kept.Tools.Tools)
	}
	return result, kept
}

// recordable is the rule for runs with errors: such a run can take the mark away, but never grant it.
func recordable(result *evidence.Result) bool {
	return firstError(result) == nil || slices.ContainsFunc(result.Checks, func(c evidence.Check) bool {
		return c.Critical || c.ID == checks.SourceRepository && c.Status == evidence.Fail
	})
}

func firstError(result *evidence.Result) *evidence.Check {
	if i := slices.IndexFunc(result.Checks, func(c evidence.Check) bool { return c.Status == evidence.Error }); i >= 0 {
		return &result.Checks[i]
	}
	return nil
}

// codeOf returns the pending code for a check that could not look.
func codeOf(check *evidence.Check) string {
	outage := check.Evidence[0].Args
	if outage["cause"] == string(facts.NotReady) {
		return "graph_not_ready"
	}
	return outage["service"] + "_unavailable"
}

// isNews reports whether a recheck changed a status or met another release. A check that could not look this time changed nothing.
func isNews(record *evidence.Record, result *evidence.Result, seen *evidence.Seen) bool {
	last := record.Latest()
	sameStatuses := slices.EqualFunc(last.Checks, result.Checks, func(was, is evidence.Check) bool {
		return is.Status == evidence.Error || was.Status == is.Status && was.Critical == is.Critical
	})
	sameReleases := slices.EqualFunc(record.Seen.Packages, seen.Packages, func(was, is evidence.SeenPackage) bool { return was.Version == is.Version })
	return !sameStatuses || !sameReleases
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
	}
	return record
}

// write stores a record. A disk that fails one record would fail the rest, so that ends the run.
func (c *crawl) write(s *server, record *evidence.Record) bool {
	record.Decisions = s.decisions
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
