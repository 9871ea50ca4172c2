// Package checks judges a server. It does no I/O: facts and a time go in, and a result comes out.
package checks

// Method is the version of the method that results are judged by.
const Method = 2

// The ids that the verdict and the schedule depend on.
const (
	SourceRepository = "source_repository"
	Advisories       = "advisories"
)

// Definition describes a check.
type Definition struct {
	ID     string
	Group  string
	Weight int
	// Critical is set when the check can fail critically.
	Critical bool
}

// Definitions returns the checks in the order that results hold them. The weights add up to 100.
func Definitions() []Definition {
	return []Definition{
		{SourceRepository, "origin", 10, false}, {"package_repository", "origin", 5, false}, {"provenance", "origin", 10, false}, {"license", "origin", 5, false},
		{"maintenance", "practices", 5, false}, {"scorecard", "practices", 15, false},
		{"package_name", "supply_chain", 10, true}, {Advisories, "supply_chain", 15, true},
		{"hidden_instructions", "tool_safety", 15, true}, {"destructive_tools", "tool_safety", 5, false},
		{"handshake", "endpoint", 5, true},
	}
}
