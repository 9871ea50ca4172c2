package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/mcpassay/mcpassay/checks"
	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/output/safetext"
	"github.com/mcpassay/mcpassay/internal/subject/live"
)

// shortDigest is as much of an image's digest as container tools show.
const shortDigest = len("sha256:") + 12

// A view is a live check as every format words it.
type view struct {
	*live.Report
	// result is the record's, with a project's forecast in the place of its checks.
	result evidence.Result
}

func viewOf(r *live.Report) view {
	result := *r.Latest()
	if f := r.Forecast; f != nil {
		result.Verdict, result.Score, result.Earned, result.Checked, result.Unmet, result.Checks = f.Verdict, f.Score, f.Earned, f.Checked, f.Unmet, f.Checks
	}
	if r.Pending != nil {
		result.Verdict = evidence.VerdictPending
	}
	return view{r, result}
}

func (v view) verdictName() string {
	switch name := verdictName(v.result.Verdict); {
	case v.Forecast == nil, v.Pending != nil:
		return name
	case v.result.Verdict == evidence.VerdictVerified:
		return name + " once published"
	default:
		return name + ", even once published"
	}
}

func (v view) answer() Answer {
	a := Answer{
		Name: v.Name, Version: v.version(), Verdict: v.result.Verdict, Reason: strings.Join(v.reasons(), "\n"),
		Publisher: *cmp.Or(v.result.Publisher, &evidence.Publisher{}), Signals: v.signals(), Page: v.Page,
	}
	if v.Pending == nil && v.result.Checked > 0 {
		a.Score = &v.result.Score
	}
	// A package and its endpoint usually show the same tools.
	named := map[string]bool{}
	for _, tool := range v.Tools {
		if !tool.Unconfirmed && !named[tool.Name] {
			named[tool.Name], a.ToolNames = true, append(a.ToolNames, tool.Name)
		}
	}
	a.ToolCount = len(a.ToolNames)
	return a
}

// version is that of the releases that were checked, which need not be the listing's own.
func (v view) version() string {
	if v.Forecast != nil {
		return v.Forecast.Version
	}
	var versions []string
	for _, p := range v.result.Packages {
		version := p.Version
		if strings.HasPrefix(version, "sha256:") {
			version = version[:min(len(version), shortDigest)]
		}
		if version != "" && !slices.Contains(versions, version) && !strings.Contains(v.Name, "@"+version) {
			versions = append(versions, version)
		}
	}
	if len(versions) == 0 && len(v.Listing.Packages) == 1 && v.Listing.Packages[0].Pinned {
		return v.Listing.Packages[0].Version
	}
	return cmp.Or(strings.Join(versions, ", "), v.Listing.Version)
}

// reasons say what stands between the server and the mark.
func (v view) reasons() []string {
	if v.result.Verdict == evidence.VerdictVerified {
		return nil
	}
	lines := v.failures()
	for _, check := range v.result.Checks {
		for _, e := range check.Evidence {
			if text := english().Evidence(e).Text; e.Code == "unavailable" && !slices.Contains(lines, text) {
				lines = append(lines, text)
			}
		}
	}
	// What fails outright needs no further reason.
	if v.Pending != nil || len(v.result.CriticalFailures()) > 0 || v.result.Checks[0].Status == evidence.Fail {
		return lines
	}
	for _, condition := range v.result.Unmet {
		switch source := v.result.Checks[0]; {
		case condition == evidence.ConditionScore && v.result.Checked > 0:
			for _, check := range v.result.Checks {
				if check.Status == evidence.Partial {
					lines = append(lines, checkName(check)+" earns "+points(check)+".")
				}
			}
			lines = append(lines, fmt.Sprintf("The score is under %d.", checks.MinScore))
		case condition == evidence.ConditionCoverage && v.result.Verdict != evidence.VerdictNotVerified:
			lines = append(lines, fmt.Sprintf("Only %d points could be checked, and the mark needs %d.", v.result.Checked, checks.MinCoverage))
		case condition == evidence.ConditionRepository && source.Status == evidence.Skip:
			lines = append(lines, v.sentence(source.Evidence[0]))
		}
	}
	if len(v.result.Unmet) == 0 {
		lines = append(lines, "Something that could change the verdict was left unexamined.")
	}
	return lines
}

// listed reports whether the server has a listing, or a server.json to make one from.
func (v view) listed() bool { return v.Listing.Source != "" || v.Project != nil && v.Project.Listed }

// sentence does not speak of a listing where there is none.
func (v view) sentence(e evidence.Evidence) string {
	if text := english()["unlisted."+e.Code]; text != "" && !v.listed() {
		return text
	}
	return english().Evidence(e).Text
}

// failures names each failed check with its first finding, the critical ones first.
func (v view) failures() []string {
	var critical, others []string
	missing := ""
	for _, check := range v.result.Checks {
		if check.Status != evidence.Fail {
			continue
		}
		line := v.sentence(check.Evidence[0])
		if more := len(slices.DeleteFunc(slices.Clone(check.Evidence), func(e evidence.Evidence) bool { return e.Finding == "" })) - 1; more > 0 {
			line += fmt.Sprintf(" (and %d more)", more)
		}
		switch {
		case check.Critical:
			critical = append(critical, "Critical: "+line)
		case check.Evidence[0].Code == "package_missing" && !v.listed():
			missing = line
		default:
			others = append(others, line)
		}
	}
	if missing != "" {
		return append(critical, missing) // all else follows from it
	}
	return append(critical, others...)
}

// tally is the score with the conditions that it misses.
func (v view) tally() string {
	if v.Pending != nil {
		return "A service could not be asked, so there is no verdict. Try again later."
	}
	line := fmt.Sprintf("Score %d: %s of the %d points that could be checked.", v.result.Score, number(v.result.Earned), v.result.Checked)
	var unmet []string
	for _, condition := range v.result.Unmet {
		unmet = append(unmet, strings.ToLower(english().Text("condition."+string(condition)+".name")))
	}
	if len(unmet) > 0 {
		line += " Conditions not met: " + strings.Join(unmet, "; ") + "."
	}
	return line
}

func (v view) signals() (lines []string) {
	for _, signal := range v.result.Signals {
		sentence := english().Evidence(signal.Evidence)
		if lines = append(lines, sentence.Text); sentence.Quote != "" {
			lines[len(lines)-1] += " “" + sentence.Quote + "”"
		}
	}
	return lines
}

func (v view) source() string {
	if v.result.Repository == nil {
		return ""
	}
	return safetext.Line(fmt.Sprintf("%s (link %s)", v.result.Repository.URL, v.result.RepositoryLink))
}

// cautions returns the notes, or the others.
func (v view) cautions(notes bool) (lines []string) {
	for _, caution := range v.Cautions {
		if caution.Note == notes {
			lines = append(lines, caution.Text)
		}
	}
	return lines
}

func (v view) today() string {
	if v.Forecast == nil || v.Pending != nil {
		return ""
	}
	return "No mark. This is a forecast, and only what is published can earn one."
}

func (v view) assumptions() (lines []string) {
	if v.Forecast != nil {
		for _, assumption := range v.Forecast.Assumptions {
			lines = append(lines, assumption.Text)
		}
	}
	return lines
}
