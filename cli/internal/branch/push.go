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

	"github.com/mcpassay/mcpassay/internal/files/atomicfile"
	"github.com/mcpassay/mcpassay/internal/output/safetext"
	"github.com/mcpassay/mcpassay/internal/web"
)

const pushRetries = 4

// Push replaces "records", and when published is set "records-published" too, with the folder's content.
// It fails if "records" has moved since the pull, or exists and was never pulled. After any other failure
// it tries again, first after the given pause and then after twice the last.
func (b *Branch) Push(ctx context.Context, published bool, pause time.Duration) error {
	if err := b.breakSecrets(ctx); err != nil {
		return err
	}
	tree, err := b.stage(ctx)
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
	if _, err := b.inData(ctx, "", "update-ref", localRef, commit); err != nil {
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

// breakSecrets escapes key-shaped text in the folder's files, since GitHub refuses a push that holds a key and
// tools give them as examples. It is done in place, so that a site has the same bytes before and after a pull.
// A commit with no parent is new as a whole, so unchanged files are looked at too.
func (b *Branch) breakSecrets(ctx context.Context) error {
	names, err := b.files()
	if err != nil {
		return err
	}
	for _, name := range names {
		path := filepath.Join(b.data, name)
		data, err := os.ReadFile(path)
		if safe := safetext.BreakSecrets(data); err == nil && !bytes.Equal(safe, data) {
			err = atomicfile.Write(path, safe)
		}
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
	}
	return nil
}
