//go:build e2e

package sarif

import (
	"bytes"
	"testing"

	"github.com/mcpassay/mcpassay/internal/output/sarif/sariftest"
)

func TestLogsFollowTheSchema(t *testing.T) {
	for _, log := range []Log{sample, {}} {
		if err := sariftest.Validate(written(t, log)); err != nil {
			t.Error(err)
		}
	}
	wrong := Log{Rules: sample.Rules, Results: []Result{{RuleID: "first", Level: "grave"}}}
	if sariftest.Validate(written(t, wrong)) == nil {
		t.Error("the schema accepts an unknown level")
	}
	for _, key := range []string{`"physicalLocation"`, `"fullDescription"`} {
		if sariftest.Validate(bytes.ReplaceAll(written(t, sample), []byte(key), []byte(`"properties"`))) == nil {
			t.Errorf("a log with no %s is taken to be fit for GitHub", key)
		}
	}
}
