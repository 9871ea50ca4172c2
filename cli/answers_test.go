package cli

import (
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mcpassay/mcpassay/audit"
	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/ecosystem"
	"github.com/mcpassay/mcpassay/internal/sharedtest"
	"github.com/mcpassay/mcpassay/internal/sim"
)

func (d *directory) wantPublishers(records map[string]*evidence.Record) {
	d.Helper()
	for name, texts := range map[string][]string{
		"app.linear/linear":             {"Published by linear.app", "On the publisher&#39;s domain"},
		"ai.smithery/smithery-ai-fetch": {"Listed by smithery.ai"},
	} {
		page, _ := os.ReadFile(filepath.Join(d.out, "servers", name, "index.html"))
		for _, text := range texts {
			if !strings.Contains(string(page), text) {
				d.Errorf("the page of %s does not say %q", name, text)
			}
		}
	}
	proofs := map[string]int{}
	for name, record := range records {
		by := record.Latest().Publisher
		if proofs[map[bool]string{true: "gateway", false: string(by.Proof)}[by.Gateway]]++; strings.HasPrefix(name, "ai.smithery/") && !by.Gateway {
			d.Errorf("%s is published by %+v", name, by)
		}
	}
	d.Log("publishers:", proofs)

	var checked evidence.Record
	printed, _ := d.run("check", "--json", "ai.smithery/smithery-ai-fetch")
	if err := json.NewDecoder(strings.NewReader(printed)).Decode(&checked); err != nil || !checked.Latest().Publisher.Gateway {
		d.Errorf("check does not know the gateway: %v", err)
	}
}

// configuredServers audits the real configs, and returns each public server that they name once.
func configuredServers(t *testing.T, site string) map[string]audit.Server {
	paths, _ := filepath.Glob(filepath.Join(sharedtest.Path(t, "corpus/configs"), "*"))
	report, err := audit.Run(t.Context(), audit.Options{Evidence: site, Now: corpusTime}, paths)
	if err != nil {
		t.Fatal(err)
	}
	servers := map[string]audit.Server{}
	for _, s := range report.Servers {
		if key := s.Kind + ":" + s.Identifier; s.Kind != "local" && !strings.Contains(key, "localhost") && !strings.Contains(key, "127.0.0.1") {
			// Of its entries, one that has an answer stands for it.
			if old, seen := servers[key]; !seen || old.Verdict == evidence.VerdictUnknown && cmp.Or(s.Listing, s.Publisher.Name) != "" {
				servers[key] = s
			}
		}
	}
	return servers
}

// The simulation has every npm and PyPI package that a config names, each calling itself an MCP server.
func TestAnswersForRealConfigs(t *testing.T) {
	c := loadCorpus(t)
	empty := filepath.Join(t.TempDir(), "index.json")
	if err := os.WriteFile(empty, []byte(`{"format": 1, "servers": []}`), 0o600); err != nil {
		t.Fatal(err)
	}
	wanted := []string{"npm:@modelcontextprotocol/server-filesystem", "npm:@playwright/mcp", "pypi:mcp-server-fetch"}
	named := configuredServers(t, empty)
	for _, key := range wanted {
		kind, name, _ := strings.Cut(key, ":")
		named[key] = audit.Server{Kind: kind, Identifier: name}
	}
	for _, s := range named {
		if key := ecosystem.Key(s.Kind, s.Identifier); ecosystem.Valid(s.Kind, s.Identifier) && c.first(key) {
			release := &sim.Release{Version: "1.0.0", Published: corpusTime.AddDate(0, -2, 0), Description: "An MCP server.", Tools: c.anyTools[0].Tools}
			c.Packages = append(c.Packages, &sim.Package{Registry: s.Kind, Name: s.Identifier, Releases: []*sim.Release{release}})
		}
	}
	d := newDirectory(t, &c.World)
	d.config.Listings.Popular = true
	d.must("run", "--out", d.out)
	servers, verdicts, publishers, either := configuredServers(t, d.out), 0, 0, 0
	for _, s := range servers {
		judged, proved := s.Verdict != evidence.VerdictUnknown, s.Publisher.Name != "" && !s.Publisher.Gateway
		for count, holds := range map[*int]bool{&verdicts: judged, &publishers: proved, &either: judged || proved} {
			if holds {
				*count++
			}
		}
	}
	t.Logf("figure: of %d public servers in real configs, %d have a verdict, %d a proved publisher, and %d either", len(servers), verdicts, publishers, either)
	for _, key := range wanted {
		if record, err := d.store.Read(evidence.Slug(key)); err != nil || record.Latest() == nil {
			t.Errorf("%s has no verdict: %v", key, err)
		}
	}
}
