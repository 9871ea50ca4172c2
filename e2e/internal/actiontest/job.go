package actiontest

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
)

type step struct {
	Name, ID, If, Uses, Run string
	With, Env               map[string]string
}

// job is one machine.
type job struct {
	*Runner
	workspace string
	context   Context
	env       map[string]string
}

func (r *Runner) newJob(workspace string, context Context) *job {
	j := &job{Runner: r, workspace: workspace, context: maps.Clone(context), env: maps.Clone(r.Env)}
	j.env["RUNNER_TEMP"] = r.T.TempDir()
	j.context["runner.temp"] = j.env["RUNNER_TEMP"]
	return j
}

func (j *job) setEnv(env, values map[string]string) {
	for name, text := range values {
		env[name] = j.context.expand(text)
	}
}

// run reports whether every step that ran succeeded.
func (j *job) run(steps []step) bool {
	failed := false
	for _, s := range steps {
		if !j.context.allows(s.If, failed) {
			continue
		}
		j.result.Log += fmt.Sprintf("== %s\n", cmp.Or(s.Name, s.Uses))
		do := j.script
		if s.Uses != "" {
			do = j.standIn
		}
		j.context["steps."+s.ID+".outcome"] = "success"
		if err := do(s); err != nil {
			j.result.Log += fmt.Sprintf("== failed: %v\n", err)
			j.context["steps."+s.ID+".outcome"], failed = "failure", true
		}
	}
	return !failed
}

func (j *job) script(s step) error {
	if strings.Contains(s.Run, "${{") {
		j.T.Fatalf("%s: an expression in a script lets its value run as code; pass it through env", s.Name)
	}
	env, files := maps.Clone(j.env), j.T.TempDir()
	j.setEnv(env, s.Env)
	for _, name := range []string{"GITHUB_OUTPUT", "GITHUB_PATH", "GITHUB_STEP_SUMMARY"} {
		env[name] = filepath.Join(files, name)
	}
	err := j.exec(env, "bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", s.Run)
	written := func(name string) string {
		data, _ := os.ReadFile(env[name]) // most steps write none
		return string(data)
	}
	for line := range strings.Lines(written("GITHUB_OUTPUT")) {
		name, text, _ := strings.Cut(strings.TrimSpace(line), "=")
		j.context["steps."+s.ID+".outputs."+name] = text
	}
	for line := range strings.Lines(written("GITHUB_PATH")) {
		j.env["PATH"] = strings.TrimSpace(line) + string(os.PathListSeparator) + j.env["PATH"]
	}
	j.result.Summary += written("GITHUB_STEP_SUMMARY")
	return err
}

func (j *job) exec(env map[string]string, name string, args ...string) error {
	cmd := exec.CommandContext(j.T.Context(), name, args...)
	cmd.Dir = j.workspace
	for name, text := range env {
		cmd.Env = append(cmd.Env, name+"="+text)
	}
	out, err := cmd.CombinedOutput()
	j.result.Log += string(out)
	return err
}

var firstOnNode24 = map[string]int{
	"actions/checkout": 5, "actions/setup-go": 6, "actions/configure-pages": 6, "actions/upload-artifact": 6,
	"actions/download-artifact": 7, "actions/upload-pages-artifact": 5, "actions/deploy-pages": 5,
}

// standIn does locally what one of GitHub's actions does.
func (j *job) standIn(s step) error {
	with := func(name string) string { return j.context.expand(s.With[name]) }
	path := with("path")
	if !filepath.IsAbs(path) {
		path = filepath.Join(j.workspace, path)
	}
	action, version, _ := strings.Cut(s.Uses, "@v")
	if major, _ := strconv.Atoi(version); major < firstOnNode24[action] {
		return fmt.Errorf("%s runs on Node 20, which GitHub has retired", s.Uses)
	}
	switch action {
	case "actions/checkout":
		return j.exec(j.env, "git", "clone", "--quiet", "--depth=1", "file://"+j.Remote, ".")
	case "actions/setup-go":
		return nil
	case "actions/configure-pages":
		j.context["steps."+s.ID+".outputs.base_url"] = j.PagesURL
		return nil
	case "actions/upload-artifact", "actions/upload-pages-artifact":
		return copyFiles(filepath.Join(j.artifacts, with("name")), path)
	case "actions/download-artifact":
		found, err := filepath.Glob(filepath.Join(j.artifacts, cmp.Or(with("name"), with("pattern"))))
		for _, artifact := range found {
			err = errors.Join(err, copyFiles(path, artifact))
		}
		return err
	case "actions/deploy-pages":
		return errors.Join(os.RemoveAll(j.PagesDir), copyFiles(j.PagesDir, filepath.Join(j.artifacts, with("artifact_name"))))
	}
	j.T.Fatalf("no stand-in for %s", s.Uses)
	return nil
}
