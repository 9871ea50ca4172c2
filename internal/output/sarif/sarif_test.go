package sarif

import (
	"bytes"
	"encoding/json"
	"io"
	"path/filepath"
	"strings"
	"testing"
)

var sample = Log{
	Rules: []Rule{{ID: "first", Summary: "The first rule"}, {ID: "second", Summary: "The second rule", Help: "Mend it."}},
	Results: []Result{
		{RuleID: "second", Level: Error, Message: "see [this](https://example.com) {0}\x1b", File: "my notes/a#b.json", Line: 3, Subject: "notes"},
		{RuleID: "first", Level: Warning, Message: "no file", Subject: "io.github.acme/notes", Suppressed: "accepted"},
		{RuleID: "first", Level: Note, Message: "elsewhere", File: filepath.Join("..", "other.json")},
		{RuleID: "first", Level: Note, Message: "nowhere"},
	},
	Errors: []string{"broken.json: unreadable"},
}

func written(t *testing.T, log Log) []byte {
	t.Helper()
	var out bytes.Buffer
	if err := log.Write(&out); err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

func TestWrite(t *testing.T) {
	var doc document
	if err := json.Unmarshal(written(t, sample), &doc); err != nil {
		t.Fatal(err)
	}
	results := doc.Runs[0].Results
	if got, want := results[0].Message.Text, `see \[this\](https://example.com) {{0}}<U+001B>`; got != want {
		t.Errorf("message %q, want %q", got, want)
	}
	if at := results[0].Locations[0].Physical; at.Artifact.URI != "my%20notes/a%23b.json" || at.Region.StartLine != 3 || results[0].RuleIndex != 1 {
		t.Errorf("first result: %+v", results[0])
	}
	if results[1].Suppressions[0].Justification != "accepted" || results[1].Locations[0].Logical[0].Name != "io.github.acme/notes" {
		t.Errorf("second result: %+v", results[1])
	}
	if uri := results[2].Locations[0].Physical.Artifact.URI; !strings.HasPrefix(uri, "file:///") {
		t.Errorf("a file outside the working directory is %q", uri)
	}
	if doc.Runs[0].Invocations[0].ExecutionSuccessful {
		t.Error("a run with errors is called successful")
	}
}

func TestAResultNeedsItsRule(t *testing.T) {
	if err := (Log{Results: []Result{{RuleID: "missing"}}}).Write(io.Discard); err == nil {
		t.Error("no error")
	}
}
