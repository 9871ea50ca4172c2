//go:build e2e

package e2e

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/mcpassay/mcpassay/internal/sharedtest"
)

// BenchmarkScanCommand times whole processes, this checkout's in turn with the first release's, and keeps the least of five.
func BenchmarkScanCommand(b *testing.B) {
	dir := b.TempDir()
	write := func(name string, data []byte) string {
		if err := os.WriteFile(filepath.Join(dir, name), data, 0o600); err != nil {
			b.Fatal(err)
		}
		return name
	}
	var lists []string
	for i, server := range sharedtest.Lines[struct{ Tools json.RawMessage }](b, "corpus/tools.jsonl") {
		lists = append(lists, write(strconv.Itoa(i)+".json", []byte(`{"tools":`+string(server.Tools)+`}`)))
	}
	type readme struct{ Readme string }
	readmes := sharedtest.Lines[readme](b, "corpus/readmes.jsonl")
	slices.SortFunc(readmes, func(x, y readme) int { return len(x.Readme) - len(y.Readme) })

	binaries := []string{releasedBinary(b), current(b)}
	for name, files := range map[string][]string{
		"lists":          lists,
		"median-readme":  {write("median.md", []byte(readmes[len(readmes)/2].Readme))},
		"longest-readme": {write("longest.md", []byte(readmes[len(readmes)-1].Readme))},
	} {
		var times [2][]time.Duration
		for run := range 10 {
			cmd := exec.Command(binaries[run%2], append([]string{"scan", "--json"}, files...)...)
			cmd.Dir = dir
			// Some real tools fail the other check, which gives the exit code 1.
			if err := cmd.Run(); err != nil && cmd.ProcessState.ExitCode() != 1 {
				b.Fatal(err)
			}
			times[run%2] = append(times[run%2], cmd.ProcessState.UserTime()+cmd.ProcessState.SystemTime())
		}
		b.ReportMetric(slices.Min(times[0]).Seconds(), name+"-released-CPU-s")
		b.ReportMetric(slices.Min(times[1]).Seconds(), name+"-CPU-s")
	}
}
