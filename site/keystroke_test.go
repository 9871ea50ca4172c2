//go:build e2e

package site

import (
	"path/filepath"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
)

// BenchmarkKeystroke times each keystroke of several searches in Chromium, from the input event to the finished layout.
// The scripts and the index are loaded first; the subjects' shards are fetched as they are needed, and are empty.
func BenchmarkKeystroke(b *testing.B) {
	b.Run("50000", func(b *testing.B) {
		dir := publish(b, options(b))
		writeFile(b, filepath.Join(dir, "search.json"), string(realSearchIndex(b, 50000)))
		page := newTab(b, withServe(b, dir))
		start := time.Now()
		page.open("?q=mcp+server")
		page.do(chromedp.WaitVisible(chromedp.CSS("#results li")))
		load := time.Since(start)
		time.Sleep(3 * time.Second) // Chromium is still busy starting
		var times []float64
		for b.Loop() {
			for _, query := range []string{"postgres database", "e", "npx -y @example/notes-mcp", "https://github.com/example/notes", "search the web for news", "MCP server"} {
				for i := -1; i < len(query); i++ {
					end := (i+len(query))%len(query) + 1 // pasted whole first, then typed
					ms, err := strconv.ParseFloat(page.eval(`(async start => { await `+searching+`("`+query[:end]+`");
						document.body.offsetHeight; return performance.now() - start })(performance.now())`), 64)
					must(b, err)
					times = append(times, ms)
				}
			}
		}
		slices.Sort(times)
		b.ReportMetric(times[len(times)/2], "median-ms")
		b.ReportMetric(times[len(times)*95/100], "p95-ms")
		b.ReportMetric(times[len(times)-1], "max-ms")
		b.ReportMetric(float64(load.Milliseconds()), "load-ms")
	})
}
