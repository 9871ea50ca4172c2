// Package carry decides all that survives from a server's last record into its next, and does no I/O.
//
// [Known] tells the collector what it need not fetch again. [Apply] completes the fresh facts with what
// still stands, and returns what to remember.
package carry

import (
	"slices"
	"time"

	"github.com/mcpassay/mcpassay/checks"
	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/facts"
)

// Kept is what a record remembers beside its result.
type Kept struct {
	Seen evidence.Seen
	Tools
}

// Apply completes a server's facts from its last record.
func Apply(s *facts.Server, last *evidence.Record, now time.Time) Kept {
	seen := usable(last.Seen)
	hadAdvisory := last.Latest() != nil && slices.Contains(last.Latest().CriticalFailures(), checks.Advisories)
	for i := range s.Packages {
		p := &s.Packages[i]
		before := seenPackage(&seen, p.Listed)
		switch archive := p.Archive.Value; {
		case archive == nil:
		case archive.Reused:
			archive.Unread, archive.Readme = before.Unread, before.Readme
		case archive.Unread == facts.ArchiveUnavailable && p.Release.Value != nil && before.Version != "" && before.Unread != facts.ArchiveUnavailable:
			// The registry served this package before, and its lapse must not clear what was found there.
			p.Archive = facts.Unavailable[facts.Archive](&facts.Outage{Service: facts.Archives, Cause: facts.Refused})
		}
		if release := p.Release.Value; release != nil && p.Dependencies == (facts.Fact[facts.Dependencies]{}) && hadAdvisory && before.Graph && before.Version == release.Version {
			// The graph that showed the advisory has gone, which is no sign that the advisory has.
			p.Dependencies.Outage = &facts.Outage{Service: facts.DepsDev, Cause: facts.BadReply}
		}
	}
	return Kept{Tools: settleTools(s, Tools{Lists: last.ToolLists, Tools: last.Tools}, now), Seen: nextSeen(s, &seen)}
}
