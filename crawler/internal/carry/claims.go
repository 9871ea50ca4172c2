package carry

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/mcpassay/mcpassay/checks"
	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/ecosystem"
	"github.com/mcpassay/mcpassay/internal/facts"
	"github.com/mcpassay/mcpassay/internal/subject"
)

const (
	// An earlier version's verdict is kept until well after it is stale, up to maxAnswers of them.
	maxAnswers    = 32
	answerLasts   = 60 * 24 * time.Hour
	maxFindings   = 120
	maxOfOneCheck = 12
	maxCleared    = 120
	maxSpellings  = 3
	// maxNames and maxClaims bound a record's claims as JSON: what it adds to a site's subjects, and their whole.
	maxNames  = 32 << 10
	maxClaims = 768 << 10
)

// subjects returns the record's claims after a look. With adopt, the listing that was looked at becomes
// the record's. A claim that it drops is kept for what it knows, so that no listing can remove a finding.
func (n *Next) subjects(a *facts.Assessment, adopt bool) []evidence.Claim {
	s := n.server
	claims, index := slices.Clone(n.claims), map[string]int{}
	blind := FirstOutage(&a.Result) != nil
	for i := range claims {
		c := &claims[i]
		if index[c.Subject] = i; adopt && (c.Proof != evidence.ProofLink || !blind) {
			c.Dropped, c.Proof, c.Operator = true, "", false
		}
	}
	for _, named := range subject.Named(s.Name, &s.Listing, &a.Result, n.now) {
		i, known := index[named.Subject]
		if !known && !adopt {
			continue
		} else if !known {
			i, claims = len(claims), append(claims, named)
		}
		c := &claims[i]
		if adopt {
			if known && (n.claims[i].Dropped || c.Since.IsZero()) {
				c.Since, c.Published = named.Since, named.Published
			}
			if c.Name != named.Name && len(c.Spellings) < maxSpellings && !slices.Contains(c.Spellings, c.Name) {
				c.Spellings = append(slices.Clip(c.Spellings), c.Name)
			}
			c.Name, c.Dropped, c.Operator, c.Proof = named.Name, false, named.Operator, cmp.Or(a.Packages[c.Subject].Proof, named.Proof, c.Proof)
			c.Owned = c.Owned || subject.Proved(c.Proof)
		}
		if n.learnPackage(c, a); adopt && len(c.Answers) == 0 {
			c.Signals = a.Signals(c.Subject)
		}
		n.learnFindings(c, a.Findings[c.Subject])
	}
	return bounded(claims)
}

func (n *Next) learnPackage(c *evidence.Claim, a *facts.Assessment) {
	i := slices.IndexFunc(n.server.Packages, func(p facts.Package) bool { return (p.Unchecked == "" || p.IsImage()) && p.Subject() == c.Subject })
	if i < 0 {
		return
	}
	p, assessed := &n.server.Packages[i], a.Packages[c.Subject]
	if p.IsImage() {
		n.learnTags(c)
	} else if latest := p.Latest.Value; p.Latest.Outage == nil {
		if c.LookedAt, c.Gone = n.now, latest == nil; latest != nil {
			if c.Latest, c.Servers = latest.Version, latest.Servers; slices.Equal(c.Servers, []string{n.server.Name}) {
				c.Servers = nil
			}
		}
	}
	if p.Catalog.Value != nil {
		c.Advisories, c.AdvisedAt = assessed.Advisories, n.now
	}
	if answer := assessed.Answer; answer != nil {
		earlier := slices.DeleteFunc(slices.Clone(c.Answers), func(old evidence.Answer) bool {
			return old.Version == answer.Version || old.Version == "" || n.now.Sub(old.CheckedAt) > answerLasts
		})
		c.Answers = append([]evidence.Answer{*answer}, earlier[:min(len(earlier), maxAnswers-1)]...)
	}
}

// learnFindings takes in the findings that stand after a look, and notes those that it decided and did not find.
func (n *Next) learnFindings(c *evidence.Claim, found []evidence.Finding) {
	type key struct{ id, version string }
	standing, counts := map[key]bool{}, map[key]int{}
	var kept, gone []evidence.Finding
	// Dismissed ones go last, so that the cap never hides one that counts.
	dismissed := func(f evidence.Finding) bool {
		return slices.ContainsFunc(n.server.Decisions, func(d evidence.Decision) bool { return d.Finding == f.ID })
	}
	for _, f := range slices.Concat(slices.DeleteFunc(slices.Clone(found), dismissed), found) {
		if !standing[key{f.ID, f.Version}] {
			standing[key{f.ID, f.Version}] = true
			if counts[key{f.Check, f.Version}]++; counts[key{f.Check, f.Version}] <= maxOfOneCheck {
				kept = append(kept, f)
			}
		}
	}
	settled := maps.Clone(standing)
	for _, f := range n.decided[c.Subject] {
		if !standing[key{f.ID, f.Version}] {
			settled[key{f.ID, f.Version}] = true
			if f.Check != checks.Advisories && f.From == "" {
				// A release does not change, so it is our rules that no longer fail this text, in any version.
				f.Version = ""
			}
			gone = append(gone, evidence.Finding{Check: f.Check, ID: f.ID, Version: f.Version, At: n.now})
			settled[key{f.ID, f.Version}] = true
		}
	}
	for _, f := range c.Findings {
		if !settled[key{f.ID, f.Version}] && !settled[key{f.ID, ""}] {
			kept = append(kept, f)
		}
	}
	for _, f := range c.Cleared {
		if !settled[key{f.ID, f.Version}] {
			gone = append(gone, f)
		}
	}
	c.Findings, c.Cleared = thinned(kept), gone[:min(len(gone), maxCleared)]
}

// thinned caps a subject's findings, which are newest first. Each version keeps one for as long as there is room.
func thinned(findings []evidence.Finding) []evidence.Finding {
	if len(findings) <= maxFindings {
		return findings
	}
	var firsts, others []evidence.Finding
	has := map[string]bool{}
	for i, f := range findings {
		if i < maxOfOneCheck || !has[f.Version] {
			firsts, has[f.Version] = append(firsts, f), true
		} else {
			others = append(others, f)
		}
	}
	return slices.Concat(firsts, others)[:maxFindings]
}

// bounded drops the claims that hold nothing any more, and then the least important until the rest fit.
func bounded(claims []evidence.Claim) []evidence.Claim {
	accused := func(c *evidence.Claim) bool { return len(c.Findings)+len(c.Advisories) > 0 }
	claims = slices.DeleteFunc(claims, func(c evidence.Claim) bool { return c.Dropped && !c.Owned && !accused(&c) && len(c.Cleared) == 0 })
	importance := func(c *evidence.Claim) int {
		return slices.Index([]bool{accused(c) && ecosystem.Of(c.Kind) != nil, c.Owned && c.Kind != subject.Remote, accused(c), c.Owned, !c.Dropped, true}, true)
	}
	slices.SortStableFunc(claims, func(a, b evidence.Claim) int { return cmp.Or(importance(&a)-importance(&b), a.Since.Compare(b.Since)) })
	kept := []evidence.Claim{}
	names, size := 0, 0
	for _, c := range claims {
		if c.Dropped {
			c.Answers, c.Tags, c.Signals = nil, nil, nil
		}
		own := encodedSize(c)
		if own > maxClaims/4 {
			c.Findings, c.Advisories = brief(c.Findings), byRangeAlone(c.Advisories)
			own = encodedSize(c)
		}
		if name := encodedSize(append([]string{c.Subject, c.Name}, c.Spellings...)); names+name <= maxNames && size+own <= maxClaims {
			kept, names, size = append(kept, c), names+name, size+own
		}
	}
	slices.SortFunc(kept, func(a, b evidence.Claim) int { return strings.Compare(a.Subject, b.Subject) })
	return kept
}

// brief keeps the words of only the newest findings.
func brief(findings []evidence.Finding) []evidence.Finding {
	findings = slices.Clone(findings)
	for i := min(len(findings), maxOfOneCheck/2); i < len(findings); i++ {
		if e := findings[i].Evidence; e != nil {
			findings[i].Evidence = &evidence.Evidence{Code: e.Code, Finding: e.Finding}
		}
	}
	return findings
}

func byRangeAlone(advisories []evidence.Advisory) []evidence.Advisory {
	advisories = slices.Clone(advisories)
	for i, a := range advisories {
		if len(a.Ranges) > 0 {
			advisories[i].Versions = nil
		}
	}
	return advisories
}
