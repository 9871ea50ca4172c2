package subject

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/ecosystem"
)

// advisories is the id of the check that an advisory fails.
const advisories = "advisories"

// Standing returns the findings, each once, that nobody has since seen to be gone. A record that merely
// lacks a finding clears nothing, so no new listing can remove one.
func Standing(found, cleared []evidence.Finding) []evidence.Finding {
	type key struct{ check, id, version string }
	gone := map[key]time.Time{}
	for _, f := range cleared {
		if k := (key{f.Check, f.ID, f.Version}); f.At.After(gone[k]) {
			gone[k] = f.At
		}
	}
	newest := map[key]evidence.Finding{}
	for _, f := range found {
		k := key{f.Check, f.ID, f.Version}
		if old, seen := newest[k]; !gone[k].After(f.At) && !gone[key{f.Check, f.ID, ""}].After(f.At) && (!seen || f.At.After(old.At)) {
			newest[k] = f
		}
	}
	return slices.SortedFunc(maps.Values(newest), func(a, b evidence.Finding) int {
		return cmp.Or(strings.Compare(a.Version, b.Version), strings.Compare(a.Check, b.Check), strings.Compare(a.ID, b.ID))
	})
}

// Covers reports whether an advisory covers a version. For "", which is some version that we do not
// know, only an advisory on all of them does.
func Covers(e *ecosystem.Ecosystem, a evidence.Advisory, version string) bool {
	is := func(other string) bool { return e.Same(other, version) }
	// An end that cannot be compared with the version accuses nothing.
	holds := func(end string, test func(order int) bool) bool {
		order, ok := e.Compare(version, end)
		return end == "" || ok && test(order)
	}
	return !slices.ContainsFunc(a.Except, is) && (slices.ContainsFunc(a.Versions, is) || slices.ContainsFunc(a.Ranges, func(r evidence.Range) bool {
		return holds(r.Introduced, func(order int) bool { return order >= 0 }) &&
			holds(r.Fixed, func(order int) bool { return order < 0 }) && holds(r.Last, func(order int) bool { return order <= 0 })
	}))
}
