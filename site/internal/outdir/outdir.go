// Package outdir replaces a site's folder whole. The new site is written beside the old one, and the two
// change places at the end.
package outdir

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
)

// Marker is the file that tells a folder that we made from any other.
const Marker = ".mcpassay-site"

// ErrForeign is returned for a folder that must not be replaced.
var ErrForeign = errors.New("it is left as it is; name a new or empty folder with --out")

// Manifest is the content of the Marker.
type Manifest struct {
	// Root is the path that the site was built to be served under.
	Root string `json:"root"`
	// Entries are the top-level names that the build made. Others, such as .git, outlive a rebuild.
	// A site that is still being written has none.
	Entries []string `json:"entries"`
}

// ReadManifest returns the manifest of a built site.
func ReadManifest(dir string) (Manifest, error) {
	var m Manifest
	data, err := os.ReadFile(filepath.Join(dir, Marker))
	if err != nil {
		return m, err
	}
	return m, json.Unmarshal(data, &m)
}

// Draft is a site being written. Write and Stream may be called from several goroutines.
type Draft struct {
	target, dir, root string
	files, bytes      atomic.Int64
}

// Begin starts a site that is to replace target, and clears up after any build that was killed.
func Begin(target, root string) (*Draft, error) {
	target, err := resolve(target)
	if err != nil {
		return nil, err
	}
	if err := replaceable(target); err != nil {
		return nil, err
	}
	if err := sweep(target); err != nil {
		return nil, err
	}
	d := &Draft{target: target, dir: sibling(target), root: root}
	if err := os.MkdirAll(d.dir, 0o755); err != nil {
		return nil, err
	}
	return d, d.mark(nil)
}

// Write adds a file, named with slashes.
func (d *Draft) Write(name string, data []byte) error {
	return d.Stream(name, func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	})
}

// Stream adds a file that is too large to hold in memory.
func (d *Draft) Stream(name string, write func(io.Writer) error) error {
	path, err := d.path(name)
	if err != nil {
		return err
	}
	f, err := create(path)
	if errors.Is(err, fs.ErrNotExist) {
		if err = os.MkdirAll(filepath.Dir(path), 0o755); err == nil {
			f, err = create(path)
		}
	}
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("two parts of the site would both be %s", name)
	}
	if err != nil {
		return err
	}
	d.files.Add(1)
	return errors.Join(write(counter{f, &d.bytes}), f.Close())
}

func (d *Draft) path(name string) (string, error) {
	if !fs.ValidPath(name) {
		return "", fmt.Errorf("%q is not a path within the site", name)
	}
	return filepath.Join(d.dir, filepath.FromSlash(name)), nil
}

func create(path string) (*os.File, error) {
	return os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
}

type counter struct {
	to    io.Writer
	bytes *atomic.Int64
}

func (c counter) Write(data []byte) (int, error) {
	c.bytes.Add(int64(len(data)))
	return c.to.Write(data)
}

// Remove takes back a file, and the folders that this leaves empty. Nothing may be written meanwhile.
func (d *Draft) Remove(name string) error {
	path, err := d.path(name)
	if err != nil {
		return err
	}
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	d.files.Add(-1)
	d.bytes.Add(-info.Size())
	if err := os.Remove(path); err != nil {
		return err
	}
	// The draft's own folder holds the marker, so this ends there at the latest.
	for folder := filepath.Dir(path); os.Remove(folder) == nil; {
		folder = filepath.Dir(folder)
	}
	return nil
}

// Size counts what was written.
func (d *Draft) Size() (files int, bytes int64) { return int(d.files.Load()), d.bytes.Load() }

// Commit puts the draft in the target's place.
func (d *Draft) Commit() error {
	// A later build sweeps this one's folder away, marker and all.
	if _, err := ReadManifest(d.dir); err != nil {
		return fmt.Errorf("another build of %s started meanwhile", d.target)
	}
	entries, err := names(d.dir)
	if err == nil {
		err = errors.Join(d.mark(entries), replaceable(d.target))
	}
	if err != nil {
		return err
	}
	if _, err := os.Stat(d.target); errors.Is(err, fs.ErrNotExist) {
		return os.Rename(d.dir, d.target)
	}
	old := d.dir
	if exchange(d.dir, d.target) != nil {
		if old, err = d.replaceInTwoSteps(); err != nil {
			return err
		}
	}
	d.dir = ""
	return retire(old, d.target)
}

// replaceInTwoSteps serves where folders cannot be exchanged. After a kill between the steps,
// the next build's sweep puts a whole site back.
func (d *Draft) replaceInTwoSteps() (old string, err error) {
	old = sibling(d.target)
	if err := os.Rename(d.target, old); err != nil {
		return "", fmt.Errorf("replace the site (if it is a mount point, name a folder inside it): %w", err)
	}
	if err := os.Rename(d.dir, d.target); err != nil {
		return "", errors.Join(err, os.Rename(old, d.target))
	}
	return old, nil
}

// Discard removes a draft that was not committed.
func (d *Draft) Discard() {
	if d.dir != "" {
		_ = os.RemoveAll(d.dir) // the next build sweeps what is left
	}
}

func (d *Draft) mark(entries []string) error {
	data, err := json.Marshal(Manifest{Root: d.root, Entries: entries})
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(d.dir, Marker), append(data, '\n'), 0o644)
}

// resolve follows links, so that a linked folder is replaced and the link stays.
func resolve(dir string) (string, error) {
	if linked, err := filepath.EvalSymlinks(dir); err == nil {
		dir = linked
	}
	return filepath.Abs(dir)
}

func replaceable(dir string) error {
	info, err := os.Stat(dir)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return err
	case !info.IsDir():
		return fmt.Errorf("%s is a file: %w", dir, ErrForeign)
	}
	if here, err := os.Stat("."); err == nil && os.SameFile(here, info) {
		return fmt.Errorf("%s is the current folder: %w", dir, ErrForeign)
	}
	entries, err := names(dir)
	if err != nil {
		return err
	}
	if _, err := ReadManifest(dir); err != nil && len(entries) > 0 {
		return fmt.Errorf("%s holds files that mcpassay did not build: %w", dir, ErrForeign)
	}
	return nil
}

func siblingPrefix(target string) string { return "." + filepath.Base(target) + ".mcpassay-" }

func sibling(target string) string {
	return filepath.Join(filepath.Dir(target), siblingPrefix(target)+rand.Text())
}

// sweep retires the folders that earlier builds left beside the target.
func sweep(target string) error {
	all, err := names(filepath.Dir(target))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	for _, name := range all {
		if !strings.HasPrefix(name, siblingPrefix(target)) {
			continue
		}
		// Renamed first, so that a build still at work there finds its marker gone and commits nothing.
		claimed := sibling(target)
		if err := os.Rename(filepath.Join(filepath.Dir(target), name), claimed); err != nil {
			return err
		}
		if err := retire(claimed, target); err != nil {
			return err
		}
	}
	return nil
}

// retire removes an earlier site or draft, after moving to the target whatever we did not make.
func retire(old, target string) error {
	manifest, err := ReadManifest(old)
	if err != nil || len(manifest.Entries) == 0 {
		return os.RemoveAll(old)
	}
	if _, err := os.Stat(target); errors.Is(err, fs.ErrNotExist) {
		return os.Rename(old, target)
	}
	entries, err := names(old)
	if err != nil {
		return err
	}
	for _, name := range entries {
		_, err := os.Lstat(filepath.Join(target, name))
		if slices.Contains(manifest.Entries, name) || err == nil {
			continue
		}
		if err := os.Rename(filepath.Join(old, name), filepath.Join(target, name)); err != nil {
			return err
		}
	}
	// The marker goes first, so that a half-removed site is never taken for a whole one.
	return errors.Join(os.Remove(filepath.Join(old, Marker)), os.RemoveAll(old))
}

func names(dir string) ([]string, error) {
	entries, err := os.ReadDir(dir)
	list := make([]string, len(entries))
	for i, entry := range entries {
		list[i] = entry.Name()
	}
	return list, err
}
