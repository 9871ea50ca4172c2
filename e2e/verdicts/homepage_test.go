package verdicts

import (
	"fmt"
	"strings"
	"testing"

	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/sim"
)

func TestAHomepageInTheOwnersOtherRepository(t *testing.T) {
	const (
		// The package's word ties it to nothing, so a match confirms no link.
		matches     = "package_repository=pass package_matches unconfirmed"
		contradicts = "package_repository=fail package_other_repository contradicted"
	)
	type links = map[string]string
	cases := []struct {
		links  links
		folder string
		// builder is the repository that its provenance names, if it has any.
		builder, want string
	}{
		{links: links{"Homepage": "{umbrella}", "Issues": "{listed}/issues", "Changelog": "{listed}/blob/main/CHANGELOG.md"}, want: matches},
		{links: links{"HOME-PAGE": "{umbrella}#readme", "bug tracker": "{LISTED}/issues", "Change Log": "{listed}.git"}, want: matches},
		{links: links{"Homepage": "{umbrella}/tree/main/docs", "Issues": "{listed}/issues", "Changelog": "{listed}/blob/main/src/notes/CHANGELOG.md"}, folder: "src/notes", want: matches},
		{links: links{"Homepage": "{umbrella}", "Issues": "{LISTED}/issues"}, want: matches},
		{links: links{"Homepage": "{umbrella}", "Issues": "{former}/issues"}, want: matches},
		{links: links{"Homepage": "{listed}", "Issues": "{umbrella}/issues", "Changelog": "{umbrella}/releases"}, want: matches},
		{links: links{"Homepage": "{umbrella}", "Issues": "{listed}/issues", "Changelog": "{listed}/releases"}, builder: "listed", want: "package_matches provenance=pass confirmed"},

		{links: links{"Homepage": "{umbrella}"}, want: contradicts},
		{links: links{"Homepage": "{umbrella}", "Issues": "{listed}-gone/issues"}, want: contradicts},
		{links: links{"Homepage": "{umbrella}", "Upstream": "{listed}"}, want: contradicts},
		{links: links{"Source": "{umbrella}", "Issues": "{listed}/issues", "Changelog": "{listed}/releases"}, want: contradicts},
		{links: links{"Homepage": "{fork}", "Issues": "{listed}/issues", "Changelog": "{listed}/releases"}, want: contradicts},
		{links: links{"Homepage": "{umbrella}", "Issues": "{listed}/issues", "Changelog": "{listed}/releases"}, builder: "fork", want: "provenance=fail contradicted"},
	}
	eachWayToGitHub(t, func(d *directory, crawl func()) {
		for i, c := range cases {
			s := d.add(sim.Sound(fmt.Sprintf("example.owner%d/notes", i), evidence.PyPI, start).Local())
			s.Repo.Former, s.Listing.Subfolder = []string{s.Repo.Path + "-old"}, c.folder
			umbrella, fork := &sim.Repo{Path: s.Repo.Path + "-suite", Committed: start}, &sim.Repo{Path: "stranger_" + s.Repo.Path, Committed: start}
			d.Repos = append(d.Repos, umbrella, fork)
			fill := strings.NewReplacer("{listed}", s.Repo.URL(), "{LISTED}", "https://GitHub.com/"+strings.ToUpper(s.Repo.Path),
				"{former}", s.Repo.URL()+"-old", "{umbrella}", umbrella.URL(), "{fork}", fork.URL())
			release := s.Package.Latest()
			release.Links, release.Build = links{}, nil
			for label, address := range c.links {
				release.Links[label] = fill.Replace(address)
			}
			if c.builder != "" {
				release.Build = map[string]*sim.Repo{"listed": s.Repo, "fork": fork}[c.builder].Build()
			}
		}
		crawl()
		for i, c := range cases {
			d.shows(d.Servers[i], c.want)
		}
	})
}

func TestAListingDoesNotChooseWhatAPackageIsJudgedOn(t *testing.T) {
	s := sim.Sound("example.acme/notes", evidence.PyPI, start).Local()
	// Judged on this one, which is idle, has no licence and did not build it, the package would not be verified.
	umbrella := &sim.Repo{Path: s.Repo.Path + "-suite", Committed: start.AddDate(-3, 0, 0)}
	s.Unlisted, s.Package.Latest().Server, s.Package.Latest().License = true, "", ""
	s.Package.Latest().Links = map[string]string{"Homepage": umbrella.URL(), "Issues": s.Repo.URL() + "/issues", "Changelog": s.Repo.URL() + "/releases"}
	stranger := naming("stranger/notes", s.Listing.Packages)
	stranger.Repo, stranger.Listing.Repository = umbrella, umbrella.URL()
	d := open(t, s, stranger)
	d.crawl(0)
	d.shows(stranger, "contradicted not_verified")
	d.still(run(s, "1.0.0"), "verified")
}
