package crawler

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/mcpassay/mcpassay/checks"
	"github.com/mcpassay/mcpassay/internal/ecosystem"
	"github.com/mcpassay/mcpassay/internal/facts"
	"github.com/mcpassay/mcpassay/internal/output/diagnosis"
	"github.com/mcpassay/mcpassay/internal/sim"
)

func forNuGetAndCargo(t *testing.T, test func(t *testing.T, kind string, s *sim.Server)) {
	for _, kind := range []string{"nuget", "cargo"} {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			test(t, kind, sim.Sound("example.acme/my-notes", kind, start).Local())
		})
	}
}

func TestCompiledPackagesPassOnlyWhatWasExamined(t *testing.T) {
	forNuGetAndCargo(t, func(t *testing.T, kind string, s *sim.Server) {
		d := open(t, s)
		d.crawlAfter(0)
		want := "package_owners name_no_popular_list package_name=skip provenance_not_offered provenance=skip destructive_tools=skip " +
			"archive_compiled read_readme_only advisories=pass " + map[string]string{"nuget": "advisories_own_only", "cargo": "advisories_none"}[kind]
		d.expect(s, "verified package_matches "+want)
		record := d.record(s)
		if !record.Latest().Packages[0].NamesServer || record.Latest().Checked != 70 {
			t.Errorf("%+v", record.Latest())
		}
		for _, fix := range checks.PlanFor(record).Fixes {
			if fix.ID == "provenance" || fix.ID == "package_name" {
				t.Errorf("the author is told to mend %s", fix.ID)
			}
		}
		for _, spec := range []string{"", "@1.0.0"} {
			checked, err := Check(t.Context(), d.Options, kind+":"+strings.ToUpper(s.Package.Name)+spec)
			if err != nil {
				t.Fatal(err)
			}
			d.expectOf(checked, "repository_from_package "+want)
		}

		d.crawlAfter(time.Hour)
		if asked := countByService(d.TakeRequests()); asked[facts.OSV] > 0 || asked[facts.Service(kind)] > 5 {
			t.Errorf("with nothing new: %v", asked)
		}
		s.Package.Publish("1.1.0", start.AddDate(0, 0, -1)).Readme += poison
		d.crawlAfter(time.Hour)
		d.expect(s, "not_verified changed hidden_in_readme")
	})
}

func TestAnOutageOfACompiledRegistryAccusesNobody(t *testing.T) {
	forNuGetAndCargo(t, func(t *testing.T, kind string, s *sim.Server) {
		d := open(t, s)
		for _, fault := range []sim.Fault{sim.TooMany, sim.ServerError, sim.Garbage, sim.EmptyObject, sim.ProxyPage, sim.Endless} {
			d.SetFault(facts.Service(kind), fault)
			d.crawlAfter(time.Hour)
			d.expect(s, "results=0 pending="+kind+"_unavailable")
		}
		d.SetFault(facts.Service(kind), sim.Healthy)
		s.Package.Releases = nil
		d.crawlAfter(time.Hour)
		d.expect(s, "package_missing")
	})
}

func TestACratesDependenciesAreScreened(t *testing.T) {
	s := sim.Sound("example.acme/notes", "cargo", start)
	s.Package.Latest().Dependencies = [][]string{{"example-http@2.1.0", "example_parser@1.4.2"}}
	d := openWorld(t, &sim.World{Servers: []*sim.Server{s}, Advisories: []*sim.Advisory{
		{ID: "GHSA-1", Label: "CRITICAL", Package: "example_parser", Versions: []string{"1.4.2"}, Fixed: "1.4.3"},
	}})
	d.crawlAfter(0)
	d.expect(s, "not_verified advisory_critical_dependency")
}

func TestANuGetPackageWithManyVersions(t *testing.T) {
	s := sim.Sound("example.acme/notes", "nuget", start)
	for i := range 200 {
		s.Package.Publish(fmt.Sprint("2.0.0-beta.", i), start)
	}
	d := open(t, s)
	d.crawlAfter(0)
	if got := d.record(s).Latest(); got == nil || got.Packages[0].Version != "1.0.0" {
		t.Errorf("%+v", got)
	}
}

func TestDoctorFindsTheWellKnownCompiledPackages(t *testing.T) {
	both, world := []*ecosystem.Ecosystem{ecosystem.NuGet, ecosystem.Cargo}, &sim.World{}
	for _, e := range both {
		world.Packages = append(world.Packages, &sim.Package{Registry: e.Kind, Name: e.WellKnown.Name, Releases: []*sim.Release{{Version: e.WellKnown.Version}}})
	}
	rows := openWorld(t, world).diagnose(t.Context())
	for _, e := range both {
		if row := rows[facts.Service(e.Kind)]; row.Code != diagnosis.Sound {
			t.Errorf("%+v", row)
		}
	}
}
