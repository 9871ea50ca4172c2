package report

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/mcpassay/mcpassay/internal/output/safetext"
	"github.com/mcpassay/mcpassay/internal/runlog"
)

// Health is the report of `status`, for a terminal or as Markdown.
func Health(h *runlog.Health, now time.Time, markdown bool) string {
	var b strings.Builder
	escape, gap := safetext.Line, ""
	if markdown {
		escape, gap = text, "\n"
		b.WriteString("\n## Health\n\n")
	}
	days := func(t time.Time) string { return strconv.FormatFloat(max(0, now.Sub(t).Hours()/24), 'f', 1, 64) }
	fmt.Fprintf(&b, "Listed servers: %d.", h.Servers)
	if !h.Newest.IsZero() {
		fmt.Fprintf(&b, " Age of their results in days: newest %s, median %s, oldest %s.", days(h.Newest), days(h.Median), days(h.Oldest))
	}
	causes, waiting := h.Causes()
	fmt.Fprintf(&b, "\n%sPending for over 7 days: %d (%.1f%%).\n%s", gap, waiting, 100*float64(waiting)/float64(max(h.Servers, 1)), gap)
	for _, cause := range causes {
		fmt.Fprintf(&b, "- %d %s: %s\n", h.Waiting[cause], escape(cause), escape(english()["pending."+cause]))
	}
	if h.Unwell() {
		advice := `Run "mcpassay doctor" to see which service is at fault.`
		if causes[0] == runlog.NotReached {
			advice = "See that the crawl runs daily, and give it more time or a token with a larger quota."
		}
		fmt.Fprintf(&b, "%sThat is over %d%%. %s\n", gap, runlog.MaxWaitingPercent, advice)
	}
	for _, service := range slices.Sorted(maps.Keys(h.Without)) {
		fmt.Fprintf(&b, "%sResults made while %s could not be asked: %d.\n", gap, escape(service), h.Without[service])
	}
	if h.Newest.After(now.Add(time.Hour)) {
		fmt.Fprintf(&b, "%sSome results are dated in the future: this clock or a crawl's is wrong.\n", gap)
	}
	return b.String()
}
