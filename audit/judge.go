package audit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/mcpassay/mcpassay/audit/internal/directory"
	"github.com/mcpassay/mcpassay/audit/internal/lock"
	"github.com/mcpassay/mcpassay/audit/internal/policy"
	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/subject"
	"github.com/mcpassay/mcpassay/internal/subject/launch"
)

// judge gives every command one answer for one server.
type judge struct {
	Options
	policy policy.Policy
	site   *directory.Site
	// directory holds the subjects that were looked up, and live the replies for those that it does not know.
	directory *subject.Directory
	live      map[string]subject.Reply
	// tools are the lists whose names are at hand, by digest.
	tools map[string]subject.ToolDigests
	// approved is nil when entries are not held against a lock.
	approved *lock.File
}

func newJudge(ctx context.Context, o Options, rules policy.Policy) (*judge, error) {
	if err := rules.Load(o.Policy); err != nil {
		return nil, err
	}
	for i, waiver := range rules.Waivers {
		if waiver.Target.HasWildcard() {
			o.warn(fmt.Errorf("%s: waiver %d has a wildcard, and so covers nothing; name each server", o.Policy, i+1))
		}
	}
	j := &judge{Options: o, policy: rules, site: &directory.Site{}, live: map[string]subject.Reply{}, tools: map[string]subject.ToolDigests{}}
	if o.Evidence == "" && o.Live != nil {
		return j, nil
	}
	var err error
	if j.site, err = directory.Open(ctx, directory.Source{Place: o.Evidence, Cache: o.Cache, Warn: o.warn}, o.Now); err != nil {
		return nil, err
	}
	if j.site.Empty() {
		o.warn(errors.New("the evidence names no package or endpoint, so every server is unknown"))
	}
	return j, nil
}

func (j *judge) close() { j.site.Close() }

func (o Options) warn(err error) {
	if o.Warn != nil {
		o.Warn(err)
	}
}

func (j *judge) load(keep func(key string, text []byte) bool) error {
	subjects, err := j.site.Select(keep)
	j.directory = subject.New(subjects, j.Now)
	return err
}

// lookUp gets the evidence on the entries and their carriers. It returns what could not be checked live.
func (j *judge) lookUp(ctx context.Context, entries []entry) (unchecked []string, err error) {
	var ids []launch.Identity
	keys := map[string]bool{}
	for _, e := range entries {
		ids = append(append(ids, e.id), e.id.Carriers...)
	}
	for _, id := range ids {
		keys[id.Key] = true
		for _, other := range id.Others {
			keys[other.Key] = true
		}
	}
	if err := j.load(func(key string, _ []byte) bool { return keys[key] }); err != nil {
		return nil, err
	}
	return j.checkLive(ctx, ids), ctx.Err()
}

// nameTools gets the names of the tools of the entries that want takes. Without them, an answer only says less.
func (j *judge) nameTools(entries []entry, want func(entry, *subject.Reply) bool) {
	digests := map[string]bool{}
	for _, e := range entries {
		if r, _ := j.ask(e.id); r.Tools != nil && j.tools[r.Tools.Digest] == nil && want(e, &r) {
			digests[r.Tools.Digest] = true
		}
	}
	lists, err := j.site.Tools(digests)
	if maps.Copy(j.tools, lists); err != nil {
		j.warn(fmt.Errorf("tools cannot be named: %w", err))
	}
}

func (j *judge) askSite(id launch.Identity) subject.Reply {
	// A version that cannot be read may be the latest: it has that release's faults, and never its mark.
	if id.Version == launch.UnknownVersion {
		if latest := j.directory.Ask(subject.Query{Key: id.Key}); len(latest.Critical) > 0 {
			return latest
		}
	}
	return j.directory.Ask(subject.Query{Key: id.Key, Parameters: id.Address.Query, Version: id.Version})
}

func (j *judge) ask(id launch.Identity) (r subject.Reply, live bool) {
	if r = j.askSite(id); len(j.live) > 0 && isUnknown(&r) {
		if fresh := j.live[liveTarget(id)]; fresh.Subject != nil {
			fresh.Listing = r.Listing
			return fresh, true
		}
	}
	return r, false
}

// judge never looks a server up by its name in the config.
func (j *judge) judge(e entry) Server {
	id := e.id
	r, live := j.ask(id)
	server := Server{
		Config: e.config, Line: e.Line, Project: e.Project, Name: e.Name, Kind: id.Kind, Identifier: id.Name, Version: id.Version,
		Verdict: r.Verdict, Listing: r.Listing, Score: r.Score, Live: live, Page: j.site.Page(r.Listing), id: func() launch.Identity { return id },
		Publisher: *cmp.Or(r.Publisher, &evidence.Publisher{Proof: evidence.PublisherNone}),
	}
	if r.Version != id.Version {
		server.Release = r.Version
	}
	if r.Tools != nil {
		if server.Tools = r.Tools.Count; e.Line == 0 {
			server.ToolNames = slices.DeleteFunc(slices.Sorted(maps.Keys(j.tools[r.Tools.Digest])), func(name string) bool { return name == "" })
		}
	}
	flags := findings{}
	if r.Subject == nil {
		flags.add(policy.Unknown, "%s", whyUnknown(id))
	} else {
		// A listed address is public, so no part of it is a secret.
		if strings.Contains(id.Name, launch.Mask) && !live {
			server.Identifier = id.Key
		}
		flags.ofAnswer(&r)
		flags.ofRelease(id, &r)
		flags.ofSignals(&r)
	}
	flags.ofAge(&j.policy, id, &r, j.Now)
	flags.ofName(id, &r)
	flags.ofLaunch(id, &r)
	flags.ofSecrets(e)
	flags.ofDenials(&j.policy, e, &r)
	j.ofLock(&flags, e, &r)
	if !j.trusted(&r) {
		flags.ofPolicy(&j.policy, server, &r)
	}
	valid, expired := j.waivers(e, r.Listing)
	if len(valid) == 0 && len(expired) > 0 {
		flags.add(policy.WaiverExpired, "its waiver ended on %s", expired[0].Expires)
	}
	server.Flags = j.decide(flags, valid)
	for _, carrier := range id.Carriers {
		server.Flags = append(server.Flags, j.judgeCarrier(carrier, valid, j.OnlyVerified || e.typed != nil)...)
	}
	for _, other := range id.Others {
		server.Flags = append(server.Flags, j.judgeBeside("it also runs", other, valid, policy.Critical, policy.Denied)...)
	}
	if j.OnlyVerified {
		server.failUnverified()
	}
	return server
}

// uncovered are the flags for code that runs beside what was judged, or in its place.
var uncovered = []string{policy.ExtraCode, policy.RemoteScript, policy.UnregisteredArchive, policy.Unchecked}

// failUnverified heeds no waiver, since a waiver makes nothing Verified.
func (s *Server) failUnverified() {
	for i, flag := range s.Flags {
		if s.Verdict == evidence.VerdictVerified && slices.Contains(uncovered, flag.Code) {
			s.Flags[i].Fails, s.Flags[i].Waiver = true, ""
		}
	}
	if s.Verdict != evidence.VerdictVerified && !s.Fails() {
		s.Flags = append(s.Flags, Flag{Code: policy.LowVerdict, Message: fmt.Sprintf("the verdict is %s, and only verified will do", s.Verdict), Fails: true})
	}
}

// judgeCarrier returns what is known to be wrong with a package that starts or reaches a server. It is no
// server itself, so it needs no mark. With wary, it is also flagged when nothing is known of it.
func (j *judge) judgeCarrier(id launch.Identity, waivers []policy.Waiver, wary bool) []Flag {
	flags := findings(j.judgeBeside("it runs through", id, waivers, policy.Critical, policy.Advisory, policy.Lookalike, policy.Denied))
	if r, _ := j.ask(id); wary && isUnknown(&r) {
		flags.add(policy.Unchecked, "it runs through %s, which was not checked; --live checks it", strings.TrimSpace(id.Name+" "+id.Version))
	}
	return flags
}

// judgeBeside returns the given flags of something that a server's command runs too. A waiver for either of the two covers it.
func (j *judge) judgeBeside(how string, id launch.Identity, waivers []policy.Waiver, codes ...string) []Flag {
	r, _ := j.ask(id)
	var flags findings
	if r.Subject != nil {
		flags.ofAnswer(&r)
		flags.ofSignals(&r)
	}
	flags.ofName(id, &r)
	flags.ofDenials(&j.policy, entry{id: id}, &r)
	flags = slices.DeleteFunc(flags, func(f Flag) bool { return !slices.Contains(codes, f.Code) })
	for i := range flags {
		flags[i].Message = fmt.Sprintf("%s %s: %s", how, strings.TrimSpace(id.Name+" "+id.Version), flags[i].Message)
	}
	own, _ := j.waivers(entry{id: id}, r.Listing)
	return j.decide(flags, slices.Concat(own, waivers))
}

func (f *findings) ofDenials(p *policy.Policy, e entry, r *subject.Reply) {
	runs, listing := e.id, r.Listing
	// A listing that only names a package cannot take it down with itself.
	if runs.Version = cmp.Or(r.Version, runs.Version); r.Alone {
		listing = ""
	}
	if slices.ContainsFunc(p.Denials, func(t policy.Target) bool { return t.Names(runs, listing, e.Name) }) {
		f.add(policy.Denied, "the policy denies it")
	}
}

// waivers returns the server's waivers that hold, and those that have expired.
func (j *judge) waivers(e entry, listing string) (valid, expired []policy.Waiver) {
	for _, waiver := range j.policy.Waivers {
		switch {
		case !waiver.Target.Names(e.id, listing, e.Name):
		case waiver.Expired(j.Now):
			expired = append(expired, waiver)
		default:
			valid = append(valid, waiver)
		}
	}
	return valid, expired
}

// decide marks the flags that fail the policy and those that are waived.
func (j *judge) decide(flags findings, waivers []policy.Waiver) []Flag {
	for i, flag := range flags {
		if !j.policy.Fails(flag.Code) {
			continue
		}
		if w := slices.IndexFunc(waivers, func(w policy.Waiver) bool { return w.Covers(flag.Code) }); w >= 0 {
			flags[i].Waiver = fmt.Sprintf("%s (until %s)", waivers[w].Reason, waivers[w].Expires)
		} else {
			flags[i].Fails = true
		}
	}
	return flags
}

// barred reports whether a server belongs on a deny list, where no approval can admit it.
func (s Server) barred() bool {
	return s.Fails() && slices.ContainsFunc(s.Flags, func(f Flag) bool { return (f.Code == policy.Critical || f.Code == policy.Denied) && f.Waiver == "" })
}
