// Package checks judges a server. It does no I/O: facts and a time go in, and a result comes out.
package checks

import (
	"slices"
	"time"

	"github.com/mcpassay/mcpassay/internal/facts"
)

// Method is the version of the method that results are judged by.
const Method = 2

// The ids that the verdict and the schedule depend on.
const (
	SourceRepository = "source_repository"
	Advisories       = "advisories"
	hiddenID         = "hidden_instructions"
	scorecardID      = "scorecard"
	nameID           = "package_name"
	provenanceID     = "provenance"
	handshakeID      = "handshake"
)

// Definition describes a check.
type Definition struct {
	ID     string
	Group  string
	Weight int
	// Critical is set when the check can fail critically.
	Critical bool

	// needs is what a server must have for the check to apply.
	needs need
	run   func(s *facts.Server, now time.Time) []observation
	// screens marks a check that looks for something bad, and so passes once its findings are dismissed.
	// The others need something good, which a dismissal cannot supply.
	screens bool
}

// A method is what results are judged by. Once released it never changes, so that every result can be held against its own.
type method struct {
	minScore, minCoverage int
	// checks are in the order that results hold them, and their weights add up to 100.
	checks []Definition
}

var methods = map[int]method{
	2: {minScore: 80, minCoverage: 60, checks: []Definition{
		{ID: SourceRepository, Group: "origin", Weight: 10, needs: aRepository, run: sourceRepository},
		{ID: "package_repository", Group: "origin", Weight: 5, needs: aPackage, run: packageRepository},
		{ID: provenanceID, Group: "origin", Weight: 10, needs: aPackage, run: provenance},
		{ID: "license", Group: "origin", Weight: 5, needs: aRepository, run: license},
		{ID: "maintenance", Group: "practices", Weight: 5, needs: aRepository, run: maintenance},
		{ID: scorecardID, Group: "practices", Weight: 15, needs: aRepository, run: scorecard},
		{ID: nameID, Group: "supply_chain", Weight: 10, Critical: true, needs: aPackage, run: packageName, screens: true},
		{ID: Advisories, Group: "supply_chain", Weight: 15, Critical: true, needs: aPackage, run: advisories, screens: true},
		{ID: hiddenID, Group: "tool_safety", Weight: 15, Critical: true, needs: someText, run: hiddenInstructions, screens: true},
		{ID: "destructive_tools", Group: "tool_safety", Weight: 5, needs: someText, run: destructiveTools, screens: true},
		{ID: handshakeID, Group: "endpoint", Weight: 5, Critical: true, needs: anEndpoint, run: handshake},
	}},
}

// Definitions returns the checks in the order that results hold them. The weights add up to 100.
func Definitions() []Definition { return slices.Clone(methods[Method].checks) }
