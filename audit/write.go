package audit

import (
	"fmt"
	"io"

	"github.com/mcpassay/mcpassay/audit/internal/policy"
	"github.com/mcpassay/mcpassay/internal/output/safetext"
	"github.com/mcpassay/mcpassay/internal/output/sarif"
)

// WriteJSON writes the report. Invisible characters are escaped, as it may go to a terminal.
func (r Report) WriteJSON(w io.Writer) error {
	return safetext.WriteJSON(w, r, "  ")
}

// WriteSARIF writes each flag as a SARIF 2.1.0 result: an error when it fails the policy, else a warning.
func (r Report) WriteSARIF(w io.Writer) error {
	log := sarif.Log{Errors: r.Errors}
	for _, flag := range policy.Flags {
		log.Rules = append(log.Rules, sarif.Rule{ID: flag.Code, Summary: flag.Summary, Help: flag.Help})
	}
	for _, server := range r.Servers {
		for _, flag := range server.Flags {
			level := sarif.Warning
			if flag.Fails {
				level = sarif.Error
			}
			log.Results = append(log.Results, sarif.Result{
				RuleID: flag.Code, Level: level, File: server.Config, Line: server.Line, Subject: server.Name, Suppressed: flag.Waiver,
				Message: fmt.Sprintf("%s (%s %s): %s.", server.Name, server.Kind, server.Identifier, flag.Message),
			})
		}
	}
	return log.Write(w)
}
