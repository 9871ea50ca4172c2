package carry

import (
	"cmp"
	"slices"
	"time"

	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/facts"
)

// maxSignIns bounds those of one record.
const maxSignIns = 8

// signIns holds what was last learnt of each endpoint's sign-in, whichever listing named it.
type signIns map[string]evidence.SignIn

func (all *signIns) add(r *evidence.Record) {
	for _, s := range r.SignIns {
		if *all == nil {
			*all = signIns{}
		}
		(*all)[s.Endpoint] = mergeSignIns((*all)[s.Endpoint], s)
	}
}

// mergeSignIns takes the later answer and the later try, so that an outage leaves the last value standing.
func mergeSignIns(a, b evidence.SignIn) evidence.SignIn {
	if a.SeenAt.After(b.SeenAt) {
		a, b = b, a
	}
	if a.AskedAt.After(b.AskedAt) {
		b.AskedAt = a.AskedAt
	}
	return b
}

// fresh reports whether an endpoint's metadata was asked for within the week.
func (all signIns) fresh(endpoint string, now time.Time) bool {
	return now.Sub(all[endpoint].AskedAt) < Week
}

// next returns a record's sign-ins after a look. One goes when its endpoint leaves the listing, or opens to everyone.
func (all signIns) next(s *facts.Server, last *evidence.Record) []evidence.SignIn {
	var next []evidence.SignIn
	for _, e := range s.Endpoints {
		had := slices.ContainsFunc(last.SignIns, func(old evidence.SignIn) bool { return old.Endpoint == e.URL })
		if e.Outcome == facts.Answered || e.Outcome != facts.NeedsSignIn && !had {
			continue
		}
		old, found := all[e.URL], *cmp.Or(e.SignIn, &evidence.SignIn{})
		if e.OnlyPages && (found.Issuer == "" && old.Issuer != "" || found.Issuer == old.Issuer && old.PKCE != "") {
			found = evidence.SignIn{AskedAt: found.AskedAt}
		}
		if known := mergeSignIns(old, found); !known.AskedAt.IsZero() && len(next) < maxSignIns {
			known.Endpoint = e.URL
			next = append(next, known)
		}
	}
	return next
}

// noteSignIns keeps those of the listing that stands beside those of the one that was looked at.
func (n *Next) noteSignIns(r *evidence.Record) {
	kept := slices.DeleteFunc(slices.Clone(r.SignIns), func(old evidence.SignIn) bool {
		return slices.ContainsFunc(n.server.Endpoints, func(e facts.Endpoint) bool { return e.URL == old.Endpoint }) ||
			!slices.ContainsFunc(r.Listing.Remotes, func(remote evidence.Remote) bool { return remote.URL == old.Endpoint })
	})
	r.SignIns = slices.Concat(kept[:min(len(kept), maxSignIns)], n.signIns)
}

func (n *Next) askedForSignIn() bool {
	return slices.ContainsFunc(n.server.Endpoints, func(e facts.Endpoint) bool { return e.SignIn != nil })
}
