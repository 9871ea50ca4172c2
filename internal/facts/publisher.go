package facts

import (
	"slices"
	"time"

	"github.com/mcpassay/mcpassay/evidence"
)

// Lineage is a release's place in its package's history. No check depends on it.
type Lineage struct {
	Released time.Time
	// AttestedBefore is the release before, if that had an attestation and this one has none.
	AttestedBefore string
}

// Owner returns what is known of a GitHub login, given in lower case.
func (s *Server) Owner(login string) (owner evidence.Owner, known bool) {
	if i := slices.IndexFunc(s.Owners, func(o evidence.Owner) bool { return o.Login == login }); i >= 0 {
		return s.Owners[i], true
	}
	return owner, false
}
