package site

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"os"
	"runtime/debug"
	"runtime/metrics"
	"testing"
	"time"

	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/config"
	"github.com/mcpassay/mcpassay/internal/sharedtest"
	"github.com/mcpassay/mcpassay/site/internal/fixture"
	"github.com/mcpassay/mcpassay/site/internal/view"
)

// BenchmarkBuild builds servers with ten results each in both languages. "full" gives every one a full page and
// "brief" only one; the others have the shipped configuration's limit and host.
func BenchmarkBuild(b *testing.B) {
	shipped, err := config.Load("../mcpassay.toml")
	must(b, err)
	for _, size := range []struct {
		name           string
		servers, limit int
	}{{"full", 5000, 0}, {"brief", 5000, 1}, {"50000", 50000, shipped.Site.MaxServers}, {"100000", 100000, shipped.Site.MaxServers}} {
		b.Run(size.name, func(b *testing.B) {
			o := options(b)
			o.Config.Site.MaxServers, o.Config.Site.Host = size.limit, shipped.Site.Host
			o.Warn = func(err error) { b.Log(err) } // it tells of full pages that gave way
			for n := range size.servers {
				save(b, o.Store, fixture.Numbered(n))
			}
			var summary Summary
			peak := watchMemory()
			for b.Loop() {
				summary, err = Build(b.Context(), o)
				must(b, err)
				b.StopTimer()
				must(b, os.RemoveAll(o.Out))
				b.StartTimer()
			}
			if summary.Pages < 2*size.servers {
				b.Errorf("only %d pages", summary.Pages)
			}
			b.ReportMetric(float64(peak())/1e6, "peak-MB")
			b.ReportMetric(float64(summary.Bytes)/1e6, "site-MB")
			b.ReportMetric(float64(summary.Bytes)/float64(size.servers), "bytes/server")
			b.ReportMetric(float64(summary.Files)/float64(size.servers), "files/server")
		})
	}
}

// watchMemory samples the memory that Go holds from the system, until the function that it returns is asked for the peak.
func watchMemory() func() uint64 {
	debug.FreeOSMemory()
	result := make(chan uint64)
	go func() {
		samples := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
		for peak := uint64(0); ; {
			metrics.Read(samples)
			peak = max(peak, samples[0].Value.Uint64()-samples[1].Value.Uint64())
			select {
			case result <- peak:
				return
			case <-time.After(20 * time.Millisecond):
			}
		}
	}()
	return func() uint64 { return <-result }
}

type registryRow struct {
	Server struct {
		Name, Title, Description string
		Repository               struct{ URL string }
		Packages                 []struct{ RegistryType, Identifier string }
		Remotes                  []evidence.Remote
	}
}

// realSearchIndex indexes the reference data's real listings, repeated under numbered names up to n servers.
// A copy lies far outside gzip's window from the last, so the repetition does not flatter the size.
func realSearchIndex(b *testing.B, n int) []byte {
	b.Helper()
	var listings []*evidence.Record
	for _, row := range sharedtest.Lines[registryRow](b, "corpus/listings.jsonl") {
		s := row.Server
		if len(listings) > 0 && listings[len(listings)-1].Name == s.Name {
			continue
		}
		r := &evidence.Record{Name: s.Name, Listing: evidence.Listing{Title: s.Title, Description: s.Description, Repository: s.Repository.URL, Remotes: s.Remotes}}
		for _, p := range s.Packages {
			r.Listing.Packages = append(r.Listing.Packages, evidence.Package{Registry: p.RegistryType, Name: p.Identifier})
		}
		listings = append(listings, r)
	}
	servers := make([]*view.Summary, n)
	for i := range servers {
		r := *listings[i%len(listings)]
		r.Name = fmt.Sprintf("%s%d", r.Name, i/len(listings))
		r.Slug = evidence.Slug(r.Name)
		spread := i * 7919 % 10007 // so that verdicts, scores and stars do not repeat in step
		r.Results = []evidence.Result{{
			CheckedAt: fixture.Now, Score: 50 + spread%51, Checked: 60, RepositoryLink: evidence.LinkConfirmed,
			Verdict:    []evidence.Verdict{evidence.VerdictVerified, evidence.VerdictNotVerified, evidence.VerdictInsufficientData}[spread/51%3],
			Repository: &evidence.Repository{URL: r.Listing.Repository, Stars: 10000 / (1 + spread)},
		}}
		servers[i] = view.Summarize(&r, fixture.Now)
	}
	index, err := view.SearchIndex(servers)
	must(b, err)
	return index
}

func BenchmarkSearchIndex(b *testing.B) {
	b.Run("50000", func(b *testing.B) {
		var index []byte
		for b.Loop() {
			index = realSearchIndex(b, 50000)
		}
		var zipped bytes.Buffer
		w := gzip.NewWriter(&zipped)
		_, err := w.Write(index)
		must(b, err)
		must(b, w.Close())
		b.ReportMetric(float64(len(index))/1e6, "MB")
		b.ReportMetric(float64(zipped.Len())/1e6, "gzip-MB")
	})
}
