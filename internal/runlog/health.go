package runlog

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/mcpassay/mcpassay/evidence"
)

const (
	day = 24 * time.Hour
	// LongWait is how long a server may be pending before it counts against the directory's health.
	LongWait = 7 * day
	// MaxWaitingPercent is the share of such servers over which the directory is unwell.
	MaxWaitingPercent = 2
	// NotReached is the cause for a server that has been due for that long, and that no crawl got to.
	NotReached = "not_reached"
)

// Health says how fresh a directory's data is. The zero Health is that of an empty one.
type Health struct {
	// Servers counts those that are listed.
	Servers int `json:"servers"`
	// Newest, Median and Oldest are the dates of their latest results, once Settle has been called.
	Newest time.Time `json:"newest,omitzero"`
	Median time.Time `json:"median,omitzero"`
	Oldest time.Time `json:"oldest,omitzero"`
	// Waiting counts the servers that have been pending for over [LongWait], by their pending code.
	Waiting map[string]int `json:"waiting"`
	// Without counts the results that were made without a service, by its name. They wait for nothing, so only this shows a long outage.
	Without map[string]int `json:"without,omitempty"`

	dates []time.Time
}

// Add takes in a record.
func (h *Health) Add(r *evidence.Record, now time.Time) {
	if r.Delisted != nil {
		return
	}
	h.Servers++
	latest, cause := r.Latest(), ""
	if latest != nil {
		h.dates = append(h.dates, latest.CheckedAt)
		h.addOutages(latest)
	}
	switch {
	case r.Pending != nil && now.Sub(r.Pending.Since) > LongWait:
		cause = r.Pending.Code
	case latest != nil && now.Sub(latest.CheckedAt) > 7*day+LongWait:
		cause = cmp.Or(r.Pending, &evidence.Pending{Code: NotReached}).Code
	default:
		return
	}
	if h.Waiting == nil {
		h.Waiting = map[string]int{}
	}
	h.Waiting[cause]++
}

func (h *Health) addOutages(result *evidence.Result) {
	counted := map[string]bool{}
	for _, c := range result.Checks {
		for _, e := range c.Evidence {
			if service := e.Args["service"]; strings.HasPrefix(e.Code, "unavailable") && !counted[service] {
				if counted[service] = true; h.Without == nil {
					h.Without = map[string]int{}
				}
				h.Without[service]++
			}
		}
	}
}

// Settle works out the dates, after the last record.
func (h *Health) Settle() {
	if h.Waiting == nil {
		h.Waiting = map[string]int{}
	}
	if slices.SortFunc(h.dates, time.Time.Compare); len(h.dates) > 0 {
		h.Oldest, h.Median, h.Newest = h.dates[0], h.dates[len(h.dates)/2], h.dates[len(h.dates)-1]
	}
}

// Causes returns the keys of Waiting, the commonest first, and the number of servers in all.
func (h *Health) Causes() (causes []string, total int) {
	for _, count := range h.Waiting {
		total += count
	}
	return slices.SortedFunc(maps.Keys(h.Waiting), func(a, b string) int { return cmp.Or(h.Waiting[b]-h.Waiting[a], cmp.Compare(a, b)) }), total
}

// Unwell reports whether too many servers have waited too long.
func (h *Health) Unwell() bool {
	_, waiting := h.Causes()
	return 100*waiting > MaxWaitingPercent*h.Servers
}
