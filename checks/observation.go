package checks

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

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
	// lapsed is a service that has been down for too long to wait for. Like unfinished it keeps the check from passing.
	lapsed
	// unfinished is something left unexamined, such as text that we stopped reading. It keeps the check from passing.
	unfinished
	passed
	skipped
	noted
)

var statuses = map[rank]evidence.Status{
	critical: evidence.Fail, errored: evidence.Error, failed: evidence.Fail, partial: evidence.Partial,
	lapsed: evidence.Skip, unfinished: evidence.Skip, passed: evidence.Pass, skipped: evidence.Skip, noted: evidence.Skip,
}

// observation is one thing that a check saw, and what follows from it.
type observation struct {
	evidence.Evidence
	rank rank
	// share is the part of the weight that a partial observation earns.
	share float64
	// identity is what a failure's id is made from; a dismissal lasts while it stays the same.
	identity []string
	// asListed is the identity under the listing's spelling, by which a dismissal of the first release names it.
	asListed []string
	outage   *facts.Outage

	// subject is set when a critical failure is that subject's own. The rest are as in [evidence.Finding].
	subject, version, from string
	at                     time.Time
	// otherVersion marks an advisory that may be of another version than the one checked.
	otherVersion bool
	// repeats marks what another observation already says.
	repeats bool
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

// of makes a failure a subject's own, at a version or, with none, at every one.
func (o observation) of(subject, version string) observation {
	o.subject, o.version = subject, version
	return o
}

func (o observation) alone() []observation { return []observation{o} }

func unavailable(outage *facts.Outage) observation {
	o := observe(errored, "unavailable", "", "service", string(outage.Service), "cause", string(outage.Cause))
	o.outage = outage
	return o
}

// conclude turns a check's observations into its outcome.
func (d Definition) conclude(observations []observation, decisions []evidence.Decision) evidence.Check {
	observations = slices.DeleteFunc(slices.Clone(observations), func(o observation) bool { return o.repeats })
	for i := range observations {
		o := &observations[i]
		switch o.Dismissed = o.Finding != "" && dismissed(decisions, o.Finding); {
		case o.Dismissed && d.screens:
			o.rank = passed
		case o.Dismissed:
			o.rank = skipped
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

	more, findings, taken := 0, 0, map[string]bool{}
	for _, o := range observations {
		key := fmt.Sprint(o.Evidence)
		switch {
		case taken[key]:
		// A dismissed finding is always shown, since the operator's decision must be public.
		case len(check.Evidence) < maxEvidence || o.Dismissed:
			check.Evidence = append(check.Evidence, o.Evidence)
		case o.Finding != "":
			more, findings = more+1, findings+1
		default:
			more++
		}
		taken[key] = true
	}
	if more > 0 {
		check.Evidence = append(check.Evidence, observe(noted, "more", "", "count", strconv.Itoa(more), "findings", strconv.Itoa(findings)).Evidence)
	}
	return check
}

func findingID(check, code string, identity ...string) string {
	sum := sha256.Sum256([]byte(code + "\x00" + strings.Join(identity, "\x00")))
	return check + ":" + hex.EncodeToString(sum[:8])
}

func dismissed(decisions []evidence.Decision, finding string) bool {
	return slices.ContainsFunc(decisions, func(d evidence.Decision) bool { return d.Action == evidence.Dismiss && d.Finding == finding })
}
