package view

import (
	"strconv"
	"time"

	"github.com/mcpassay/mcpassay/internal/runlog"
)

// Status says how fresh the directory's data is.
type Status struct {
	Ages    []Fact
	Waiting Tag
	Causes  []Fact
}

func (s *Site) health(h *runlog.Health) Status {
	var v Status
	for _, age := range []struct {
		key  string
		date time.Time
	}{{"status_built", s.now}, {"status_newest", h.Newest}, {"status_median", h.Median}, {"status_oldest", h.Oldest}} {
		if !age.date.IsZero() {
			v.Ages = append(v.Ages, Fact{Label: s.text(age.key), Values: []Link{{Text: s.date(age.date).Text}}})
		}
	}
	causes, waiting := h.Causes()
	v.Waiting = Tag{"pass", s.text("status_waiting", "count", count(waiting), "percent", strconv.FormatFloat(percent(waiting, h.Servers), 'f', 1, 64))}
	if h.Unwell() {
		v.Waiting.Class = "partial"
	}
	for _, cause := range first(causes, maxChecks) {
		v.Causes = append(v.Causes, Fact{Label: count(h.Waiting[cause]), Values: []Link{{Text: s.textOr("pending."+cause, line(cause, maxName))}}})
	}
	return v
}
