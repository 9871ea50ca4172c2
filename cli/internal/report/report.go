// Package report words crawls, checks and scans for terminals and CI.
package report

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/mcpassay/mcpassay/checks"
	"github.com/mcpassay/mcpassay/cli/internal/ansi"
	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/output/safetext"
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

// verdict is the result's, unless we could not look at everything.
func verdict(r *evidence.Record) evidence.Verdict {
	if r.Pending != nil {
		return evidence.VerdictPending
	}
	return r.Latest().Verdict
}

// overview is the lines under the verdict.
func overview(r *evidence.Record) []string {
	result := r.Latest()
	lines := []string{fmt.Sprintf("Score %d: %s of the %d points that could be checked.", result.Score, number(result.Earned), result.Checked)}
	if r.Pending != nil {
		lines[0] = "A service could not be asked, so there is no verdict. Try again later."
	} else if len(result.Unmet) > 0 {
		var unmet []string
		for _, condition := range result.Unmet {
			unmet = append(unmet, strings.ToLower(english().Text("condition."+string(condition)+".name")))
		}
		lines = append(lines, "Conditions not met: "+strings.Join(unmet, "; ")+".")
	}
	if result.Publisher != nil {
		who, how := english().Publisher(result.Publisher)
		lines = append(lines, who+". "+how)
	}
	for _, p := range result.Packages {
		lines = append(lines, safetext.Line(strings.TrimSpace("Package: "+p.Registry+" "+p.Name+" "+p.Version)))
	}
	if result.Repository != nil {
		lines = append(lines, safetext.Line(fmt.Sprintf("Repository: %s (link %s)", result.Repository.URL, result.RepositoryLink)))
	}
	for _, signal := range result.Signals {
		sentence := english().Evidence(signal.Evidence)
		if lines = append(lines, "Not scored: "+sentence.Text); sentence.Quote != "" {
			lines[len(lines)-1] += " “" + sentence.Quote + "”"
		}
	}
	return lines
}

// fix is something that the author can do.
type fix struct {
	checks.Fix
	text string
}

func (f fix) gain() string {
	gain := "+" + number(math.Round((float64(f.Weight)-f.Earned)*100)/100) + " points"
	if f.Required {
		gain += ", required"
	}
	return gain
}

// fixes returns the steps of the record's plan for which there is advice.
func fixes(r *evidence.Record) []fix {
	var all []fix
	for _, step := range checks.PlanFor(r).Fixes {
		if text := advice(step.Check); text != "" && step.Status != evidence.Error {
			all = append(all, fix{step, text})
		}
	}
	return all
}

func advice(check evidence.Check) string {
	var texts []string
	for _, e := range check.Evidence {
		if text := english().Evidence(e).Fix; text != "" && !e.Note && !slices.Contains(texts, text) {
			texts = append(texts, text)
		}
	}
	return strings.Join(texts, " ")
}
