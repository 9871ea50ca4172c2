// Package branch keeps a data folder's records on branches of its git repository's remote.
//
// "records" holds the newest records, and "records-published" those that were last published. Each is one
// commit with no parent, replaced whole, so that neither grows with time.
package branch

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"

	"github.com/mcpassay/mcpassay/cli/internal/publish"
	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/files/atomicfile"
)

const (
	remote       = "origin"
	newestRef    = "refs/heads/records"
	publishedRef = "refs/heads/records-published"
	// localRef keeps the objects that our index names from git's garbage collection.
	localRef    = "refs/mcpassay/records"
	stateFolder = ".records"
)

// ErrOccupied is returned by Pull for a data folder that already holds records.
var ErrOccupied = errors.New("already holds records, which a pull would overwrite; move them away first")

// Branch is a data folder with the repository around it.
type Branch struct {
	data, gitDir string
	state        state
}

// state is what the folder's last pull or push left on the remote.
type state struct {
	// Head is the commit of the branch "records", and empty when there was none.
	Head string `json:"head"`
	// Tree is the content that the folder had.
	Tree string `json:"tree"`
	// Sent holds the commits of pushes since then. One may have arrived though its push seemed to fail.
	Sent []string `json:"sent,omitempty"`
}

// Open finds the repository of a data folder.
func Open(ctx context.Context, data string) (*Branch, error) {
	data, err := filepath.Abs(data)
	if err != nil {
		return nil, err
	}
	gitDir, err := git(ctx, "rev-parse", "--absolute-git-dir")
	if err != nil {
		return nil, fmt.Errorf("records are kept on a branch of the current folder's git repository: %w", err)
	}
	b := &Branch{data: data, gitDir: gitDir}
	text, err := os.ReadFile(b.statePath())
	if errors.Is(err, fs.ErrNotExist) {
		return b, os.MkdirAll(filepath.Dir(b.statePath()), 0o755)
	}
	if err = cmp.Or(err, json.Unmarshal(text, &b.state)); err != nil {
		return nil, fmt.Errorf("%s: %w", b.statePath(), err)
	}
	return b, nil
}

func (b *Branch) store() evidence.Store { return evidence.Store{Dir: b.data} }

func (b *Branch) statePath() string { return filepath.Join(b.data, stateFolder, "state.json") }

func (b *Branch) remember(s state) error {
	b.state = s
	text, err := json.Marshal(s)
	if err != nil {
		return err
	}
	return atomicfile.Write(b.statePath(), text)
}

// Pull fills an empty data folder from "records", or from "records-published" when the first has been
// deleted. It returns the name of the branch, which is empty when the remote has neither.
func (b *Branch) Pull(ctx context.Context) (from string, err error) {
	slugs, err := b.store().Slugs()
	if err != nil {
		return "", err
	}
	if len(slugs) > 0 {
		return "", fmt.Errorf("%s %w", filepath.Join(b.data, "servers"), ErrOccupied)
	}
	// What an earlier pull noted must not let a folder that this one failed to fill be pushed.
	if err := os.Remove(b.statePath()); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", err
	}
	heads, err := remoteHeads(ctx)
	if err != nil {
		return "", err
	}
	defer func() {
		if err != nil && from != "" {
			err = errors.Join(err, b.empty())
		}
	}()
	var pulled state
	switch {
	case heads[newestRef] != "":
		from = path.Base(newestRef)
		pulled.Head, err = b.checkOut(ctx, newestRef)
	case heads[publishedRef] != "":
		from = path.Base(publishedRef)
		_, err = b.checkOut(ctx, publishedRef)
	default:
		_, err = b.inData(ctx, "", "read-tree", "--empty")
	}
	if err != nil {
		return from, err
	}
	if pulled.Tree, err = b.inData(ctx, "", "write-tree"); err != nil {
		return from, err
	}
	return from, b.remember(pulled)
}

// empty undoes a pull that failed, since git may have cut a file short and the next pull needs an empty folder.
func (b *Branch) empty() error {
	names, err := b.files()
	for _, name := range names {
		err = errors.Join(err, os.Remove(filepath.Join(b.data, name)))
	}
	return err
}

// checkOut writes a branch's records and baseline into the folder, and nothing else that it may hold.
func (b *Branch) checkOut(ctx context.Context, ref string) (commit string, err error) {
	if _, err := git(ctx, "fetch", "--quiet", "--no-tags", "--no-auto-gc", "--refmap=", remote, "+"+ref+":"+localRef); err != nil {
		return "", err
	}
	if _, err := b.inData(ctx, "", "read-tree", localRef); err != nil {
		return "", err
	}
	names, err := b.inData(ctx, "", "ls-files", "-z", "--", "servers", publish.BaselineFile)
	if err != nil {
		return "", err
	}
	if _, err := b.inData(ctx, names, "checkout-index", "--force", "--index", "-z", "--stdin"); err != nil {
		return "", err
	}
	return git(ctx, "rev-parse", localRef)
}
