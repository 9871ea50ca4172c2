package audit

import (
	"strings"
	"time"

	"github.com/mcpassay/mcpassay/audit/internal/policy"
	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/subject"
	"github.com/mcpassay/mcpassay/internal/subject/launch"
)

// signalTexts words the details of signals that are no id or script name.
var signalTexts = map[string]string{
	"no_wheel":           "it has no wheel, so installing it runs its build",
	"package_deprecated": "the release is deprecated",
	"listing_deprecated": "its listing is deprecated",
	"archived":           "its repository is archived",
	"provenance_fails":   "its attestation does not verify",
	"provenance_dropped": "the release before had an attestation, and this one has none",
	"tools_fragment":     "only a part of its tools could be read",
	"tools_none":         "none of its tools could be seen",
	"tools_unseen":       "none of its tools could be seen",
}

// ofAge lets no release of unknown age past a policy that refuses fresh ones.
func (f *findings) ofAge(p *policy.Policy, id launch.Identity, r *subject.Reply, now time.Time) {
	switch {
	case p.MinReleaseAgeDays == 0:
	case r.Released.IsZero() && id.IsPackage() && p.Fails(policy.Fresh):
		f.add(policy.Fresh, "the age of the release that runs is not known")
	case now.Sub(r.Released) < time.Duration(p.MinReleaseAgeDays)*24*time.Hour:
		f.add(policy.Fresh, "%s was released on %s, and the policy's minimum age in days is %d", r.Version, r.Released.UTC().Format(time.DateOnly), p.MinReleaseAgeDays)
	}
}

func (f *findings) ofSignals(r *subject.Reply) {
	for _, flag := range policy.Flags {
		details, holds := r.Signals[evidence.SignalCode(flag.Code)]
		if !holds {
			continue
		}
		var texts, names []string
		for detail := range strings.FieldsSeq(strings.Replace(details, "advisories_more", "others", 1)) {
			if text, worded := signalTexts[detail]; worded {
				texts = append(texts, text)
			} else {
				names = append(names, detail)
			}
		}
		if len(names) > 0 || len(texts) == 0 {
			texts = append(texts, strings.TrimSuffix(strings.ToLower(flag.Summary[:1])+flag.Summary[1:]+": "+strings.Join(names, ", "), ": "))
		}
		f.add(flag.Code, "%s", strings.Join(texts, "; "))
	}
}

// trusted reports whether the policy takes a publisher's word for what runs. No word outweighs a failure or old evidence.
func (j *judge) trusted(r *subject.Reply) bool {
	return r.Subject != nil && r.Verdict != evidence.VerdictNotVerified && r.Verdict != evidence.VerdictStale &&
		!j.directory.Stale() && j.policy.Trusts(r.Subject.NamedBy)
}
