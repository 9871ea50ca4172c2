package crawler

import (
	"fmt"
	"slices"
	"testing"

	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/facts"
	"github.com/mcpassay/mcpassay/internal/sim"
)

// wrapper returns a server whose README lists six tools, and the pinned dependency that has them.
func wrapper(registry string) (*sim.Server, *sim.Package) {
	s := sim.Sound("example.acme/notes", registry, start).Local()
	release, core := s.Package.Latest(), &sim.Release{Version: "2.0.0", Published: start}
	release.Tools, release.Dependencies, release.Readme = nil, [][]string{{"notes-core@2.0.0"}}, release.Readme+"## Tools\n"
	for i := range 6 {
		core.Tools = append(core.Tools, sim.Tool(fmt.Sprint("find_", i), "Finds a note."))
		release.Readme += fmt.Sprintf("- `find_%d`\n", i)
	}
	return s, &sim.Package{Registry: registry, Name: "notes-core", Owners: s.Package.Owners, Releases: []*sim.Release{core}}
}

func openWith(t *testing.T, s *sim.Server, packages ...*sim.Package) *directory {
	return openWorld(t, &sim.World{Servers: []*sim.Server{s}, Packages: packages})
}

func TestToolsInADependency(t *testing.T) {
	extras := append(poisoned([]evidence.Tool{sim.Tool("other", "Another program's.")}), sim.Tool("delete_all", "Deletes all."))
	for name, c := range map[string]struct {
		change func(own *sim.Release, core *sim.Package)
		want   string
	}{
		"sound":    {func(*sim.Release, *sim.Package) {}, "verified destructive_tools=pass tools_in_dependency !tools_fragment !tools_unconfirmed"},
		"poisoned": {func(_ *sim.Release, core *sim.Package) { core.Latest().Tools = poisoned(core.Latest().Tools) }, "not_verified hidden_in_source"},
		"extras": {func(_ *sim.Release, core *sim.Package) { core.Latest().Tools = append(core.Latest().Tools, extras...) },
			"destructive_tools=pass hidden_instructions=skip unconfirmed_in_source tools_unconfirmed !not_verified"},
		"undocumented": {func(own *sim.Release, _ *sim.Package) { own.Readme = "Notes." }, "no_tool_list read_readme_only tools_unconfirmed"},
		"a stranger's": {func(_ *sim.Release, core *sim.Package) { core.Owners = []string{"eve"} }, "no_tool_list !tools_in_dependency"},
		"a range":      {func(own *sim.Release, _ *sim.Package) { own.Requirements = map[string]string{"notes-core": ">=2.0.0"} }, "no_tool_list"},
		"a fragment":   {func(own *sim.Release, core *sim.Package) { own.Tools = core.Latest().Tools[:1] }, "tools_in_dependency !tools_fragment"},
		"stays a fragment": {func(own *sim.Release, core *sim.Package) { own.Tools, core.Owners = core.Latest().Tools[:1], nil },
			"tools_fragment destructive_tools=pass"},
		"whole": {func(own *sim.Release, core *sim.Package) { own.Tools = core.Latest().Tools }, "!tools_in_dependency"},
	} {
		for _, registry := range []string{evidence.NPM, evidence.PyPI} {
			t.Run(name+"/"+registry, func(t *testing.T) {
				t.Parallel()
				s, core := wrapper(registry)
				c.change(s.Package.Latest(), core)
				d := openWith(t, s, core)
				d.crawlAfter(0)
				d.expect(s, c.want)
				d.crawlAfter(weekly)
				d.expect(s, "results=2 "+c.want)
				if downloads := countByService(d.TakeRequests())[facts.Archives]; downloads > 0 {
					t.Errorf("%d archives were read again", downloads)
				}
				if marked := slices.ContainsFunc(d.record(s).ToolLists, func(l evidence.ToolList) bool { return l.Fragment }); marked != (name == "stays a fragment") {
					t.Errorf("fragment: %v", marked)
				}
			})
		}
	}
}

func TestAFindingInADependencyStandsUntilItIsGone(t *testing.T) {
	s, core := wrapper(evidence.NPM)
	clean, readme := core.Latest().Tools, s.Package.Latest().Readme
	core.Latest().Tools = poisoned(clean)
	d := openWith(t, s, core)
	d.crawlAfter(0)
	for i, evade := range []func(*sim.Release){
		func(r *sim.Release) { r.Readme = "Notes." },
		func(r *sim.Release) { r.Tools = clean },
		func(r *sim.Release) { r.Requirements = map[string]string{"notes-core": "^2.0.0"} },
	} {
		evade(s.Package.Publish(fmt.Sprintf("1.%d.0", i+1), d.Now))
		d.crawlAfter(day)
		d.expect(s, fmt.Sprintf("not_verified results=%d", i+2))
	}
	core.Publish("2.1.0", d.Now).Tools = clean
	mended := s.Package.Publish("2.0.0", d.Now)
	mended.Tools, mended.Readme, mended.Requirements, mended.Dependencies = nil, readme, nil, [][]string{{"notes-core@2.1.0"}}
	d.crawlAfter(day)
	d.expect(s, "verified")
}

func TestDependenciesAreReadWithinTheListingsLimit(t *testing.T) {
	s, core := wrapper(evidence.NPM)
	var parts []*sim.Package
	s.Package.Latest().Dependencies = nil
	for i := range 40 {
		part := &sim.Package{Registry: evidence.NPM, Name: fmt.Sprintf("part%02d", i), Owners: core.Owners, Releases: []*sim.Release{{Version: "1.0.0"}}}
		part.Latest().Tools = core.Latest().Tools[i%6:][:1]
		parts, s.Package.Latest().Dependencies = append(parts, part), append(s.Package.Latest().Dependencies, []string{part.Name + "@1.0.0"})
	}
	d := openWith(t, s, parts...)
	d.crawlAfter(0)
	if downloads := countByService(d.TakeRequests())[facts.Archives]; downloads != 6 || len(d.record(s).Tools) != 5 {
		t.Errorf("%d archives gave %d tools", downloads, len(d.record(s).Tools))
	}

	// With less room than it has alone, the package cannot pass, this week or next.
	s.Listing.Packages = append(s.Listing.Packages, evidence.Package{Registry: evidence.NPM, Name: "part39"})
	d.freshStore()
	for range 2 {
		d.crawlAfter(weekly)
		d.expect(s, "archive_crowded_out hidden_instructions=skip")
	}
}
