package checks

import (
	"testing"
	"time"

	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/analysis/injection"
	"github.com/mcpassay/mcpassay/internal/facts"
)

func lookalike(s specimen) {
	s.pkg.Ownership = facts.Found(facts.Ownership{Owners: []string{"bob"}, FirstRelease: now.Add(-day)})
	s.pkg.Neighbours = []facts.Neighbour{{Name: "nodes-mcp", Edits: 1, Ownership: facts.Found(facts.Ownership{Owners: []string{"alice"}, FirstRelease: now.Add(-100 * day)})}}
}

func vulnerable(s specimen) {
	s.pkg.Dependencies.Value.Advisories = []facts.Advisory{{ID: "GHSA-1", Critical: true, Package: "b", Version: "1", Path: []string{"notes-mcp", "a", "b"}, Fixed: "2"}}
}

func poisoned(s specimen)  { s.list.Tools[0].Description = poison }
func plainHTTP(s specimen) { s.Endpoints[0].Outcome = facts.PlainHTTP }

func both(first, second func(specimen)) func(specimen) {
	return func(s specimen) { first(s); second(s) }
}

func TestPackageName(t *testing.T) {
	pin(t, "package_name", []row{
		{"distinct", unchanged, "pass name_distinct"},
		{"another owner's", lookalike, "critical name_lookalike"},
		{"shared owner", both(lookalike, func(s specimen) { s.pkg.Ownership.Value.Owners = []string{"bob", "alice"} }), "pass name_same_owner"},
		{"older than the popular one", both(lookalike, func(s specimen) { s.pkg.Ownership.Value.FirstRelease = now.Add(-101 * day) }), "pass name_older"},
		{"too short to tell", both(lookalike, func(s specimen) { s.pkg.Neighbours[0].Excuse = "short" }), "pass name_near"},
		{"same scope", both(lookalike, func(s specimen) { s.pkg.Neighbours[0].Excuse = "scope" }), "pass name_same_owner"},
		{"owners not given", both(lookalike, func(s specimen) { s.pkg.Ownership.Value.Owners = nil }), "skip name_owner_unknown"},
		{"owners out of reach", both(lookalike, func(s specimen) { s.pkg.Neighbours[0].Ownership = facts.Unavailable[facts.Ownership](outage) }), "error"},
		{"package gone", packageGone, "skip"},
		{"container", container, "skip"},
	})
}

func TestAdvisories(t *testing.T) {
	own := func(a facts.Advisory) func(specimen) {
		return func(s specimen) { s.pkg.Advisories = facts.Found([]facts.Advisory{a}) }
	}
	noGraph := func(age time.Duration) func(specimen) {
		return func(s specimen) { s.pkg.Dependencies.Value, s.pkg.Release.Value.PublishedAt = nil, now.Add(-age) }
	}
	pin(t, Advisories, []row{
		{"none", unchanged, "pass advisories_none"},
		{"lesser", own(facts.Advisory{ID: "GHSA-2"}), "pass advisories_lesser"},
		{"on a dependency", vulnerable, "critical advisory_critical_dependency"},
		{"with no fix", own(facts.Advisory{ID: "GHSA-2", Critical: true}), "critical advisory_unfixed"},
		{"no graph for a new version", noGraph(7*day - time.Second), "error unavailable"},
		{"no graph after a week", noGraph(7 * day), "skip advisories_no_graph"},
		{"own advisory without a graph", both(noGraph(day), own(facts.Advisory{ID: "GHSA-2", Critical: true, Fixed: "2"})), "critical advisory_critical"},
		{"removed malware", both(packageGone, own(facts.Advisory{ID: "MAL-1", Critical: true, Malicious: true})), "critical advisory_malicious"},
		{"package gone", packageGone, "skip no_release"},
		{"OSV down", func(s specimen) { s.pkg.Advisories = facts.Unavailable[[]facts.Advisory](outage) }, "error"},
		{"deps.dev down for an old version", func(s specimen) { s.pkg.Dependencies = facts.Unavailable[facts.Dependencies](outage) }, "error"},
	})
}

func TestHiddenInstructions(t *testing.T) {
	noTools := func(s specimen) { s.ToolLists = nil }
	noReadme := func(s specimen) { s.Repository.Readme.Value = nil }
	hidden := injection.ReadmeFile("README.md", "# Notes\n\n<!-- "+poison+" -->\n", false)
	pin(t, "hidden_instructions", []row{
		{"clean", unchanged, "pass read_tools_and_readme"},
		{"only a README", noTools, "pass read_readme_only"},
		{"only tools", noReadme, "pass read_tools"},
		{"nothing", both(noTools, noReadme), "skip no_text"},
		{"a blank README", both(noTools, func(s specimen) { s.Repository.Readme.Value.Blank = true }), "skip no_text"},
		{"in a tool", poisoned, "critical hidden_in_tool"},
		{"in source", both(poisoned, func(s specimen) { s.list.FromSource, s.list.Tools[0].File = true, "a.js" }), "critical hidden_in_source tools_from_source"},
		{"in the instructions", func(s specimen) { s.list.Instructions = poison }, "critical hidden_in_instructions"},
		{"in the repository's README", func(s specimen) { s.Repository.Readme.Value = hidden }, "critical hidden_in_readme"},
		{"in the package's README", func(s specimen) { s.pkg.Archive = facts.Found(facts.Archive{Readme: hidden}) }, "critical hidden_in_readme"},
		{"in the list last seen", both(poisoned, func(s specimen) { s.list.Earlier = true }), "critical tools_earlier"},
		{"a cut list cannot pass", func(s specimen) { s.list.Cut = true }, "skip tools_cut"},
		{"a cut list can fail", both(poisoned, func(s specimen) { s.list.Cut = true }), "critical"},
		{"a cut README cannot pass", func(s specimen) { s.Repository.Readme.Value.Cut = true }, "skip readme_cut"},
		{"an archive past a cap is a note", func(s specimen) { s.pkg.Archive = facts.Found(facts.Archive{Unread: "archive_too_large"}) }, "pass archive_too_large"},
		{"archive out of reach", func(s specimen) { s.pkg.Archive.Outage = outage }, "error"},
		{"README out of reach", func(s specimen) { s.Repository.Readme = facts.Unavailable[evidence.Readme](outage) }, "error"},
		{"a finding outranks an outage", both(poisoned, gitHubDown), "critical"},
	})
}

func TestDestructiveTools(t *testing.T) {
	tool := func(name string, hints *evidence.Annotations) func(specimen) {
		return func(s specimen) { s.list.Tools = append(s.list.Tools, evidence.Tool{Name: name, Annotations: hints}) }
	}
	unresolved := func(i int) func(specimen) {
		return func(s specimen) { s.list.Tools[i].AnnotationsUnresolved = true }
	}
	pin(t, "destructive_tools", []row{
		{"no such tool", unchanged, "pass destructive_labelled"},
		{"no hint", tool("delete_note", nil), "fail destructive_unlabelled"},
		{"no hint in source", both(tool("delete_note", nil), func(s specimen) { s.list.Tools[1].File = "a.py" }), "fail destructive_unlabelled_in_source"},
		{"hint", tool("delete_note", &evidence.Annotations{DestructiveHint: new(true)}), "pass"},
		{"a dispatcher that says false", tool("execute_action", &evidence.Annotations{DestructiveHint: new(false)}), "pass destructive_declared_false"},
		{"read-only exec", tool("execute_query", &evidence.Annotations{ReadOnlyHint: new(true)}), "pass"},
		{"writing exec", tool("execute_query", &evidence.Annotations{ReadOnlyHint: new(false)}), "fail"},
		{"read-only delete", tool("delete_note", &evidence.Annotations{ReadOnlyHint: new(true)}), "fail"},
		{"unresolved", both(tool("delete_note", nil), unresolved(1)), "pass destructive_unresolved"},
		{"all unresolved", unresolved(0), "skip annotations_unreadable"},
		{"cut list", func(s specimen) { s.list.Cut = true }, "skip tools_cut"},
		{"no list", func(s specimen) { s.ToolLists = nil }, "skip no_tool_list"},
	})
}

func TestDestructiveVerb(t *testing.T) {
	for _, name := range []string{"deleteUser", "github_delete_repo", "exec", "DROP_TABLE", "db.execute-sql", "DBDeleteRow", "s3DeleteObject", "user_delete", "find_and_delete", "deleteuser", "Delete file"} {
		if destructiveVerb(evidence.Tool{Name: name}) == "" {
			t.Errorf("%s is not taken as destructive", name)
		}
	}
	for _, name := range []string{"drag_and_drop", "browser_drag_drop", "list_deleted", "execution_status", "dropbox_search", "select_drop_down", "get_exec_log", "undelete", "executive_summary", "undo_delete", "backdrop", ""} {
		if verb := destructiveVerb(evidence.Tool{Name: name}); verb != "" {
			t.Errorf("%s is taken to have the verb %s", name, verb)
		}
	}
}

func TestADropThatDestroysNothing(t *testing.T) {
	const drag = "Ends a drag over the element."
	for want, tools := range map[string][][2]string{
		"pass": {
			{"browser_drop", drag}, {"browser_drop", ""}, {"browserDrop", "Lets go of what is being dragged, removing it from its list."},
			{"mouse.drop", ""}, {"drop_element", ""}, {"drop_after_drag", ""}, {"drop_file_onto_table", ""},
			{"drop", "Releases the mouse button."}, {"DROP", "DRAG AND DROP, SECOND HALF"}, {"drop", "ドラッグ中の要素を離します。"},
			{"drop_files", "Drops local files onto an upload area."}, {"drop_file", "Drops a file on the upload area."},
			{"drop_card_in_column", "Drops a card into another column."},
			{"drop_at", "Drop at the given coordinates."}, {"drop_item", "Drops the held item on the ground."},
			{"drop_a_pin", ""}, {"map_drop_markers", ""}, {"pin_drop", ""}, {"maps_drop", "Drop a red pin for the user."},
			{"drop-down-select", ""}, {"open_drop", "Opens a drop-down menu."}, {"drop_off_points", ""},
		},
		"fail": {
			{"drop_table", ""}, {"drop_table", drag}, {"droptable", drag}, {"table_drop", drag}, {"dropAllTables", drag}, {"browser_drop_database", drag},
			{"drop_pin_index", ""}, {"drop_index_on_element", ""}, {"drop_and_delete", drag}, {"delete_element", drag},
			{"drop", ""}, {"sql_drop", "Runs a DROP statement."}, {"drop_grant", "Drop a grant on a table."}, {"drop_cache", "Frees the dragon's cache."},
			{"browser_drop", "Deletes the profile. No drag is needed."}, {"drop", "Drops the table. This is no drag and drop."},
			{"drop_marker", "Permanently removes a marker."},
		},
	} {
		var rows []row
		for _, tool := range tools {
			rows = append(rows, row{tool[0] + " " + tool[1], func(s specimen) {
				s.list.Tools = append(s.list.Tools, evidence.Tool{Name: tool[0], Description: tool[1]})
			}, want})
		}
		pin(t, "destructive_tools", rows)
	}
}

func TestHandshake(t *testing.T) {
	var rows []row
	for outcome, want := range map[facts.Opening]string{
		facts.Answered: "pass", facts.NeedsSignIn: "pass", facts.PlainHTTP: "critical", facts.Silent: "fail", facts.NotMCP: "fail",
		facts.Restricted: "skip", facts.Templated: "skip", facts.Private: "skip", facts.BadAddress: "skip", facts.NotProbed: "skip",
	} {
		rows = append(rows, row{string(outcome), func(s specimen) { s.Endpoints[0].Outcome = outcome }, want + " endpoint_" + string(outcome)})
	}
	limited := func(s specimen) { s.Endpoints = append(s.Endpoints, facts.Endpoint{Outage: outage}) }
	pin(t, "handshake", append(rows,
		row{"no endpoint", func(s specimen) { s.Endpoints = nil }, "skip no_endpoint"},
		row{"one of two is rate limited", limited, "error"},
		row{"plain HTTP outranks an error", both(plainHTTP, limited), "critical"},
		row{"a bad redirect is a note", func(s specimen) { s.Endpoints[0].Downgrade = true }, "pass endpoint_downgrade"},
	))
}
