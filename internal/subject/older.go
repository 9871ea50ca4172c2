package subject

import (
	"cmp"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/ecosystem"
	"github.com/mcpassay/mcpassay/internal/repourl"
)

// This file reads what was stored before there were subjects. That shows less, so it errs on the side
// of accusing nothing and proving nothing.

func fromResults(r *evidence.Record) []evidence.Claim {
	since := cmp.Or(r.Pending, &evidence.Pending{}).Since
	if len(r.Results) > 0 {
		since = r.Results[len(r.Results)-1].CheckedAt
	}
	entry, latest := r.Entry(since), *cmp.Or(r.Latest(), &evidence.Result{})
	latest.RepositoryLink = olderLink(entry)
	claims := Named(r.Name, &r.Listing, &latest, since)
	for i := range claims {
		c := &claims[i]
		for n := range r.Results {
			result := &r.Results[n]
			release, covered := releaseOf(result, c)
			fresh := covered && !slices.ContainsFunc(c.Answers, func(a evidence.Answer) bool { return a.Version == release.Version })
			if fresh && (n == 0 || release.Version != "") {
				c.Answers = append(c.Answers, olderAnswer(c, entry, result, release, n == 0))
			}
			if n == 0 || fresh {
				c.Findings = append(c.Findings, ownFindings(r, result, c, release.Version, n == 0)...)
			}
		}
	}
	return claims
}

func releaseOf(result *evidence.Result, c *evidence.Claim) (evidence.Release, bool) {
	for _, release := range result.Packages {
		if wasChecked(release) && release.BaseURL == "" && OfPackage(release.Registry, release.Name) == c.Subject {
			return release, true
		}
	}
	return evidence.Release{}, false
}

// wasChecked tells a package that was looked up from one whose kind got no package checks at the time.
func wasChecked(release evidence.Release) bool {
	e := ecosystem.Of(release.Registry)
	return e != nil && (!e.Compiled || release.Version != "")
}

func inNamespace(entry evidence.IndexEntry) bool {
	repo, _ := repourl.Parse(entry.Repository)
	return entry.Source == evidence.SourceOfficial && repo.OnGitHub() && strings.HasPrefix(strings.ToLower(entry.Name), "io.github."+strings.ToLower(repo.Owner())+"/")
}

// olderLink takes back a link that may have been confirmed through a stranger's package.
func olderLink(entry evidence.IndexEntry) evidence.Link {
	borrowed := slices.ContainsFunc(entry.Packages, func(p evidence.Release) bool { return wasChecked(p) && !p.NamesServer })
	if entry.RepositoryLink == evidence.LinkConfirmed && borrowed && entry.Source != evidence.SourcePage && !inNamespace(entry) {
		return evidence.LinkUnconfirmed
	}
	return entry.RepositoryLink
}

// namesRepository reports whether a result shows that a package's metadata names the repository which it covers.
func namesRepository(result *evidence.Result, release evidence.Release) bool {
	return slices.ContainsFunc(result.Checks, func(c evidence.Check) bool {
		return slices.ContainsFunc(c.Evidence, func(e evidence.Evidence) bool {
			return e.Code == "package_matches" && e.Args["package"] == release.Name || e.Code == "repository_from_package" && len(result.Packages) == 1
		})
	})
}

// olderAnswer gives a listing's verdict to its package. The newest result also settles the claim.
func olderAnswer(c *evidence.Claim, entry evidence.IndexEntry, result *evidence.Result, release evidence.Release, newest bool) evidence.Answer {
	if newest {
		switch {
		case release.NamesServer:
			c.Proof = evidence.ProofName
		case inNamespace(entry) && namesRepository(result, release):
			c.Proof = evidence.ProofNamespace
		}
		c.Owned, c.Latest, c.Gone, c.LookedAt = Proved(c.Proof), release.Version, release.Version == "", result.CheckedAt
	}
	answer := evidence.Answer{
		Version: release.Version, Verdict: result.Verdict, Score: new(result.Score), CheckedAt: result.CheckedAt,
		RepositoryLink: olderLink(entry), Critical: result.CriticalFailures(),
	}
	if c.Proof == "" {
		answer = withoutFaults(answer)
		answer.Alone = true
	}
	return answer
}

// ownFindings picks from a result the critical findings that are a subject's own.
func ownFindings(r *evidence.Record, result *evidence.Result, c *evidence.Claim, version string, newest bool) []evidence.Finding {
	var found []evidence.Finding
	for _, check := range result.Checks {
		for _, e := range check.Evidence {
			f := evidence.Finding{Check: check.ID, ID: e.Finding, Version: version, At: result.CheckedAt, Evidence: &e}
			root, _, _ := strings.Cut(cmp.Or(e.Args["path"], e.Args["package"]), " > ")
			own := false
			switch {
			case e.Code == "name_lookalike":
				own, f.Version = newest && OfPackage(c.Kind, root) == c.Subject, ""
			case strings.HasPrefix(e.Code, "advisory_"):
				if own = OfPackage(c.Kind, root) == c.Subject; e.Args["path"] == "" {
					f.Version = e.Args["version"]
				}
			case strings.HasPrefix(e.Code, "hidden_in_") && c.Kind != Remote:
				// A finding in a package's files has the address of its release, or of its bundle.
				_, name, _ := strings.Cut(c.Subject, ":")
				own = e.Source == c.Name || strings.HasSuffix(strings.TrimSuffix(e.Source, "/"), "/"+url.PathEscape(name)+"/"+url.PathEscape(version))
			case e.Code == "endpoint_plain_http", e.Code == "hidden_in_tool", e.Code == "hidden_in_instructions":
				own = Asked(e.Source) == c.Subject && seenThere(r, e)
			}
			if own && e.Finding != "" {
				found = append(found, f)
			}
		}
	}
	return found
}

// seenThere reports whether an endpoint ever gave a finding itself. A list that stood in for it may be another address's.
func seenThere(r *evidence.Record, e evidence.Evidence) bool {
	for _, result := range r.Results {
		for _, check := range result.Checks {
			if slices.ContainsFunc(check.Evidence, func(o evidence.Evidence) bool { return o.Finding == e.Finding && o.Source == e.Source }) &&
				!slices.ContainsFunc(check.Evidence, func(o evidence.Evidence) bool { return o.Code == "tools_earlier" && o.Source == e.Source }) {
				return true
			}
		}
	}
	return false
}

// FromIndex returns the subjects that a site's index shows.
func FromIndex(index evidence.Index, now time.Time) evidence.Subjects {
	listings := make([]Listing, len(index.Servers))
	for i, entry := range index.Servers {
		entry.RepositoryLink = olderLink(entry)
		listings[i] = Listing{Entry: entry, Claims: fromEntry(entry)}
	}
	return Resolve(listings, now)
}

func fromEntry(entry evidence.IndexEntry) []evidence.Claim {
	listing := evidence.Listing{Source: entry.Source, Repository: entry.Repository}
	result := evidence.Result{
		Verdict: entry.Verdict, Score: *cmp.Or(entry.Score, new(0)), CheckedAt: *cmp.Or(entry.CheckedAt, &time.Time{}),
		RepositoryLink: entry.RepositoryLink, Repository: &evidence.Repository{URL: entry.Repository}, Packages: entry.Packages,
	}
	for _, id := range entry.Critical {
		result.Checks = append(result.Checks, evidence.Check{ID: id, Critical: true})
	}
	for _, p := range entry.Packages {
		// With no release checked, an index does not show that the package is the public one of its name.
		if ecosystem.Of(p.Registry) == nil || p.Version != "" || len(p.Affected) > 0 || entry.CheckedAt == nil && p.BaseURL == "" {
			listing.Packages = append(listing.Packages, evidence.Package{Registry: p.Registry, Name: p.Name})
		}
	}
	for _, endpoint := range entry.Endpoints {
		listing.Remotes = append(listing.Remotes, evidence.Remote{URL: endpoint})
	}

	claims := Named(entry.Name, &listing, &result, time.Time{})
	for i := range claims {
		c := &claims[i]
		if strings.HasPrefix(c.Subject, "http:") && slices.Contains(entry.Critical, "handshake") && IsCleartext(c.Name) {
			c.Findings = []evidence.Finding{{Check: "handshake"}}
		}
		release, covered := releaseOf(&result, c)
		if !covered || entry.Verdict == evidence.VerdictPending {
			continue
		}
		c.Answers = []evidence.Answer{olderAnswer(c, entry, &result, release, true)}
		affected := release.Affected
		if sole := len(entry.Packages) == 1; sole && slices.Contains(entry.Critical, "package_name") {
			c.Findings = append(c.Findings, evidence.Finding{Check: "package_name"})
		} else if sole && len(affected) == 0 && slices.Contains(entry.Critical, advisories) {
			affected = []string{release.Version}
		}
		for _, version := range affected {
			c.Findings = append(c.Findings, evidence.Finding{Check: advisories, Version: version})
		}
	}
	return claims
}
