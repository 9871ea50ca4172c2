//go:build e2e && linux

package e2e

import (
	"bufio"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/mcpassay/mcpassay/evidence"
)

// writeLarge writes a file piece by piece: a child's peak of memory is counted from its parent's.
func writeLarge(b *testing.B, path, head, tail string, piece func(i int) string) {
	b.Helper()
	file, err := os.Create(path)
	if err != nil {
		b.Fatal(err)
	}
	w := bufio.NewWriter(file)
	for i, before := 0, head; i < 100_000; i, before = i+1, "," {
		fmt.Fprint(w, before, piece(i))
	}
	if fmt.Fprint(w, tail); w.Flush() != nil || file.Close() != nil {
		b.Fatal("cannot write", path)
	}
}

// Every server has a package with two checked versions, a repository, an endpoint and 15 tools, which is more than most have.
func BenchmarkAuditCommand(b *testing.B) {
	binary, err := build(checkout, "bench")
	if err != nil {
		b.Fatal(err)
	}
	dir, now := b.TempDir(), time.Now().UTC().Truncate(time.Second)
	writeLarge(b, filepath.Join(dir, "subjects.json"), fmt.Sprintf(`{"format":1,"generated_at":%q,"subjects":[`, now.Format(time.RFC3339)), "]}\n", func(i int) string {
		domain := fmt.Sprintf("vendor%06d.example", i)
		answer := evidence.Answer{Verdict: evidence.VerdictVerified, Score: new(92), CheckedAt: now, RepositoryLink: evidence.LinkConfirmed, Tools: &evidence.ToolSet{Count: 15, Digest: fmt.Sprintf("%032x", i)}}
		var texts []string
		for kind, key := range map[string]string{"npm": fmt.Sprintf("npm:notes-%06d", i), "git": "git:" + domain + "/notes", "remote": "https://" + domain + "/mcp"} {
			s := evidence.Subject{Key: key, Kind: kind, Name: key, Listing: domain + "/notes", Proof: evidence.ProofName, NamedBy: []string{domain}, Answers: []evidence.Answer{answer},
				Publisher: &evidence.Publisher{Name: domain, Proof: evidence.PublisherDomain, Date: now}}
			if kind == "npm" {
				s.Answers = append(s.Answers, answer)
				s.Latest, s.Answers[0].Version, s.Answers[1].Version = "1.1.0", "1.1.0", "1.0.0"
			}
			text, _ := json.Marshal(s)
			texts = append(texts, string(text))
		}
		return strings.Join(texts, ",")
	})
	writeLarge(b, filepath.Join(dir, "tools.json"), `{"format":1,"tools":{`, "\n}}\n", func(i int) string {
		var tools []string
		for n := range 15 {
			tools = append(tools, fmt.Sprintf(`"search_notes_%02d":"%08x"`, n, i))
		}
		return fmt.Sprintf("\n\"%032x\":{%s}", i, strings.Join(tools, ","))
	})
	for _, name := range []string{"subjects.json", "tools.json"} {
		if err := os.Chtimes(filepath.Join(dir, name), now, now.Add(-time.Hour)); err != nil {
			b.Fatal(err)
		}
	}
	site := httptest.NewServer(http.StripPrefix("/api/v1", http.FileServer(http.Dir(dir))))
	defer site.Close()
	cache := b.TempDir()
	ask := func(label string) {
		cmd := exec.Command(binary, "audit", "--evidence", site.URL, "--", "npx", "-y", "notes-099999")
		cmd.Env = []string{"MCPASSAY_CACHE=" + cache}
		if out, err := cmd.CombinedOutput(); err != nil || !strings.Contains(string(out), "Verified") || !strings.Contains(string(out), "search_notes_00") {
			b.Fatalf("%s%v", out, err)
		}
		b.ReportMetric((cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Seconds(), label+"-CPU-s")
		b.ReportMetric(float64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)/1024, label+"-peak-MB")
	}
	for b.Loop() {
		ask("first")
		ask("cached")
	}
	if info, err := os.Stat(filepath.Join(dir, "subjects.json")); err == nil {
		b.ReportMetric(float64(info.Size())/1e6, "subjects-MB")
	}
}
