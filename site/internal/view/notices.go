package view

import (
	"cmp"
	"net/url"
	"strings"

	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/output/safetext"
)

const maxDecisions = 20

// Notice is something that a reader must know besides the verdict, such as a decision of the operator.
type Notice struct{ Title, Text, Quote string }

func (s *Site) notices(r *evidence.Record) []Notice {
	var notices []Notice
	if r.Pending != nil && r.Delisted == nil {
		notices = append(notices, Notice{
			Title: s.text("pending_title", "date", s.date(r.Pending.Since).Text),
			Text:  s.textOr("pending."+r.Pending.Code, s.text("pending_text")),
		})
	}
	// A result that has a publisher says this as a signal.
	if r.Listing.Deprecated && cmp.Or(r.Latest(), &evidence.Result{}).Publisher == nil {
		notices = append(notices, Notice{Title: s.text("deprecated_title"), Quote: line(r.Listing.StatusMessage, maxSentence)})
	}
	for _, d := range first(inForce(r, s.now), maxDecisions) {
		notice := s.decision(d)
		if d.Action == evidence.Dismiss && !holds(r.Latest(), d.Finding) {
			notice.Title = s.text("decision_dismiss_elsewhere")
		}
		notices = append(notices, notice)
	}
	return notices
}

func (s *Site) decision(d evidence.Decision) Notice {
	notice := Notice{
		Title: cmp.Or(s.T["decision_"+string(d.Action)], s.text("decision_other")),
		Quote: safetext.Cap(safetext.Block(safetext.Cap(strings.TrimSpace(d.Reason), maxReply)), maxReply),
	}
	var details []string
	if d.Finding != "" {
		details = append(details, s.text("finding")+" "+line(d.Finding, maxName))
	}
	if detail := cmp.Or(d.Endpoint, d.Author, d.Subject); detail != "" {
		details = append(details, line(detail, maxSummary))
	}
	if !d.Expires.IsZero() {
		details = append(details, s.text("decision_until", "date", s.date(d.Expires).Text))
	}
	notice.Text = strings.Join(details, " · ")
	return notice
}

func (s *Site) reports(r *evidence.Record) []Link {
	var links []Link
	for _, form := range []Link{
		{Text: s.text("report_wrong"), Href: "wrong-result"},
		{Text: s.text("report_harmful"), Href: "harmful-server"},
		{Text: s.text("report_claim"), Href: "claim-listing"},
	} {
		if href := s.report(r, form.Href, ""); href != "" {
			links = append(links, Link{Text: form.Text, Href: href})
		}
	}
	if len(links) == 0 && s.Contact != "" {
		return []Link{{Text: s.text("contact"), Href: s.Contact}}
	}
	return links
}

// report is the address of a prefilled issue form, else of a prefilled mail, else empty.
func (s *Site) report(r *evidence.Record, form, finding string) string {
	name, page := line(r.Name, 2*maxName), s.URL(ServerFolder(r.Slug))
	if s.config.Repository != "" {
		query := url.Values{"server": {name}, "page": {page}}
		if finding != "" {
			query.Set("finding", finding)
		}
		return s.config.Repository + "/issues/new?template=" + form + ".yml&" + encode(query)
	}
	if !strings.HasPrefix(strings.ToLower(s.Contact), "mailto:") {
		return ""
	}
	address, _, _ := strings.Cut(s.Contact, "?")
	body := page
	if finding != "" {
		body += "\r\nfinding: " + finding
	}
	return address + "?" + encode(url.Values{"subject": {"[" + form + "] " + name}, "body": {body}})
}

// encode writes a space as %20, since mail programs take + literally.
func encode(query url.Values) string { return strings.ReplaceAll(query.Encode(), "+", "%20") }
