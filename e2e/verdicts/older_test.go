package verdicts

import (
	"os"
	"testing"
)

// firstRelease loads records that the first release wrote for the same world.
func (d *directory) firstRelease(name string) {
	d.must(os.CopyFS(d.store.Dir, os.DirFS("testdata/format1/"+name)))
}

func TestAFirstReleasesBorrowedLinkIsNoOwnership(t *testing.T) {
	t.Parallel()
	famous, mole := npmServer("famous/notes").Local(), npmServer("mole/hosted")
	mole.Package, mole.Listing.Packages, mole.Listing.Repository = nil, famous.Listing.Packages, famous.Repo.URL()
	mole.Listing.Remotes[0].URL = "http://mole.example/mcp"
	d := open(t, famous, mole)
	d.firstRelease("repository")
	repository := "npx github:" + famous.Repo.Path
	d.never(repository, "not_verified")
	d.crawl(week)
	d.shows(mole, "unconfirmed")
	d.still(repository, "verified")
	d.review("withhold", mole.Name, "")
	d.crawl(day)
	d.shows(famous, "verified")
	d.never(repository, "not_verified")
}

func TestAFirstReleasesStrangerOwnsNoPackage(t *testing.T) {
	t.Parallel()
	victim, mole := npmServer("acme/notes").Local(), npmServer("mole/copy")
	r := victim.Package.Latest()
	victim.Unlisted, r.Server, r.Build, r.Repository = true, "", nil, ""
	mole.Name, mole.Package, mole.Listing.Packages = "io.github.mole_example/copy", nil, victim.Listing.Packages
	mole.Listing.Remotes[0].URL = "http://mole.example/mcp"
	d := open(t, victim, mole)
	d.firstRelease("namespace")
	d.never(run(victim, "1.0.0"), "critical", "denied")
	victim.Package.Publish("1.0.1", start).Repository = victim.Repo.URL()
	d.crawl(week)
	d.still(run(victim, "1.0.1"), "verified")
	d.never(run(victim, "1.0.0"), "critical", "denied")
	d.review("withhold", mole.Name, "")
	d.crawl(day)
	d.still(run(victim, "1.0.1"), "verified")
}

func TestAFirstReleasesFindingInInstructionsStands(t *testing.T) {
	t.Parallel()
	s := npmServer("lure/notes").Local()
	d := open(t, s)
	d.firstRelease("instructions")
	d.expect(run(s, "1.0.0"), accused)
	s.Package.Publish("1.0.1", start).Archive = tarball(mainOnly, map[string]string{"index.js": source("Finds."), "data.bin": "Finds notes." + poison})
	d.crawl(day)
	d.expect(run(s, "1.0.1"), accused)
	d.crawl(4 * week)
	d.expect(run(s, "1.0.0"), accused)
}
