package verdicts

import (
	"testing"

	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/sim"
	"github.com/mcpassay/mcpassay/internal/sim/mcpsim"
)

func TestRespellingKeepsAnEndpointDenied(t *testing.T) {
	t.Parallel()
	s := npmServer("acme/notes").Hosted()
	s.Endpoint.Tools = poisoned(s.Endpoint.Tools)
	own := address(s)
	d := open(t, s)
	d.crawl(0)
	d.expect(own, accused)
	s.Listing.Remotes[0].URL += "?key={key}"
	d.crawl(day)
	d.expect(own, accused)
}

func TestRespellingKeepsMalwareDenied(t *testing.T) {
	t.Parallel()
	s := sim.Sound("example.acme/notes", evidence.PyPI, start).Local()
	s.Listing.Packages[0].Name = "Acme_Example_Notes"
	d := open(t, s)
	d.advise(sim.Advisory{ID: "MAL-1"}, s.Package.Name, "1.0.0")
	d.crawl(0)
	d.expect("uvx Acme_Example_Notes@1.0.0", accused)
	s.Listing.Packages[0].Name = "acme.example.notes"
	d.crawl(day)
	d.expect("uvx Acme_Example_Notes@1.0.0", accused)
}

func TestAStrangerCannotClearPlainHTTP(t *testing.T) {
	t.Parallel()
	const plain = "http://plain.example/mcp"
	for _, spelling := range []string{plain + "?key={key}", plain + "#{x}"} {
		first := naming("acme/notes", nil, plain)
		d := open(t, first)
		d.crawl(0)
		d.still(plain, "denied")
		d.add(naming("mole/again", nil, spelling))
		d.crawl(day)
		d.still(plain, "denied")
	}
}

// The simulation ignores a query, so the gateway gives the stranger's tools on the day that only the stranger's address is probed.
func TestAStrangersServerOnAGatewayAccusesNoNeighbour(t *testing.T) {
	t.Parallel()
	const gateway = "https://mcp.gate.example/mcp"
	for _, query := range []string{"?server=mole", "?server=mole,%7B", "?server=mole;"} {
		t.Run(query, func(t *testing.T) {
			victim := npmServer("gate/notes").Hosted()
			victim.Listing.Remotes[0].URL = gateway + "?server=notes"
			d := open(t, victim)
			d.crawl(0)
			d.expect(address(victim), "verified")
			d.add(naming("mole/notes", nil, gateway+query)).Endpoint = &mcpsim.Endpoint{Tools: poisoned(victim.Endpoint.Tools)}
			d.crawl(day)
			d.shows(victim, "verified")
			d.expect(address(victim), "verified")
		})
	}
}
