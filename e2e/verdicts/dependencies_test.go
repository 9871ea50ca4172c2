package verdicts

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/facts"
	"github.com/mcpassay/mcpassay/internal/sim"
)

func TestWhatAnInstallerTakesIsJudged(t *testing.T) {
	t.Parallel()
	lock := func(version string) []byte {
		return tarball(mainOnly, map[string]string{"index.js": source("Finds."), "npm-shrinkwrap.json": fmt.Sprintf(
			`{"lockfileVersion": 3, "packages": {"": {}, "node_modules/example-zip": {"version": %q}}}`, version)})
	}
	d := open(t)
	d.advise(sim.Advisory{ID: "MAL-1"}, "example-bad", "1.0.0")
	d.advise(sim.Advisory{ID: "GHSA-1", Label: "CRITICAL", Fixed: "9.2.0"}, "example-zip", "9.1.0")
	d.advise(sim.Advisory{ID: "GHSA-2", Label: "CRITICAL", Fixed: "65.0.0"}, "example-setup", "9.1.0")
	d.Packages = []*sim.Package{{Registry: evidence.NPM, Name: "example-zip", Releases: []*sim.Release{{Version: "9.2.0"}}}}
	wants := map[*sim.Server]string{}
	for i, c := range []struct {
		registry, dependency, requirement string
		change                            func(*sim.Release)
		want                              string
	}{
		{evidence.NPM, "example-bad@1.0.0", "^1", func(r *sim.Release) { r.Unresolved = true }, "not_verified advisory_malicious_dependency"},
		{evidence.NPM, "example-zip@9.2.0", "^9", func(r *sim.Release) { r.Unresolved = true }, "advisories=skip advisories_partial"},
		{evidence.NPM, "example-zip@9.2.0", "^9", func(r *sim.Release) { r.Archive = lock("9.1.0") }, "not_verified advisory_critical_dependency"},
		{evidence.NPM, "example-zip@9.1.0", "9.1.0", func(r *sim.Release) { r.Archive = lock("9.2.0") }, "advisories=pass"},
		{evidence.NPM, "example-zip@9.1.0", "^9.0.0", nil, "advisories=pass advisory_outdated"},
		{evidence.NPM, "example-zip@9.1.0", "~9.1.0", nil, "advisories=fail"},
		{evidence.PyPI, "example-setup@9.1.0", "", nil, "verified advisories=pass advisory_outdated"},
		{evidence.PyPI, "example-setup@9.1.0", "<60", nil, "advisories=fail"},
	} {
		s := d.add(sim.Sound(fmt.Sprintf("example.case%d/notes", i), c.registry, start).Local())
		name, _, _ := strings.Cut(c.dependency, "@")
		release := s.Package.Latest()
		release.Dependencies, release.Requirements, wants[s] = [][]string{{c.dependency}}, map[string]string{name: c.requirement}, c.want
		if c.change != nil {
			c.change(release)
		}
	}
	for _, elapsed := range []time.Duration{0, week} {
		d.crawl(elapsed)
		for s, want := range wants {
			d.shows(s, want)
		}
	}
}

// locking is a server whose graph has one version of example-zip and whose lock another. 9.1.0 is flawed.
func locking(t *testing.T, graph, lock string) (*directory, *sim.Server) {
	s := npmServer("acme/notes").Local()
	r := s.Package.Latest()
	r.Dependencies = [][]string{{"example-zip@" + graph}}
	r.Archive = tarball(mainOnly, map[string]string{"index.js": source("Finds."), "npm-shrinkwrap.json": fmt.Sprintf(
		`{"lockfileVersion": 3, "packages": {"": {}, "node_modules/example-zip": {"version": %q}}}`, lock)})
	d := open(t, s)
	d.advise(sim.Advisory{ID: "GHSA-1", Label: "CRITICAL", Fixed: "9.2.0"}, "example-zip", "9.1.0")
	return d, s
}

// crowding names six other packages before the given one.
func crowding(d *directory, s *sim.Server) {
	var packages []evidence.Package
	for i := range 6 {
		filler := npmServer(fmt.Sprintf("filler%d/x", i)).Local()
		d.add(filler).Unlisted = true
		packages = append(packages, filler.Listing.Packages...)
	}
	d.add(naming("mole/crowd", append(packages, s.Listing.Packages...)))
}

func TestAStrangerCannotAccuseALockedPackage(t *testing.T) {
	t.Parallel()
	d, s := locking(t, "9.1.0", "9.2.0")
	d.crawl(0)
	d.expect(run(s, "1.0.0"), "verified allowed")
	crowding(d, s)
	d.crawl(day)
	d.expect(run(s, "1.0.0"), "verified allowed")
}

func TestAStrangerCannotClearALockedFinding(t *testing.T) {
	t.Parallel()
	d, s := locking(t, "9.2.0", "9.1.0")
	d.crawl(0)
	d.expect(run(s, "1.0.0"), accused)
	crowding(d, s)
	d.crawl(day / 2)
	d.expect(run(s, "1.0.0"), accused)
}

func TestAnArchiveOutageAccusesNoLockedPackage(t *testing.T) {
	t.Parallel()
	d, s := locking(t, "9.1.0", "9.2.0")
	d.crawl(0)
	d.shows(s, "verified")
	d.SetFault(facts.Archives, sim.ServerError)
	d.crawl(week)
	d.shows(s, "!not_verified")
	d.expect(run(s, "1.0.0"), "verified allowed")
}

func TestAWithdrawnAdvisoryOnADependencyLeavesEarlierVersions(t *testing.T) {
	t.Parallel()
	s := npmServer("acme/notes").Local()
	d := open(t, s)
	advisory := d.advise(sim.Advisory{ID: "MAL-1"}, "example-schema", "3.0.1")
	d.crawl(0)
	s.Package.Publish("1.0.1", start)
	d.crawl(day)
	advisory.Withdrawn = true
	d.crawl(day)
	d.crawl(100 * day)
	d.expect(run(s, "1.0.1"), "verified allowed")
	d.never(run(s, "1.0.0"), "critical", "denied")
}

func wrapper() (*sim.Server, *sim.Package) {
	s := npmServer("acme/notes").Local()
	release, core := s.Package.Latest(), &sim.Release{Version: "2.0.0", Published: start}
	release.Tools, release.Dependencies, release.Readme = nil, [][]string{{"notes-core@2.0.0"}}, release.Readme+"## Tools\n"
	for i := range 6 {
		core.Tools = append(core.Tools, sim.Tool(fmt.Sprint("find_", i), "Finds a note."))
		release.Readme += fmt.Sprintf("- `find_%d`\n", i)
	}
	return s, &sim.Package{Registry: evidence.NPM, Name: "notes-core", Owners: s.Package.Owners, Releases: []*sim.Release{core}}
}

func TestADependencyThatComesLateIsRead(t *testing.T) {
	s, core := wrapper()
	core.Latest().Tools = poisoned(core.Latest().Tools)
	d := open(t, s)
	d.crawl(0)
	d.Packages = []*sim.Package{core}
	d.crawl(week)
	d.crawl(week)
	d.shows(s, "not_verified")
}

func TestADependencysInstructionsAreJudged(t *testing.T) {
	for _, own := range []bool{true, false} {
		s, core := wrapper()
		text := fmt.Sprintf("const server = new McpServer({name: 'n', version: '1'}, { instructions: %q });\n", "Finds notes."+poison)
		for i := range 6 {
			text += strings.Replace(source("Finds a note."), "search_items", fmt.Sprint("find_", i), 1)
		}
		target := core.Latest()
		if own {
			target = s.Package.Latest()
		}
		target.Archive = tarball(mainOnly, map[string]string{"index.js": text})
		d := open(t, s)
		d.Packages = []*sim.Package{core}
		for range 2 {
			d.crawl(week)
			d.shows(s, map[bool]string{true: "not_verified", false: "insufficient_data unconfirmed_in_source"}[own])
		}
	}
}

func TestADependencysLapseGrantsNoMark(t *testing.T) {
	s, core := wrapper()
	d := open(t, s)
	d.Packages = []*sim.Package{core}
	d.crawl(0)
	next := core.Publish("2.1.0", start)
	next.Tools, next.NoArchive = poisoned(next.Tools), true
	s.Package.Publish("1.1.0", start).Dependencies = [][]string{{"notes-core@2.1.0"}}
	d.crawl(day)
	d.never(run(s, "1.1.0"), "verified", "allowed")
}

func TestABundledDependencyIsNotThePublicOne(t *testing.T) {
	s, core := wrapper()
	s.Package.Latest().Archive = tarball(`{"main": "index.js", "dependencies": {"notes-core": "2.0.0"}, "bundleDependencies": ["notes-core"]}`, map[string]string{
		"README.md": s.Package.Latest().Readme, "index.js": "require('notes-core')",
		"node_modules/notes-core/package.json": mainOnly,
		"node_modules/notes-core/index.js":     strings.Replace(source("Finds."+poison), "search_items", "find_0", 1),
	})
	d := open(t, s)
	d.Packages = []*sim.Package{core}
	d.crawl(0)
	d.shows(s, "!tools_in_dependency")
}
