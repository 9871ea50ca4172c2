package branch

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/mcpassay/mcpassay/cli/internal/publish"
	"github.com/mcpassay/mcpassay/evidence"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// withRemote enters a repository whose remote has the given pre-receive hook. It returns a count of the hook's runs.
func withRemote(t *testing.T, hook string) (pushes func() int) {
	if _, err := exec.LookPath("git"); err != nil || runtime.GOOS == "windows" {
		t.Skip("needs git and a shell")
	}
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	t.Chdir(t.TempDir())
	for _, command := range []string{"init", "init --bare remote.git", "remote add origin remote.git"} {
		_, err := git(t.Context(), strings.Fields(command)...)
		must(t, err)
	}
	must(t, os.WriteFile("remote.git/hooks/pre-receive", []byte("#!/bin/sh\necho >>pushes\n"+hook), 0o700))
	return func() int {
		lines, _ := os.ReadFile("remote.git/pushes")
		return len(lines)
	}
}

func pulled(t *testing.T, folder string) *Branch {
	t.Helper()
	b, err := Open(t.Context(), folder)
	must(t, err)
	_, err = b.Pull(t.Context())
	must(t, err)
	return b
}

func record(t *testing.T, b *Branch, name, description string) {
	t.Helper()
	must(t, b.store().Write(&evidence.Record{Format: 1, Name: name, Slug: name, Tools: []evidence.Tool{{Name: "login", Description: description}}}))
}

func TestAnExampleTokenPassesPushProtection(t *testing.T) {
	withRemote(t, `while read -r old new ref; do
	if git grep -qE 'ghp_[A-Za-z0-9]{36}' "$new"; then echo "GH013: Push cannot contain secrets"; exit 1; fi
done`)
	token := "ghp_" + strings.Repeat("x", 36)
	first := pulled(t, "first")
	record(t, first, "a", "Takes a token such as\n"+token)
	record(t, first, "b", "Takes nothing.")
	must(t, os.WriteFile(filepath.Join("first", publish.BaselineFile), []byte(`{"servers": [{"endpoints": ["https://a.example/?key=`+token+`"]}]}`), 0o600))
	tree, err := first.stage(t.Context())
	must(t, err)
	raw, err := first.inData(t.Context(), "", "commit-tree", "-m", "As stored", tree)
	must(t, err)
	if err := first.send(t.Context(), raw, false); err == nil || !strings.Contains(err.Error(), "GH013") {
		t.Fatalf("the files as they are stored gave %v", err)
	}
	must(t, first.Push(t.Context(), false, 0))
	must(t, first.Push(t.Context(), true, 0))

	second := pulled(t, "second")
	if got, err := second.store().Read("a"); err != nil || got.Tools[0].Description != "Takes a token such as\n"+token {
		t.Errorf("the record came back as %+v, %v", got, err)
	}
	if n, err := second.Export(t.Context(), "export"); n != 0 || err != nil {
		t.Errorf("%d records count as changed, %v", n, err)
	}
	must(t, second.Push(t.Context(), false, 0))
	if second.state.Head != first.state.Head {
		t.Error("unchanged records made a new commit")
	}
}

func TestAFailedPushIsTriedAgain(t *testing.T) {
	pushes := withRemote(t, `n=$(wc -l <pushes); [ $n -eq 3 ] || { echo "try later"; exit 1; }`)
	b, late := pulled(t, "data"), pulled(t, "late")
	record(t, b, "a", "")
	must(t, b.Push(t.Context(), false, 0))

	if err := late.Push(t.Context(), false, 0); !errors.Is(err, errMoved) || pushes() != 3 {
		t.Errorf("over a branch that has moved: %d pushes, %v", pushes(), err)
	}
	record(t, b, "b", "")
	if err := b.Push(t.Context(), false, 0); err == nil || !strings.Contains(err.Error(), "try later") || pushes() != 3+1+pushRetries {
		t.Errorf("to a remote that keeps refusing: %d pushes, %v", pushes(), err)
	}
}

func TestAPushThatArrivedUnnoticedDoesNotBlockTheNext(t *testing.T) {
	withRemote(t, "")
	b := pulled(t, "data")
	record(t, b, "a", "")
	// The step after the push fails.
	lock := filepath.Join(".git", localRef+".lock")
	must(t, errors.Join(os.MkdirAll(filepath.Dir(lock), 0o755), os.WriteFile(lock, nil, 0o600)))
	if b.Push(t.Context(), false, 0) == nil {
		t.Fatal("no error")
	}
	must(t, os.Remove(lock))

	b, err := Open(t.Context(), "data")
	must(t, err)
	record(t, b, "b", "")
	must(t, b.Push(t.Context(), false, 0))
	if slugs, _ := pulled(t, "next").store().Slugs(); len(slugs) != 2 {
		t.Errorf("the branch holds %q", slugs)
	}
}
