// Package diagnosis is the report of mcpassay doctor.
package diagnosis

import "slices"

// Status is how much a row matters.
type Status string

// The statuses. After a warning a crawl can still run.
const (
	OK      Status = "ok"
	Warning Status = "warning"
	Failed  Status = "failed"
)

// Report has a row for each thing that a crawl depends on.
type Report struct {
	Rows []Row `json:"rows"`
}

// Row is what came of asking one service or reading one file.
type Row struct {
	Service string `json:"service"`
	// Address is a base URL without credentials, or a file.
	Address string `json:"address"`
	Status  Status `json:"status"`
	Code    Code   `json:"code"`
	// Detail is what was seen. It may quote the operator's files, and never a reply or a token.
	Detail string `json:"detail"`
	Advice string `json:"advice,omitempty"`
}

// Count returns how many rows have a status.
func (r Report) Count(status Status) int {
	return len(slices.DeleteFunc(slices.Clone(r.Rows), func(row Row) bool { return row.Status != status }))
}

// Misconfigured reports whether one of the operator's own files is at fault.
func (r Report) Misconfigured() bool {
	return slices.ContainsFunc(r.Rows, func(row Row) bool { return row.Code == BadFile })
}
