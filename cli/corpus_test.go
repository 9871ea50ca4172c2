package cli

import (
	"encoding/json"
	"hash/crc64"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/ecosystem"
	"github.com/mcpassay/mcpassay/internal/repourl"
	"github.com/mcpassay/mcpassay/internal/sharedtest"
	"github.com/mcpassay/mcpassay/internal/sim"
	"github.com/mcpassay/mcpassay/internal/sim/mcpsim"
)

var corpusTime = time.Date(2026, 12, 25, 4, 0, 0, 0, time.UTC)

type corpusRow struct {
	Server struct {
		Name       string
		Repository struct{ URL string }
		Packages   []struct{ RegistryType, Identifier, Version string }
		Remotes    []evidence.Remote
	}
}

type corpusRepo struct {
	Repo, FullName, License string
	Missing, Archived       bool
	Stars                   int
	PushedAt                time.Time
}

type corpusReadme struct{ Repository, Readme string }

type corpusTools struct {
	Package struct{ Registry, Name string }
	Tools   []evidence.Tool
}

// corpus is real data, by the key that a listing would reach it under.
type corpus struct {
	sim.World
	rows    map[string]corpusRow
	repos   map[string]corpusRepo
	readmes map[string]string
	tools   map[string][]evidence.Tool
	// Where the data has nothing on a listing, a seeded choice of another's stands in.
	anyReadme []corpusReadme
	anyTools  []corpusTools
	added     map[string]bool
}

func loadCorpus(t *testing.T) *corpus {
	c := &corpus{
		rows: map[string]corpusRow{}, repos: map[string]corpusRepo{}, readmes: map[string]string{}, tools: map[string][]evidence.Tool{}, added: map[string]bool{},
		anyReadme: sharedtest.Lines[corpusReadme](t, "corpus/readmes.jsonl"), anyTools: sharedtest.Lines[corpusTools](t, "corpus/tools.jsonl"),
		World: sim.World{Endpoints: map[string]*mcpsim.Endpoint{}},
	}
	for _, repo := range sharedtest.Lines[corpusRepo](t, "corpus/repos.jsonl") {
		c.repos[strings.ToLower(repo.Repo)] = repo
	}
	for _, readme := range c.anyReadme {
		address, _ := repourl.Parse(readme.Repository)
		c.readmes[address.Key()] = readme.Readme
	}
	for _, list := range c.anyTools {
		c.tools[ecosystem.Key(list.Package.Registry, list.Package.Name)] = list.Tools
	}
	newest := map[string]json.RawMessage{}
	for _, raw := range sharedtest.Lines[json.RawMessage](t, "corpus/listings.jsonl") {
		var row corpusRow
		if err := json.Unmarshal(raw, &row); err != nil {
			t.Fatal(err)
		}
		c.rows[row.Server.Name], newest[row.Server.Name] = row, raw
	}
	for _, name := range slices.Sorted(maps.Keys(newest)) {
		c.Rows = append(c.Rows, newest[name])
		c.add(c.rows[name], rand.New(rand.NewPCG(1, crc64.Checksum([]byte(name), crc64.MakeTable(crc64.ISO)))))
	}
	return c
}

// first reports whether a key is new.
func (c *corpus) first(key string) bool {
	defer func() { c.added[key] = true }()
	return !c.added[key]
}

func (c *corpus) add(row corpusRow, random *rand.Rand) {
	standIn := c.anyTools[random.IntN(len(c.anyTools))].Tools
	if address, _ := repourl.Parse(row.Server.Repository.URL); address.OnGitHub() && c.first(address.Key()) {
		c.addRepo(address, random)
	}
	for _, p := range row.Server.Packages {
		key := ecosystem.Key(p.RegistryType, p.Identifier)
		if !ecosystem.Valid(p.RegistryType, p.Identifier) || !c.first(key) {
			continue
		}
		release := &sim.Release{Version: p.Version, Published: corpusTime.AddDate(0, -2, 0), Repository: row.Server.Repository.URL, Tools: standIn}
		if p.Version == "" || p.Version == "latest" {
			release.Version = "1.0.0"
		}
		if tools := c.tools[key]; tools != nil {
			release.Tools = tools
		}
		c.Packages = append(c.Packages, &sim.Package{Registry: p.RegistryType, Name: p.Identifier, Owners: []string{row.Server.Name}, Releases: []*sim.Release{release}})
	}
	modes := []mcpsim.Mode{mcpsim.SignIn, mcpsim.SignIn, mcpsim.SignIn, mcpsim.WebPage, mcpsim.Broken, mcpsim.LegacySSE, 11: mcpsim.Streamable}
	for _, remote := range row.Server.Remotes {
		c.Endpoints[remote.URL] = &mcpsim.Endpoint{Tools: standIn, Mode: modes[random.IntN(len(modes))]}
	}
}

func (c *corpus) addRepo(address repourl.Repo, random *rand.Rand) {
	repo := &sim.Repo{Path: address.Path, License: "MIT", Committed: corpusTime.AddDate(0, 0, -random.IntN(450))}
	if known, ok := c.repos[strings.ToLower(address.Path)]; ok {
		repo.Private, repo.Archived, repo.Stars, repo.Committed = known.Missing, known.Archived, known.Stars, known.PushedAt
		repo.License = strings.Replace(known.License, "Other", "NOASSERTION", 1)
		if !known.Missing && !strings.EqualFold(known.FullName, repo.Path) {
			repo.Former, repo.Path = []string{repo.Path}, known.FullName
		}
	}
	readme, ok := c.readmes[address.Key()]
	if !ok {
		readme = c.anyReadme[random.IntN(len(c.anyReadme))].Readme
	}
	if repo.Files = map[string]string{"README.md": readme}; random.IntN(20) == 0 {
		repo.Scorecard = 2 + float64(random.IntN(70))/10
	}
	c.Repos = append(c.Repos, repo)
}

// The dialer takes every address in the listings to the simulation, so none of them is contacted.
func TestRunOnRealListings(t *testing.T) {
	c := loadCorpus(t)
	d := newDirectory(t, &c.World)
	t.Log(d.must("run", "--out", d.out))
	if len(c.rows) != 1297 {
		t.Fatalf("%d names", len(c.rows))
	}
	records := d.wantRecordsAndPages(slices.Collect(maps.Keys(c.rows)))
	d.wantPublishers(records)
	failures := map[string]int{}
	for name, row := range c.rows {
		for _, check := range records[name].Latest().Checks {
			if check.Status != evidence.Fail {
				continue
			}
			code := check.Evidence[0].Code
			failures[code]++
			if check.ID == "handshake" && len(row.Server.Remotes) == 0 || code == "repository_missing" && row.Server.Repository.URL == "" {
				t.Errorf("%s is failed with %s", name, code)
			}
		}
	}
	t.Log(failures)
}
