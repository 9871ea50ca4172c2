package collect

import (
	"context"
	"slices"

	"github.com/mcpassay/mcpassay/crawler/internal/parallel"
	"github.com/mcpassay/mcpassay/crawler/internal/reviews"
	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/facts"
)

// addSignIns reads the OAuth metadata of a listing's first endpoints behind sign-in, where that is due.
func (c *Collector) addSignIns(ctx context.Context, d *Draft) {
	var behind []*facts.Endpoint
	for i := range d.Endpoints {
		if d.Endpoints[i].Outcome == facts.NeedsSignIn && len(behind) < ProbesAtOnce {
			behind = append(behind, &d.Endpoints[i])
		}
	}
	if len(behind) == 0 {
		return
	}
	decisions := slices.Concat(d.Decisions, c.Spared)
	parallel.Each(len(behind), ProbesAtOnce, func(i int) {
		e := behind[i]
		if d.known.SignInFresh != nil && d.known.SignInFresh(e.URL, c.now) {
			return
		}
		e.SignIn = &evidence.SignIn{}
		if found, ok := c.Prober.SignIn(ctx, e, func(address string) bool { return reviews.Forbids(decisions, address) }); ok {
			found.SeenAt = c.now
			e.SignIn = &found
		}
		e.SignIn.AskedAt = c.now
	})
}
