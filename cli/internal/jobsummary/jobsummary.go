// Package jobsummary words the crawls of one run as Markdown, for a GitHub Actions job summary.
package jobsummary

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/facts"
	"github.com/mcpassay/mcpassay/internal/files/textfile"
	"github.com/mcpassay/mcpassay/internal/output/safetext"
	"github.com/mcpassay/mcpassay/internal/runlog"
)

const (
	maxSummaryBytes = 64 << 20
	// GitHub drops a summary of over 1 MiB, so lists and names are cut short.
	maxRows = 200
	maxName = 200
)

// Report gathers the shards of a run. The zero value is empty.
type Report struct {
	listed, checked, deferred int
	verdicts                  map[evidence.Verdict]int
	requests                  map[facts.Service]int
	changes                   []runlog.Change
	pending                   []runlog.Pending
	notes                     []string
}

// Note adds a remark about a shard.
func (r *Report) Note(shard, format string, args ...any) {
	r.notes = append(r.notes, fmt.Sprintf("Shard %s: %s.", code(shard), fmt.Sprintf(format, args...)))
}

// Add adds the file that a shard's "crawl --summary" wrote.
func (r *Report) Add(shard, file string) {
	var s runlog.Summary
	data, err := textfile.Read(file, maxSummaryBytes)
	if cmp.Or(err, json.Unmarshal(data, &s)) != nil {
		r.Note(shard, "its crawl left no summary, so the counts leave it out")
		return
	}
	r.listed, r.checked, r.deferred = r.listed+s.Listed, r.checked+s.Checked, r.deferred+s.Deferred
	r.verdicts, r.requests = sum(r.verdicts, s.Verdicts), sum(r.requests, s.Requests)
	r.changes, r.pending = append(r.changes, s.Changes...), append(r.pending, s.Pending...)
	if s.Stopped != "" {
		r.Note(shard, "the budget %s ran out, and the next run carries on", code(s.Stopped))
	}
	if s.Incomplete {
		r.Note(shard, "a source of listings could not be read to its end, so nobody was delisted")
	}
	if s.Unreadable > 0 {
		r.Note(shard, "unreadable records, which its log names: %d", s.Unreadable)
	}
}

func sum[K comparable](total, part map[K]int) map[K]int {
	if total == nil {
		return part
	}
	for key, n := range part {
		total[key] += n
	}
	return total
}

// Markdown returns the report.
func (r *Report) Markdown() string {
	var b strings.Builder
	fmt.Fprintf(&b, "## Crawl\n\n| Listed | Checked | Pending | Left for the next run |\n|--:|--:|--:|--:|\n| %d | %d | %d | %d |\n",
		r.listed, r.checked, len(r.pending), r.deferred)
	section(&b, "Notes", r.notes)
	section(&b, "Verdicts", counts(r.verdicts))
	section(&b, fmt.Sprintf("Verdict changes: %d", len(r.changes)), r.changeRows())

	causes := map[string]int{}
	var pending []string
	for _, p := range r.pending {
		causes[p.Code]++
		pending = append(pending, code(p.Name)+": "+code(p.Code))
	}
	slices.Sort(pending)
	section(&b, "Pending by cause", counts(causes))
	section(&b, "Requests used", counts(r.requests))
	section(&b, fmt.Sprintf("Pending servers: %d", len(pending)), pending)
	return b.String()
}

// changeRows puts lost marks first, since they are what an operator is asked about.
func (r *Report) changeRows() []string {
	var lost, others []string
	for _, c := range r.changes {
		row := fmt.Sprintf("%s: %s → %s", code(c.Name), code(c.From), code(c.To))
		if c.From == evidence.VerdictVerified {
			lost = append(lost, row)
		} else {
			others = append(others, row)
		}
	}
	slices.Sort(lost)
	slices.Sort(others)
	return append(lost, others...)
}

func counts[K ~string](byKey map[K]int) []string {
	var rows []string
	for _, key := range slices.Sorted(maps.Keys(byKey)) {
		rows = append(rows, fmt.Sprintf("%s: %d", code(key), byKey[key]))
	}
	return rows
}

func section(b *strings.Builder, title string, rows []string) {
	if len(rows) == 0 {
		return
	}
	fmt.Fprintf(b, "\n### %s\n\n", title)
	for _, row := range rows[:min(len(rows), maxRows)] {
		fmt.Fprintf(b, "- %s\n", row)
	}
	if more := len(rows) - maxRows; more > 0 {
		fmt.Fprintf(b, "- and %d more\n", more)
	}
}

// code sets outside text in a code span that it cannot leave.
func code[S ~string](text S) string {
	line := safetext.Cap(safetext.Line(string(text)), maxName)
	return "`" + cmp.Or(strings.ReplaceAll(line, "`", "<U+0060>"), " ") + "`"
}
