package verdicts

import (
	"fmt"
	"slices"
	"testing"

	"github.com/mcpassay/mcpassay/internal/facts"
	"github.com/mcpassay/mcpassay/internal/sim"
)

// eachWayToGitHub runs a test through GraphQL, through REST, and with repositories that refuse the token.
func eachWayToGitHub(t *testing.T, test func(d *directory, crawl func())) {
	for _, way := range []string{"token", "no token", "token refused"} {
		t.Run(way, func(t *testing.T) {
			t.Parallel()
			d := open(t)
			if way == "no token" {
				d.options.Token = ""
			}
			test(d, func() {
				for _, s := range d.Servers {
					s.Repo.AllowList = way == "token refused"
				}
				d.SetAnonymousQuota(1000)
				d.crawl(0)
			})
		})
	}
}

func TestWhereALicenceIsFound(t *testing.T) {
	const (
		folder  = "packages/notes"
		passes  = "license=pass license_osi !license_rider_file !license_rider_package"
		noted   = "license=pass license_rider_file"
		unknown = "license=skip license_unidentified"
		none    = "license=fail license_none"
	)
	cases := []struct {
		github, declared, folder string
		files                    []string
		want                     string
	}{
		{files: []string{"LICENSES/MIT.txt"}, want: passes},
		{files: []string{"Licenses/MIT.txt"}, want: passes},
		{files: []string{"licenses/apache-2.0.MD", "licenses/CC-BY-4.0.txt"}, want: passes},
		{files: []string{"LiCeNcEs/ISC"}, github: "NOASSERTION", want: passes},
		{files: []string{"license/MIT.txt"}, folder: folder, want: passes},
		{files: []string{folder + "/Licenses/MIT.txt"}, folder: folder, want: passes},
		{files: []string{folder + "/LICENSE"}, folder: folder, declared: "MIT", want: passes},
		{files: []string{"licenses/BUSL-1.1.txt"}, want: "license=fail license_not_osi"},

		{files: []string{"Licenses/LICENSE.txt"}, want: unknown},
		{files: []string{"licence.md"}, want: unknown},
		{files: []string{"MIT-LICENSE"}, want: unknown},
		{files: []string{"COPYING.LESSER"}, folder: folder, want: unknown},
		{files: []string{folder + "/License.txt"}, folder: folder, want: unknown},
		{files: []string{"docs/LICENSE.rst"}, want: unknown},
		{files: []string{".github/LICENSE"}, want: unknown},
		{files: []string{"Legal/license.txt"}, want: unknown},

		{want: none},
		{files: []string{"packages/other/LICENSE", folder + "/index.js"}, folder: folder, want: none},
		{files: []string{"license.py", "THIRD_PARTY_LICENSES.md", "docs/MIT.md", "license-server/main.go"}, want: none},

		{github: "MIT", files: []string{"LICENSE"}, want: passes},
		{github: "MIT", files: []string{"LICENSE", "COMMONS-CLAUSE.md"}, want: noted},
		{github: "Apache-2.0", files: []string{"LICENSE.CommonsClause"}, folder: folder, want: noted},
		{github: "MIT", files: []string{folder + "/commons_clause.txt"}, folder: folder, want: noted},
		{github: "MIT", files: []string{"Licenses/Commons Clause.txt"}, want: noted},
		{files: []string{"licenses/MIT.txt", "licenses/Commons-Clause.txt"}, want: noted},
		{github: "MIT", files: []string{"packages/other/COMMONS-CLAUSE.md"}, folder: folder, want: passes},

		{github: "NOASSERTION", declared: "MIT WITH Commons-Clause", want: unknown + " license_rider_package"},
		{declared: "apache-2.0 with commons-clause", want: unknown + " license_rider_package"},
		{github: "MIT", declared: "MIT WITH Commons-Clause", want: "license=pass license_rider_package"},
		{declared: "Apache-2.0 WITH LLVM-exception", want: passes},
	}
	eachWayToGitHub(t, func(d *directory, crawl func()) {
		for i, c := range cases {
			s := d.add(npmServer(fmt.Sprintf("owner%d/notes", i)).Local())
			release := s.Package.Latest()
			s.Repo.License, s.Listing.Subfolder, release.License, release.Build = c.github, c.folder, c.declared, nil
			for _, file := range c.files {
				s.Repo.Files[file] = "Terms."
			}
		}
		crawl()
		for i, c := range cases {
			d.shows(d.Servers[i], c.want)
		}
	})
}

func TestLookingForALicenceCostsNoRequest(t *testing.T) {
	// With a token, a survey and the files. Without, the repository, its commit, its README, its root and one manifest.
	for token, want := range map[string]int{"fictional": 2, "": 5} {
		for _, license := range []string{"MIT", ""} {
			s := npmServer("acme/notes").Local()
			s.Repo.License, s.Repo.Files["package.json"] = license, "{}"
			if token != "" {
				s.Repo.Files["LICENSES/MIT.txt"], s.Repo.Files["docs/use.md"] = "Terms.", "Use."
			}
			d := open(t, s)
			d.options.Token = token
			d.crawl(0)
			asked := slices.DeleteFunc(d.TakeRequests(), func(r sim.Request) bool { return r.Service != facts.GitHub })
			if len(asked) != want {
				t.Errorf("token %q, licence %q: want %d requests, got %v", token, license, want, asked)
			}
		}
	}
}
