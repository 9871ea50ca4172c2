package subject

import (
	"slices"

	"github.com/mcpassay/mcpassay/evidence"
)

// provedPublisher returns a listing's publisher, unless it has none or has left.
func (s *stake) provedPublisher() *evidence.Publisher {
	if p := s.Entry.Publisher; p != nil && p.Name != "" && !s.delisted() {
		return p
	}
	return nil
}

// namedBy returns the publishers whose word a policy may take. A listing that has failed, or was not
// checked lately, gives no such word, and none outweighs a failure in the tools that the operator supplied.
func namedBy(claimants []*stake) []string {
	var names []string
	for _, c := range claimants {
		if c.Operator && len(c.Entry.Critical) > 0 && !c.delisted() {
			return nil
		}
		if p := c.provedPublisher(); p != nil && !p.Gateway && Rank(c.Entry.Verdict) > 0 {
			names = append(names, p.Name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
