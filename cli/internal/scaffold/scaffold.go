// Package scaffold starts a new directory of servers from this repository's own operating files.
package scaffold

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/mod/semver"
)

// Files are what a new directory holds. main.go embeds them.
var Files = []string{
	"mcpassay.toml",
	"data/listings.toml",
	"data/reviews.toml",
	".gitignore",
	".github/workflows/directory.yml",
	".github/ISSUE_TEMPLATE/claim-listing.yml",
	".github/ISSUE_TEMPLATE/harmful-server.yml",
	".github/ISSUE_TEMPLATE/wrong-result.yml",
}

// Write copies Files from builtin into dir, which must be new, or empty but for .git. When version is a
// release, the workflow is pinned to it.
func Write(builtin fs.FS, dir, version string) error {
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	for _, entry := range entries {
		if entry.Name() != ".git" {
			return fmt.Errorf("%s is not empty (it holds %s), so nothing was written; name a new or empty folder", dir, entry.Name())
		}
	}
	for _, name := range Files {
		data, err := fs.ReadFile(builtin, name)
		if err != nil {
			return err
		}
		if isRelease(version) {
			data = bytes.ReplaceAll(data, []byte("MCPASSAY_VERSION: latest"), []byte("MCPASSAY_VERSION: "+version))
		}
		if err := create(filepath.Join(dir, filepath.FromSlash(name)), data); err != nil {
			return err
		}
	}
	return nil
}

// isRelease reports whether a version is a plain tag. A build between tags may be of a commit that was never pushed.
func isRelease(version string) bool {
	return version != "" && semver.Canonical(version) == version && semver.Prerelease(version) == ""
}

func create(path string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if err != nil {
		return err
	}
	_, err = f.Write(data)
	return errors.Join(err, f.Close())
}
