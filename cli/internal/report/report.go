// Package report words crawls, checks and scans for terminals and CI.
package report

import (
	"strconv"

	"github.com/mcpassay/mcpassay/cli/internal/ansi"
	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/wording"
)

const disclaimer = "The checks read public data and never run the server. Verified is no guarantee of safety."

func english() wording.Catalog { return wording.In("en") }

func verdictName(v evidence.Verdict) string { return english().Text("verdict." + string(v) + ".name") }

// verdictStyle keeps every verdict but two neutral.
func verdictStyle(v evidence.Verdict) ansi.Style {
	switch v {
	case evidence.VerdictVerified:
		return ansi.Green
	case evidence.VerdictNotVerified:
		return ansi.Red
	}
	return ansi.Bold
}

func checkName(c evidence.Check) string { return english().Text("check." + c.ID + ".name") }

func statusLabel(c evidence.Check) string {
	if c.Critical {
		return english().Text("status.critical.label")
	}
	return english().Text("status." + string(c.Status) + ".label")
}

func number(n float64) string { return strconv.FormatFloat(n, 'f', -1, 64) }

func points(c evidence.Check) string {
	if c.Status == evidence.Skip || c.Status == evidence.Error {
		return "-"
	}
	return number(c.Earned) + "/" + strconv.Itoa(c.Weight)
}
