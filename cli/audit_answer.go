package cli

import (
	"cmp"
	"slices"

	"github.com/mcpassay/mcpassay/audit"
	"github.com/mcpassay/mcpassay/cli/internal/ansi"
	"github.com/mcpassay/mcpassay/cli/internal/report"
	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/subject/launch"
)

var signalCodes = []evidence.SignalCode{
	evidence.SignalInstallScript, evidence.SignalFresh, evidence.SignalDeprecated, evidence.SignalAdvisory, evidence.SignalProvenanceLost, evidence.SignalToolsUnseen,
}

// auditAnswer words the answer for one pasted command as check does, with the flags of the command below it.
func auditAnswer(s audit.Server, paint ansi.Painter) string {
	answer := report.Answer{
		Name: s.Identifier, Version: cmp.Or(s.Release, s.Version), Verdict: s.Verdict, Publisher: s.Publisher, ToolCount: s.Tools, ToolNames: s.ToolNames, Page: s.Page,
	}
	if s.Kind != launch.Remote && s.Kind != launch.Git && s.Kind != launch.Local {
		answer.Name = s.Kind + ":" + s.Identifier
	}
	if s.Verdict == evidence.VerdictVerified || s.Verdict == evidence.VerdictNotVerified {
		answer.Score = s.Score
	}
	var fails, warnings, next []string
	for _, flag := range s.Flags {
		switch text := flag.Code + ": " + flag.Message; {
		case flag.Fails:
			fails = append(fails, text)
		case flag.Waiver != "":
			warnings = append(warnings, text+"; waived: "+flag.Waiver)
		case slices.Contains(signalCodes, evidence.SignalCode(flag.Code)):
			answer.Signals = append(answer.Signals, text)
		default:
			warnings = append(warnings, text)
		}
	}
	if s.Score == nil && len(answer.Signals) == 0 && s.Verdict != evidence.VerdictInsufficientData {
		answer.Signals = []string{"not known"}
	}
	for _, flag := range worthAdvice(s) {
		switch {
		case slices.Contains(next, flag.Advice()):
		case flag.Fails:
			next = slices.Insert(next, 0, flag.Advice())
		case flag.Code == "unknown", flag.Code == "other_version":
			next = append(next, flag.Advice())
		}
	}
	if s.Live && s.Verdict != evidence.VerdictVerified {
		next = []string{"For the reasons, give the same to 'mcpassay check'."}
	}
	return answer.Text(paint) + report.Row(paint, "Fails", fails...) + report.Row(paint, "Warnings", warnings...) + report.Row(paint, "Next", next...)
}
