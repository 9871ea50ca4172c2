package audit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/mcpassay/mcpassay/audit/internal/lock"
	"github.com/mcpassay/mcpassay/audit/internal/policy"
	"github.com/mcpassay/mcpassay/audit/internal/secrets"
	"github.com/mcpassay/mcpassay/internal/subject"
	"github.com/mcpassay/mcpassay/internal/subject/launch"
)

// Approve adds the servers of the configs to the lock file, with their tools as the site shows them today. It refuses
// those that are critical or denied. With prune, it drops every other entry, unless a config could not be read.
func Approve(ctx context.Context, o Options, paths []string, prune bool) (Report, error) {
	report := newReport()
	j, err := newJudge(ctx, o, policy.ForAudit())
	if err != nil {
		return report, err
	}
	defer j.close()
	if j.approved, err = lock.Read(o.Lock); errors.Is(err, fs.ErrNotExist) {
		j.approved = &lock.File{}
	} else if err != nil {
		return report, err
	}
	entries := report.read(paths, o.Stdin)
	if slices.ContainsFunc(entries, entry.onlyNamed) {
		return report, fmt.Errorf("%s: give the one command or address that a client would run, since clients match it word for word", stdinName)
	}
	if report.Unchecked, err = j.lookUp(ctx, entries); err != nil || len(report.Configs) == 0 {
		return report, err
	}
	j.nameTools(entries, func(entry, *subject.Reply) bool { return true })
	next, replaced := &lock.File{}, map[*lock.Entry]bool{}
	for _, e := range entries {
		server := j.judge(e)
		server.Flags = slices.DeleteFunc(server.Flags, func(f Flag) bool { return f.Code == policy.Unapproved })
		if server.Approval = "refused"; !server.barred() {
			old := j.approval(e)
			replaced[old], server.Approval = true, j.approve(next, e, old)
		}
		report.Servers = append(report.Servers, server)
	}
	for i := range j.approved.Servers {
		switch old := &j.approved.Servers[i]; {
		case replaced[old]:
		case prune && len(report.Errors) == 0:
			o.warn(fmt.Errorf("%s is no longer approved", describe(old)))
		default:
			next.Servers = append(next.Servers, *old)
		}
	}
	return report, next.Write(o.Lock)
}

// approve adds an entry to the next lock, and says how that differs from old.
func (j *judge) approve(next *lock.File, e entry, old *lock.Entry) string {
	r, _ := j.ask(e.id)
	record := masked(e, j.askSite(e.id).Subject != nil)
	if record.Version = cmp.Or(r.Version, e.id.Version); r.Tools != nil {
		record.ToolsDigest, record.Tools = r.Tools.Digest, j.tools[r.Tools.Digest]
	}
	if old != nil {
		// What the site cannot say today must not empty the lock.
		if record.Name = old.Name; r.Tools == nil && j.changedFrom(e, &r) == nil {
			record.Version, record.ToolsDigest = old.Version, old.ToolsDigest
		}
		if record.ToolsDigest == old.ToolsDigest && record.Tools == nil {
			record.Tools = old.Tools
		}
	}
	if next.Find(&record) != nil {
		return "repeated"
	}
	if next.Servers = append(next.Servers, record); record.Masked {
		j.warn(fmt.Errorf("%s: %s holds a secret, so it is stored masked and no allowlist can admit it; move the secret to env or headers", e.config, describe(&record)))
	}
	switch {
	case old == nil:
		return "added"
	case reflect.DeepEqual(record, *old):
		return "unchanged"
	}
	return "updated"
}

func describe(e *lock.Entry) string {
	return fmt.Sprintf("%q (%s)", e.Name, strings.TrimSpace(e.Subject+" "+e.Version))
}

// exact returns an entry as a lock would hold it, but with its secrets.
func exact(e entry) lock.Entry {
	record := lock.Entry{Name: e.Name, Subject: e.id.Kind + ":" + e.id.Subject(), Command: e.Command, OtherRegistry: e.id.OtherRegistry}
	if e.id.Kind == launch.Remote {
		record.Subject = e.id.Subject()
	}
	if e.URL != "" {
		record.URL, _, _ = strings.Cut(strings.TrimSpace(e.URL), "#")
		record.Command = nil
	}
	return record
}

// masked returns an entry as a lock holds it. An address that is listed is public.
func masked(e entry, listed bool) lock.Entry {
	var public []string
	for _, id := range append([]launch.Identity{e.id}, e.id.Carriers...) {
		if id.Kind != launch.Remote && id.Kind != launch.Local {
			public = append(public, id.Name, id.Version)
		}
	}
	if listed && e.id.Kind == launch.Remote {
		public = append(public, e.id.Key)
	}
	record := exact(e)
	url, command := secrets.Text(record.URL, public...), secrets.Words(record.Command, public...)
	if url != record.URL || !slices.Equal(command, record.Command) {
		record.URL, record.Command, record.Masked = url, command, true
	}
	return record
}

func (j *judge) useLock() (err error) {
	if j.Lock == "" {
		return nil
	}
	if !j.policy.Fails(policy.Unapproved) && !j.policy.Fails(policy.ToolsChanged) {
		j.warn(fmt.Errorf("%s: fail_on names neither %s nor %s, so the lock fails nothing", j.Policy, policy.Unapproved, policy.ToolsChanged))
	}
	j.approved, err = lock.Read(j.Lock)
	return err
}

// approval returns the lock's entry for e, or nil. An address may have been listed or delisted since it was masked.
func (j *judge) approval(e entry) *lock.Entry {
	if e.onlyNamed() {
		return nil
	}
	return cmp.Or(j.approved.Find(new(exact(e))), j.approved.Find(new(masked(e, false))), j.approved.Find(new(masked(e, true))))
}

// changedFrom returns the approval whose tools the server no longer has, or nil. For a command that is
// not approved it takes another of the same subject, so that a new version can be reviewed.
func (j *judge) changedFrom(e entry, r *subject.Reply) *lock.Entry {
	if j.approved == nil {
		return nil
	}
	old := j.approval(e)
	if name := exact(e).Subject; old == nil && e.id.Key != "" && !strings.Contains(name, launch.Mask) {
		for i, other := range j.approved.Servers {
			if other.Subject == name && other.ToolsDigest != "" && (old == nil || other.Version == r.Version) {
				old = &j.approved.Servers[i]
			}
		}
	}
	switch {
	case old == nil || old.ToolsDigest == "":
	case old.Version != "" && old.Version == r.Version: // a release does not change, though our reading of it may
	case r.Tools != nil && r.Tools.Digest != old.ToolsDigest:
		return old
	case r.Tools == nil && old.Version != "" && r.Score != nil && r.Version == r.Subject.Latest:
		return old
	}
	return nil
}

func (j *judge) ofLock(f *findings, e entry, r *subject.Reply) {
	if j.approved == nil {
		return
	}
	if name := exact(e).Subject; j.approval(e) == nil {
		why := "it is not in the lock file"
		if e.id.Kind != launch.Local && slices.ContainsFunc(j.approved.Servers, func(other lock.Entry) bool { return other.Subject == name }) {
			why = "it is approved only with another version, other arguments or another query"
		}
		f.add(policy.Unapproved, "%s", why)
	}
	if old := j.changedFrom(e, r); old != nil {
		f.add(policy.ToolsChanged, "since %s was approved, %s", cmp.Or(old.Version, "it"), j.changes(old, r))
	}
}

// changes words how the tools differ from the approved ones.
func (j *judge) changes(old *lock.Entry, r *subject.Reply) string {
	if r.Tools == nil {
		return "a release has come whose tools cannot be seen"
	}
	now := j.tools[r.Tools.Digest]
	groups := map[string][]string{}
	both := maps.Clone(now)
	if now != nil && old.Tools != nil {
		maps.Copy(both, old.Tools)
		for _, name := range slices.Sorted(maps.Keys(both)) {
			label := cmp.Or(name, "the server's instructions")
			switch {
			case old.Tools[name] == "":
				groups["added"] = append(groups["added"], label)
			case now[name] == "":
				groups["removed"] = append(groups["removed"], label)
			case now[name] != old.Tools[name]:
				groups["changed"] = append(groups["changed"], label)
			}
		}
	}
	var parts []string
	for _, kind := range slices.Sorted(maps.Keys(groups)) {
		parts = append(parts, kind+": "+some(groups[kind]))
	}
	return cmp.Or(strings.Join(parts, "; "), "its tools have changed")
}
