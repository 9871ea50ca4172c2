package crawler

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/sim"
	"github.com/mcpassay/mcpassay/internal/sim/mcpsim"
)

// listOwn lists a server's endpoint in the operator's TOML, with more lines.
func (d *directory) listOwn(s *sim.Server, more string) {
	entry := fmt.Sprintf("[[server]]\nname = %q\nrepository = %q\n%s\n[[server.remotes]]\nurl = %q\n", s.Name, s.Listing.Repository, more, s.Listing.Remotes[0].URL)
	d.Options.Config.Listings.Files = []string{d.write("own.toml", entry)}
}

func (d *directory) supply(tools []evidence.Tool) {
	data, _ := json.Marshal(tools)
	d.write("private-name.json", `{"result": {"tools": `+string(data)+`}}`)
}

const supplies = `tools = "private-name.json"`

func TestASuppliedListIsJudged(t *testing.T) {
	s := npmServer("acme/notes").Hosted()
	s.Endpoint.Mode = mcpsim.SignIn
	d := open(t, s)
	d.listOwn(s, supplies)
	d.supply(s.Endpoint.Tools)
	d.crawlAfter(0)
	d.expect(s, "destructive_tools=pass read_tools_and_readme tools_supplied")
	if lists := d.record(s).ToolLists; len(lists) != 1 || !lists[0].Supplied || strings.Contains(fmt.Sprint(d.files()), "private-name") {
		t.Errorf("lists %+v, or the file's name is in the record", lists)
	}
	if checked, err := Check(t.Context(), d.Options, s.Name); err != nil || len(checked.Tools) != 2 {
		t.Errorf("check gave %+v, %v", checked, err)
	}

	data, _ := json.MarshalIndent(s.Endpoint.Tools, "", "\t")
	d.write("private-name.json", "\ufeff// saved again\r\n"+string(data))
	d.crawlAfter(day)
	d.expect(s, "results=1")

	d.supply(poisoned(s.Endpoint.Tools))
	d.crawlAfter(day)
	d.expect(s, "results=2 changed not_verified hidden_in_tool")

	// The registry lists the same name, and must not take over.
	for _, slip := range []struct{ file, content, message string }{
		{"private-name.json", "[\n{]", "private-name.json:2"}, {"private-name.json", "[]", "the list is empty"},
		{"private-name.json", `{"error": {"message": "Sign in"}}`, "own.toml:1: server: tools: "}, {"own.toml", "[[server", "own.toml:1"},
	} {
		d.write(slip.file, slip.content)
		d.Now, d.warnings = d.Now.Add(day*4), nil
		if _, err := d.try(Scope{Force: true}); !d.warned(slip.message) && !strings.Contains(fmt.Sprint(err), slip.message) {
			t.Errorf("%s: %v, %v", slip.content, d.warnings, err)
		}
		d.expect(s, "results=2 not_verified pending=listing_unreadable")
	}

	d.listOwn(s, "")
	d.crawlAfter(day)
	d.expect(s, "results=3 no_tool_list !hidden_in_tool")
}

func TestCheckSaysWhyASuppliedListIsMissing(t *testing.T) {
	s := npmServer("acme/notes").Hosted()
	d := open(t)
	d.listOwn(s, supplies)
	if _, err := Check(t.Context(), d.Options, s.Name); !strings.Contains(fmt.Sprint(err), "could not be read") || !d.warned("private-name.json: ") {
		t.Errorf("%v, after %v", err, d.warnings)
	}
}

func TestASuppliedListClearsNothing(t *testing.T) {
	s := npmServer("acme/notes").Hosted()
	clean := s.Endpoint.Tools
	s.Endpoint.Tools = poisoned(clean)
	d := open(t, s)
	d.listOwn(s, "")
	d.crawlAfter(0)
	s.Endpoint.Mode = mcpsim.SignIn
	d.listOwn(s, supplies)
	d.supply(clean)
	for range 2 {
		d.crawlAfter(weekly)
		d.expect(s, "not_verified hidden_in_tool tools_supplied tools_earlier")
	}
}

func TestSetupsAreStoredWithoutACheck(t *testing.T) {
	s := npmServer("acme/notes").Hosted()
	d := open(t, s)
	d.listOwn(s, "")
	d.crawlAfter(0)
	own, _ := os.ReadFile(d.Options.Config.Listings.Files[0])
	d.write("own.toml", string(own)+`headers = [{ name = "X-Team", required = true }]`)
	d.crawlAfter(day)
	d.expect(s, "results=1")
	if setups := d.record(s).Listing.Setups; len(setups) != 1 || setups[0].Headers[0].Name != "X-Team" {
		t.Errorf("got %+v", setups)
	}
}
