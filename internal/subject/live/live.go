// Package live holds what a live check says beside the server's record.
package live

import (
	"slices"

	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/wording"
)

// Report is a record with one result, and what only the person who asked needs to know.
type Report struct {
	*evidence.Record
	// Forecast is set for a project, unless nothing can be said of its packages.
	Forecast *Forecast `json:"forecast,omitempty"`
	// Cautions say how what was checked differs from what was given. One that is no note keeps the
	// verdict from holding for a command, and one with a finding is a critical failure of something else that it runs.
	Cautions []Remark `json:"cautions,omitempty"`

	// Project is set for what is on the user's disk.
	Project *Project `json:"-"`
	// Page is the address at which the configured site shows the server, or searches for it.
	Page string `json:"-"`
}

// Project is a folder, an archive or a server.json.
type Project struct {
	Path string
	// Listed is set when it has a server.json.
	Listed bool
	// Style is the form of its package's manifest: the package's kind, or "poetry".
	Style string
	// Origin is the repository that its git checkout came from.
	Origin string
}

// Forecast is the result that a project would get once published. It is never the mark.
type Forecast struct {
	Verdict     evidence.Verdict     `json:"verdict"`
	Score       int                  `json:"score"`
	Earned      float64              `json:"earned"`
	Checked     int                  `json:"checked"`
	Unmet       []evidence.Condition `json:"unmet"`
	Checks      []evidence.Check     `json:"checks"`
	Assumptions []Remark             `json:"assumptions"`
	// Version is the one that the project gives itself.
	Version string `json:"version,omitempty"`
}

// Remark is a piece of evidence with its English sentence.
type Remark struct {
	evidence.Evidence
	Text string `json:"text"`
}

// Word returns the remark for a piece of evidence.
func Word(e evidence.Evidence) Remark { return Remark{e, wording.In("en").Evidence(e).Text} }

// Say returns a remark. Its arguments are name and value in turn.
func Say(code string, args ...string) Remark {
	e := evidence.Evidence{Code: code}
	for pair := range slices.Chunk(args, 2) {
		if e.Args == nil {
			e.Args = map[string]string{}
		}
		e.Args[pair[0]] = pair[1]
	}
	return Word(e)
}

// Note returns a remark that stands in the way of nothing.
func Note(code string, args ...string) Remark {
	remark := Say(code, args...)
	remark.Note = true
	return remark
}

// Verified reports whether all that was given has the mark today, which nothing unpublished has.
func (r *Report) Verified() bool {
	return r.Pending == nil && r.Forecast == nil && r.Latest().Verdict == evidence.VerdictVerified && !slices.ContainsFunc(r.Cautions, func(c Remark) bool { return !c.Note })
}

// NotVerified reports whether the server has failed or will once published, or something else that its command runs has.
func (r *Report) NotVerified() bool {
	verdict := r.Latest().Verdict
	if r.Forecast != nil {
		verdict = r.Forecast.Verdict
	}
	return verdict == evidence.VerdictNotVerified || slices.ContainsFunc(r.Cautions, func(c Remark) bool { return c.Finding != "" })
}
