package report

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/output/sarif"
	"github.com/mcpassay/mcpassay/internal/subject/live"
)

// SARIF is the report of `check` for code scanning. When the target is a file or folder, results point into it.
func SARIF(r *live.Report) sarif.Log {
	var log sarif.Log
	v := viewOf(r)
	for _, caution := range r.Cautions {
		if check, _, failed := strings.Cut(caution.Finding, ":"); failed {
			log.Results = append(log.Results, sarif.Result{RuleID: check, Level: sarif.Error, Subject: r.Name, Message: "In something else that the command runs: " + caution.Text})
		}
	}
	for _, check := range v.result.Checks {
		log.Rules = append(log.Rules, sarif.Rule{ID: check.ID, Summary: checkName(check), Help: "Fails when: " + english().Text("check."+check.ID+".fails")})
		for _, e := range check.Evidence {
			sentence := english().Evidence(e)
			result := sarif.Result{RuleID: check.ID, Level: sarif.Warning, Subject: r.Name}
			switch {
			case e.Code == "unavailable":
				log.Errors = append(log.Errors, checkName(check)+": "+sentence.Text)
				continue
			case e.Finding != "" && check.Critical:
				result.Level = sarif.Error
			case e.Finding != "":
			case check.Status == evidence.Partial:
				result.Level = sarif.Note
			default:
				continue
			}
			if sentence.Quote != "" {
				sentence.Text += ` "` + sentence.Quote + `"`
			}
			result.Message = strings.TrimSpace(sentence.Text + " " + v.fixFor(e))
			if r.Project != nil {
				result.File, result.Line = locate(r.Project.Path, e)
			}
			log.Results = append(log.Results, result)
		}
	}
	return log
}

// locate returns the file that the evidence names, else the project's manifest, so that a viewer has something to show.
func locate(target string, e evidence.Evidence) (file string, line int) {
	isFile := func(path string) bool {
		info, err := os.Stat(path)
		return err == nil && !info.IsDir()
	}
	if isFile(target) {
		return target, 0
	}
	if named := filepath.FromSlash(e.Args["file"]); filepath.IsLocal(named) && isFile(filepath.Join(target, named)) {
		line, _ = strconv.Atoi(e.Args["line"])
		return filepath.Join(target, named), line
	}
	for _, manifest := range []string{"server.json", "package.json", "pyproject.toml", "Cargo.toml"} {
		if path := filepath.Join(target, manifest); isFile(path) {
			return path, 0
		}
	}
	return "", 0
}
