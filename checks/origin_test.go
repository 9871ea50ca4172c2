package checks

import (
	"testing"
	"time"

	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/facts"
)

func gitHubDown(s specimen)   { s.Repository.GitHub = facts.Unavailable[facts.GitHubRepo](outage) }
func registryDown(s specimen) { s.pkg.Release = facts.Unavailable[facts.Release](outage) }
func packageGone(s specimen)  { *s.pkg = facts.Package{Listed: s.pkg.Listed} }
func noPackage(s specimen)    { s.Packages = nil }
func container(s specimen) {
	*s.pkg = facts.Package{Listed: s.pkg.Listed, Unchecked: "package_other_kind"}
}

func listedAt(address string) func(specimen) {
	return func(s specimen) { s.Repository.RepoRef = *repo(address, 0) }
}

func TestSourceRepository(t *testing.T) {
	pin(t, SourceRepository, []row{
		{"public", unchanged, "pass repository_public"},
		{"named by the package", func(s specimen) { s.Repository.FromPackage = true }, "pass repository_from_package"},
		{"archived", func(s specimen) { s.github.Archived = true }, "pass repository_archived"},
		{"deprecated listing", func(s specimen) { s.Listing.Deprecated = true }, "pass listing_deprecated"},
		{"missing or private", listedAt("acme/notes"), "fail repository_missing"},
		{"blocked", func(s specimen) { s.github.Blocked = true }, "fail repository_blocked"},
		{"package without a link", func(s specimen) { s.Repository = nil }, "fail repository_not_linked"},
		{"no package and no link", func(s specimen) { s.Repository, s.Packages = nil, nil }, "skip repository_none"},
		{"on GitLab", listedAt("https://gitlab.com/acme/notes"), "skip repository_elsewhere"},
		{"not an address", listedAt("see our site"), "skip repository_unparsed"},
		{"GitHub down", gitHubDown, "error unavailable"},
		{"the package that may name it is out of reach", func(s specimen) { s.Repository = nil; registryDown(s) }, "error unavailable"},
	})
}

func TestPackageRepository(t *testing.T) {
	names := func(address string, id int64) func(specimen) {
		return func(s specimen) { s.pkg.Repository = repo(address, id) }
	}
	pin(t, "package_repository", []row{
		{"same", unchanged, "pass package_matches"},
		{"former name", names("alice/old-notes", 1), "pass"},
		{"another", names("bob/notes", 2), "fail package_other_repository"},
		{"another forge", names("https://gitlab.com/acme/notes", 0), "fail package_other_repository"},
		{"same outside GitHub", func(s specimen) {
			listedAt("https://gitlab.com/Acme/notes")(s)
			names("git+https://gitlab.com/acme/notes.git", 0)(s)
		}, "pass"},
		{"unresolved", names("bob/gone", 0), "skip package_not_comparable"},
		{"unparsable", names("TODO", 0), "skip package_not_comparable"},
		{"package names none", func(s specimen) { s.pkg.Repository = nil }, "skip package_names_no_repository"},
		{"listing names none", func(s specimen) { s.Repository.FromPackage = true }, "skip listing_names_no_repository"},
		{"does not exist", packageGone, "fail package_missing"},
		{"pinned version does not exist", func(s specimen) { packageGone(s); s.pkg.Listed.Pinned = true }, "fail package_version_missing"},
		{"deprecated", func(s specimen) { s.pkg.Release.Value.Deprecated = true }, "pass package_deprecated"},
		{"container", container, "skip package_other_kind"},
		{"no package", noPackage, "skip no_package"},
		{"GitHub down", gitHubDown, "error"},
		{"registry down", registryDown, "error"},
		{"an error outranks another package's failure", func(s specimen) {
			s.Packages = []facts.Package{{Listed: s.pkg.Listed}, {Listed: s.pkg.Listed, Release: facts.Unavailable[facts.Release](outage)}}
		}, "error package_missing"},
		{"a pass outranks another package's skip", func(s specimen) {
			s.Packages = append(s.Packages, facts.Package{Unchecked: "package_other_kind"})
		}, "pass"},
	})
}

func builtIn(address string, resolvedID int64, certifiedID string) func(specimen) {
	return func(s specimen) {
		s.pkg.ProvenanceRepository = repo(address, resolvedID)
		s.pkg.Provenance.Value.Repository, s.pkg.Provenance.Value.RepositoryID = address, certifiedID
	}
}

func TestProvenance(t *testing.T) {
	outcome := func(o facts.ProvenanceOutcome) func(specimen) {
		return func(s specimen) { s.pkg.Provenance.Value.Outcome, s.pkg.ProvenanceRepository = o, nil }
	}
	pin(t, "provenance", []row{
		{"verified", unchanged, "pass provenance_verified"},
		{"none", func(s specimen) { s.pkg.Provenance.Value, s.pkg.ProvenanceRepository = nil, nil }, "skip provenance_none"},
		{"invalid", outcome(facts.Invalid), "fail provenance_invalid"},
		{"other artifact", outcome(facts.OtherArtifact), "fail provenance_other_artifact"},
		{"unknown issuer", outcome(facts.UnknownIssuer), "skip provenance_unknown_issuer"},
		{"unknown form", outcome(facts.Unsupported), "skip provenance_unsupported"},
		{"other repository", builtIn("https://github.com/bob/notes", 2, "2"), "fail provenance_other_repository"},
		{"other repository, now gone", builtIn("https://github.com/bob/notes", 0, "2"), "fail provenance_other_repository"},
		{"old name since taken by another", builtIn("https://github.com/alice/notes", 2, "1"), "pass"},
		{"early certificate for a name that is gone", builtIn("https://github.com/alice/notes", 0, ""), "skip provenance_not_comparable"},
		{"GitLab's id is not GitHub's", builtIn("https://gitlab.com/acme/notes", 0, "1"), "fail"},
		{"no repository to compare", func(s specimen) { s.Repository = nil }, "skip provenance_not_comparable"},
		{"GitHub down", gitHubDown, "error"},
		{"GitHub down for the builder", func(s specimen) {
			builtIn("https://github.com/alice/notes", 0, "2")(s)
			s.pkg.ProvenanceRepository.GitHub.Outage = outage
		}, "error"},
		{"trust root down", func(s specimen) {
			s.pkg.Provenance, s.pkg.ProvenanceRepository = facts.Unavailable[facts.Provenance](outage), nil
		}, "error"},
		{"package gone", packageGone, "skip no_release"},
	})
}

func TestLicense(t *testing.T) {
	licensed := func(github, pkg string, files ...string) func(specimen) {
		return func(s specimen) {
			s.github.License, s.pkg.Release.Value.License, s.Repository.LicenseFiles = github, pkg, facts.Found(files)
		}
	}
	pin(t, "license", []row{
		{"MIT", unchanged, "pass license_osi"},
		{"GitHub's short form of the GPL", licensed("GPL-3.0", ""), "pass"},
		{"GitHub decides over the package", licensed("BUSL-1.1", "MIT"), "fail license_not_osi"},
		{"not approved", licensed("CC-BY-4.0", ""), "fail license_not_osi"},
		{"none", licensed("", ""), "fail license_none"},
		{"none, and npm's word for it", licensed("", "UNLICENSED"), "fail license_none"},
		{"edited text, approved package", licensed("NOASSERTION", "Apache-2.0"), "pass"},
		{"edited text, unapproved package", licensed("NOASSERTION", "Elastic-2.0"), "fail license_not_osi"},
		{"edited text alone", licensed("NOASSERTION", ""), "skip license_unidentified"},
		{"free text", licensed("", "SEE LICENSE IN terms.txt"), "skip license_unidentified"},
		{"custom licence", licensed("", "LicenseRef-Acme"), "skip license_unidentified"},
		{"either of two", licensed("", "(BUSL-1.1 OR mit)"), "pass"},
		{"both of two", licensed("", "MIT AND BUSL-1.1"), "fail"},
		{"with an exception", licensed("", "GPL-2.0-or-later WITH Classpath-exception-2.0"), "pass"},
		{"with an exception, in other letters", licensed("", "(apache-2.0 with llvm-exception)"), "pass"},
		{"with terms that are no exception", licensed("", "MIT WITH Commons-Clause"), "skip license_unidentified license_rider_package"},
		{"with unknown terms", licensed("NOASSERTION", "Apache-2.0 with No-Cloud-1.0"), "skip license_unidentified"},
		{"with terms on a choice", licensed("", "(MIT OR ISC) WITH No-Cloud"), "skip"},
		{"with terms on one of both", licensed("", "ISC AND MIT WITH No-Cloud"), "skip"},
		{"with terms on one of either", licensed("", "MIT WITH No-Cloud OR ISC"), "pass"},
		{"unapproved beside an unknown file", licensed("", "", "licenses/CC-BY-4.0.txt", "server/LICENSE"), "skip license_unidentified"},
		{"GitHub's answer needs no folder", func(s specimen) { s.Repository.LicenseFiles.Outage = outage }, "pass"},
		{"in a folder", licensed("", "", "CC-BY-4.0.txt", "BSD-3-Clause.txt"), "pass"},
		{"unapproved in a folder", licensed("", "", "BUSL-1.1.md"), "fail license_not_osi"},
		{"unknown in a folder", licensed("", "", "terms.txt"), "skip"},
		{"folder out of reach", func(s specimen) { s.github.License, s.Repository.LicenseFiles.Outage = "", outage }, "error"},
		{"package out of reach", func(s specimen) { s.github.License = ""; registryDown(s) }, "error"},
		{"no repository", listedAt("acme/notes"), "skip no_readable_repository"},
	})
}

func TestMaintenance(t *testing.T) {
	aged := func(commit, release time.Duration) func(specimen) {
		return func(s specimen) { s.github.CommittedAt, s.github.ReleasedAt = now.Add(-commit), now.Add(-release) }
	}
	pin(t, "maintenance", []row{
		{"365 days", aged(365*day, 900*day), "pass recent_commit"},
		{"365 days and some hours", aged(365*day+23*time.Hour, 900*day), "pass"},
		{"366 days", aged(366*day, 900*day), "fail inactive"},
		{"release 365 days ago", aged(900*day, 365*day), "pass recent_release"},
		{"release 366 days ago", aged(900*day, 366*day), "fail inactive"},
		{"empty", func(s specimen) { s.github.CommittedAt = time.Time{} }, "fail repository_empty"},
		{"blocked", func(s specimen) { s.github.Blocked = true }, "skip"},
		{"GitHub down", gitHubDown, "error"},
	})
}

func TestScorecard(t *testing.T) {
	scored := func(score float64) func(specimen) {
		return func(s specimen) { s.Repository.Scorecard.Value.Score = score }
	}
	pin(t, "scorecard", []row{
		{"7.0", scored(7), "pass scorecard_good"},
		{"6.9", scored(6.9), "partial scorecard_low"},
		{"0", scored(0), "partial"},
		{"inconclusive", scored(-1), "skip scorecard_inconclusive"},
		{"no result", func(s specimen) { s.Repository.Scorecard.Value = nil }, "skip scorecard_none"},
		{"down", func(s specimen) { s.Repository.Scorecard = facts.Unavailable[facts.ScorecardResult](outage) }, "error"},
	})
	for score, want := range map[float64]float64{7: 15, 6.9: 10.35, 4.1: 6.15, 0: 0} {
		s := sound()
		scored(score)(s)
		if got := checkOf(Run(s.Server, now), "scorecard").Earned; got != want {
			t.Errorf("Scorecard %v earns %v, want %v", score, got, want)
		}
	}
}

func TestRepositoryLink(t *testing.T) {
	unattested := func(then func(specimen)) func(specimen) {
		return func(s specimen) { s.pkg.Provenance.Value, s.pkg.ProvenanceRepository = nil, nil; then(s) }
	}
	claims := func(m facts.Manifests) func(specimen) {
		return unattested(func(s specimen) { s.Repository.Manifests = facts.Found(m) })
	}
	for _, r := range []row{
		{"provenance", unchanged, "confirmed provenance"},
		{"official namespace", unattested(func(s specimen) { s.Listing.Source, s.Name = evidence.SourceOfficial, "io.github.ACME/x" }), "confirmed namespace"},
		{"namespace in another registry", unattested(func(s specimen) { s.Listing.Source = evidence.SourceRegistry }), "unconfirmed "},
		{"a stranger's namespace", unattested(func(s specimen) { s.Listing.Source, s.Name = evidence.SourceOfficial, "io.github.bob/x" }), "unconfirmed "},
		{"server.json", claims(facts.Manifests{Server: "io.github.acme/notes"}), "confirmed manifest"},
		{"package.json", claims(facts.Manifests{Packages: []string{"npm:notes-mcp"}}), "confirmed manifest"},
		{"a republished copy", claims(facts.Manifests{Packages: []string{"npm:@alice/notes-mcp"}}), "unconfirmed "},
		{"package names another", func(s specimen) { s.pkg.Repository = repo("bob/notes", 2) }, "contradicted package"},
		{"built in another", builtIn("https://github.com/bob/notes", 2, "2"), "contradicted provenance"},
	} {
		s := sound()
		r.change(s)
		if result := Run(s.Server, now); string(result.RepositoryLink)+" "+result.LinkBasis != r.want {
			t.Errorf("%s: %s %s, want %s", r.name, result.RepositoryLink, result.LinkBasis, r.want)
		}
	}
}
