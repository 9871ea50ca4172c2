package report

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/mcpassay/mcpassay/cli/internal/ansi"
	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/output/safetext"
	"github.com/mcpassay/mcpassay/internal/runlog"
)

const shownChanges = 10

var stopReasons = map[string]string{
	"limit":    "Stopped at --limit; the next run carries on.",
	"duration": "Stopped at --max-duration; the next run carries on.",
	"quota":    "GitHub's quota ran out; the next run carries on.",
}

// Crawl is the closing summary of a crawl.
func Crawl(s runlog.Summary, paint ansi.Painter) string {
	var b strings.Builder
	fmt.Fprintf(&b, "%d listed: %d checked, %d left pending, %d left for the next run\n", s.Listed, s.Checked, len(s.Pending), s.Deferred)
	for _, verdict := range []evidence.Verdict{
		evidence.VerdictVerified, evidence.VerdictNotVerified, evidence.VerdictInsufficientData,
		evidence.VerdictPending, evidence.VerdictStale, evidence.VerdictDelisted,
	} {
		if count := s.Verdicts[verdict]; count > 0 {
			fmt.Fprintf(&b, "  %6d  %s\n", count, paint(verdictStyle(verdict), verdictName(verdict)))
		}
	}
	for _, change := range s.Changes[:min(len(s.Changes), shownChanges)] {
		fmt.Fprintf(&b, "Changed: %s: %s -> %s\n", safetext.Line(change.Name), verdictName(change.From), verdictName(change.To))
	}
	if more := len(s.Changes) - shownChanges; more > 0 {
		fmt.Fprintf(&b, "Changed: %d more\n", more)
	}
	causes := map[string]int{}
	for _, pending := range s.Pending {
		causes[pending.Code]++
	}
	for _, code := range slices.Sorted(maps.Keys(causes)) {
		fmt.Fprintf(&b, "Left pending: %d. %s\n", causes[code], english().Text("pending."+code))
	}
	var requests []string
	for _, service := range slices.Sorted(maps.Keys(s.Requests)) {
		if count := s.Requests[service]; count > 0 {
			requests = append(requests, fmt.Sprintf("%s %d", service, count))
		}
	}
	if len(requests) > 0 {
		fmt.Fprintln(&b, paint(ansi.Dim, "Requests: "+strings.Join(requests, ", ")))
	}
	if s.Unreadable > 0 {
		fmt.Fprintf(&b, "Unreadable records left as they are: %d\n", s.Unreadable)
	}
	if s.Incomplete {
		b.WriteString("Not every listing could be read, so no server was delisted.\n")
	}
	if s.Stopped != "" {
		fmt.Fprintln(&b, stopReasons[s.Stopped])
	}
	return b.String()
}
