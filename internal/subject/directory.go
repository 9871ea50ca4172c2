package subject

import (
	"cmp"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/ecosystem"
)

// Directory looks subjects up, as they stand at one time.
type Directory struct {
	subjects       []evidence.Subject
	now, generated time.Time
	// shelves files each subject under its key, or an endpoint with a query under its rarest parameter.
	shelves map[shelf][]int
}

type shelf struct{ key, parameter, value string }

// New indexes subjects. The time matters, since a copy of them ages.
func New(all evidence.Subjects, now time.Time) *Directory {
	d := &Directory{subjects: all.Subjects, now: now, generated: all.GeneratedAt, shelves: make(map[shelf][]int, len(all.Subjects))}
	counts := map[shelf]int{}
	for _, s := range d.subjects {
		for _, at := range shelvesOf(QueryOf(s.Key))[1:] {
			counts[at]++
		}
	}
	for i, s := range d.subjects {
		shelves := shelvesOf(QueryOf(s.Key))
		at := shelves[0]
		if len(shelves) > 1 {
			at = slices.MinFunc(shelves[1:], func(a, b shelf) int { return counts[a] - counts[b] })
		}
		d.shelves[at] = append(d.shelves[at], i)
	}
	return d
}

func shelvesOf(q Query) []shelf {
	shelves := []shelf{{key: q.Key}}
	for name, values := range q.Parameters {
		shelves = append(shelves, shelf{q.Key, "?" + name, values[0]})
	}
	return shelves
}

// Subjects returns all of them, sorted by key.
func (d *Directory) Subjects() []evidence.Subject { return d.subjects }

// Stale reports whether this copy is too old to carry any mark.
func (d *Directory) Stale() bool { return evidence.IsStale(d.generated, d.now) }

// Owns reports whether a claim is that of an owner, given all the other listings.
func (d *Directory) Owns(c evidence.Claim) bool {
	i, found := slices.BinarySearchFunc(d.subjects, c.Subject, func(s evidence.Subject, key string) int { return strings.Compare(s.Key, key) })
	if !found || c.Dropped || d.subjects[i].Proof == "" {
		return false
	}
	return Proved(c.Proof) || c.Proof == d.subjects[i].Proof || c.Operator && d.subjects[i].Proof == evidence.ProofOperator
}

// Query is something that runs.
type Query struct {
	// Key has no query; Parameters hold an endpoint's.
	Key        string
	Parameters url.Values
	// Version is one version, a tag, a range, or empty.
	Version string
}

// QueryOf asks for the subject of a key.
func QueryOf(key string) Query {
	address, query, hasQuery := strings.Cut(key, "?")
	if scheme, _, _ := strings.Cut(key, ":"); !hasQuery || defaultPorts[scheme] == "" {
		return Query{Key: key}
	}
	parameters, _ := url.ParseQuery(query) // a key's query is in its normal form
	return Query{Key: address, Parameters: parameters}
}

// Reply is the answer to a query.
type Reply struct {
	// Subject is nil when the directory has nothing.
	Subject *evidence.Subject
	// Answer has the version that runs, if that is known, and always a listing when there is a subject.
	evidence.Answer
	// Own are the subject's own findings and advisories for that version.
	Own []evidence.Finding
	// OtherVersion is set when versions were checked, but not this one.
	OtherVersion bool
	Withheld     bool
}

// Ask answers for the version that runs.
func (d *Directory) Ask(q Query) Reply {
	matches := d.matches(q)
	if len(matches) == 0 {
		return Reply{Answer: evidence.Answer{Verdict: evidence.VerdictUnknown}}
	}
	s := matches[0]
	r := Reply{Subject: s, Answer: evidence.Answer{Verdict: evidence.VerdictUnknown}}
	e := ecosystem.Of(s.Kind)
	version, known := versionThatRuns(e, s, q.Version)
	for _, answer := range s.Answers {
		r.OtherVersion = answer.Version != ""
		if e == nil || answer.Version == "" && answer.CheckedAt.IsZero() || known && e.Same(answer.Version, version) {
			r.Answer, r.OtherVersion = aged(answer, d.now), false
			break
		}
	}
	if s.Kind == OCI {
		r.Answer, r.OtherVersion = imageAnswer(s, q.Version, d.now)
		version = r.Version
	}
	// An earlier version may have been another listing's.
	if r.Listing == "" && !r.Alone {
		r.Publisher = s.Publisher
	}
	r.Version, r.Listing = version, cmp.Or(r.Listing, s.Listing)
	for _, match := range matches {
		r.Own, r.Withheld = append(r.Own, ownFaults(match, version)...), r.Withheld || match.Withheld
	}
	r.Answer = withOwnFaults(r.Answer, r.Own, r.Withheld)
	return r
}

// versionThatRuns takes an unpinned command for the latest release, unless its tag or range says otherwise.
func versionThatRuns(e *ecosystem.Ecosystem, s *evidence.Subject, asked string) (version string, known bool) {
	if e == nil {
		return "", true
	}
	if exact, ok := e.Exact(asked); ok {
		return exact, true
	}
	if asked == "" || asked == "latest" || e.Admits(asked, s.Latest) {
		return s.Latest, true
	}
	return "", false
}

// matches returns the subjects whose fixed parameters the query all has: the one that answers first.
func (d *Directory) matches(q Query) []*evidence.Subject {
	var matches []*evidence.Subject
	fixed := map[*evidence.Subject]int{}
	for _, at := range shelvesOf(q) {
	next:
		for _, i := range d.shelves[at] {
			s := &d.subjects[i]
			parameters := QueryOf(s.Key).Parameters
			for name, values := range parameters {
				if !slices.Equal(values, q.Parameters[name]) {
					continue next
				}
			}
			matches, fixed[s] = append(matches, s), len(parameters)
		}
	}
	// Adding a parameter must not take an address from its owner or its first claimant.
	slices.SortFunc(matches, func(a, b *evidence.Subject) int {
		left := func(s *evidence.Subject) int {
			return rankOf(len(s.Answers) == 0 || s.Proof == "" && s.Answers[0].Verdict == evidence.VerdictDelisted)
		}
		return cmp.Or(left(a)-left(b), rankOf(a.Proof == "")-rankOf(b.Proof == ""), byDate(a.Since, b.Since, a.Published, b.Published),
			fixed[b]-fixed[a], strings.Compare(a.Key, b.Key))
	})
	return matches
}

// ownFaults returns a subject's findings and advisories for a version. Registries remove malware, so
// for a package that has gone, what was found in any version counts against its bare name.
func ownFaults(s *evidence.Subject, version string) []evidence.Finding {
	e := ecosystem.Of(s.Kind)
	removed := s.Gone && version == s.Latest
	var own []evidence.Finding
	for _, a := range s.Advisories {
		if e != nil && (Covers(e, a, version) || removed && a.Malicious && version == "") {
			own = append(own, evidence.Finding{Check: advisories, ID: a.Finding, Evidence: &evidence.Evidence{Args: map[string]string{"id": a.ID}}})
		}
	}
	for _, f := range s.Findings {
		if f.Version == "" || removed && version == "" || e != nil && e.Same(f.Version, version) {
			own = append(own, f)
		}
	}
	return own
}

// withOwnFaults puts a subject's own faults before any listing's verdict and any age.
func withOwnFaults(answer evidence.Answer, own []evidence.Finding, withheld bool) evidence.Answer {
	if len(own) > 0 || withheld {
		answer.Verdict = evidence.VerdictNotVerified
	}
	for _, f := range own {
		if !slices.Contains(answer.Critical, f.Check) {
			answer.Critical = append(slices.Clip(answer.Critical), f.Check)
		}
	}
	return answer
}

// IsCurrent reports whether a verdict rests on a result that still counts.
func IsCurrent(v evidence.Verdict) bool {
	return v == evidence.VerdictVerified || v == evidence.VerdictNotVerified || v == evidence.VerdictInsufficientData
}

func aged(answer evidence.Answer, now time.Time) evidence.Answer {
	switch v := answer.Verdict; {
	case IsCurrent(v) && evidence.IsStale(answer.CheckedAt, now):
		answer.Verdict = evidence.VerdictStale
	case !IsCurrent(v) && v != evidence.VerdictPending && v != evidence.VerdictStale && v != evidence.VerdictDelisted:
		answer.Verdict = evidence.VerdictUnknown // a later release's
	}
	if !IsCurrent(answer.Verdict) {
		answer.Score = nil
	}
	return answer
}

// Rank orders verdicts from not_verified, the worst, to verified. Those that say nothing rank as unknown.
func Rank(verdict evidence.Verdict) int {
	switch verdict {
	case evidence.VerdictNotVerified:
		return -1
	case evidence.VerdictInsufficientData:
		return 1
	case evidence.VerdictVerified:
		return 2
	}
	return 0
}
