package verdicts

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/mcpassay/mcpassay/crawler"
	"github.com/mcpassay/mcpassay/internal/sim"
)

// warns requires that the warnings since the last call are one for each text.
func (d *directory) warns(texts ...string) {
	d.t.Helper()
	if !slices.EqualFunc(d.warnings, texts, strings.Contains) {
		d.t.Errorf("want the warnings %q, got %q", texts, d.warnings)
	}
	d.warnings = nil
}

func (d *directory) dismiss(s *sim.Server, finding, lastDay string) {
	d.review("dismiss", s.Name, fmt.Sprintf("finding = %q\nexpires = %s", finding, lastDay))
}

func TestAPageShowsOnlyTheDismissalsInForce(t *testing.T) {
	t.Parallel()
	const shown = ".notice, .check i"
	s := npmServer("acme/notes").Hosted()
	reword(s, "Searches."+poison)
	d := open(t, s)
	d.crawl(0)
	finding := d.findings(s)[0]

	d.dismiss(s, "hidden_instructions:0123456789abcdef", "2028-01-01")
	d.crawl(day)
	d.warns("has no finding")
	d.says(s, shown, "!ismissed", "!Looked into")

	d.dismiss(s, finding, "2026-12-28")
	d.crawl(day)
	d.says(s, shown, "The operator dismissed a finding", "Dismissed")
	d.options.Now, d.site = d.options.Now.Add(2*day), ""
	d.says(s, shown, "!ismissed", "!Looked into", "Counts again at the next check")

	d.dismiss(s, finding, "2028-01-01")
	reword(s, "Finds."+poison)
	d.crawl(day)
	d.shows(s, "not_verified")
	d.says(s, shown, "!ismissed", "!Looked into")
}

func TestTheOperatorIsWarnedBeforeADecisionCostsTheMark(t *testing.T) {
	t.Parallel()
	for name, decide := range map[string]func(*directory, *sim.Server){
		"dismiss license:": func(d *directory, s *sim.Server) { d.dismiss(s, d.findings(s)[0], "2028-01-01") },
		"no_probe":         func(d *directory, s *sim.Server) { d.review("no_probe", s.Name, "") },
	} {
		atSixty, ample := npmServer("acme/notes").Hosted(), npmServer("bob/mail")
		atSixty.Repo.License, ample.Repo.License = "BUSL-1.1", "BUSL-1.1"
		d := open(t, atSixty, ample)
		d.crawl(0)
		decide(d, ample)
		d.crawl(day)
		d.warns()
		d.shows(ample, "verified")

		decide(d, atSixty)
		crawler.Review(d.store, d.options.Now, d.options.Warn)
		d.warns("only after", name)
		d.shows(atSixty, "verified")
		d.crawl(day)
		d.warns("would cost example.acme/notes the mark")
		d.shows(atSixty, "insufficient_data")
		d.says(atSixty, ".loss", "Too little could be checked without")
		crawler.Review(d.store, d.options.Now, d.options.Warn)
		d.warns()
	}
}

func TestADecisionThatReachesNothingIsNeverSilent(t *testing.T) {
	t.Parallel()
	s, other := npmServer("acme/notes"), npmServer("bob/mail")
	d := open(t, s, other)
	d.crawl(0)
	for text, want := range map[string]string{
		"[[withhold]]\nserver = 'example.acme/note'":                            `no server is named "example.acme/note"`,
		"[[withhold]]\nserver = 'npm:nobodys'":                                  `no server is named "npm:nobodys"`,
		"[[no_probe]]\nendpoint = 'mcp.acme.example:8443'":                      `no server has an endpoint at "mcp.acme.example:8443"`,
		"[[no_probe]]\nserver = 'example.acme/notes'\nendpoint = 'bob.example'": `example.acme/notes has no endpoint at "bob.example"`,
	} {
		d.write("reviews.toml", text+"\nreason = 'Asked.'\n[[reply]]\nserver = 'Example.Bob/mail'\ntext = 'Hello.'")
		for _, scope := range []crawler.Scope{{}, {Only: s.Name}, {Shard: 1, Shards: 2}} {
			_, err := crawler.Crawl(t.Context(), d.options, d.store, scope)
			d.must(err)
			d.warns(want)
		}
	}
	d.write("reviews.toml", "[[no_probe]]\nendpoint = 'mcp.acme.example:443'\nreason = 'Asked.'")
	d.crawl(day)
	d.warns()
	d.shows(s, "endpoint_not_probed")
}
