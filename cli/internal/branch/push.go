package branch

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/mcpassay/mcpassay/internal/output/safetext"
	"github.com/mcpassay/mcpassay/internal/web"
)

const pushRetries = 4

// Push replaces "records", and when published is set "records-published" too, with the folder's content.
// It fails if "records" has moved since the pull, or exists and was never pulled. After any other failure
// it tries again, first after the given pause and then after twice the last.
func (b *Branch) Push(ctx context.Context, published bool, pause time.Duration) error {
	tree, err := b.stageForPush(ctx)
	if err != nil {
		return err
	}
	commit := b.state.Head
	if commit == "" || tree != b.state.Tree || len(b.state.Sent) > 0 {
		if commit, err = b.inData(ctx, "", "commit-tree", "--no-gpg-sign", "-m", "Records", tree); err != nil {
			return err
		}
	}
	b.state.Sent = append(b.state.Sent, commit)
	if err := b.remember(b.state); err != nil {
		return err
	}
	for retry := 0; ; retry++ {
		if err = b.send(ctx, commit, published); err == nil {
			break
		}
		if errors.Is(err, errMoved) || retry == pushRetries || web.Sleep(ctx, pause<<retry) != nil {
			return err
		}
	}
	if _, err := git(ctx, "update-ref", localRef, commit); err != nil {
		return err
	}
	return b.remember(state{Head: commit, Tree: tree})
}

var errMoved = errors.New(`the branch "records" has moved, and is replaced only while it is as it was at the last "records pull"`)

func (b *Branch) send(ctx context.Context, commit string, published bool) error {
	heads, err := remoteHeads(ctx)
	if err != nil {
		return err
	}
	head := heads[newestRef]
	if head != b.state.Head && !slices.Contains(b.state.Sent, head) {
		return errMoved
	}
	args := []string{"push", "--quiet", "--atomic", "--force-with-lease=" + newestRef + ":" + head, remote, commit + ":" + newestRef}
	if published {
		args = append(args, "+"+commit+":"+publishedRef)
	}
	_, err = git(ctx, args...)
	return err
}

// stageForPush is stage with every key-shaped text escaped, since GitHub refuses a push that holds one and tools
// give them as examples. A commit with no parent is new as a whole, so unchanged files are looked at too.
func (b *Branch) stageForPush(ctx context.Context) (string, error) {
	names, err := b.files()
	if err != nil {
		return "", err
	}
	dir := filepath.Join(b.data, stateFolder, "escaped")
	defer func() { _ = os.RemoveAll(dir) }()
	var plain, escaped []string
	for _, name := range names {
		data, err := os.ReadFile(filepath.Join(b.data, name))
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return "", err
		}
		safe := safetext.BreakSecrets(data)
		if bytes.Equal(safe, data) {
			plain = append(plain, name)
			continue
		}
		escaped = append(escaped, name)
		path := filepath.Join(dir, name)
		if err := cmp.Or(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, safe, 0o644)); err != nil {
			return "", err
		}
	}
	if err := cmp.Or(b.add(ctx, b.data, plain), b.add(ctx, dir, escaped)); err != nil {
		return "", err
	}
	return b.inData(ctx, "", "write-tree")
}
