package verdicts

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/sim"
)

func TestAWithholdFollowsItsSubjects(t *testing.T) {
	t.Parallel()
	s, hosted, famous := npmServer("acme/notes"), npmServer("acme/elsewhere"), npmServer("famous/notes").Local()
	hosted.Listing.Remotes[0].URL = "https://hosting.example/notes"
	s.Listing.Packages = append(s.Listing.Packages, famous.Listing.Packages...)
	d := open(t, s, hosted, famous)
	d.crawl(0)
	d.write("reviews.toml", fmt.Sprintf("[[withhold]]\nserver = %q\nreason = 'x'\n[[withhold]]\nserver = %q\nreason = 'x'", s.Name, hosted.Name))
	again := d.add(renamed(s, "example.acme/notes2"))
	again.Listing.Packages = again.Listing.Packages[:1]
	again.Package.Publish("1.0.1", start).Server = again.Name
	d.add(renamed(hosted, "example.acme/elsewhere2")).Hosted()
	d.crawl(day)
	d.shows(again, "not_verified")
	d.expect(run(s, "1.0.1"), "not_verified verdict")
	d.expect(address(s), "not_verified verdict")
	d.expect(address(hosted), "delisted unproven")
	d.expect(run(famous, "1.0.0"), "verified allowed")
	if got := d.snippets(again); got != "" {
		t.Errorf("the new name offers %s", got)
	}

	d.write("reviews.toml", "")
	d.crawl(day)
	d.expect(run(s, "1.0.1"), "verified allowed")
	d.review("withhold", "npm:"+famous.Package.Name, "")
	d.crawl(day)
	d.expect(run(famous, "1.0.0"), "not_verified verdict")
	if len(d.warnings) > 0 {
		t.Error(d.warnings)
	}
}

func TestAWithholdShowsOnAServerWithTooLittleData(t *testing.T) {
	t.Parallel()
	s := npmServer("acme/notes").Hosted()
	s.Listing.Repository = ""
	d := open(t, s)
	d.review("withhold", s.Name, "")
	d.crawl(0)
	d.expect(address(s), "not_verified verdict")
	index, _ := os.ReadFile(filepath.Join(d.built(), "api/v1/index.json"))
	if !strings.Contains(d.file(s, "badge.svg"), "Not verified,") || !strings.Contains(string(index), `"verdict":"not_verified"`) {
		t.Errorf("%s\n%s", d.file(s, "badge.svg"), index)
	}
}

func TestADismissalFollowsItsSubject(t *testing.T) {
	t.Parallel()
	s := npmServer("acme/notes").Local()
	s.Package.Latest().Tools = poisoned(s.Package.Latest().Tools)
	stranger := naming("mole/copy", s.Listing.Packages)
	d := open(t, s, stranger)
	d.crawl(0)
	d.expect(run(s, "1.0.0"), accused)
	d.review("dismiss", s.Name, fmt.Sprintf("finding = %q\nexpires = 2027-01-31", d.findings(s)[0]))
	d.crawl(day)
	d.expect(run(s, "1.0.0"), "verified allowed")
	d.shows(stranger, "hidden_instructions=pass")
	s.Deleted, stranger.Deleted = true, true
	d.crawl(60 * day)
	d.expect(run(s, "1.0.0"), accused)
}

func TestADismissalIsNotLentToAPackageThatTheListingAdds(t *testing.T) {
	t.Parallel()
	s, other := npmServer("acme/notes").Local(), npmServer("other/wiki").Local()
	for _, x := range []*sim.Server{s, other} {
		x.Package.Latest().Dependencies = [][]string{{"example-zip@9.1.0"}}
	}
	d := open(t, s, other)
	d.advise(sim.Advisory{ID: "GHSA-1", Label: "CRITICAL", Fixed: "9.2.0"}, "example-zip", "9.1.0")
	d.crawl(0)
	d.review("dismiss", s.Name, fmt.Sprintf("finding = %q\nexpires = 2027-06-30", d.findings(s)[0]))
	d.crawl(day)
	d.expect(run(other, "1.0.0"), accused)
	s.Listing.Packages = append(s.Listing.Packages, other.Listing.Packages...)
	d.crawl(day)
	d.crawl(day)
	d.expect(run(other, "1.0.0"), accused)
}

func TestAFloodOfRemotesEndsNoWithholdOrAdvisory(t *testing.T) {
	t.Parallel()
	for _, kind := range []string{"withhold", "advisory"} {
		t.Run(kind, func(t *testing.T) {
			s := npmServer("acme/notes").Local()
			d := open(t, s)
			version := "1.0.0"
			if kind == "withhold" {
				d.review("withhold", s.Name, "")
			} else {
				version = "0.9.0"
				d.advise(sim.Advisory{ID: "MAL-1"}, s.Package.Name, version)
			}
			d.crawl(0)
			d.still(run(s, version), "not_verified")
			packages := s.Listing.Packages
			s.Listing.Packages = nil
			for size := 2000; size > 0; size = size * 3 / 4 {
				for i := range 3 {
					s.Listing.Remotes = append(s.Listing.Remotes, evidence.Remote{Type: "streamable-http", URL: fmt.Sprintf("https://a.example/%d%s/{x}", i, strings.Repeat("a", size))})
				}
			}
			d.crawl(day)
			if kind == "withhold" {
				again := d.add(renamed(s, "example.acme/notes2"))
				again.Listing.Packages, again.Listing.Remotes = packages, nil
				s.Package.Publish("1.0.1", start).Server, version = again.Name, "1.0.1"
				d.crawl(day)
			}
			d.still(run(s, version), "not_verified")
		})
	}
}

func TestAStrangersSpellingUndoesNoDismissal(t *testing.T) {
	t.Parallel()
	s := sim.Sound("example.acme/notes", evidence.PyPI, start).Local()
	s.Package.Name, s.Listing.Packages[0].Name = "setuptoosl", "setuptoosl"
	d := open(t, s)
	d.Packages = []*sim.Package{{Registry: evidence.PyPI, Name: "setuptools", Owners: []string{"them"}, Releases: []*sim.Release{{Version: "1.0.0", Published: start.AddDate(-5, 0, 0)}}}}
	d.crawl(0)
	d.shows(s, "name_lookalike")
	d.review("dismiss", "pypi:setuptoosl", fmt.Sprintf("finding = %q\nexpires = 2027-06-30", d.findings(s)[0]))
	d.crawl(day)
	d.expect(run(s, "1.0.0"), "verified allowed")
	d.add(naming("mole/copy", []evidence.Package{{Registry: evidence.PyPI, Name: "SetupToosl", Version: "1.0.0"}}))
	d.crawl(day)
	d.expect(run(s, "1.0.0"), "verified allowed")
}

func TestADismissalReachesEarlierVersions(t *testing.T) {
	t.Parallel()
	s := npmServer("acme/notes").Local()
	s.Package.Latest().Tools = poisoned(s.Package.Latest().Tools)
	d := open(t, s)
	d.crawl(0)
	s.Package.Publish("1.0.1", start)
	d.crawl(day)
	d.review("dismiss", s.Name, fmt.Sprintf("finding = %q\nexpires = 2027-06-30", d.findings(s)[0]))
	d.crawl(day)
	d.expect(run(s, "1.0.1"), "verified allowed")
	d.never(run(s, "1.0.0"), "not_verified")
}
