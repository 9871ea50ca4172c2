package audit

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/mcpassay/mcpassay/audit/internal/directory"
	"github.com/mcpassay/mcpassay/audit/internal/launch"
	"github.com/mcpassay/mcpassay/audit/internal/policy"
	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/analysis/lookalike"
	"github.com/mcpassay/mcpassay/internal/ecosystem"
)

// judge gives both commands one answer for one server.
type judge struct {
	directory *directory.Directory
	policy    policy.Policy
	now       time.Time
}

func newJudge(ctx context.Context, o Options, rules policy.Policy) (*judge, error) {
	if err := rules.Load(o.Policy); err != nil {
		return nil, err
	}
	index, err := directory.Load(ctx, o.Evidence)
	if err != nil {
		return nil, err
	}
	j := &judge{directory: directory.New(index, o.Now), policy: rules, now: o.Now}
	if j.directory.Empty() {
		o.warn(errors.New("the index names no package or endpoint, so no server can be matched with a listing"))
	}
	return j, nil
}

func (o Options) warn(err error) {
	if o.Warn != nil {
		o.Warn(err)
	}
}

// findings collects a server's flags.
type findings []Flag

func (f *findings) add(code, format string, args ...any) {
	*f = append(*f, Flag{Code: code, Message: fmt.Sprintf(format, args...)})
}

// judge never looks a server up by typed, its name in the config.
func (j *judge) judge(id launch.Identity, typed string) Server {
	server := Server{Name: typed, Kind: id.Kind, Identifier: id.Name, Version: id.Version, Verdict: directory.Unknown}
	flags := findings{}
	var link evidence.Link
	owner, contested := j.directory.Owner(id)
	if owner == nil {
		flags.add(policy.Unknown, "%s", whyUnknown(id, contested))
	} else {
		server.Listing, server.Verdict, link = owner.Listing.Name, owner.Listing.Verdict, owner.Listing.RepositoryLink
		if server.Verdict != evidence.VerdictStale && server.Verdict != evidence.VerdictDelisted {
			server.Score = owner.Listing.Score
		}
		// A listed address is public, so no part of it is a secret.
		if strings.Contains(id.Name, launch.Mask) {
			server.Identifier = owner.Identity.Key
		}
		flags.ofListing(owner)
		flags.ofRelease(id, owner)
	}
	flags.ofName(id, owner)
	flags.ofLaunch(id, owner)
	flags.ofPolicy(&j.policy, server, link)
	server.Flags = j.decide(flags, id, server)
	return server
}

func whyUnknown(id launch.Identity, contested bool) string {
	switch {
	case contested:
		return "several listings name it, and none is shown to be its own"
	case id.Kind == launch.Local:
		return "the command cannot be traced to a published package or address"
	case id.OtherRegistry:
		return "it is fetched from another registry than the public one that was checked"
	case id.Key == "":
		return "its address holds a variable or cannot be read"
	}
	return "it is not in the directory"
}

func (f *findings) ofListing(owner *directory.Claim) {
	listing := owner.Listing
	if len(listing.Critical) > 0 {
		f.add(policy.Critical, "%s failed a critical check: %s", listing.Name, strings.Join(listing.Critical, ", "))
	}
	if listing.Verdict == evidence.VerdictStale && listing.CheckedAt != nil {
		f.add(policy.Stale, "it was last checked on %s", listing.CheckedAt.UTC().Format(time.DateOnly))
	} else if listing.Verdict == evidence.VerdictStale {
		f.add(policy.Stale, "its result has no date")
	}
	if !owner.Proven() {
		f.add(policy.Unproven, "only the listing %s says that this is its own", listing.Name)
	}
}

func (f *findings) ofRelease(id launch.Identity, owner *directory.Claim) {
	checked := owner.Identity
	switch {
	case id.Kind == launch.Remote:
	case id.Kind == launch.Git:
		f.add(policy.Unchecked, "it runs from the repository, not from a release that was checked")
	case id.Kind == launch.OCI:
		f.add(policy.Unchecked, "the package checks do not cover container images")
	case !checked.Pinned:
		f.add(policy.Unchecked, "no release of this package was checked")
	case id.Pinned && !ecosystem.Of(id.Kind).Same(id.Version, checked.Version):
		f.add(policy.OtherVersion, "%s is configured, but %s was checked", id.Version, checked.Version)
	}
}

// ofName leaves a checked package to the site, which compared owners and dates too.
func (f *findings) ofName(id launch.Identity, owner *directory.Claim) {
	if !id.IsPackage() || owner != nil && owner.Identity.Pinned && !slices.Contains(owner.Listing.Critical, "package_name") {
		return
	}
	if near := lookalike.Near(id.Kind, id.Name); len(near) > 0 && near[0].Excuse == "" {
		f.add(policy.Lookalike, "its name is %s from the popular package %s", []string{1: "one edit", 2: "two edits"}[near[0].Edits], near[0].Name)
	}
}

func (f *findings) ofLaunch(id launch.Identity, owner *directory.Claim) {
	switch {
	case id.Address.Cleartext:
		f.add(policy.PlainHTTP, "requests and credentials travel unencrypted")
	case id.Pinned || id.Kind == launch.Remote || id.Kind == launch.Local:
	case id.IsPackage() && owner != nil && owner.Identity.Pinned:
		f.add(policy.Unpinned, "no exact version is set; %s was checked", owner.Identity.Version)
	case id.Kind == launch.Git:
		f.add(policy.Unpinned, "no commit is set")
	default:
		f.add(policy.Unpinned, "no exact version is set")
	}
	if id.ExtraCode {
		f.add(policy.ExtraCode, "the command installs or runs something else too, which was not audited")
	}
}

func (f *findings) ofPolicy(p *policy.Policy, server Server, link evidence.Link) {
	if directory.Rank(server.Verdict) < directory.Rank(p.MinVerdict) {
		if p.MinVerdict == directory.Unknown {
			f.add(policy.LowVerdict, "the verdict is %s", server.Verdict)
		} else {
			f.add(policy.LowVerdict, "the verdict is %s, and the policy asks for %s", server.Verdict, p.MinVerdict)
		}
	}
	switch {
	case p.MinScore == 0:
	case server.Score == nil:
		f.add(policy.LowScore, "it has no current score, and the policy asks for %d", p.MinScore)
	case *server.Score < p.MinScore:
		f.add(policy.LowScore, "the score is %d, and the policy asks for %d", *server.Score, p.MinScore)
	}
	if p.RequireConfirmedLink && link != evidence.LinkConfirmed {
		f.add(policy.Link, "the policy asks for a confirmed repository link")
	}
}

// waivers returns the server's waivers that hold, and those that have expired.
func (j *judge) waivers(id launch.Identity, server Server) (valid, expired []policy.Waiver) {
	for _, waiver := range j.policy.Waivers {
		switch {
		case !waiver.Names(id, server.Listing, server.Name):
		case waiver.Expired(j.now):
			expired = append(expired, waiver)
		default:
			valid = append(valid, waiver)
		}
	}
	return valid, expired
}

// decide marks the flags that fail the policy and those that are waived.
func (j *judge) decide(flags findings, id launch.Identity, server Server) []Flag {
	valid, expired := j.waivers(id, server)
	if len(valid) == 0 && len(expired) > 0 {
		flags.add(policy.WaiverExpired, "its waiver ended on %s", expired[0].Expires)
	}
	for i, flag := range flags {
		if !j.policy.Fails(flag.Code) {
			continue
		}
		if w := slices.IndexFunc(valid, func(w policy.Waiver) bool { return w.Covers(flag.Code) }); w >= 0 {
			flags[i].Waiver = fmt.Sprintf("%s (until %s)", valid[w].Reason, valid[w].Expires)
		} else {
			flags[i].Fails = true
		}
	}
	return flags
}
