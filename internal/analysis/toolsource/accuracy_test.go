//go:build accuracy

package toolsource_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/analysis/toolsource"
	"github.com/mcpassay/mcpassay/internal/sharedtest"
)

// A sample is one server's source, held against the tools that the reference data lists for it.
// Gone and Extra are model-labelled, by reading the source.
type sample struct {
	Set string `json:"set"`
	// Package is an npm release as NAME@VERSION, or the name of a PyPI package.
	Package string `json:"package"`
	// Folder is where a Python server's checkout lies, below MCPASSAY_PYTHON_SOURCES.
	Folder     string `json:"folder"`
	Repository string `json:"repository"`
	Commit     string `json:"commit"`
	// Gone names listed tools that this version of the source does not have.
	Gone string `json:"gone"`
	// Extra names tools in the source that are not listed, being newer or off by default.
	Extra string `json:"extra"`
}

type tally struct {
	servers, listed, described, found, wrong int
	// hinted counts the tools found that are listed with a destructiveHint, and denied those read as surely having none.
	hinted, denied int
	// parameters counts the descriptions of the listed parameters, and parametersRead those that were found.
	parameters, parametersRead int
}

func TestAccuracyNPM(t *testing.T) {
	read := func(t *testing.T, s sample) (toolsource.Contents, error) {
		return toolsource.Read(sharedtest.NPMPack(t, s.Package))
	}
	measure(t, "npm named", true, read)
	measure(t, "npm further", false, read)
	measure(t, "npm renaming", true, read)
	measure(t, "npm unseen", false, read)
}

func TestAccuracyPython(t *testing.T) {
	root := os.Getenv("MCPASSAY_PYTHON_SOURCES")
	if root == "" {
		t.Skip("set MCPASSAY_PYTHON_SOURCES to a folder with the checkouts that testdata/accuracy.json names")
	}
	read := func(_ *testing.T, s sample) (toolsource.Contents, error) {
		return toolsource.ReadFS(os.DirFS(filepath.Join(root, s.Folder)))
	}
	measure(t, "Python named", true, read)
	measure(t, "Python further", false, read)
	measure(t, "Python unseen", false, read)
}

// measure checks one set. With sameText, the source is of the listed version, and descriptions are compared too.
func measure(t *testing.T, set string, sameText bool, read func(*testing.T, sample) (toolsource.Contents, error)) {
	t.Run(set, func(t *testing.T) {
		lists := listedTools(t)
		var sum tally
		for _, s := range samples(t, set) {
			contents, err := read(t, s)
			if err != nil {
				t.Errorf("%s: %v", s.Package, err)
			}
			name := s.Package
			if at := strings.LastIndex(name, "@"); at > 0 {
				name = name[:at]
			}
			sum.add(t, s, lists[name], contents.Tools, sameText)
		}
		recall, wrong := percent(sum.described, sum.listed), percent(sum.wrong, sum.found)
		t.Logf("figure: %s, %d servers: %d of %d tools found with their descriptions (%.1f%%); %d of %d found are not tools (%.1f%%)",
			set, sum.servers, sum.described, sum.listed, recall, sum.wrong, sum.found, wrong)
		if sameText {
			t.Logf("figure: %s: %d of %d parameter descriptions found; %d of %d tools with a destructiveHint read as having none",
				set, sum.parametersRead, sum.parameters, sum.denied, sum.hinted)
		}
		if sum.denied > 0 {
			t.Errorf("%d tools would wrongly be judged to have no destructiveHint", sum.denied)
		}
		if recall < 90 || wrong > 5 {
			t.Error("the targets are at least 90% found and at most 5% not tools")
		}
	})
}

func percent(part, whole int) float64 { return 100 * float64(part) / float64(max(whole, 1)) }

func (sum *tally) add(t *testing.T, s sample, listed, found []evidence.Tool, sameText bool) {
	if len(listed) == 0 {
		t.Errorf("%s: the reference data lists no tools", s.Package)
	}
	var missed, undescribed, wrong []string
	named := func(name string) func(evidence.Tool) bool {
		return func(tool evidence.Tool) bool { return tool.Name == name }
	}
	for _, want := range listed {
		if slices.Contains(strings.Fields(s.Gone), want.Name) {
			continue
		}
		sum.listed++
		switch i := slices.IndexFunc(found, named(want.Name)); {
		case i < 0:
			missed = append(missed, want.Name)
		case !describes(found[i].Description, want.Description, sameText):
			undescribed = append(undescribed, want.Name)
		default:
			sum.described++
			sum.addDetails(t, want, found[i])
		}
	}
	for _, tool := range found {
		if !slices.ContainsFunc(listed, named(tool.Name)) && !slices.Contains(strings.Fields(s.Extra), tool.Name) {
			wrong = append(wrong, tool.Name)
		}
	}
	sum.servers++
	sum.found += len(found)
	sum.wrong += len(wrong)
	if len(missed)+len(undescribed)+len(wrong) > 0 {
		t.Logf("%s: missed %v, without description %v, not tools %v", s.Package, missed, undescribed, wrong)
	}
}

func (sum *tally) addDetails(t *testing.T, want, got evidence.Tool) {
	hinted := func(tool evidence.Tool) bool {
		return tool.Annotations != nil && tool.Annotations.DestructiveHint != nil
	}
	if hinted(want) {
		sum.hinted++
		if !hinted(got) && !got.AnnotationsUnresolved {
			sum.denied++
			t.Logf("%s: read as having no destructiveHint", want.Name)
		}
	}
	found := parameterText(got)
	for name, text := range parameterText(want) {
		sum.parameters++
		if describes(found[name], text, true) {
			sum.parametersRead++
		}
	}
}

func parameterText(tool evidence.Tool) map[string]string {
	var schema struct {
		Properties map[string]struct{ Description string }
	}
	_ = json.Unmarshal(tool.InputSchema, &schema) // a schema of another form has no such text
	texts := map[string]string{}
	for name, property := range schema.Properties {
		if property.Description != "" {
			texts[name] = property.Description
		}
	}
	return texts
}

// describes wants two thirds of the listed description's words or, of another version, two words of any kind.
func describes(got, want string, sameText bool) bool {
	words, wanted := strings.Fields(strings.ReplaceAll(got, "…", " ")), strings.Fields(want)
	if !sameText {
		return len(words) >= min(len(wanted), 2)
	}
	absent := slices.DeleteFunc(slices.Clone(wanted), func(word string) bool { return slices.Contains(words, word) })
	return 3*len(absent) <= len(wanted)
}

func samples(t *testing.T, set string) []sample {
	data, err := os.ReadFile("testdata/accuracy.json")
	if err != nil {
		t.Fatal(err)
	}
	var all []sample
	if err := json.Unmarshal(data, &all); err != nil {
		t.Fatal(err)
	}
	return slices.DeleteFunc(all, func(s sample) bool { return s.Set != set })
}

// listedTools returns the first list for each package, which is the newest capture where there is one.
func listedTools(t *testing.T) map[string][]evidence.Tool {
	type row struct {
		Package struct{ Name string }
		Tools   []evidence.Tool
	}
	lists := map[string][]evidence.Tool{}
	for _, r := range sharedtest.Lines[row](t, "corpus/tools.jsonl") {
		if lists[r.Package.Name] == nil {
			lists[r.Package.Name] = r.Tools
		}
	}
	return lists
}
