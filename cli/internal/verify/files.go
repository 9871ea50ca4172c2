// Package verify finds and reads the records that the verify command is given.
package verify

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/files/textfile"
)

// Files returns the records that a path stands for: itself, or the JSON files under a folder. Of a data
// folder or a built site, only servers/ is searched. A folder with no record is an error.
func Files(path string) ([]string, error) {
	if !isFolder(path) {
		return []string{path}, nil
	}
	root := path
	if servers := filepath.Join(path, "servers"); isFolder(servers) && filepath.Base(path) != "servers" {
		root = servers
	}
	var files []string
	err := fs.WalkDir(os.DirFS(root), ".", func(name string, d fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		switch hidden := name != "." && strings.HasPrefix(d.Name(), "."); {
		case hidden && d.IsDir():
			return fs.SkipDir
		case !hidden && !d.IsDir() && strings.EqualFold(filepath.Ext(name), ".json"):
			files = append(files, filepath.Join(root, name))
		}
		return nil
	})
	if err != nil {
		return files, fmt.Errorf("%s: %w", root, err)
	}
	if len(files) == 0 {
		return nil, fmt.Errorf("%s: holds no records", path)
	}
	return files, nil
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// Read reads a record from a file of any name.
func Read(path string) (*evidence.Record, error) {
	data, err := textfile.Read(path, evidence.MaxRecordBytes)
	if err != nil {
		return nil, err
	}
	return evidence.Decode(path, data)
}
