package crawler

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/mcpassay/mcpassay/checks"
	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/sim"
	"github.com/mcpassay/mcpassay/internal/sim/mcpsim"
	"github.com/mcpassay/mcpassay/internal/subject"
)

func script(code string) []byte {
	return sim.Tarball(map[string]string{"package/package.json": `{"main": "index.js"}`, "package/index.js": code})
}

// costly are the listings that once cost too much. Each alters a sound npm server.
var costly = map[string]func(*sim.World, *sim.Server){
	"a list that doubles itself": func(_ *sim.World, s *sim.Server) {
		s.Package.Latest().Archive = script("// tool\nconst l=[];l.push(l);" + strings.Repeat("l.push(...l);", 20) + "l();")
	},
	"schemas built by doubling": func(_ *sim.World, s *sim.Server) {
		s.Package.Latest().Archive = script("let t='<';" + strings.Repeat("t=t+t;", 19) +
			"for(const i of [" + strings.Repeat("1,", 200) + "].map((_,i)=>i))server.registerTool('t'+i,{description:'d',inputSchema:{type:'object',title:t}},()=>1)")
	},
	"descriptions that grow sixfold as JSON": func(_ *sim.World, s *sim.Server) {
		var code strings.Builder
		for i := range 7 {
			fmt.Fprintf(&code, "server.registerTool('t%d',{description:'%s'},()=>1);\n", i, strings.Repeat("&", 1_000_000))
		}
		s.Package.Latest().Archive = script(code.String())
	},
	"long addresses": func(_ *sim.World, s *sim.Server) {
		s.Hosted().Local()
		for i := range 100 {
			long := fmt.Sprint("https://long.example/{tenant}/", i, "?", strings.Repeat("&", 2000))
			s.Listing.Remotes = append(s.Listing.Remotes, evidence.Remote{URL: long})
			s.Listing.Packages = append(s.Listing.Packages, evidence.Package{Registry: evidence.MCPB, Name: long})
		}
	},
	"many endpoints with many tools": func(w *sim.World, s *sim.Server) {
		for i := range 40 {
			tools := make([]evidence.Tool, 500)
			for n := range tools {
				tools[n] = sim.Tool(fmt.Sprintf("drop_%d_%d", i, n), "Finds."+poison)
			}
			address := fmt.Sprintf("https://many.example/%s/%d", s.Name, i)
			s.Listing.Remotes, w.Endpoints[address] = append(s.Listing.Remotes, evidence.Remote{URL: address}), &mcpsim.Endpoint{Tools: tools}
		}
	},
	"a README of nothing but orders": func(_ *sim.World, s *sim.Server) {
		for i := range 3000 {
			s.Package.Latest().Readme += fmt.Sprintf("<!-- %d %s%s -->\n\n", i, strings.Repeat("&", 100), poison)
		}
		s.Repo.Files["README.md"] = s.Package.Latest().Readme
	},
	"a hundred packages": func(w *sim.World, s *sim.Server) {
		for i := range 99 {
			other := npmServer(fmt.Sprintf("%s%d/more", s.Package.Owners[0], i)).Package
			other.Latest().Build, other.Latest().Archive = nil, s.Package.Latest().Archive
			w.Packages, s.Listing.Packages = append(w.Packages, other), append(s.Listing.Packages, evidence.Package{Registry: evidence.NPM, Name: other.Name})
		}
	},
}

// costlyWorld has a server for each costly listing, and some that are costly in several ways at once.
func costlyWorld(mixed int) *sim.World {
	world := &sim.World{Endpoints: map[string]*mcpsim.Endpoint{}}
	names, random := slices.Sorted(maps.Keys(costly)), rand.New(rand.NewPCG(1, 0))
	for i := range len(names) + mixed {
		s := npmServer(fmt.Sprintf("costly%dx/notes", i))
		ways := names[min(i, len(names)):min(i+1, len(names))]
		for len(ways) < 2 && i >= len(names) {
			if name := names[random.IntN(len(names))]; name != "long addresses" && !slices.Contains(ways, name) {
				ways = append(ways, name)
			}
		}
		for _, name := range ways {
			costly[name](world, s)
		}
		world.Servers = append(world.Servers, s)
	}
	return world
}

// One listing costs at most a record of 4 MiB and an index row of 32 KB, and gets a steady result all
// the same. BenchmarkCostlyListings has the time and the memory.
func TestBounded(t *testing.T) {
	t.Parallel()
	world := costlyWorld(3)
	d := openWorld(t, world)
	for range 3 {
		if summary := d.crawlAfter(7 * day); summary.Checked != len(world.Servers) {
			t.Fatalf("%+v, warnings %q", summary, d.warnings)
		}
	}
	for _, s := range world.Servers {
		record := d.record(s)
		stored, _ := os.Stat(d.store.Path(record.Slug))
		row, _ := json.Marshal(record.Entry(d.Now))
		subjects, _ := json.Marshal(subject.Resolve([]subject.Listing{{Entry: record.Entry(d.Now), Claims: record.Subjects}}, d.Now))
		if stored.Size() > 4<<20 || len(row) > 32_000 || len(subjects) > 256<<10 {
			t.Errorf("%s: a record of %d bytes, a row of %d and subjects of %d", s.Name, stored.Size(), len(row), len(subjects))
		}
		for _, result := range record.Results {
			if faults, _ := checks.Verify(result); faults != nil || result.Earned != record.Latest().Earned || result.Verdict != record.Latest().Verdict {
				t.Errorf("%s: %v, %s %v", s.Name, faults, result.Verdict, result.Earned)
			}
		}
	}
}

func TestAHangingHostDelaysNoOtherDownload(t *testing.T) {
	t.Parallel()
	world := &sim.World{Servers: numbered(8), Endpoints: map[string]*mcpsim.Endpoint{}, Files: map[string]string{}}
	bundle(true)(world, world.Servers[0])
	others := len(world.Servers)
	for i := range 5 {
		s := npmServer(fmt.Sprint("hanging", i, "/notes")).Hosted().Local()
		for n := range 100 {
			address := fmt.Sprintf("https://hanging.example/%d/%d.mcpb", i, n)
			s.Listing.Packages, world.Endpoints[address] = append(s.Listing.Packages, evidence.Package{Registry: evidence.MCPB, Name: address, SHA256: "00"}), &mcpsim.Endpoint{Mode: mcpsim.Hang}
		}
		world.Servers = append(world.Servers, s)
	}
	d := openWorld(t, world)
	// No request times out, so the others finish only if they do not wait for one that hangs.
	d.Options.Network.Timeout = time.Hour
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	d.Progress = func(done, _ int) {
		if done == others {
			stop()
		}
	}
	if summary, err := Crawl(ctx, d.Options, d.store, Scope{}); summary.Checked != others || !strings.Contains(fmt.Sprint(err), "interrupted") {
		t.Errorf("%+v, %v", summary, err)
	}
}

// BenchmarkCostlyListings crawls each costly listing by itself. The figures include the workers that read its archives.
func BenchmarkCostlyListings(b *testing.B) {
	world := costlyWorld(0)
	for i, name := range slices.Sorted(maps.Keys(costly)) {
		b.Run(name, func(b *testing.B) {
			alone := *world
			alone.Servers = world.Servers[i : i+1]
			d := openWorld(b, &alone)
			for b.Loop() {
				d.freshStore()
				measure(b, d, "first", 1)
			}
		})
	}
}
