// Package sarif writes findings as a SARIF 2.1.0 log, the format that code-scanning tools read.
package sarif

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcpassay/mcpassay/internal/output/safetext"
	"github.com/mcpassay/mcpassay/internal/version"
)

// Level is how serious a result is.
type Level string

// The levels.
const (
	Error   Level = "error"
	Warning Level = "warning"
	Note    Level = "note"
)

const (
	// noFile is the place of a result that has none, since GitHub rejects a whole log over one without a file and a line.
	noFile = "no-file"
	// maxDescription is GitHub's limit.
	maxDescription = 1024
)

// Log is one run of a command.
type Log struct {
	Rules   []Rule
	Results []Result
	// Errors say what could not be examined. Any marks the run as unsuccessful.
	Errors []string
}

// Rule is a kind of finding.
type Rule struct {
	ID, Summary string
	// Help, which may be empty, says what to do about it.
	Help string
}

// Result is one finding. Give it a File, a Subject or both.
type Result struct {
	RuleID string
	Level  Level
	// Message is plain text and may hold outside text.
	Message string
	// File is a path on this machine, and Line counts from 1, or is 0 for the whole file.
	File string
	Line int
	// Subject is the logical location, such as a server's name.
	Subject string
	// Suppressed is the reason why the finding was accepted, if it was.
	Suppressed string
}

// Write writes the log. Every result must name one of its rules.
func (l Log) Write(w io.Writer) error {
	out := run{Results: []result{}, Invocations: []invocation{{ExecutionSuccessful: len(l.Errors) == 0}}}
	out.Tool.Driver = driver{Name: "mcpassay", Version: version.String()}
	for _, r := range l.Rules {
		full := safetext.Cap(strings.TrimSpace(r.Summary+". "+r.Help), maxDescription)
		out.Tool.Driver.Rules = append(out.Tool.Driver.Rules, rule{r.ID, text{r.Summary}, text{full}, text{cmp.Or(r.Help, full)}})
	}
	for _, cause := range l.Errors {
		out.Invocations[0].Notifications = append(out.Invocations[0].Notifications, notification{Error, message(cause)})
	}
	for _, r := range l.Results {
		index := slices.IndexFunc(l.Rules, func(rule Rule) bool { return rule.ID == r.RuleID })
		if index < 0 {
			return fmt.Errorf("sarif: no rule %q", r.RuleID)
		}
		out.Results = append(out.Results, r.encode(index))
	}
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(document{Schema: "https://json.schemastore.org/sarif-2.1.0.json", Version: "2.1.0", Runs: []run{out}})
}

func (r Result) encode(ruleIndex int) result {
	out := result{RuleID: r.RuleID, RuleIndex: ruleIndex, Level: r.Level, Message: message(r.Message)}
	var at location
	if r.File != "" {
		at.Physical.Artifact.URI = fileURI(r.File)
	}
	if r.Subject != "" {
		at.Logical = []logicalLocation{{Name: safetext.Line(r.Subject)}}
		// The fingerprint lets a viewer follow a finding when its line moves.
		sum := sha256.Sum256([]byte(strings.Join([]string{r.RuleID, at.Physical.Artifact.URI, r.Subject, r.Message}, "\x00")))
		out.Fingerprints = map[string]string{"mcpassay/v1": hex.EncodeToString(sum[:16])}
	}
	at.Physical.Artifact.URI, at.Physical.Region.StartLine = cmp.Or(at.Physical.Artifact.URI, noFile), max(r.Line, 1)
	out.Locations = []location{at}
	if r.Suppressed != "" {
		out.Suppressions = []suppression{{Kind: "external", Justification: safetext.Line(r.Suppressed)}}
	}
	return out
}

// In a SARIF message, square brackets make a link and braces a placeholder.
var markup = strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`, "{", "{{", "}", "}}")

func message(s string) text { return text{markup.Replace(safetext.Block(s))} }

// fileURI is relative for a file below the working directory, which is how viewers find it in a repository.
func fileURI(path string) string {
	abs, err := filepath.Abs(path)
	if err != nil {
		return (&url.URL{Path: filepath.ToSlash(path)}).String()
	}
	dir, _ := os.Getwd()
	if rel, err := filepath.Rel(dir, abs); err == nil && filepath.IsLocal(rel) {
		return (&url.URL{Path: filepath.ToSlash(rel)}).String()
	}
	return (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(abs), "/")}).String()
}
