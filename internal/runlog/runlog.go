// Package runlog holds the accounts that an operator reads: that of one crawl, and the health of the whole.
package runlog

import (
	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/facts"
)

// Summary tells what one crawl, or one shard of it, did.
type Summary struct {
	// Listed counts the servers in scope. Checked, Pending and Deferred divide those that were due:
	// judged, attempted in vain, and left for the next run.
	Listed   int       `json:"listed"`
	Checked  int       `json:"checked"`
	Pending  []Pending `json:"pending"`
	Deferred int       `json:"deferred"`
	// Verdicts counts the records in scope by their standing after the crawl.
	Verdicts map[evidence.Verdict]int `json:"verdicts"`
	// Changes are the servers whose standing changed; a new server is no change.
	Changes  []Change              `json:"changes"`
	Requests map[facts.Service]int `json:"requests"`
	// Unreadable counts the records that were left as they are.
	Unreadable int `json:"unreadable"`
	// Stopped says which budget ended the crawl early: "limit", "duration" or "quota".
	Stopped string `json:"stopped,omitempty"`
	// Incomplete is set when a source of listings could not be read to its end, so that nobody was delisted.
	Incomplete bool `json:"incomplete,omitempty"`
}

// Pending is a server that could not be checked, with its record's pending code.
type Pending struct {
	Name string `json:"name"`
	Code string `json:"code"`
}

// Change is a change of standing.
type Change struct {
	Name string           `json:"name"`
	From evidence.Verdict `json:"from"`
	To   evidence.Verdict `json:"to"`
}
