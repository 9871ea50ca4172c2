package view

import (
	"cmp"
	"slices"
	"strings"

	"github.com/mcpassay/mcpassay/evidence"
)

// A brief page names every check that lost points, but gives only the first observations of each.
const maxBriefObservations = 2

// Brief is the page of a server that has no full one. It depends on no other record, and so names only the
// packages that themselves name the server: whose the rest are, only all the records together show.
type Brief struct {
	Site *Site
	// Summary is the description for search engines. Name is empty when the title is the name.
	Slug, Title, HeadTitle, Summary string
	Name, Description               string
	Verdict                         Tag
	Reason                          string
	Loss                            *Loss
	Publisher                       *Publisher
	Signals                         []Signal
	// Checked gives the date and the score, and is empty until there is a result. Caveat goes with the mark.
	Checked, Caveat string
	Releases        []string
	Notices         []Notice
	// Faults are the checks that lost points, the gravest first.
	Faults       []Check
	JSON, Report string
}

// BriefFrame returns what surrounds a brief page, with the given texts in place of the server's. To save room
// it has no canonical address or alternates, which the sitemap and the language switch give.
func (s *Site) BriefFrame(slug, title, headTitle, description string) *Page {
	p := s.page("brief", ServerFolder(slug), title, description)
	p.HeadTitle, p.Canonical = headTitle, ""
	return p
}

// Brief returns a record's brief page.
func (s *Site) Brief(r *evidence.Record, summary *Summary) *Brief {
	name, standing := line(r.Name, 2*maxName), summary.Entry.Verdict
	v := &Brief{
		Site: s, Slug: r.Slug, Title: cmp.Or(strings.TrimSpace(line(r.Listing.Title, maxName)), name),
		Description: line(r.Listing.Description, maxSummary),
		Verdict:     s.standing(summary.Entry),
		Reason:      s.reason(r, standing),
		Loss:        s.loss(r),
		Publisher:   s.publisher(r, standing),
		Signals:     s.signals(r),
		Notices:     s.notices(r),
		JSON:        s.Root + ServerFolder(r.Slug) + "evidence.json",
	}
	if v.Title != name {
		v.Name = name
	}
	v.HeadTitle = name + ": " + v.Verdict.Text + " · " + s.Title
	v.Summary = strings.TrimSpace(s.text("server_description", "name", name, "verdict", v.Verdict.Text, "reason", ""))
	latest := r.Latest()
	if latest == nil {
		v.Report = s.report(r, "claim-listing", "")
		return v
	}
	v.Checked, v.Faults, v.Report = s.checked(latest), s.faults(r), s.report(r, "wrong-result", "")
	if standing == evidence.VerdictVerified {
		v.Caveat, v.Report = s.text("caveat"), s.report(r, "harmful-server", "")
	}
	for _, p := range latest.Packages {
		if p.NamesServer && p.Version != "" && p.BaseURL == "" && len(v.Releases) < maxItems {
			v.Releases = append(v.Releases, line(p.Name, maxName)+" "+line(p.Version, 40))
		}
	}
	return v
}

func (s *Site) checked(latest *evidence.Result) string {
	date := s.date(latest.CheckedAt).Text
	if score(latest) == "" {
		return s.text("brief_checked", "date", date)
	}
	return s.text("brief_scored", "date", date, "score", score(latest), "checked", count(latest.Checked))
}

func (s *Site) faults(r *evidence.Record) []Check {
	var faults []Check
	for _, class := range []string{"critical", string(evidence.Fail), string(evidence.Partial)} {
		for _, c := range first(r.Latest().Checks, maxChecks) {
			if statusClass(c) != class {
				continue
			}
			fault := s.check(r, c)
			// Notes and dismissed findings cost nothing, and are left to the record.
			shown := slices.DeleteFunc(fault.Observations, func(o Observation) bool { return o.Label != "" })
			fault.Observations = first(shown, maxBriefObservations)
			if fault.More = ""; len(c.Evidence) > len(fault.Observations) {
				fault.More = s.text("brief_more")
			}
			faults = append(faults, fault)
		}
	}
	return faults
}
