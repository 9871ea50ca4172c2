package checks

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/facts"
)

// maxOwn is more findings than a subject keeps, and than an operator will dismiss.
const maxOwn = 50

// sightings holds each check's observations, in the order of the checks.
type sightings [][]observation

// Run judges a server. The caller fills in the result's trigger and tool changes.
func Run(s *facts.Server, now time.Time) evidence.Result { return look(s, now).result(s, now) }

// Assess is [Run] with what follows for each of the server's subjects.
func Assess(s *facts.Server, now time.Time) facts.Assessment {
	seen := look(s, now)
	a := facts.Assessment{Result: seen.result(s, now), Findings: seen.findings(now), Packages: map[string]facts.Assessed{}}
	a.Signals = func(key string) map[evidence.SignalCode]string { return brief(a.Result.Signals, key) }
	for i := range s.Packages {
		p := &s.Packages[i]
		if _, twice := a.Packages[p.Subject()]; twice || p.Unchecked != "" && !p.IsImage() {
			continue
		}
		assessed := facts.Assessed{Proof: ownership(s, p), Advisories: catalog(p)}
		switch {
		case p.IsImage():
			assessed.Answer = imageAnswer(seen, s, p, now)
		case assessed.Proof != "" || vouchedFor(s):
			assessed.Answer = seen.answer(s, p, now)
		default:
			assessed.Answer = answerAlone(s, p, now)
		}
		a.Packages[p.Subject()] = assessed
	}
	return a
}

func answerAlone(s *facts.Server, p *facts.Package, now time.Time) *evidence.Answer {
	alone := aloneServer(s, p)
	if alone == nil {
		return nil
	}
	answer := look(alone, now).answer(alone, p, now)
	if answer != nil {
		answer.Alone, answer.Unproven = true, answer.RepositoryLink != evidence.LinkConfirmed
		if by := publisher(alone, now); by.Name != "" {
			answer.Publisher = by
		}
	}
	return answer
}

func look(s *facts.Server, now time.Time) sightings {
	var seen sightings
	byLabel := knownByLabel(s)
	for _, d := range Definitions() {
		all := d.run(s, now)
		if byLabel {
			d.withoutRepositoryFaults(all, &s.Repository.RepoRef)
		}
		for i := range all {
			if o := &all[i]; o.rank == critical || o.rank == failed {
				if o.Finding = findingID(d.ID, o.Code, o.identity...); o.asListed != nil && dismissed(s.Decisions, findingID(d.ID, o.Code, o.asListed...)) {
					o.Finding = findingID(d.ID, o.Code, o.asListed...)
				}
			}
		}
		d.withSources(all, s)
		seen = append(seen, d.bridge(d.withStanding(all, &s.Past), &s.Past))
	}
	return seen
}

func (seen sightings) result(s *facts.Server, now time.Time) evidence.Result {
	result := evidence.Result{CheckedAt: now, Method: Method}
	for i, d := range Definitions() {
		result.Checks = append(result.Checks, d.conclude(seen[i], s.Decisions))
	}
	result.Decisions = bearing(s.Decisions, result.Checks)
	tally := Judge(result.Checks, result.Decisions)
	result.Verdict, result.Score, result.Unmet = tally.Verdict, tally.Score, tally.Unmet
	result.Earned, result.Checked = tally.Earned, tally.Checked
	result.RepositoryLink, result.LinkBasis = repositoryLink(s)
	result.Repository, result.Packages = coveredRepository(s), coveredPackages(s)
	result.Publisher, result.Signals = publisher(s, now), kept(signals(s, now))
	return result
}

// findings returns the critical findings that are a subject's own, dismissed or not.
func (seen sightings) findings(now time.Time) map[string][]evidence.Finding {
	found := map[string][]evidence.Finding{}
	for i, d := range Definitions() {
		for _, o := range seen[i] {
			if o.rank == critical && o.subject != "" {
				e := o.Evidence
				e.Earlier = false
				found[o.subject] = append(found[o.subject], evidence.Finding{Check: d.ID, ID: o.Finding, Version: o.version, From: o.from, At: cmp.Or(o.at, now), Evidence: &e})
			}
		}
	}
	return found
}

// answer is the server's verdict as it bears on the checked version of one package: without the
// advisories on other versions, and without a withhold, which follows the subject by itself.
func (seen sightings) answer(s *facts.Server, p *facts.Package, now time.Time) *evidence.Answer {
	answer := &evidence.Answer{Version: p.Version, CheckedAt: now}
	var all, acquitted []evidence.Check
	failsNow, own := false, slices.Clone(s.Decisions)
	for i, d := range Definitions() {
		bearing := slices.DeleteFunc(slices.Clone(seen[i]), func(o observation) bool { return o.otherVersion })
		for _, o := range bearing {
			switch {
			case o.rank != critical || dismissed(s.Decisions, o.Finding):
				continue
			case o.subject == p.Subject():
				// These are kept with the subject, where a dismissal or a withdrawal reaches them later too.
				own = append(own, evidence.Decision{Action: evidence.Dismiss, Finding: o.Finding})
			case !slices.Contains(answer.Critical, d.ID):
				answer.Critical = append(answer.Critical, d.ID)
			}
			failsNow = failsNow || !o.Earlier
			if len(own) > len(s.Decisions)+maxOwn {
				break
			}
		}
		all, acquitted = append(all, d.conclude(bearing, s.Decisions)), append(acquitted, d.conclude(bearing, own))
	}
	// Like a result, an answer that could not look at everything is given only for a failure of its own.
	if blind(all) && !failsNow && !repositoryFailed(all) || p.Release.Outage != nil && p.Version == "" {
		return nil
	}
	tally := Judge(all, nil)
	if answer.Verdict, answer.Score = tally.Verdict, &tally.Score; len(own) > len(s.Decisions) {
		answer.Otherwise = Judge(acquitted, nil).Verdict
	}
	answer.RepositoryLink, _ = repositoryLink(s)
	answer.Signals, answer.Released = brief(signals(s, now), p.Subject()), released(p).UTC()
	return answer
}

func blind(all []evidence.Check) bool {
	return slices.ContainsFunc(all, func(c evidence.Check) bool { return c.Status == evidence.Error })
}

func repositoryFailed(all []evidence.Check) bool {
	return slices.ContainsFunc(all, func(c evidence.Check) bool { return c.ID == SourceRepository && c.Status == evidence.Fail })
}

// aloneServer is a package with nothing that its listing added, as the check command judges it. It is
// nil when the listing's other packages left no room to read this one, which says nothing of it.
func aloneServer(s *facts.Server, p *facts.Package) *facts.Server {
	if crowdedOut(p) {
		return nil
	}
	key := p.Subject()
	alone := &facts.Server{
		Name: key, Repository: p.Home, Packages: []facts.Package{*p}, Owners: s.Owners,
		Past: facts.Past{Standing: map[string][]evidence.Finding{key: s.Past.Standing[key]}, Waived: s.Past.Waived, Signals: s.Past.Signals},
	}
	// The id of a passage is its text's, so the operator's word on it holds wherever it stands. Others are the listing's.
	for _, d := range s.Decisions {
		if d.Action == evidence.Dismiss && strings.HasPrefix(d.Finding, hiddenID+":") {
			alone.Decisions = append(alone.Decisions, d)
		}
	}
	for _, list := range s.ToolLists {
		if list.Subject == key {
			list.Repeats = false
			alone.ToolLists = append(alone.ToolLists, list)
		}
	}
	if p.Home != nil && s.Repository != nil && p.Home.Address.Key() == s.Repository.Address.Key() {
		// What a repository's check last gave is no claim of the listing's.
		for _, c := range s.Past.Checks {
			if c.ID == scorecardID {
				alone.Past.Checks, alone.Past.Stands = []evidence.Check{c}, s.Past.Stands
			}
		}
	}
	return alone
}
