package checks

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/facts"
	"github.com/mcpassay/mcpassay/internal/subject"
)

const (
	// freshFor is how long a page calls a release fresh. A policy has its own limit.
	freshFor = 3 * day
	// maxSignals is what a result keeps, and maxHigh how many of a package's high advisories it names.
	maxSignals = 40
	maxHigh    = 5
	maxDetail  = 200
)

func signal(code evidence.SignalCode, key, evidenceCode, source string, args ...string) evidence.Signal {
	return evidence.Signal{Code: code, Subject: key, Evidence: observe(passed, evidenceCode, source, args...).Evidence}
}

// signals returns those that hold for a server.
func signals(s *facts.Server, now time.Time) []evidence.Signal {
	var all []evidence.Signal
	seen := map[[2]string]bool{}
	for _, p := range s.Packages {
		if key := [2]string{p.Subject(), p.Version}; !seen[key] && (p.Release.Value != nil || p.Artifact != nil) {
			seen[key], all = true, append(all, releaseSignals(&p, s.Past.Signals, now)...)
		}
	}
	if s.Listing.Deprecated {
		all = append(all, signal(evidence.SignalDeprecated, "", "signal_listing_deprecated", s.Listing.SourceURL, "quote", s.Listing.StatusMessage))
	}
	if s.Repository != nil && readable(&s.Repository.RepoRef) && s.Repository.GitHub.Value.Archived && !knownByLabel(s) {
		all = append(all, signal(evidence.SignalDeprecated, "", "signal_archived", repoURL(&s.Repository.RepoRef)))
	}
	return append(all, unseenTools(s)...)
}

func releaseSignals(p *facts.Package, past []evidence.Signal, now time.Time) []evidence.Signal {
	var all []evidence.Signal
	release := cmp.Or(p.Release.Value, &facts.Release{})
	add := func(code evidence.SignalCode, evidenceCode, source string, args ...string) {
		all = append(all, signal(code, p.Subject(), evidenceCode, source, append(args, "package", p.Listed.Name, "version", p.Version)...))
	}
	// What could not be looked at stands as it was last seen in this version.
	stand := func(code evidence.SignalCode, hidden func(args map[string]string) bool) {
		for _, old := range past {
			args := old.Evidence.Args
			if old.Code == code && old.Subject == p.Subject() && args["version"] == p.Version && hidden(args) &&
				!slices.ContainsFunc(all, func(s evidence.Signal) bool { return s.Code == code && s.Evidence.Args["id"] == args["id"] }) {
				all = append(all, old)
			}
		}
	}

	for _, script := range release.Scripts {
		add(evidence.SignalInstallScript, "signal_script", p.Page, "script", script.Name, "quote", script.Command)
	}
	if release.SourceOnly {
		add(evidence.SignalInstallScript, "signal_no_wheel", p.Page)
	}
	if at := released(p); !at.IsZero() && now.Sub(at) < freshFor {
		add(evidence.SignalFresh, "signal_fresh", p.Page, "date", at.UTC().Format(time.DateOnly))
		all[len(all)-1].Until = at.Add(freshFor).UTC()
	}
	if release.Deprecated {
		add(evidence.SignalDeprecated, "signal_package_deprecated", p.Page)
	}
	high := highAdvisories(p)
	for _, a := range high[:min(len(high), maxHigh)] {
		add(evidence.SignalAdvisory, map[bool]string{true: "signal_advisory", false: "signal_advisory_unfixed"}[a.Fixed != ""], advisoryPage(a.ID),
			"id", a.ID, "affected", a.Package+" "+a.Version, "fixed", a.Fixed, "path", cmp.Or(strings.Join(a.Path, " > "), p.Listed.Name))
	}
	if len(high) > maxHigh {
		add(evidence.SignalAdvisory, "signal_advisories_more", "", "count", strconv.Itoa(len(high)-maxHigh))
	}
	stand(evidence.SignalAdvisory, func(args map[string]string) bool {
		return p.Advisories.Outage != nil || p.Dependencies.Outage != nil && args["path"] != p.Listed.Name
	})
	switch attestation := p.Provenance.Value; {
	case attestation != nil && (attestation.Outcome == facts.Invalid || attestation.Outcome == facts.OtherArtifact):
		add(evidence.SignalProvenanceLost, "signal_provenance_fails", attestation.Source)
	case attestation != nil:
	case cmp.Or(p.Provenance.Outage, p.Lineage.Outage) != nil:
		stand(evidence.SignalProvenanceLost, func(map[string]string) bool { return true })
	case p.Lineage.Value != nil && p.Lineage.Value.AttestedBefore != "":
		add(evidence.SignalProvenanceLost, "signal_provenance_dropped", p.Page, "before", p.Lineage.Value.AttestedBefore)
	}
	return all
}

func released(p *facts.Package) time.Time {
	return cmp.Or(cmp.Or(p.Lineage.Value, &facts.Lineage{}).Released, cmp.Or(p.Release.Value, &facts.Release{}).PublishedAt)
}

// highAdvisories returns those that a fresh install gets, the package's own first.
func highAdvisories(p *facts.Package) []facts.Advisory {
	all := slices.Concat(*cmp.Or(p.Advisories.Value, new([]facts.Advisory)), cmp.Or(p.Dependencies.Value, &facts.Dependencies{}).Advisories)
	all = slices.DeleteFunc(all, func(a facts.Advisory) bool { return !a.High || a.Outdated })
	slices.SortStableFunc(all, func(a, b facts.Advisory) int { return cmp.Or(len(a.Path)-len(b.Path), strings.Compare(a.ID, b.ID)) })
	return all
}

// unseenTools says of each package and endpoint that its tools are unknown, or once of a listing that shows none at all.
func unseenTools(s *facts.Server) []evidence.Signal {
	var all []evidence.Signal
	seen, some := map[string]bool{}, false
	for _, list := range s.ToolLists {
		if list.Supplied {
			return nil // the operator has said what they are
		}
		if len(list.Tools) > 0 && list.Fragment && !seen[list.Subject] {
			all = append(all, signal(evidence.SignalToolsUnseen, list.Subject, "signal_tools_fragment", list.Source, "origin", list.Origin))
		}
		if len(list.Tools) > 0 {
			seen[list.Subject], some = true, true
		}
	}
	for _, e := range s.Endpoints {
		if e.Listed {
			seen[subject.OfEndpoint(e.URL)], some = true, true
		}
	}
	if !some {
		return []evidence.Signal{signal(evidence.SignalToolsUnseen, "", "signal_tools_none", "")}
	}
	unseen := func(key, name string) {
		if key != "" && !seen[key] {
			seen[key], all = true, append(all, signal(evidence.SignalToolsUnseen, key, "signal_tools_unseen", "", "origin", name))
		}
	}
	for _, p := range s.Packages {
		if p.Unchecked != facts.OtherHost {
			unseen(subject.OfPackage(p.Listed.Registry, p.Listed.Name), p.Listed.Name)
		}
	}
	for _, e := range s.Endpoints {
		unseen(subject.OfEndpoint(e.URL), e.URL)
	}
	return all
}

// kept caps signals. The first of each kind stays, so that many of one cannot hide another.
func kept(all []evidence.Signal) []evidence.Signal {
	var some []evidence.Signal
	for _, s := range all {
		if len(some) < maxSignals || !slices.ContainsFunc(some, func(o evidence.Signal) bool { return o.Code == s.Code }) {
			some = append(some, s)
		}
	}
	return some
}

var plainDetail = regexp.MustCompile(`^[\w.:+-]{1,60}$`)

// brief reduces signals to what an answer says of one subject. Those of the whole listing count for each.
func brief(all []evidence.Signal, key string) map[evidence.SignalCode]string {
	var briefs map[evidence.SignalCode]string
	for _, s := range all {
		if s.Code == evidence.SignalFresh || s.Subject != "" && s.Subject != key {
			continue
		}
		if briefs == nil {
			briefs = map[evidence.SignalCode]string{}
		}
		args, details := s.Evidence.Args, briefs[s.Code]
		detail := cmp.Or(args["id"], args["script"], strings.TrimPrefix(s.Evidence.Code, "signal_"))
		if plainDetail.MatchString(detail) && len(details)+len(detail) < maxDetail && !slices.Contains(strings.Fields(details), detail) {
			details = strings.TrimSpace(details + " " + detail)
		}
		briefs[s.Code] = details
	}
	return briefs
}
