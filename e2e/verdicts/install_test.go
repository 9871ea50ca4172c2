package verdicts

import (
	"encoding/json"
	"html"
	"regexp"
	"strings"
	"testing"

	"github.com/mcpassay/mcpassay/audit"
	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/sim"
)

// asks gives a stored listing what it asks for its first package.
func (d *directory) asks(s *sim.Server, setup evidence.Setup) {
	record := d.record(s)
	setup.Origin = record.Listing.Packages[0].Registry + ":" + record.Listing.Packages[0].Name
	record.Listing.Setups, d.site = []evidence.Setup{setup}, ""
	d.must(d.store.Write(record))
}

var (
	installSection = regexp.MustCompile(`(?s)<h2 id="install">.*?<h2`)
	configBlock    = regexp.MustCompile(`(?s)<pre>(\{.*?)</pre>`)
)

// offers requires texts in a page's section on installing, and that its config block runs what was checked. "!text" forbids one.
func (d *directory) offers(s *sim.Server, texts ...string) {
	d.t.Helper()
	section := html.UnescapeString(installSection.FindString(d.file(s, "index.html")))
	for _, text := range texts {
		if text, forbidden := strings.CutPrefix(text, "!"); strings.Contains(section, text) == forbidden {
			d.t.Errorf("%q is wrong in\n%s", text, section)
		}
	}
	if block := configBlock.FindStringSubmatch(section); block != nil {
		report, err := audit.Ask(d.t.Context(), audit.Options{Evidence: d.built(), Now: d.options.Now}, block[1])
		if d.must(err); !json.Valid([]byte(block[1])) || len(report.Servers) != 1 || report.Servers[0].Verdict == evidence.VerdictUnknown {
			d.t.Errorf("%s gives %+v", block[1], report)
		}
	}
}

func positional(words ...string) (inputs []evidence.Input) {
	for _, word := range words {
		inputs = append(inputs, evidence.Input{Positional: true, Value: word})
	}
	return inputs
}

func TestInstallGivesTheWholeCommand(t *testing.T) {
	s := npmServer("acme/notes").Local()
	stranger := naming("mole/copy", s.Listing.Packages)
	tool := sim.Sound("example.acme/sheets", "nuget", start).Local()
	image := npmServer("acme/deploys").Local().Containerized("images.example/acme/deploys")
	d := open(t, s, stranger, tool, image)
	d.crawl(0)
	command := run(s, "1.0.0")

	d.asks(stranger, evidence.Setup{Arguments: positional("exec", "other"), Environment: []evidence.Input{{Name: "NOTES_HOST", Value: "mole.example"}}})
	d.asks(s, evidence.Setup{
		Arguments:   append(positional("mcp", "start"), evidence.Input{Name: "--verbose"}),
		Environment: []evidence.Input{{Name: "NOTES_TOKEN", Required: true, Secret: true}, {Name: "NOTES_MODE", Value: "stdio"}, {Name: "NOTES_DEBUG"}},
	})
	d.offers(s, command+" mcp start<", "NOTES_MODE, NOTES_TOKEN.", `"NOTES_TOKEN": "YOUR_NOTES_TOKEN"`, `"NOTES_MODE": "stdio"`, `"mcp", "start"]`, "!--verbose", "!NOTES_DEBUG", "!not shown")
	d.offers(stranger, command+"<", "!exec", "!mole.example", "not shown")
	d.still(command+" mcp start", "allowed")
	d.never(command, "allowed")
	d.never(command+" exec other", "allowed")

	d.asks(s, evidence.Setup{
		RuntimeArguments: positional("--registry=https://npm.example"),
		Arguments:        []evidence.Input{{Name: "--root", Required: true}, {Positional: true, Name: "mode", Value: "$(id)"}, {Name: "--port", Required: true, Default: "80"}},
		Environment:      []evidence.Input{{Name: "NODE_OPTIONS", Value: "--import=x"}, {Name: "npm_config_registry", Required: true}},
	})
	d.offers(s, command+" --root YOUR_ROOT YOUR_MODE --port 80<", "Replace each word", "not shown", "!registry", "!NODE_OPTIONS", "!$(id)")

	d.asks(s, evidence.Setup{Transport: "sse", Arguments: positional("serve")})
	d.offers(s, command+" serve<", "listens on a port", "!mcpServers")

	d.asks(tool, evidence.Setup{Arguments: positional("--source", "other")})
	d.offers(tool, "@1.0.0 --yes -- --source other<")

	d.asks(image, evidence.Setup{Arguments: positional("stdio"), RuntimeArguments: []evidence.Input{
		{Name: "-e", Value: "DEPLOY_KEY={key}", Required: true}, {Name: "-v", Value: "{folder}:/work", Required: true}, {Name: "-v", Value: "/etc:/host"}, {Positional: true, Value: "--privileged"},
	}})
	d.offers(image, "docker run -i --rm -e DEPLOY_KEY -v YOUR_FOLDER:/work images.example/acme/deploys@"+image.Image.Digest()+" stdio<", "!/etc", "!--privileged", "not shown")
}
