package audit

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/mcpassay/mcpassay/audit/internal/policy"
	"github.com/mcpassay/mcpassay/audit/internal/secrets"
	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/analysis/lookalike"
	"github.com/mcpassay/mcpassay/internal/output/safetext"
	"github.com/mcpassay/mcpassay/internal/subject"
	"github.com/mcpassay/mcpassay/internal/subject/launch"
)

// findings collects a server's flags.
type findings []Flag

func (f *findings) add(code, format string, args ...any) {
	*f = append(*f, Flag{Code: code, Message: fmt.Sprintf(format, args...)})
}

func whyUnknown(id launch.Identity) string {
	switch {
	case id.Kind == launch.Local:
		return "the command cannot be traced to a published package or address"
	case id.OtherRegistry:
		return "it is fetched from another registry than the public one that was checked"
	case id.Key == "":
		return "its address holds a variable or cannot be read"
	}
	return "it is not in the directory"
}

func (f *findings) ofAnswer(r *subject.Reply) {
	switch {
	case len(r.Own) > 0:
		f.add(policy.Critical, "%s failed a critical check: %s", cmp.Or(r.Version, "it"), ownFaults(r))
	case len(r.Critical) > 0 && r.Alone:
		f.add(policy.Critical, "the repository that it names failed a critical check: %s", strings.Join(r.Critical, ", "))
	case len(r.Critical) > 0:
		f.add(policy.Critical, "%s failed a critical check: %s", cmp.Or(r.Listing, "it"), strings.Join(r.Critical, ", "))
	}
	if r.Verdict == evidence.VerdictStale && !r.CheckedAt.IsZero() {
		f.add(policy.Stale, "it was last checked on %s", r.CheckedAt.UTC().Format(time.DateOnly))
	} else if r.Verdict == evidence.VerdictStale {
		f.add(policy.Stale, "its result has no date")
	}
	switch {
	case len(r.Subject.Answers) == 0:
		f.add(policy.Unknown, "%s named it once, and no listing does now", r.Listing)
	case r.Unproven && r.Alone:
		f.add(policy.Unproven, "no listing is shown to own it, and nothing ties it to a repository")
	case r.Unproven:
		f.add(policy.Unproven, "only the listing %s says that this is its own", r.Listing)
	}
}

// ownFaults names the critical checks, each with a few of its advisories or findings.
func ownFaults(r *subject.Reply) string {
	const most = 3
	var checks []string
	for _, check := range r.Critical {
		var ids []string
		for _, own := range r.Own {
			id := cmp.Or(cmp.Or(own.Evidence, &evidence.Evidence{}).Args["id"], own.ID)
			named := slices.ContainsFunc(r.Own, func(o evidence.Finding) bool { return o.ID == id && o.Evidence != nil })
			if own.Check == check && id != "" && !named && len(ids) < most && !slices.Contains(ids, id) {
				ids = append(ids, id)
			}
		}
		checks = append(checks, strings.TrimSuffix(check+" ("+strings.Join(ids, ", ")+")", " ()"))
	}
	return strings.Join(checks, ", ")
}

// checkedVersion is the release that an unpinned command runs if that was checked, else the last that was.
func checkedVersion(s *evidence.Subject) string {
	if s == nil || s.Gone || len(s.Answers) == 0 {
		return ""
	}
	return s.Answers[max(0, slices.IndexFunc(s.Answers, func(a evidence.Answer) bool { return a.Version == s.Latest }))].Version
}

func (f *findings) ofRelease(id launch.Identity, r *subject.Reply) {
	switch checked := checkedVersion(r.Subject); {
	case id.Kind == launch.Remote:
	case id.Kind == launch.Git:
		f.add(policy.Unchecked, "it runs from the repository, not from a release that was checked")
	case id.Kind == launch.OCI && checked == "":
		f.add(policy.Unchecked, "the image has not been read")
	case id.Kind == launch.OCI && r.OtherVersion:
		f.add(policy.OtherVersion, "%s is not known to be the image that was checked, %s", cmp.Or(id.Version, "latest"), checked)
	case checked == "":
		f.add(policy.Unchecked, "no release of this package was checked")
	case r.OtherVersion && !id.Pinned && r.Version != "":
		f.add(policy.OtherVersion, "%s is the latest, but %s was checked", r.Version, checked)
	case r.OtherVersion:
		f.add(policy.OtherVersion, "%s is configured, but %s was checked", id.Version, checked)
	}
}

// ofName leaves a checked package to the site, which compared owners and dates too.
func (f *findings) ofName(id launch.Identity, r *subject.Reply) {
	if !id.IsPackage() || checkedVersion(r.Subject) != "" && !slices.Contains(r.Critical, "package_name") {
		return
	}
	if near := lookalike.Near(id.Kind, id.Name); len(near) > 0 && near[0].Excuse == "" {
		f.add(policy.Lookalike, "its name is %s from the popular package %s", []string{1: "one edit", 2: "two edits"}[near[0].Edits], near[0].Name)
	}
}

func (f *findings) ofLaunch(id launch.Identity, r *subject.Reply) {
	switch {
	case id.Address.Cleartext:
		f.add(policy.PlainHTTP, "requests and credentials travel unencrypted")
	case id.Pinned || id.Kind == launch.Remote || id.Kind == launch.Local:
	case checkedVersion(r.Subject) != "":
		f.add(policy.Unpinned, "no exact version is set; %s was checked", checkedVersion(r.Subject))
	case id.Kind == launch.Git:
		f.add(policy.Unpinned, "no commit is set")
	default:
		f.add(policy.Unpinned, "no exact version is set")
	}
	if id.ExtraCode {
		f.add(policy.ExtraCode, "the command installs or runs something else too, which was not audited")
	}
	if id.RemoteScript {
		f.add(policy.RemoteScript, "it downloads a script and runs it, so whoever holds that address runs code here")
	}
	if id.UnregisteredArchive {
		f.add(policy.UnregisteredArchive, "it runs an archive by its address, which no registry or advisory covers")
	}
	if id.Privileged {
		f.add(policy.Privileged, "its container is given the host's privileges, root folder or container socket")
	}
}

func (f *findings) ofPolicy(p *policy.Policy, server Server, r *subject.Reply) {
	if subject.Rank(server.Verdict) < subject.Rank(p.MinVerdict) {
		switch {
		case r.Withheld:
			f.add(policy.LowVerdict, "the verdict is %s, since the site's operator withholds the mark", server.Verdict)
		case p.MinVerdict == evidence.VerdictUnknown:
			f.add(policy.LowVerdict, "the verdict is %s", server.Verdict)
		default:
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
	if p.RequireConfirmedLink && r.RepositoryLink != evidence.LinkConfirmed {
		f.add(policy.Link, "the policy asks for a confirmed repository link")
	}
}

// ofSecrets names where a secret stands, and nothing of it.
func (f *findings) ofSecrets(e entry) {
	var places []string
	for _, values := range []map[string]string{e.Env, e.Headers} {
		for _, name := range slices.Sorted(maps.Keys(values)) {
			if secrets.Holds(name, values[name]) {
				places = append(places, safetext.Cap(secrets.Text(name), 40))
			}
		}
	}
	if secrets.InWords(e.Command...) || e.URL == "" && secrets.InWords(e.typed...) {
		places = append(places, "the arguments")
	}
	if secrets.InWords(e.URL) {
		places = append(places, "the address")
	}
	if len(places) > 0 {
		f.add(policy.LiteralSecret, "a secret is written out in %s", some(places))
	}
}

// some lists the first few names.
func some(names []string) string {
	const most = 12
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}
