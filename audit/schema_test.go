//go:build e2e

package audit

import (
	"bytes"
	"testing"

	"github.com/mcpassay/mcpassay/internal/output/sarif/sariftest"
)

func TestSARIFFollowsTheSchema(t *testing.T) {
	for _, report := range []Report{secretReport(t), {}} {
		var out bytes.Buffer
		if err := report.WriteSARIF(&out); err != nil {
			t.Fatal(err)
		}
		if err := sariftest.Validate(out.Bytes()); err != nil {
			t.Error(err)
		}
	}
}
