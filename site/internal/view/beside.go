package view

import (
	"cmp"
	"slices"
	"strings"

	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/subject"
)

const maxSignals = 8

// publisherClasses are what lists and search filter by. The search index names them by position.
var publisherClasses = []string{string(evidence.PublisherDomain), string(evidence.PublisherOrganization), string(evidence.PublisherAccount), gateway}

const gateway = "gateway"

// publisherClass is empty when no publisher is proved.
func publisherClass(p *evidence.Publisher) string {
	switch {
	case p == nil || p.Name == "" || !slices.Contains(publisherClasses, string(p.Proof)):
		return ""
	case p.Gateway:
		return gateway
	}
	return string(p.Proof)
}

// Publisher says who publishes a server.
type Publisher struct {
	Class, Who, How string
	// Leads is set where it tells more than the verdict can.
	Leads bool
}

func (s *Site) publisher(r *evidence.Record, standing evidence.Verdict) *Publisher {
	p := cmp.Or(r.Latest(), &evidence.Result{}).Publisher
	if p == nil {
		return nil
	}
	who, how := s.words.Publisher(p)
	if p.Name != "" && !p.Date.IsZero() {
		how += " " + s.words.Text("publisher.date", "date", s.date(p.Date).Text)
	}
	class := publisherClass(p)
	return &Publisher{
		Class: "by-" + cmp.Or(class, "none"), Who: line(who, 2*maxSummary), How: line(how, maxSentence),
		Leads: class != "" && standing == evidence.VerdictInsufficientData && len(r.Listing.Remotes) > 0,
	}
}

// domainTag says whether an endpoint is on the publisher's domain. It is nil when the publisher has none.
func (s *Site) domainTag(p *evidence.Publisher, endpoint string) *Tag {
	if p == nil || p.Proof != evidence.PublisherDomain && p.Domain == "" {
		return nil
	}
	switch address, _ := subject.ParseAddress(endpoint); {
	case !subject.Within(address.Hostname, strings.TrimPrefix(cmp.Or(p.Domain, p.Name), "www.")):
		return &Tag{"skip", s.text("off_domain")}
	case p.Gateway:
		return &Tag{"skip", s.text("on_gateway")}
	}
	return &Tag{"pass", s.text("on_domain")}
}

// Signal is something worth knowing that is not scored.
type Signal struct{ Text, Quote, Source string }

func (s *Site) signals(r *evidence.Record) []Signal {
	var all []evidence.Signal
	if latest := r.Latest(); latest != nil {
		all = latest.SignalsAt(s.now)
	}
	// The first of each kind has its place, and the rest share what is left.
	left := maxSignals - len(r.Entry(s.now).Signals)
	var shown []Signal
	for i, signal := range first(all, 10*maxSignals) {
		if slices.ContainsFunc(all[:i], func(o evidence.Signal) bool { return o.Code == signal.Code }) {
			if left--; left < 0 {
				continue
			}
		}
		sentence := s.words.Evidence(signal.Evidence)
		if !signal.SeenAt.IsZero() {
			sentence.Text += " " + s.text("signal_seen", "date", s.date(signal.SeenAt).Text)
		}
		shown = append(shown, Signal{line(sentence.Text, maxSentence), line(sentence.Quote, maxSentence), webURL(signal.Evidence.Source)})
	}
	if shown = first(shown, maxSignals); len(all) > len(shown) {
		shown = append(shown, Signal{Text: s.text("more_in_record", "count", count(len(all)-len(shown)))})
	}
	return shown
}
