package crawler

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/facts"
	"github.com/mcpassay/mcpassay/internal/sim"
	"github.com/mcpassay/mcpassay/internal/sim/mcpsim"
	"github.com/mcpassay/mcpassay/internal/web"
)

const (
	latency       = 50 * time.Millisecond
	crowdedDomain = "crowded.example"
)

// catalogue has the official registry's mix of autumn 2026; docs/performance.md gives the shares.
func catalogue(count int) *sim.World {
	random := rand.New(rand.NewPCG(1, uint64(count)))
	percent := func(p float64) bool { return random.Float64()*100 < p }
	tools := make([]evidence.Tool, 12)
	for i := range tools {
		tools[i] = sim.Tool(fmt.Sprint("find_records_", i), strings.Repeat("Returns the records that match the given filter, with their owners. ", 4))
		tools[i].InputSchema = json.RawMessage(`{"type":"object","properties":{"filter":{"type":"string","description":"What the records must match."},` +
			`"limit":{"type":"integer","description":"How many records to return at most."}},"required":["filter"]}`)
	}
	readme := strings.Repeat("## Usage\n\nInstall the package, add it to your client's configuration, and set the API key in the environment.\n\n", 70)
	var dependencies [][]string
	for i := range 45 {
		dependencies = append(dependencies, []string{fmt.Sprintf("direct-%d@1.0.0", i), fmt.Sprintf("indirect-%d@2.0.0", i)})
	}

	// One package in ten has an archive like a real one: every other one of the median's size and work, the rest of the mean's.
	realistic := map[string][][]byte{}
	for _, registry := range []string{evidence.NPM, evidence.PyPI} {
		for seed, heft := range []sim.Heft{sim.MedianHeft, sim.MeanHeft} {
			realistic[registry] = append(realistic[registry], sim.Realistic(registry, tools, readme, heft, uint64(seed)))
		}
	}

	world := &sim.World{}
	for i := range 10 {
		advise(world, sim.Advisory{ID: fmt.Sprint("GHSA-", i), Label: "MODERATE"}, fmt.Sprint("indirect-", i), "2.0.0")
	}
	for i := range count {
		kind, registry := random.IntN(100), evidence.NPM
		if kind >= 28 {
			registry = evidence.PyPI
		}
		s := sim.Sound(fmt.Sprintf("example.owner%d/server", i), registry, start)
		world.Servers = append(world.Servers, s)
		// No two servers share a README, since the crawl scans each text once.
		release, readme := s.Package.Latest(), readme+s.Name
		release.Tools, release.Readme, release.Dependencies, s.Endpoint.Tools = tools, readme, dependencies, tools
		s.Repo.Files["README.md"] = readme
		if !percent(20) {
			release.Build = nil
		}
		if !percent(5) {
			s.Repo.Scorecard = 0
		}
		if percent(5) {
			s.Repo.Files = map[string]string{"readme.md": readme}
		}
		switch {
		case kind < 40:
			if s.Local(); percent(10) {
				release.Archive = realistic[registry][random.IntN(2)]
			}
		case kind < 44:
			if s.Local().Containerized(fmt.Sprint("images.example/server", i)); release.Build == nil {
				s.Image.Build = nil
			}
		default:
			hostAtRandom(s.Hosted(), percent)
		}
	}
	return world
}

func hostAtRandom(s *sim.Server, percent func(float64) bool) {
	if percent(41) {
		s.Listing.Repository = ""
	}
	if percent(11.5) {
		s.Listing.Remotes[0].URL = "https://mcp." + crowdedDomain + "/" + s.Name
	}
	switch {
	case percent(58.5):
	case percent(61):
		s.Endpoint.Mode = mcpsim.SignIn
	case percent(57):
		s.Endpoint.Mode = mcpsim.WebPage
	case percent(50):
		s.Endpoint.Mode = mcpsim.Broken
	default:
		s.Endpoint.Mode = mcpsim.Hang
	}
}

func mebibytes(status, field string) float64 {
	_, value, _ := strings.Cut(status, field)
	kilobytes, _ := strconv.ParseFloat(append(strings.Fields(value), "0")[0], 64)
	return kilobytes / 1024
}

// treeMemory adds up a process and its workers, on Linux. They share the program's own pages, which count once.
func treeMemory(pid, field string) float64 {
	status, _ := os.ReadFile("/proc/" + pid + "/status")
	total := mebibytes(string(status), field)
	lists, _ := filepath.Glob("/proc/" + pid + "/task/*/children")
	for _, list := range lists {
		children, _ := os.ReadFile(list)
		for child := range strings.FieldsSeq(string(children)) {
			total += treeMemory(child, "RssAnon:")
		}
	}
	return total
}

// measure runs one crawl in its own process, beside the simulation, and reports what it took.
func measure(b *testing.B, d *directory, name string, servers int) (time.Duration, []sim.Request) {
	d.TakeRequests()
	cmd, began := d.child(), time.Now()
	var output bytes.Buffer
	cmd.Stdout = &output
	if err := cmd.Start(); err != nil {
		b.Fatal(err)
	}
	ctx, done := context.WithCancel(b.Context())
	together := make(chan float64)
	go func() {
		peak := 0.0
		for web.Sleep(ctx, 500*time.Millisecond) == nil {
			peak = max(peak, treeMemory(strconv.Itoa(cmd.Process.Pid), "VmRSS:"))
		}
		together <- peak
	}()
	err := cmd.Wait()
	if done(); err != nil {
		b.Fatal(err)
	}
	b.ReportMetric(max(<-together, mebibytes(output.String(), "VmHWM:")), name+"-peak-MiB")
	elapsed, requests := time.Since(began), d.TakeRequests()
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(elapsed.Seconds(), name+"-s")
	b.ReportMetric((cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Seconds(), name+"-cpu-s")
	b.ReportMetric(float64(countByService(requests)[facts.GitHub])/float64(servers), name+"-github/server")
	b.Logf("%s: requests %v", name, countByService(requests))
	return elapsed, requests
}

func BenchmarkCrawl(b *testing.B) {
	for _, count := range []int{5000, 100_000} {
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			defer debug.SetGCPercent(debug.SetGCPercent(300)) // the simulation's, which shares the cores
			d := openWorld(b, catalogue(count))
			d.SetLatency(latency)
			for b.Loop() {
				d.freshStore()
				measure(b, d, "first", count)
				d.Now = d.Now.Add(day)
				measure(b, d, "idle", count)
			}
			reportResultSizes(b, d)
		})
	}
}

func reportResultSizes(b *testing.B, d *directory) {
	slugs, _ := d.store.Slugs()
	var sizes []int
	for _, slug := range slugs {
		record, err := d.store.Read(slug)
		if err != nil || record.Latest() == nil {
			b.Fatalf("%s has no result: %v", slug, err)
		}
		data, _ := json.Marshal(record.Latest())
		sizes = append(sizes, len(data))
	}
	slices.Sort(sizes)
	b.ReportMetric(float64(sizes[len(sizes)/2]), "median-result-B")
	b.ReportMetric(float64(sizes[len(sizes)*95/100]), "p95-result-B")
}

// BenchmarkPacedCrawl holds a crawl at the default pace against what its busiest host's limit alone demands.
func BenchmarkPacedCrawl(b *testing.B) {
	const count = 2500
	d := openWorld(b, catalogue(count))
	d.SetLatency(latency)
	d.Options.Config.Upstream.RequestsPerSecond = 0
	for b.Loop() {
		d.freshStore()
		elapsed, requests := measure(b, d, "first", count)
		demand := map[string]float64{}
		busiest := 0.0
		for _, r := range requests {
			host, interval := string(r.Service), 1.0/10
			if r.Service == facts.Endpoints {
				host, interval = web.Domain(r.Host), 1.0/2
			}
			demand[host] += interval
			busiest = max(busiest, demand[host])
		}
		b.ReportMetric(busiest, "busiest-host-s")
		b.ReportMetric(elapsed.Seconds()/busiest, "times-busiest")
	}
}
