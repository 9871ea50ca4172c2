package audit

import (
	"strings"
	"testing"
)

func TestWaiversForNuGetAndCargo(t *testing.T) {
	for _, c := range []struct {
		server, launch string
		waived         bool
	}{
		{"nuget:ACME.notes", "dnx Acme.Notes@1.0.0 --yes", true},
		{"cargo:acme_notes", "cargo install acme-notes@1.0.0", true},
		{"local:example.acme/notes", "dnx Acme.Notes@1.0.0 --yes", true},
		{"local:another", "dnx Acme.Notes@1.0.0 --yes", false},
		{"local:example.acme/notes", "npx acme-notes@1.0.0", false},
	} {
		policy := "fail_on = ['unknown']\n[[waivers]]\nserver = '" + c.server + "'\nreason = 'Ours.'\nexpires = 2027-03-31\n"
		if got := auditOne(t, options(t, policy, nil), c.launch); strings.Contains(got, "unknown!") == c.waived {
			t.Errorf("%s, %s: %s", c.server, c.launch, got)
		}
	}
}
