package checks

import (
	"time"

	"github.com/mcpassay/mcpassay/internal/facts"
	"github.com/mcpassay/mcpassay/internal/output/safetext"
	"github.com/mcpassay/mcpassay/internal/subject"
)

var openings = map[facts.Opening]rank{
	facts.Answered: passed, facts.NeedsSignIn: passed,
	facts.PlainHTTP: critical, facts.NotMCP: failed, facts.Silent: failed,
	facts.Restricted: skipped, facts.Templated: skipped, facts.Private: skipped, facts.BadAddress: skipped, facts.NotProbed: skipped,
}

func handshake(s *facts.Server, _ time.Time) []observation {
	if len(s.Endpoints) == 0 {
		return observe(skipped, "no_endpoint", "").alone()
	}
	var all []observation
	for _, e := range s.Endpoints {
		if e.Outage != nil {
			o := unavailable(e.Outage)
			o.Source = safetext.WebURL(e.URL)
			all = append(all, o)
			continue
		}
		r, known := openings[e.Outcome]
		if !known {
			r = errored
		}
		source := e.URL
		if r == skipped {
			source = s.Listing.SourceURL
		}
		o := observe(r, "endpoint_"+string(e.Outcome), source, "url", e.URL, "protocol", e.Protocol, "transport", e.Transport, "observed", e.Observed)
		all = append(all, o.identifiedBy(e.URL).of(subject.Asked(e.URL), ""))
		if e.Downgrade {
			all = append(all, observe(noted, "endpoint_downgrade", e.URL, "url", e.URL))
		}
	}
	return all
}
