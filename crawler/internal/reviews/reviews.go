// Package reviews reads the operator's decisions from reviews.toml.
package reviews

import (
	"cmp"
	"errors"
	"io/fs"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/files/textfile"
	"github.com/mcpassay/mcpassay/internal/subject"
)

var findingID = regexp.MustCompile(`^[a-z_]+:[0-9a-f]{16}$`)

// Reviews are the decisions in force.
type Reviews struct {
	byServer map[string][]evidence.Decision
	// endpoints are the NoProbe decisions that hold for whoever lists the endpoint.
	endpoints []evidence.Decision
	// bySubject are the dismissals and withholds that hold for whoever lists a subject.
	bySubject map[string][]evidence.Decision
	all       []evidence.Decision
	unmet     unmet
}

type entry struct {
	Server, Reason, Finding, Endpoint, Author, Text string

	Expires lastDay
}

// lastDay is a date, quoted or not, held as its last second in UTC.
type lastDay struct{ time.Time }

func (d *lastDay) UnmarshalTOML(value any) error {
	text, _ := value.(string)
	if t, ok := value.(time.Time); ok {
		text = t.Format(time.DateOnly)
	}
	day, err := time.Parse(time.DateOnly, text)
	if err != nil {
		return errors.New("must be a date such as 2027-06-30")
	}
	d.Time = day.Add(24*time.Hour - time.Second)
	return nil
}

// Load reads the decisions that have not expired. A missing file holds none. A faulty one is an error as
// a whole, since going on without a decision could restore a mark or probe an endpoint against its owner's wish.
func Load(path string, now time.Time) (*Reviews, error) {
	var tables struct {
		Dismiss, Withhold, Reply, Delist []entry

		NoProbe []entry `toml:"no_probe"`
	}
	r := &Reviews{byServer: map[string][]evidence.Decision{}, bySubject: map[string][]evidence.Decision{}, unmet: unmet{names: map[string]bool{}}}
	file, err := textfile.DecodeTOML(path, &tables)
	if errors.Is(err, fs.ErrNotExist) {
		return r, nil
	} else if err != nil {
		return nil, err
	}
	add := func(action evidence.Action, entries []entry) {
		for i, e := range entries {
			server, decision := strings.TrimSpace(e.Server), e.decision(action)
			if fault := faultOf(server, decision); fault != "" {
				err = errors.Join(err, file.Errorf(string(action), i, "%s", fault))
			} else if decision.Expires.IsZero() || !now.After(decision.Expires) {
				r.add(server, decision)
			}
		}
	}
	add(evidence.Dismiss, tables.Dismiss)
	add(evidence.Withhold, tables.Withhold)
	add(evidence.Reply, tables.Reply)
	add(evidence.NoProbe, tables.NoProbe)
	add(evidence.Delist, tables.Delist)
	return r, err
}

func (r *Reviews) add(server string, d evidence.Decision) {
	r.all = append(r.all, d)
	switch key := subject.Parse(server); {
	case server == "":
		r.endpoints = append(r.endpoints, d)
	case key != "" && (d.Action == evidence.Dismiss || d.Action == evidence.Withhold):
		r.follow(key, d)
		r.unmet.names[key], r.unmet.hasSubjects = true, true
	default:
		// A package that is listed by itself has its key as its name.
		server = strings.ToLower(cmp.Or(key, server))
		r.byServer[server], r.unmet.names[server] = append(r.byServer[server], d), true
	}
	if d.Endpoint != "" {
		r.unmet.endpoints = append(r.unmet.endpoints, namedEndpoint{server, d})
	}
}

func (e entry) decision(action evidence.Action) evidence.Decision {
	return evidence.Decision{
		Action: action, Reason: strings.TrimSpace(cmp.Or(e.Text, e.Reason)), Finding: strings.ToLower(strings.TrimSpace(e.Finding)),
		Endpoint: strings.TrimSpace(e.Endpoint), Author: strings.TrimSpace(e.Author), Expires: e.Expires.Time,
	}
}

func faultOf(server string, d evidence.Decision) string {
	switch {
	case d.Action != evidence.NoProbe && d.Endpoint != "":
		return `only [[no_probe]] takes an "endpoint"`
	case d.Action != evidence.Dismiss && d.Finding != "":
		return `only [[dismiss]] takes a "finding"`
	case subject.OfEndpoint(server) != "" && d.Action != evidence.Dismiss && d.Action != evidence.Withhold:
		return `only [[dismiss]] and [[withhold]] take an address as their "server"`
	case subject.Parse(server) != "" && d.Action == evidence.NoProbe:
		return `[[no_probe]] takes no package as its "server"`
	case server == "" && d.Endpoint == "":
		return `needs a "server"`
	case d.Reason == "" && d.Action == evidence.Reply:
		return `needs a "text"`
	case d.Reason == "":
		return `needs a "reason", which is published`
	case d.Action == evidence.Dismiss && !findingID.MatchString(d.Finding):
		return `needs the "finding" shown on the server's page, such as "hidden_instructions:0123456789abcdef"`
	case d.Action == evidence.Dismiss && d.Expires.IsZero():
		return `needs an "expires" date`
	}
	return ""
}

func (r *Reviews) follow(key string, d evidence.Decision) {
	if d.Subject = key; !slices.Contains(r.bySubject[key], d) {
		r.bySubject[key] = append(r.bySubject[key], d)
	}
}

// Follow makes the decisions on a listing hold for the subjects that they reach, so that a new name escapes none.
func (r *Reviews) Follow(record *evidence.Record) {
	for _, d := range r.byServer[strings.ToLower(record.Name)] {
		claims := subject.Claims(record)
		for i, c := range claims {
			if subject.Reaches(d, claims, i) {
				r.follow(c.Subject, d)
			}
		}
	}
}

// Follows reports whether a decision on a listing holds for one of its subjects.
func (r *Reviews) Follows(d evidence.Decision) bool {
	for d.Subject = range r.bySubject {
		if slices.Contains(r.bySubject[d.Subject], d) {
			return true
		}
	}
	return false
}

// For returns the decisions on a server, given its listing as it is now and as it was stored.
func (r *Reviews) For(name string, listings ...*evidence.Listing) []evidence.Decision {
	own := r.byServer[strings.ToLower(name)]
	decisions := slices.Clone(own)
	for _, d := range r.endpoints {
		if slices.ContainsFunc(listings, func(l *evidence.Listing) bool { return coversAny(d, l) }) {
			decisions = append(decisions, d)
		}
	}
	if len(r.bySubject) == 0 {
		return decisions
	}
	var followed []evidence.Decision
	for _, l := range listings {
		for _, c := range subject.Named(name, l, nil, time.Time{}) {
			for _, d := range r.bySubject[c.Subject] {
				plain := d
				if plain.Subject = ""; !slices.Contains(own, plain) && !slices.Contains(followed, d) {
					followed = append(followed, d)
				}
			}
		}
	}
	slices.SortFunc(followed, func(a, b evidence.Decision) int {
		return cmp.Or(cmp.Compare(a.Subject, b.Subject), cmp.Compare(a.Action, b.Action), cmp.Compare(a.Finding, b.Finding), cmp.Compare(a.Reason, b.Reason), a.Expires.Compare(b.Expires))
	})
	return append(decisions, followed...)
}

func coversAny(d evidence.Decision, l *evidence.Listing) bool {
	return slices.ContainsFunc(l.Remotes, func(remote evidence.Remote) bool { return covers(d, remote.URL) })
}
