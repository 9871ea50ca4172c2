package branch

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/mcpassay/mcpassay/cli/internal/publish"
	"github.com/mcpassay/mcpassay/internal/files/atomicfile"
	"github.com/mcpassay/mcpassay/internal/output/safetext"
)

// git runs git in the current folder, whose repository has the remote and the credentials for it.
func git(ctx context.Context, args ...string) (string, error) {
	return output(exec.CommandContext(ctx, "git", args...), args[0])
}

// inData runs git with the data folder as its work tree and an index of our own, so that the checkout's
// branch, index and files are never touched.
func (b *Branch) inData(ctx context.Context, stdin string, args ...string) (string, error) {
	// Records are stored byte for byte, and a branch cannot plant a link in the data folder.
	settings := []string{"-c", "core.autocrlf=false", "-c", "core.symlinks=false"}
	cmd := exec.CommandContext(ctx, "git", append(settings, args...)...)
	cmd.Dir = b.data
	cmd.Env = append(os.Environ(),
		"GIT_DIR="+b.gitDir, "GIT_WORK_TREE="+b.data, "GIT_INDEX_FILE="+filepath.Join(b.data, stateFolder, "index"),
		"GIT_AUTHOR_NAME=mcpassay", "GIT_AUTHOR_EMAIL=mcpassay@invalid", "GIT_COMMITTER_NAME=mcpassay", "GIT_COMMITTER_EMAIL=mcpassay@invalid")
	cmd.Stdin = strings.NewReader(stdin)
	out, err := output(cmd, args[0])
	if err != nil {
		err = errors.Join(err, b.probe())
	}
	return out, err
}

// probe returns why nothing can be written, if that is so. Git does not always say.
func (b *Branch) probe() error {
	path := filepath.Join(b.data, stateFolder, "probe")
	return cmp.Or(atomicfile.Write(path, make([]byte, 1<<16)), os.Remove(path))
}

func output(cmd *exec.Cmd, action string) (string, error) {
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		// It may have a line for each record.
		return "", fmt.Errorf("git %s: %w\n%s", action, err, safetext.Cap(strings.TrimSpace(stderr.String()), 4000))
	}
	return strings.TrimSuffix(string(out), "\n"), nil
}

// remoteHeads returns the commits of our branches by ref. Only a remote that answered can say that one is absent.
func remoteHeads(ctx context.Context) (map[string]string, error) {
	out, err := git(ctx, "ls-remote", remote, newestRef, publishedRef)
	heads := map[string]string{}
	for line := range strings.Lines(out) {
		commit, ref, _ := strings.Cut(strings.TrimSpace(line), "\t")
		heads[ref] = commit
	}
	return heads, err
}

// files names the data folder's records and baseline.
func (b *Branch) files() ([]string, error) {
	slugs, err := b.store().Slugs()
	var names []string
	for _, slug := range slugs {
		names = append(names, "servers/"+slug+".json")
	}
	if _, err := os.Stat(filepath.Join(b.data, publish.BaselineFile)); err == nil {
		names = append(names, publish.BaselineFile)
	}
	return names, err
}

// stage adds the data folder's files to our index, and returns the tree. It removes nothing, so a folder
// that has lost files cannot take them off the branch.
func (b *Branch) stage(ctx context.Context) (string, error) {
	names, err := b.files()
	if err != nil {
		return "", err
	}
	if _, err := b.inData(ctx, strings.Join(append(names, ""), "\x00"), "update-index", "--add", "-z", "--stdin"); err != nil {
		return "", err
	}
	return b.inData(ctx, "", "write-tree")
}
