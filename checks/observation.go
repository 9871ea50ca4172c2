package checks

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/facts"
	"github.com/mcpassay/mcpassay/internal/output/safetext"
)

const (
	maxEvidence = 12
	maxArgument = 400
)

// rank orders observations: the lowest in a check decides its status.
type rank int

const (
	critical rank = iota
	errored
	failed
	partial
	// unfinished is something left unexamined, such as text that we stopped reading. It keeps the check from passing.
	unfinished
	passed
	skipped
	noted
)

var statuses = map[rank]evidence.Status{
	critical: evidence.Fail, errored: evidence.Error, failed: evidence.Fail, partial: evidence.Partial,
	unfinished: evidence.Skip, passed: evidence.Pass, skipped: evidence.Skip, noted: evidence.Skip,
}

// observation is one thing that a check saw, and what follows from it.
type observation struct {
	evidence.Evidence
	rank rank
	// share is the part of the weight that a partial observation earns.
	share float64
	// identity is what a failure's id is made from; a dismissal lasts while it stays the same.
	identity []string
}

// observe takes its arguments as name and value in turn, and leaves out the empty ones.
func observe(r rank, code, source string, args ...string) observation {
	o := observation{rank: r, identity: args, Evidence: evidence.Evidence{Code: code, Source: safetext.WebURL(source), Note: r == noted}}
	for i := 0; i+1 < len(args); i += 2 {
		if args[i+1] == "" {
			continue
		}
		if o.Args == nil {
			o.Args = map[string]string{}
		}
		o.Args[args[i]] = safetext.Cap(args[i+1], maxArgument)
	}
	return o
}

func (o observation) identifiedBy(parts ...string) observation {
	o.identity = parts
	return o
}

func (o observation) alone() []observation { return []observation{o} }

func unavailable(outage *facts.Outage) observation {
	return observe(errored, "unavailable", "", "service", string(outage.Service), "cause", string(outage.Cause))
}

// conclude turns a check's observations into its outcome.
func (d Definition) conclude(observations []observation, decisions []evidence.Decision) evidence.Check {
	for i := range observations {
		if o := &observations[i]; o.rank == critical || o.rank == failed {
			d.identify(o, decisions)
		}
	}
	slices.SortStableFunc(observations, func(a, b observation) int { return cmp.Compare(a.rank, b.rank) })

	worst := observations[0]
	check := evidence.Check{ID: d.ID, Status: statuses[worst.rank], Weight: d.Weight, Critical: worst.rank == critical}
	switch worst.rank {
	case passed:
		check.Earned = float64(d.Weight)
	case partial:
		check.Earned = math.Round(float64(d.Weight)*worst.share*100) / 100
	}

	more := 0
	for _, o := range observations {
		switch {
		case slices.ContainsFunc(check.Evidence, func(e evidence.Evidence) bool { return reflect.DeepEqual(e, o.Evidence) }):
		// A dismissed finding is always shown, since the operator's decision must be public.
		case len(check.Evidence) < maxEvidence || o.Dismissed:
			check.Evidence = append(check.Evidence, o.Evidence)
		default:
			more++
		}
	}
	if more > 0 {
		check.Evidence = append(check.Evidence, observe(noted, "more", "", "count", strconv.Itoa(more)).Evidence)
	}
	return check
}

// identify gives a failure its id, and sets it aside if the operator has dismissed that id.
func (d Definition) identify(o *observation, decisions []evidence.Decision) {
	sum := sha256.Sum256([]byte(o.Code + "\x00" + strings.Join(o.identity, "\x00")))
	o.Finding = d.ID + ":" + hex.EncodeToString(sum[:8])
	o.Dismissed = slices.ContainsFunc(decisions, func(decision evidence.Decision) bool {
		return decision.Action == evidence.Dismiss && decision.Finding == o.Finding
	})
	switch {
	case o.Dismissed && d.screens:
		o.rank = passed
	case o.Dismissed:
		o.rank = skipped
	}
}
