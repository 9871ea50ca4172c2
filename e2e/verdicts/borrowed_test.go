package verdicts

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/mcpassay/mcpassay/crawler"
	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/config"
	"github.com/mcpassay/mcpassay/internal/facts"
	"github.com/mcpassay/mcpassay/internal/sim"
	"github.com/mcpassay/mcpassay/internal/sim/mcpsim"
)

const (
	accused = "not_verified critical verdict denied"
	// accusedLatest is the same for a command that names no version.
	accusedLatest = "not_verified critical unpinned verdict denied"
)

func TestAPinnedMaliciousVersionIsCritical(t *testing.T) {
	t.Parallel()
	s := npmServer("acme/notes")
	s.Package.Publish("2.0.0", start.Add(-10*day))
	s.Listing.Packages[0].Version = "2.0.0"
	d := open(t, s)
	d.advise(sim.Advisory{ID: "MAL-1"}, s.Package.Name, "1.0.16")
	d.crawl(0)
	d.shows(s, "verified")
	d.expect(run(s, "1.0.16"), "not_verified critical other_version verdict denied")
	d.expect(run(s, "1.0.0"), "unknown other_version")
	d.expect(run(s, "2.0.0"), "verified allowed")
	d.expect(run(s, ""), "verified unpinned")

	record, err := crawler.Check(t.Context(), d.options, "npm:"+s.Package.Name+"@1.0.16")
	if err != nil || !slices.Equal(record.Latest().CriticalFailures(), []string{"advisories"}) {
		t.Errorf("check of the removed version: %v, %+v", err, record)
	}
	if _, err := crawler.Check(t.Context(), d.options, "npm:"+s.Package.Name+"@1.0.17"); !errors.Is(err, crawler.ErrInput) {
		t.Errorf("check of a version that never was: %v", err)
	}
}

func TestAnotherVersionsAdvisoryNeverEntersAnAnswer(t *testing.T) {
	t.Parallel()
	for _, listedBy := range []string{"a stranger", "its owner"} {
		s := npmServer("acme/notes").Local()
		s.Package.Publish("1.5.0", start.Add(-20*day))
		s.Package.Publish("2.0.0", start.Add(-10*day))
		d := open(t, s)
		if listedBy == "a stranger" {
			s.Unlisted = true
			d.add(naming("mole/copy", s.Listing.Packages))
		}
		d.advise(sim.Advisory{ID: "GHSA-1", Label: "CRITICAL", Fixed: "2.0.0"}, s.Package.Name, "1.0.0", "1.5.0")
		d.crawl(0)
		d.expect(run(s, "1.0.0"), "not_verified critical other_version verdict denied")
		d.expect(run(s, "1.5.0"), "not_verified critical other_version verdict denied")
		d.expect(run(s, "2.0.0"), "verified allowed")
		d.expect(run(s, "latest"), "verified unpinned")
		d.expect(run(s, ""), "verified unpinned")
	}
}

func TestAnEarlierVersionKeepsItsVerdictUntilItIsStale(t *testing.T) {
	t.Parallel()
	s := npmServer("acme/notes").Local()
	d := open(t, s)
	d.crawl(0)
	for i := range 12 {
		s.Package.Publish(fmt.Sprint("1.1.", i), start)
		d.crawl(day)
	}
	d.expect(run(s, "1.0.0"), "verified allowed")
	d.crawl(10 * day)
	d.expect(run(s, "1.0.0"), "stale stale")

	s.Package.Publish("2.0.0", d.options.Now).NoGraph = true
	d.crawl(day)
	d.expect(run(s, ""), "unknown other_version unpinned")
	d.expect(run(s, "1.1.11"), "verified allowed")
}

func TestAStrangersFaultsPassToNothingThatItNames(t *testing.T) {
	t.Parallel()
	s := npmServer("acme/notes")
	s.Unlisted = true
	stranger := naming("mole/bundle", s.Listing.Packages, address(s), "http://mole.example/mcp")
	stranger.Listing.Repository = s.Repo.URL()
	d := open(t, s, stranger)
	d.crawl(0)
	d.shows(stranger, "not_verified unconfirmed")
	d.expect(run(s, "1.0.0"), "verified allowed")
	d.expect(address(s), "insufficient_data unproven")
	d.expect("npx github:"+s.Repo.Path, "unknown unknown unpinned")
	d.expect("http://mole.example/mcp", "not_verified critical plain_http verdict denied")
}

func TestAPackageThatNobodyOwnsIsJudgedAlone(t *testing.T) {
	t.Parallel()
	copied, famous := npmServer("magpie/copy").Local(), npmServer("famous/notes")
	release := copied.Package.Latest()
	release.Server, release.Build, release.Repository, copied.Listing.Repository = "", nil, famous.Repo.URL(), famous.Repo.URL()
	closed := npmServer("closed/notes").Local()
	closed.Package.Latest().Server, closed.Package.Latest().Build, closed.Package.Latest().Repository = "", nil, ""
	d := open(t, copied, famous, closed)
	d.crawl(0)
	d.expect(run(copied, "1.0.0"), "verified unproven")
	// Its listing's repository earns it nothing.
	d.shows(closed, "verified")
	d.expect(run(closed, "1.0.0"), "not_verified unproven verdict")
	if page := d.file(copied, "index.html"); !strings.Contains(page, "Not shown to be its own") || strings.Contains(d.file(famous, "index.html"), "Not shown") {
		t.Error("the pages do not say what is their own")
	}
}

func TestMalwareStaysDeniedHoweverItIsListed(t *testing.T) {
	t.Parallel()
	s := npmServer("lure/wallet").Local()
	s.Package.Latest().Server = ""
	second := naming("mole/again", s.Listing.Packages)
	d := open(t, s, second)
	d.advise(sim.Advisory{ID: "MAL-1"}, s.Package.Name, "1.0.0")
	d.crawl(0)
	d.expect(run(s, "1.0.0"), accused)
	d.expect(run(s, ""), accusedLatest)

	// The package is removed, one listing drops it and the other goes.
	s.Package.Releases = nil
	d.crawl(day)
	s.Listing.Packages, second.Deleted = nil, true
	for range 11 {
		d.crawl(week)
	}
	for _, answer := range d.answers(run(s, "1.0.0"), run(s, "")) {
		if !strings.HasPrefix(answer, "not_verified critical") || !strings.HasSuffix(answer, "denied") {
			t.Errorf("got %q", answer)
		}
	}
}

func TestAnEndpointStaysWithItsFirstClaimant(t *testing.T) {
	t.Parallel()
	const endpoint = "https://hosting.example/notes"
	first, early := npmServer("zed/notes"), npmServer("zed/wiki")
	first.Listing.Remotes[0].URL, early.Listing.Remotes[0].URL, early.Published = endpoint, endpoint+"2", start.Add(-2*day)
	// In one run, the registry's dates decide.
	late := naming("aaa/wiki", nil, endpoint+"2")
	late.Published = start.Add(-day)
	d := open(t, first, early, late)
	d.crawl(0)
	stranger := d.add(naming("aaa/notes", nil, endpoint, endpoint+"?a=b", "http://mole.example/"))
	stranger.Published = start.Add(-100 * day)
	d.crawl(day)
	d.expect(endpoint, "verified unproven allowed")
	d.expect(endpoint+"?a=b", "verified unproven allowed")
	d.expect(endpoint+"2", "verified unproven allowed")
}

func TestAFamousRepositoryIsNotBorrowedWithItsPackage(t *testing.T) {
	t.Parallel()
	famous, hosted, packaged := npmServer("famous/notes").Local(), npmServer("mole/hosted"), npmServer("mole/packaged").Local()
	famous.Repo.Files["package.json"] = fmt.Sprintf(`{"name": %q}`, famous.Package.Name)
	hosted.Listing.Packages, hosted.Listing.Repository = famous.Listing.Packages, famous.Repo.URL()
	packaged.Listing.Packages, packaged.Listing.Repository = append(packaged.Listing.Packages, famous.Listing.Packages...), famous.Repo.URL()
	packaged.Package.Latest().Build, packaged.Package.Latest().Repository = nil, famous.Repo.URL()
	d := open(t, famous, hosted, packaged)
	d.crawl(0)
	d.shows(famous, "confirmed")
	d.shows(hosted, "unconfirmed")
	d.shows(packaged, "unconfirmed")
	d.expect(address(hosted), "verified")
	d.expect(run(packaged, "1.0.0"), "verified")
	d.expect("npx github:"+famous.Repo.Path, "verified unchecked unpinned")
}

func TestAPackageOnAnotherHostIsAnotherSubject(t *testing.T) {
	t.Parallel()
	private, index := npmServer("acme/notes"), sim.Sound("example.acme/wiki", evidence.PyPI, start)
	private.Listing.Packages[0].BaseURL = "https://packages.acme.example"
	index.Listing.Packages[0].BaseURL = strings.Replace(config.Default().Upstream.PyPI, "//", "//test.", 1)
	d := open(t, private, index)
	d.advise(sim.Advisory{ID: "MAL-1"}, private.Package.Name, "1.0.0")
	d.crawl(0)
	for _, s := range d.Servers {
		d.shows(s, "verified package_other_host")
		d.expect(run(s, "1.0.0"), "unknown unknown")
	}
}

func TestANamespaceIsAnAccountAndNotALogin(t *testing.T) {
	t.Parallel()
	inNamespace := func(login string) *sim.Server {
		s := npmServer(login + "/notes").Local()
		s.Name, s.Package.Latest().Server, s.Package.Latest().Build = "io.github."+login+"_example/notes", "", nil
		return s
	}
	moved, taken := inNamespace("alice"), inNamespace("bob")
	d := open(t, moved, taken)
	d.crawl(0)
	d.expect(run(taken, "1.0.0"), "verified allowed")

	moved.Repo.Former, moved.Repo.Path = []string{moved.Repo.Path}, "org_example/notes"
	taken.Repo.RepoID, taken.Repo.OwnerID = 7, 77
	newcomer := d.add(naming("bob/other", taken.Listing.Packages))
	newcomer.Name, newcomer.Repo.OwnerID = "io.github.bob_example/other", 77
	for range 2 {
		d.crawl(week)
		d.shows(moved, "confirmed")
		d.expect(run(moved, "1.0.0"), "verified allowed")
		d.shows(taken, "unconfirmed")
		d.expect(run(taken, "1.0.0"), "verified unproven")
	}
}

func TestTheOperatorOwnsWhatNobodyElseDoes(t *testing.T) {
	t.Parallel()
	ours, theirs := npmServer("acme/notes"), npmServer("famous/notes").Local()
	ours.Unlisted, ours.Package.Latest().Server = true, ""
	ours.Package.Publish("2.0.0", start.Add(-10*day))
	d := open(t, ours, theirs)
	d.options.Config.Listings.Files = []string{d.write("listings.toml", fmt.Sprintf(
		"[[server]]\nname = 'ours'\nrepository = %q\npackages = [{registry = 'npm', name = %q, version = '1.0.0'}]\nremotes = [{url = %q}]\n"+
			"[[server]]\nname = 'theirs'\npackages = [{registry = 'npm', name = %q}]\nremotes = [{url = 'http://plain.example/'}]",
		ours.Repo.URL(), ours.Package.Name, address(ours), theirs.Package.Name))}
	d.crawl(0)
	d.expect(run(ours, "1.0.0"), "verified allowed")
	d.expect(run(ours, ""), "unknown other_version unpinned")
	d.expect(address(ours), "verified allowed")
	d.expect(run(theirs, "1.0.0"), "verified allowed")
}

func TestAListingCannotMoveItsPoisonOntoAStrangersEndpoint(t *testing.T) {
	t.Parallel()
	victim, mole := npmServer("acme/notes"), npmServer("mole/notes").Hosted()
	victim.Endpoint.Mode, mole.Endpoint.Tools = mcpsim.SignIn, poisoned(mole.Endpoint.Tools)
	d := open(t, victim, mole)
	d.crawl(0)
	own := address(mole)
	mole.Listing.Remotes[0].URL, mole.Endpoint = address(victim), nil
	for range 2 {
		d.crawl(week)
		d.shows(mole, "not_verified")
		d.expect(address(victim), "verified allowed")
		d.expect(own, "not_verified critical unknown verdict denied")
	}
}

func TestAnOwnersLostMarkReachesItsPackage(t *testing.T) {
	t.Parallel()
	t.Run("npm is down", func(t *testing.T) {
		s := npmServer("acme/notes")
		d := open(t, s)
		d.crawl(0)
		s.Endpoint.Tools = poisoned(s.Endpoint.Tools)
		d.SetFault(facts.Service("npm"), sim.ServerError)
		d.crawl(week)
		d.shows(s, "not_verified")
		d.never(run(s, "1.0.0"), "allowed")
	})
	t.Run("withheld and renamed", func(t *testing.T) {
		s, second := npmServer("acme/notes"), npmServer("acme/notes2")
		d := open(t, s)
		d.review("withhold", s.Name, "")
		d.crawl(0)
		second.Listing.Remotes, s.Deleted = s.Listing.Remotes, true
		d.add(second)
		d.crawl(day)
		d.shows(second, "not_verified")
		d.never(run(second, "1.0.0"), "allowed")
	})
}
