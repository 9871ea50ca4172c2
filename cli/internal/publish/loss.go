package publish

import (
	"errors"
	"fmt"
	"time"

	"github.com/mcpassay/mcpassay/evidence"
)

// A loss is a mass loss when it is over its share of what was published and reaches minLoss servers,
// so that a small directory can still lose a few.
const (
	maxMarksLostPercent    = 20
	maxListingsLostPercent = 10
	minLoss                = 5
)

// Loss counts the servers that had something when the site was last published, and those that no longer do.
// They are matched by name, so that gains elsewhere hide nothing.
type Loss struct{ Had, Lost int }

func loss(before, after evidence.Index, has func(evidence.Verdict) bool) Loss {
	still := map[string]bool{}
	for _, server := range after.Servers {
		still[server.Name] = has(server.Verdict)
	}
	var l Loss
	for _, server := range before.Servers {
		if !has(server.Verdict) {
			continue
		}
		l.Had++
		if !still[server.Name] {
			l.Lost++
		}
	}
	return l
}

func isMarked(v evidence.Verdict) bool { return v == evidence.VerdictVerified }
func isListed(v evidence.Verdict) bool { return v != evidence.VerdictDelisted }

func (r Report) massLoss() error {
	var faults []error
	hold := func(l Loss, what string, percent int) {
		if l.Lost >= minLoss && l.Lost*100 > l.Had*percent {
			faults = append(faults, fmt.Errorf("%d of the %d %s published on %s would be lost, which is over %d%%",
				l.Lost, l.Had, what, r.Since.Format(time.DateOnly), percent))
		}
	}
	hold(r.Marks, "marks", maxMarksLostPercent)
	hold(r.Listings, "listings", maxListingsLostPercent)
	if len(faults) == 0 {
		return nil
	}
	return fmt.Errorf("%w\nIf the loss is right, publish with --allow-loss, or run the workflow with allow_loss", errors.Join(faults...))
}
