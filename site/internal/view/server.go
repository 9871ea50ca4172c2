package view

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/mcpassay/mcpassay/checks"
	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/subject"
)

// maxItems caps the packages, endpoints and tool lists that a page names.
const maxItems = 6

// Server is a server's page.
type Server struct {
	// Name is empty when the page's title is the name.
	Name, Description string
	Verdict           Tag
	// Reason says in a sentence why the server has its verdict.
	Reason string
	// Cause is the id of the first check that cost the server the mark.
	Cause string
	// Loss is nil unless the server has lost the mark.
	Loss *Loss
	// Publisher is nil until a result names one, or says that there is none.
	Publisher *Publisher
	Signals   []Signal
	// Result is nil until the server has been checked.
	Result *Result
	// Facts are what the result covers, and About the rest of what the listing says.
	Facts, About []Fact
	Notices      []Notice
	Plan         *Plan
	Groups       []Group
	Tools        *Tools
	Asks         *Asks
	Install      Install
	History      *History

	Badge, BadgeAlt, BadgeMarkdown, JSON string
	Reports                              []Link
	ResponseTime                         string
}

// Result holds the figures of the newest result.
type Result struct {
	// Score is empty when too little could be checked.
	Score, Checked string
	Date           Date
	Strip          Strip
	Conditions     []Condition
}

// Condition is one of the mark's four conditions.
type Condition struct {
	Name string
	Tag  Tag
}

// ServerFolder is the folder of a server's page, badge and record within the site.
func ServerFolder(slug string) string { return "servers/" + slug + "/" }

// Server returns a record's page. It does not depend on the time, except through the record's standing.
func (s *Site) Server(r *evidence.Record) *Page {
	entry := r.Entry(s.now)
	folder, standing := ServerFolder(r.Slug), entry.Verdict
	name := line(r.Name, 2*maxName)
	v := &Server{
		Description:   line(r.Listing.Description, maxSentence),
		Verdict:       s.standing(entry),
		Loss:          s.loss(r),
		Reason:        s.reason(r, standing),
		Publisher:     s.publisher(r, standing),
		Signals:       s.signals(r),
		Facts:         s.facts(r),
		About:         s.about(r.Listing),
		Notices:       s.notices(r),
		Plan:          s.plan(r, standing),
		Tools:         s.tools(r),
		Asks:          s.asks(r),
		Install:       s.install(r),
		History:       s.history(r),
		Badge:         s.Root + s.BadgeFile(r.Slug),
		BadgeAlt:      s.badge(r).label(),
		BadgeMarkdown: "[![mcpassay](" + markdownURL(s.URL(s.BadgeFile(r.Slug))) + ")](" + markdownURL(s.URL(s.folder+folder)) + ")",
		JSON:          s.Root + folder + "evidence.json",
		Reports:       s.reports(r),
	}
	if v.ResponseTime = s.text("report_nowhere"); len(v.Reports) > 0 {
		v.ResponseTime = s.text("report_promise", "hours", strconv.Itoa(s.config.ResponseHours))
	}
	if latest := r.Latest(); latest != nil {
		v.Result, v.Groups = s.result(latest), s.groups(r)
		if causes := causes(latest); len(causes) > 0 {
			v.Cause = line(causes[0], maxName)
		}
	}
	title := cmp.Or(strings.TrimSpace(line(r.Listing.Title, maxName)), name)
	if title != name {
		v.Name = name
	}
	p := s.page("server", folder, title, line(s.text("server_description", "name", name, "verdict", v.Verdict.Text, "reason", v.Reason), 300))
	p.HeadTitle = name + ": " + v.Verdict.Text + " · " + s.Title
	p.Server = v
	return p
}

var markdownURL = strings.NewReplacer("(", "%28", ")", "%29").Replace

func repositoryStatus(result *evidence.Result) evidence.Status {
	for _, c := range result.Checks {
		if c.ID == checks.SourceRepository {
			return c.Status
		}
	}
	return evidence.Skip
}

// causes are the checks that made a result not_verified.
func causes(result *evidence.Result) []string {
	ids := result.CriticalFailures()
	if len(ids) == 0 && repositoryStatus(result) == evidence.Fail {
		return []string{checks.SourceRepository}
	}
	if len(ids) == 0 && result.Score < checks.MinScore {
		for _, c := range result.Checks {
			if counted(c) && c.Status != evidence.Pass {
				ids = append(ids, c.ID)
			}
		}
	}
	return ids
}

// reason says why a server has its standing, after any critical finding that the standing does not tell of.
func (s *Site) reason(r *evidence.Record, standing evidence.Verdict) string {
	why := s.standingReason(r, standing)
	if subject.IsCurrent(standing) {
		return why
	}
	if critical := r.Entry(s.now).Critical; len(critical) > 0 {
		return s.text("reason_critical_on", "date", s.date(r.Latest().CheckedAt).Text, "checks", s.checkNames(critical)) + " " + why
	}
	return why
}

func (s *Site) standingReason(r *evidence.Record, standing evidence.Verdict) string {
	latest := r.Latest()
	switch standing {
	case evidence.VerdictVerified:
		if latest.RepositoryLink != evidence.LinkConfirmed {
			return s.text("reason_verified_unlinked")
		}
		return s.text("reason_verified")
	case evidence.VerdictPending:
		return s.text("reason_pending")
	case evidence.VerdictDelisted:
		if r.Delisted.Code == "operator" {
			return s.text("reason_removed", "date", s.date(r.Delisted.Since).Text)
		}
		if r.Listing.Source == evidence.SourcePackage {
			return s.text("reason_gave_way", "date", s.date(r.Delisted.Since).Text)
		}
		return s.text("reason_unlisted", "date", s.date(r.Delisted.Since).Text)
	case evidence.VerdictStale:
		return s.text("reason_stale")
	case evidence.VerdictInsufficientData:
		if latest.Checked < checks.MinCoverage {
			return s.text("reason_coverage", "checked", strconv.Itoa(latest.Checked), "needed", strconv.Itoa(checks.MinCoverage))
		}
		return s.text("reason_unread")
	}
	switch critical := latest.CriticalFailures(); {
	case len(critical) > 0:
		return s.text("reason_critical", "checks", s.checkNames(critical))
	case repositoryStatus(latest) == evidence.Fail:
		return s.text("reason_repository")
	case latest.Verdict == evidence.VerdictNotVerified && latest.Checked > 0 && latest.Score < checks.MinScore:
		return s.text("reason_score", "score", strconv.Itoa(latest.Score), "checked", strconv.Itoa(latest.Checked),
			"needed", strconv.Itoa(checks.MinScore), "checks", s.checkNames(causes(latest)))
	case evidence.Withheld(inForce(r, s.now)):
		return s.text("reason_withheld")
	case evidence.Withheld(decisions(r)):
		return s.text("reason_withheld_ended")
	}
	return s.text("meaning_not_verified")
}

func (s *Site) result(latest *evidence.Result) *Result {
	v := &Result{Score: score(latest), Checked: strconv.Itoa(latest.Checked), Date: s.date(latest.CheckedAt), Strip: s.strip(latest.Checks, latest.Earned, latest.Checked)}
	// A condition that is unmet only for lack of data is no failure, and must not look like one.
	for _, c := range []struct {
		id     evidence.Condition
		failed bool
	}{
		{evidence.ConditionScore, true},
		{evidence.ConditionCritical, true},
		{evidence.ConditionCoverage, false},
		{evidence.ConditionRepository, repositoryStatus(latest) == evidence.Fail},
	} {
		tag := Tag{"pass", s.text("met")}
		if slices.Contains(latest.Unmet, c.id) {
			tag = Tag{"skip", s.text("not_met")}
			if c.failed {
				tag.Class = "fail"
			}
		}
		if c.id == evidence.ConditionScore && v.Score == "" {
			tag = Tag{string(evidence.VerdictInsufficientData), s.text("no_score")}
		}
		v.Conditions = append(v.Conditions, Condition{s.words.Text("condition." + string(c.id) + ".name"), tag})
	}
	return v
}

// score is empty where there was too little data: 100 on a few points would read as praise, and 0 as a failure.
func score(result *evidence.Result) string {
	if result.Checked == 0 || result.Verdict == evidence.VerdictInsufficientData {
		return ""
	}
	return strconv.Itoa(result.Score)
}
