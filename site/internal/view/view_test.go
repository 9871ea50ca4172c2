package view

import (
	"fmt"
	"strings"
	"testing"

	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/config"
	"github.com/mcpassay/mcpassay/site/internal/fixture"
)

func english(t *testing.T) *Site {
	t.Helper()
	all, err := Sites(config.Default(), fixture.Now, false)
	if err != nil {
		t.Fatal(err)
	}
	return all[0]
}

func set(r *evidence.Record, status evidence.Status, ids ...string) {
	fixture.Set(r.Latest(), status, fixture.Seen("seen"), ids...)
}

func TestPlan(t *testing.T) {
	for name, c := range map[string]struct {
		change         func(*evidence.Record)
		steps, outcome string
	}{
		"a critical failure, and not the lesser ones": {func(r *evidence.Record) { set(r, evidence.Fail, "license", "handshake") }, "handshake", "score of 95 on 100"},
		"the fewest repairs that reach 80": {func(r *evidence.Record) {
			set(r, evidence.Fail, "license", "maintenance", "provenance", "destructive_tools")
		}, "provenance", "score of 85 on 100"},
		"a missing repository": {func(r *evidence.Record) {
			set(r, evidence.Fail, "source_repository")
			set(r, evidence.Skip, "license", "maintenance", "scorecard")
		}, "source_repository", "score of 100 on 75"},
		"hosted, behind sign-in": {func(r *evidence.Record) {
			fixture.DropPackage(r)
			set(r, evidence.Skip, "scorecard", "destructive_tools")
		}, "scorecard destructive_tools", "score of 100 on 60"},
		"a silent endpoint and nothing else": {func(r *evidence.Record) {
			fixture.DropPackage(r)
			set(r, evidence.Skip, "source_repository", "license", "maintenance", "scorecard", "hidden_instructions", "destructive_tools")
			r.Latest().Checks[10] = evidence.Check{ID: "handshake", Status: evidence.Fail, Weight: 5}
			set(r, evidence.Skip)
		}, "source_repository handshake scorecard hidden_instructions license maintenance destructive_tools", "score of 100 on 60"},
		"only a container": {func(r *evidence.Record) {
			fixture.DropPackage(r)
			r.Listing.Remotes = nil
			set(r, evidence.Skip, "handshake", "scorecard")
		}, "", "cannot earn the mark yet: at most 55 points"},
		"a repository outside GitHub": {func(r *evidence.Record) {
			r.Latest().Repository.URL = "https://code.example/example/notes"
			set(r, evidence.Skip, "source_repository", "license", "maintenance", "scorecard")
		}, "", "not on GitHub"},
		"withheld": {func(r *evidence.Record) { r.Decisions = []evidence.Decision{{Action: evidence.Withhold}} }, "", "until the operator lifts"},
	} {
		r := fixture.Server("example.com/notes", 1)
		c.change(r)
		plan := english(t).Server(r).Server.Plan
		var steps []string
		for _, step := range plan.Steps {
			steps = append(steps, step.ID)
		}
		if strings.Join(steps, " ") != c.steps || !strings.Contains(plan.Outcome, c.outcome) {
			t.Errorf("%s: steps %v and %q, want %q and %q", name, steps, plan.Outcome, c.steps, c.outcome)
		}
	}
}

func TestInstallCommand(t *testing.T) {
	for _, c := range [][4]string{
		{"npm", "@example/notes", "1.2.3-beta.1+b5", "npx -y @example/notes@1.2.3-beta.1+b5"},
		{"pypi", "Example_Notes", "1!2.0", "uvx 'Example_Notes@1!2.0'"},
		{"npm", "~notes", "1.0.0", "npx -y '~notes@1.0.0'"},
		{"npm", "notes", "", ""},
		{"npm", "notes", "latest", ""},
		{"npm", "notes", "1.0.0; id", ""},
		{"npm", "notes", "1.0.0\n", ""},
		{"npm", "notes", "1.0.0-a.tgz", ""},
		{"npm", "--call", "1.0.0", ""},
		{"npm", "owner/repository", "1.0.0", ""},
		{"pypi", "$(id)", "1.0", ""},
		{"oci", "notes", "1.0", ""},
	} {
		if got := new(packageWay(evidence.Release{Registry: c[0], Name: c[1], Version: c[2]}, evidence.Setup{}, true)).line(); got != c[3] {
			t.Errorf("%q gave %q", c, got)
		}
	}
}

func TestToolsOfTwoListsAreShownOnceUnlessTheyDiffer(t *testing.T) {
	r := fixture.Server("example.com/notes", 1)
	r.Tools = []evidence.Tool{
		{Name: "get", Description: "Same.", Origin: "a"}, {Name: "share", Description: "For 7 days.", Origin: "a"},
		{Name: "get", Description: "Same.", Origin: "b"}, {Name: "share", Description: "For ever.", Origin: "b"},
	}
	tools := english(t).Server(r).Server.Tools
	if got, want := fmt.Sprint(tools.Count, tools.List), "2[{get Same. [] } {share For 7 days. [] a} {share For ever. [] b}]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestEvents(t *testing.T) {
	finding := func(r *evidence.Record, week int, id string) {
		fixture.Set(&r.Results[week], evidence.Fail, evidence.Evidence{Code: "seen", Finding: id}, "advisories")
	}
	for name, c := range map[string]struct {
		weeks  int
		change func(*evidence.Record)
		want   string
	}{
		"a mark older than the history is no news": {11, func(*evidence.Record) {}, ""},
		"a finding is news once":                   {3, func(r *evidence.Record) { finding(r, 0, "a"); finding(r, 1, "a") }, "critical 18 Dec, lost 18 Dec, gained 11 Dec"},
		"a second finding is news":                 {2, func(r *evidence.Record) { finding(r, 0, "b"); finding(r, 1, "a") }, "critical 25 Dec, critical 18 Dec"},
		"a dismissal follows its finding, which stays": {2, func(r *evidence.Record) {
			finding(r, 1, "a")
			fixture.Set(r.Latest(), evidence.Pass, evidence.Evidence{Code: "seen", Finding: "a", Dismissed: true}, "advisories")
		}, "dismissed 25 Dec, gained 25 Dec, critical 18 Dec"},
	} {
		r := fixture.Server("example.com/notes", c.weeks)
		c.change(r)
		var got []string
		for _, e := range Newest(Events(r, Summarize(r, fixture.Now))) {
			got = append(got, fmt.Sprint(e.what.Kind, " ", e.at.Format("2 Jan")))
		}
		if strings.Join(got, ", ") != c.want {
			t.Errorf("%s: got %v, want %s", name, got, c.want)
		}
	}
}

func TestBorrowedStarsDoNotReachTheFrontPage(t *testing.T) {
	own, borrowed := fixture.Server("example.com/own", 1), fixture.Server("example.com/borrowed", 1)
	borrowed.Latest().Repository.Stars, borrowed.Latest().RepositoryLink = 90000, evidence.LinkUnconfirmed
	all := []*Summary{Summarize(borrowed, fixture.Now), Summarize(own, fixture.Now)}
	if got := english(t).FrontPage(Prose{}, all, nil).Home.Featured; len(got) != 1 || got[0].Title != own.Name || searchRank(all[0]) >= searchRank(all[1]) {
		t.Errorf("the front page has %v, or search prefers the borrowed stars", got)
	}
}
