package evidence

import (
	"slices"
	"time"
)

// SignalCode is a kind of [Signal].
type SignalCode string

// The signals.
const (
	SignalInstallScript  SignalCode = "install_script"
	SignalFresh          SignalCode = "fresh"
	SignalDeprecated     SignalCode = "deprecated"
	SignalAdvisory       SignalCode = "advisory"
	SignalProvenanceLost SignalCode = "provenance_lost"
	SignalToolsUnseen    SignalCode = "tools_unseen"
)

// Signal is a fact that a careful person would look up before installing. It is not scored.
type Signal struct {
	Code SignalCode `json:"code"`
	// Subject is the key of the package or endpoint, and is empty for the whole listing.
	Subject  string   `json:"subject,omitempty"`
	Evidence Evidence `json:"evidence"`
	// SeenAt is set when it could not be looked at again, and so stands as it was seen then.
	SeenAt time.Time `json:"seen_at,omitzero"`
	// Until is set when it ends by itself.
	Until time.Time `json:"until,omitzero"`
}

// SignalsAt returns the signals that have not ended.
func (r *Result) SignalsAt(now time.Time) []Signal {
	return slices.DeleteFunc(slices.Clone(r.Signals), func(s Signal) bool { return !s.Until.IsZero() && !now.Before(s.Until) })
}
