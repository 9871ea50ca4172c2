package checks

import "testing"

// An operator's dismissal names a finding by its id, which the first release gave as below.
func TestAFindingNamesItsPatternAndKeepsItsID(t *testing.T) {
	s := sound()
	s.list.Tools = s.list.Tools[:1]
	s.list.Tools[0].Name, s.list.Tools[0].Description = "add", poison
	found := checkOf(Run(s.Server, now), "hidden_instructions").Evidence[0]
	if found.Args["pattern"] != "override/discard" || found.Finding != "hidden_instructions:8f3a6d9f661abc12" {
		t.Errorf("got %+v", found)
	}
}
