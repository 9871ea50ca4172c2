// Package actiontest runs GitHub workflows and composite actions locally, for tests. Scripts run in bash as
// they are written. It knows only the features that this repository uses, and stands in for GitHub's own actions.
package actiontest

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
)

// Runner is what a run has around it.
type Runner struct {
	T       testing.TB
	Context Context
	// Env is the machine's whole environment.
	Env map[string]string
	// Remote is the git repository that is checked out.
	Remote string
	// PagesURL and PagesDir are where GitHub Pages is served and where a deployment lands.
	PagesURL, PagesDir string

	artifacts string
	result    Result
}

// Result is how a run ended.
type Result struct {
	// Failed names the failed jobs; one of a matrix is named like "crawl 2".
	Failed       []string
	Log, Summary string
	// Outputs are an action's.
	Outputs map[string]string
}

type jobSpec struct {
	If       string
	Needs    yaml.Node
	Env      map[string]string
	Outputs  map[string]string
	Strategy struct{ Matrix map[string]string }
	Steps    []step
}

func (r *Runner) must(err error) {
	r.T.Helper()
	if err != nil {
		r.T.Fatal(err)
	}
}

func (r *Runner) load(file string, into any) {
	data, err := os.ReadFile(file)
	r.must(err)
	r.must(yaml.Unmarshal(data, into))
	r.artifacts, r.result = r.T.TempDir(), Result{}
}

// Workflow runs the jobs of a workflow one by one, in the order of the file.
func (r *Runner) Workflow(file string) Result {
	var workflow struct {
		Env  map[string]string
		Jobs yaml.Node
	}
	r.load(file, &workflow)
	context := maps.Clone(r.Context)
	for i := 0; i < len(workflow.Jobs.Content); i += 2 {
		var spec jobSpec
		name := workflow.Jobs.Content[i].Value
		r.must(workflow.Jobs.Content[i+1].Decode(&spec))
		blocked := false
		for _, need := range append(spec.Needs.Content, &spec.Needs) {
			blocked = blocked || need.Value != "" && context["needs."+need.Value+".result"] != "success"
		}
		context["needs."+name+".result"] = "skipped"
		if context.allows(spec.If, blocked) {
			r.runJob(name, spec, workflow.Env, context)
		}
	}
	return r.result
}

// runJob runs a job once for each value of its matrix, and leaves its result and outputs in the context.
func (r *Runner) runJob(name string, spec jobSpec, env map[string]string, context Context) {
	key, values := "", []json.Number{""}
	for key = range spec.Strategy.Matrix {
		r.must(json.Unmarshal([]byte(context.expand(spec.Strategy.Matrix[key])), &values))
	}
	context["needs."+name+".result"] = "success"
	for _, v := range values {
		j := r.newJob(r.T.TempDir(), context)
		j.context["matrix."+key] = v.String()
		j.setEnv(j.env, env)
		j.setEnv(j.env, spec.Env)
		if !j.run(spec.Steps) {
			context["needs."+name+".result"] = "failure"
			r.result.Failed = append(r.result.Failed, strings.TrimSpace(fmt.Sprint(name, " ", v)))
		}
		for output, expression := range spec.Outputs {
			context["needs."+name+".outputs."+output] = j.context.expand(expression)
		}
	}
}

// Action runs a composite action in a workspace.
func (r *Runner) Action(file, workspace string, with map[string]string) Result {
	var action struct {
		Inputs, Outputs map[string]struct{ Default, Value string }
		Runs            struct{ Steps []step }
	}
	r.load(file, &action)
	j := r.newJob(workspace, r.Context)
	dir, err := filepath.Abs(filepath.Dir(file))
	r.must(err)
	j.env["GITHUB_ACTION_PATH"] = dir
	for name, input := range action.Inputs {
		j.context["inputs."+name] = j.context.expand(input.Default)
	}
	for name, given := range with {
		if _, ok := action.Inputs[name]; !ok {
			r.T.Fatalf("%s has no input %q", file, name)
		}
		j.context["inputs."+name] = given
	}
	if !j.run(action.Runs.Steps) {
		r.result.Failed = []string{"action"}
	}
	r.result.Outputs = map[string]string{}
	for name, output := range action.Outputs {
		r.result.Outputs[name] = j.context.expand(output.Value)
	}
	return r.result
}

// copyFiles copies a folder as an artifact does: files only, with no modes and nothing hidden.
func copyFiles(to, from string) error {
	return fs.WalkDir(os.DirFS(from), ".", func(name string, d fs.DirEntry, err error) error {
		if err != nil || d.IsDir() || strings.Contains("/"+name, "/.") {
			return err
		}
		data, err := os.ReadFile(filepath.Join(from, name))
		target := filepath.Join(to, name)
		return errors.Join(err, os.MkdirAll(filepath.Dir(target), 0o755), os.WriteFile(target, data, 0o644))
	})
}
