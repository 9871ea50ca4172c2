package report

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/output/sarif"
)

// SARIF is the report of `check` for code scanning. When the target is a file or folder, results point into it.
func SARIF(r *evidence.Record, target string) sarif.Log {
	var log sarif.Log
	for _, check := range r.Latest().Checks {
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
			result.Message = strings.TrimSpace(sentence.Text + " " + sentence.Fix)
			result.File, result.Line = locate(target, e)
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
	for _, manifest := range []string{"server.json", "package.json", "pyproject.toml"} {
		if path := filepath.Join(target, manifest); isFile(path) {
			return path, 0
		}
	}
	return "", 0
}
