package verdicts

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/sim"
)

func TestNuGetIsAllowedByItsCommandAndCargoByNone(t *testing.T) {
	tool, crate := sim.Sound("example.acme/notes", "nuget", start).Local(), sim.Sound("example.rusty/notes", "cargo", start).Local()
	tool.Repo.Files["server.json"], crate.Repo.Files["Cargo.toml"] = `{"name": "example.acme/notes"}`, "[package]\nname = 'rusty_example_notes'\n"
	d := open(t, tool, crate)
	d.crawl(0)
	d.shows(crate, "verified confirmed")
	const dnx = "dnx Example.acme.notes@1.0.0 --yes"
	d.expect(dnx, "verified allowed")
	d.expect("dotnet tool exec example.ACME.notes --version 1.0", "verified")
	d.expect("dnx Example.acme.notes --yes", "verified unpinned")
	d.still("dnx Example.acme.notes --prerelease", "unknown")
	d.still(dnx+" --source https://feed.example/index.json", "unknown")
	d.expect("cargo install rusty-example-notes@1.0.0", "verified")
	if !strings.Contains(d.file(tool, "index.html"), "<pre>"+dnx+"</pre>") || strings.Contains(d.file(crate, "index.html"), "<pre>rusty") {
		t.Error("wrong install snippets")
	}
}

// OSV knows these packages only as their registries spell them.
func TestNoSpellingHidesAnAdvisory(t *testing.T) {
	for kind, launch := range map[string]string{"nuget": "dnx Example.acme.notes@1.0.0 --yes", "cargo": "cargo install acme_example_notes@1.0.0"} {
		s := sim.Sound("example.acme/notes", kind, start).Local()
		s.Listing.Packages[0].Name = strings.ToUpper(strings.ReplaceAll(s.Package.Name, "_", "-"))
		d := open(t, s)
		advisory := d.advise(sim.Advisory{ID: "MAL-1"}, s.Package.Name, "1.0.0")
		d.crawl(0)
		d.shows(s, "not_verified advisory_malicious")
		d.still(launch, "not_verified")

		// With the package removed, nothing gives its spelling, and OSV's silence clears nothing.
		releases := s.Package.Releases
		s.Package.Releases = nil
		d.crawl(week)
		d.still(launch, "not_verified")

		s.Package.Releases, advisory.Withdrawn = releases, true
		d.crawl(week)
		d.still(launch, "verified")
	}
}

func TestARecordThatHoldsThemUncheckedSaysNothingOfThem(t *testing.T) {
	for kind, runner := range map[string]string{"nuget": "dnx ", "cargo": "cargo install "} {
		s := sim.Sound("example.acme/notes", kind, start).Local()
		d := open(t, s)
		s.Listing.Source = evidence.SourceOfficial
		skipped := evidence.Evidence{Code: "package_other_kind", Args: map[string]string{"registry": kind, "package": s.Package.Name}}
		d.must(d.store.Write(&evidence.Record{
			Format: evidence.Format, Name: s.Name, Slug: evidence.Slug(s.Name), Listing: s.Listing, Tools: []evidence.Tool{},
			Results: []evidence.Result{{
				CheckedAt: start, Method: 2, Verdict: evidence.VerdictVerified, Score: 100, RepositoryLink: evidence.LinkConfirmed,
				Packages: []evidence.Release{{Registry: kind, Name: s.Package.Name}},
				Checks:   []evidence.Check{{ID: "advisories", Status: evidence.Skip, Weight: 15, Evidence: []evidence.Evidence{skipped}}},
			}},
		}))
		for _, version := range []string{"", "@1.0.0"} {
			d.never(runner+s.Package.Name+version, "verified", "not_verified", "gone", "allowed")
		}
		d.crawl(day)
		d.still(runner+s.Package.Name+"@1.0.0", "verified")
	}
}

func TestManyCompiledPackagesStayWithinAListingsLimits(t *testing.T) {
	for kind, suffix := range map[string]string{"cargo": "/download", "nuget": ".nuspec"} {
		s := naming("acme/notes", nil)
		d := open(t, s)
		for i := range 20 {
			p := sim.Sound(fmt.Sprint("example.acme/part", i), kind, start).Package
			p.Latest().Repository = s.Repo.URL()
			d.Packages, s.Listing.Packages = append(d.Packages, p), append(s.Listing.Packages, evidence.Package{Registry: kind, Name: p.Name})
		}
		d.crawl(0)
		if read := slices.DeleteFunc(d.TakeRequests(), func(r sim.Request) bool { return !strings.HasSuffix(r.Path, suffix) }); len(read) != 6 {
			t.Errorf("%s: %d were read", kind, len(read))
		}
		d.shows(s, "insufficient_data package_crowded_out advisories=skip hidden_instructions=skip !package_missing")
		if i := slices.IndexFunc(d.record(s).Subjects, func(c evidence.Claim) bool { return c.Gone }); i >= 0 {
			t.Errorf("%s counts as removed", d.record(s).Subjects[i].Subject)
		}
	}
}
