package crawler

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/mcpassay/mcpassay/checks"
	"github.com/mcpassay/mcpassay/crawler/internal/carry"
	"github.com/mcpassay/mcpassay/crawler/internal/collect"
	"github.com/mcpassay/mcpassay/crawler/internal/listings"
	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/config"
	"github.com/mcpassay/mcpassay/internal/facts"
	"github.com/mcpassay/mcpassay/internal/subject/live"
	"github.com/mcpassay/mcpassay/internal/web"
)

// Check runs every check on one server, live, and returns the record that a first crawl would write.
// It writes nothing. When a service could not be asked, the record is pending and still holds the result.
//
// The target is a registry name; npm:NAME, pypi:NAME, nuget:ID or cargo:NAME, with @ and a version, a tag or a range;
// oci:IMAGE; the address of a repository, a package's page or an endpoint; a command line that starts one of those;
// or a server.json, a project's folder or its archive. An address's query is sent only when the address is the whole target, and is never in the record.
func Check(ctx context.Context, o Options, target string) (*evidence.Record, error) {
	c, err := newChecker(&o)
	if err != nil {
		return nil, err
	}
	defer c.close()
	report, err := c.check(ctx, []string{target})
	if err != nil {
		return nil, err
	}
	return report.Record, nil
}

// Examine is [Check] for a person, whose target may be a shell's words. It adds a project's forecast,
// what else a command runs, and the server's place on the configured site.
func Examine(ctx context.Context, o Options, words ...string) (*live.Report, error) {
	c, err := newChecker(&o)
	if err != nil {
		return nil, err
	}
	defer c.close()
	report, err := c.check(ctx, words)
	if err != nil {
		return nil, err
	}
	if report.Project == nil {
		report.Cautions = append(report.Cautions, c.commandCautions(ctx)...)
		report.Page = c.page(ctx, report.Record)
	}
	return report, ctx.Err()
}

// A checker serves one target.
type checker struct {
	*Options
	layer     *web.Layer
	collector *collect.Collector
	// pasted is what the target was traced to, if it was.
	pasted pasted
	// named are the listings that the target's package gives as its own.
	named []string
}

func newChecker(o *Options) (*checker, error) {
	layer, err := o.layer()
	if err != nil {
		return nil, err
	}
	return &checker{Options: o, layer: layer, collector: collect.New(layer, o.Config.Upstream, o.Token, o.Now, o.Warn)}, nil
}

func (c *checker) close() {
	c.collector.Close()
	c.layer.Close()
}

func (c *checker) check(ctx context.Context, words []string) (*live.Report, error) {
	if len(words) == 1 {
		words = []string{strings.TrimSpace(words[0])}
		if isOnDisk(words[0]) {
			return c.checkOnDisk(ctx, words[0])
		}
	}
	listed, err := c.find(ctx, words)
	if err != nil {
		return nil, err
	}
	draft := draftOf(listed)
	record, err := c.run(ctx, draft)
	if err != nil {
		return nil, err
	}
	if len(draft.Packages) > 0 {
		c.named, _ = draft.Packages[0].Servers()
	}
	return c.pasted.conceal(record)
}

func draftOf(listed listings.Server) *collect.Draft {
	draft := collect.NewDraft(listed.Name, listed.Listing, nil, facts.Known{})
	draft.ToolLists = listed.ToolLists()
	return draft
}

func (c *checker) run(ctx context.Context, draft *collect.Draft) (*evidence.Record, error) {
	if err := c.gather(ctx, draft); err != nil {
		return nil, err
	}
	return c.judge(*draft), nil
}

func (c *checker) gather(ctx context.Context, draft *collect.Draft) error {
	draft.Gateway = listings.NewReader(c.layer, c.Config.Listings, c.Warn).IsGateway(ctx, draft.Name, &draft.Listing)
	c.collector.Prepare(ctx, []*collect.Draft{draft})
	c.collector.Inspect(ctx, draft)
	for _, p := range draft.Packages {
		// A version typed on the command line is the user's slip, not the server's failure, unless it was removed for a reason.
		advised := p.Advisories.Outage != nil || slices.ContainsFunc(*cmp.Or(p.Advisories.Value, new([]facts.Advisory)), func(a facts.Advisory) bool { return a.Critical })
		if p.Listed.Pinned && draft.Listing.Source == "" && p.Release == (facts.Fact[facts.Release]{}) && !advised {
			return badInput(fmt.Errorf("%s has no version %q of %s; give one that it has, or none for the latest", p.Listed.Registry, p.Listed.Version, p.Listed.Name))
		}
	}
	c.collector.Probe(ctx, draft)
	if len(draft.Endpoints) == 1 && strings.HasPrefix(draft.Endpoints[0].URL, draft.Name+"?") {
		// The target was an address, whose query may hold the user's key.
		draft.Endpoints[0].URL, draft.Listing.Remotes[0].URL = draft.Name, draft.Name
	}
	return cmp.Or(c.collector.GitHub.Err(), ctx.Err())
}

// judge takes a copy, since judging completes the facts.
func (c *checker) judge(draft collect.Draft) *evidence.Record {
	record := newRecord(&server{name: draft.Name, listing: draft.Listing})
	next, a := judge(&carry.Memory{}, &draft, record, c.Now)
	a.Result.Trigger = evidence.TriggerForced
	next.Record(record, &a)
	if record.Seen, record.Tools = (evidence.Seen{}), append([]evidence.Tool{}, record.Tools...); !carry.Recordable(&a.Result, nil) {
		record.Pending = &evidence.Pending{Since: c.Now, Code: codeOf(&a.Result)}
	}
	return record
}

// amend puts other outcomes in the place of some of a result's checks, and judges it again.
func amend(result *evidence.Result, change func(evidence.Check) evidence.Check) {
	result.Checks = slices.Clone(result.Checks)
	for i, check := range result.Checks {
		result.Checks[i] = change(check)
	}
	tally := checks.Judge(result.Checks, nil)
	result.Verdict, result.Score, result.Earned, result.Checked, result.Unmet = tally.Verdict, tally.Score, tally.Earned, tally.Checked, tally.Unmet
}

func skipped(check evidence.Check, why ...evidence.Evidence) evidence.Check {
	return evidence.Check{ID: check.ID, Status: evidence.Skip, Weight: check.Weight, Evidence: why}
}

// page returns the server's page on the configured site when its sources are known to list it, and else a search for it there.
func (c *checker) page(ctx context.Context, record *evidence.Record) string {
	site := strings.TrimSuffix(c.Config.Site.BaseURL, "/") + "/"
	pageOf := func(name string) string { return site + "servers/" + evidence.Slug(name) + "/" }
	switch source := record.Listing.Source; {
	case site == config.Default().Site.BaseURL:
		return ""
	case source != "" && source != evidence.SourcePage:
		return pageOf(record.Name)
	}
	// Any package can give a famous listing as its own, so the listing must name it in turn.
	if len(c.named) > 0 && record.Listing.Source == "" && listingName.MatchString(c.named[0]) {
		owner, found, _ := c.lookUp(ctx, c.named[0], c.Config.Listings)
		if found && slices.ContainsFunc(owner.Listing.Packages, func(p evidence.Package) bool { return samePackage(p, record.Listing.Packages[0]) }) {
			return pageOf(owner.Name)
		}
	}
	return site + "?" + url.Values{"q": {record.Name}}.Encode()
}
