// Package workspace tells apart the servers that one folder holds, so that their tools are not merged.
package workspace

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/mcpassay/mcpassay/internal/analysis/toolsource"
	"github.com/mcpassay/mcpassay/internal/files/textfile"
)

const maxManifest = 1 << 20

// passedOver are the folders whose projects are other people's, built, or only there to show or test something.
var passedOver = strings.Fields(`node_modules site-packages vendor _vendor vendored third_party venv dist build out target
	test tests __tests__ testdata fixtures e2e example examples samples demo demos template templates`)

// Project is what the manifests in a folder say of it.
type Project struct {
	// Declared is set when a server.json or an mcpName says that it is a server.
	Declared bool
	// Public is set when it makes a package that may be published, and Runs when that has a command.
	Public, Runs bool
}

// Member is a project below the top folder that shows tools, or declares a server.
type Member struct {
	Project
	// Folder has slashes, and is relative to the top.
	Folder string
	toolsource.Contents
}

// Members returns the members in the order of their folders. Each is read without those below it.
func Members(fsys fs.FS) ([]Member, error) {
	var members []Member
	err := fs.WalkDir(fsys, ".", func(folder string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() || folder == "." {
			return err
		}
		if _, noVirtualenv := fs.Stat(fsys, path.Join(folder, "pyvenv.cfg")); noVirtualenv == nil || entry.Name()[0] == '.' || slices.Contains(passedOver, entry.Name()) {
			return fs.SkipDir
		}
		sub, err := fs.Sub(fsys, folder)
		if err != nil {
			return err
		}
		project, found := Describe(sub)
		if !found {
			return nil
		}
		below, err := Members(sub)
		own := Member{Project: project, Folder: "."}
		if err == nil {
			own.Contents, err = ReadWithout(sub, below)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", folder, err)
		}
		if own.Declared || len(own.Tools) > 0 {
			below = slices.Insert(below, 0, own)
		}
		for _, member := range below {
			member.Folder = path.Join(folder, member.Folder)
			members = append(members, member)
		}
		return fs.SkipDir
	})
	return members, err
}

var (
	pythonPackage  = regexp.MustCompile(`(?m)^\s*\[(project|tool\.poetry)\]`)
	pythonCommands = regexp.MustCompile(`(?m)^\s*(\[(project|tool\.poetry)\.scripts\]|scripts\s*[.=])`)
)

// Describe reports whether a folder is a project's. A manifest that cannot be read says nothing.
func Describe(fsys fs.FS) (p Project, found bool) {
	var server struct {
		Name              string
		Packages, Remotes json.RawMessage
	}
	var node struct {
		Name, MCPName string
		Private       bool
		Bin           json.RawMessage
	}
	// A field of the wrong type leaves the others set.
	_, _ = json.Unmarshal(readJSON(fsys, "server.json"), &server), json.Unmarshal(readJSON(fsys, "package.json"), &node)
	python := read(fsys, "pyproject.toml")
	p.Declared = node.MCPName != "" || server.Name != "" && len(server.Packages)+len(server.Remotes) > 0
	p.Public = node.Name != "" && !node.Private || pythonPackage.Match(python)
	p.Runs = node.Bin != nil && !node.Private || pythonCommands.Match(python)
	return p, p.Declared || node.Name != "" || python != nil
}

func read(fsys fs.FS, name string) []byte {
	if info, err := fs.Stat(fsys, name); err != nil || !info.Mode().IsRegular() || info.Size() > maxManifest {
		return nil
	}
	data, _ := fs.ReadFile(fsys, name)
	data, _ = textfile.Normalize(name, data)
	return data
}

func readJSON(fsys fs.FS, name string) []byte {
	data, _ := textfile.StandardJSON(name, read(fsys, name))
	return data
}

// ReadWithout reads a folder's tools and README as if some of its members were not there.
func ReadWithout(fsys fs.FS, members []Member) (toolsource.Contents, error) {
	return toolsource.ReadFS(without{fsys, members})
}

// without leaves folders out of listings. A file in one can still be imported by its name.
type without struct {
	fs.FS
	members []Member
}

func (w without) ReadDir(name string) ([]fs.DirEntry, error) {
	entries, err := fs.ReadDir(w.FS, name)
	return slices.DeleteFunc(entries, func(entry fs.DirEntry) bool {
		return entry.IsDir() && slices.ContainsFunc(w.members, func(m Member) bool { return m.Folder == path.Join(name, entry.Name()) })
	}), err
}

func (w without) Stat(name string) (fs.FileInfo, error) { return fs.Stat(w.FS, name) }

// Lstat and ReadLink keep links apart from files, so that none is followed out of the folder.
func (w without) Lstat(name string) (fs.FileInfo, error) { return fs.Lstat(w.FS, name) }

func (w without) ReadLink(name string) (string, error) { return fs.ReadLink(w.FS, name) }
