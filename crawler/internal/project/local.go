package project

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/mcpassay/mcpassay/crawler/internal/registry"
	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/analysis/archive"
	"github.com/mcpassay/mcpassay/internal/analysis/toolsource"
	"github.com/mcpassay/mcpassay/internal/analysis/worker"
	"github.com/mcpassay/mcpassay/internal/analysis/workspace"
	"github.com/mcpassay/mcpassay/internal/ecosystem"
	"github.com/mcpassay/mcpassay/internal/files/textfile"
)

const maxManifest = 1 << 20

// Local is a project on the user's disk: a folder, or an archive that was made from one.
type Local struct {
	Path string
	// Manifests are its own, and then those of the members of its workspace that it is made of.
	Manifests []registry.Manifests
	Source    toolsource.Contents
	// Others are the folders of the other servers that it holds, whose tools are not in Source.
	Others []string
}

// OpenFolder reads a project's folder. One that only holds another project stands for that, and one
// that holds several is an error that lists them.
func OpenFolder(dir string) (*Local, error) {
	fsys := os.DirFS(dir)
	members, err := workspace.Members(fsys)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", dir, err)
	}
	own, err := readManifests(dir)
	if err != nil {
		return nil, err
	}
	l := &Local{Path: dir, Manifests: []registry.Manifests{own}}
	top, _ := workspace.Describe(fsys)
	if top.Declared || top.Runs {
		if members, err = l.adopt(members); err != nil {
			return nil, err
		}
	}
	if l.Source, err = workspace.ReadWithout(fsys, members); err != nil {
		return nil, fmt.Errorf("%s: %w", dir, err)
	}
	for _, member := range members {
		l.Others = append(l.Others, filepath.Join(dir, member.Folder))
	}
	switch toolless := len(l.Source.Tools) == 0; {
	case !top.Declared && len(members) > 1 && (toolless || !top.Public):
		return nil, listServers(dir, members)
	case !top.Declared && len(members) == 1 && (toolless && !top.Runs || len(own) == 0):
		return OpenFolder(l.Others[0])
	case len(own) == 0:
		return nil, fmt.Errorf("%s: the folder has none of %s; check its built archive, or scan the folder", dir, strings.Join(Files, ", "))
	}
	return l, nil
}

// adopt takes in the packages that the server lists, and the libraries that it may be built from. It returns the other members.
func (l *Local) adopt(members []workspace.Member) (others []workspace.Member, err error) {
	server, _ := Parse(ServerJSON, l.Manifests[0][ServerJSON]) // it may have none
	for _, member := range members {
		files, err := readManifests(filepath.Join(l.Path, member.Folder))
		switch {
		case err != nil:
			return nil, err
		case makesAny(files, server.Listing.Packages):
			l.Manifests = append(l.Manifests, files)
		case member.Declared, member.Runs:
			others = append(others, member)
		}
	}
	return others, nil
}

func makesAny(files registry.Manifests, listed []evidence.Package) bool {
	for name, data := range files {
		if m, _ := Parse(name, data); name != ServerJSON && len(m.Listing.Packages) > 0 {
			made := m.Listing.Packages[0]
			if slices.ContainsFunc(listed, func(p evidence.Package) bool {
				return ecosystem.Key(p.Registry, p.Name) == ecosystem.Key(made.Registry, made.Name)
			}) {
				return true
			}
		}
	}
	return false
}

var plainWord = regexp.MustCompile(`^[\w@./\\:][\w@./\\:+-]*$`)

func listServers(dir string, members []workspace.Member) error {
	var b strings.Builder
	for _, member := range members {
		folder := filepath.Join(dir, member.Folder)
		if !plainWord.MatchString(folder) {
			folder = "-- '" + strings.ReplaceAll(strings.ReplaceAll(folder, "\n", " "), "'", `'\''`) + "'"
		}
		fmt.Fprintf(&b, "\n  mcpassay check %s  # tools: %d", folder, len(member.Tools))
	}
	return fmt.Errorf("the folder %q holds %d servers, each with a verdict of its own. Check one of them:%s", dir, len(members), &b)
}

func readManifests(dir string) (registry.Manifests, error) {
	files := registry.Manifests{}
	for _, name := range Files {
		data, err := textfile.Read(filepath.Join(dir, name), maxManifest)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err != nil {
			return nil, err
		}
		if _, err := Parse(name, data); err != nil {
			return nil, fmt.Errorf("%s%c%w", filepath.Clean(dir), filepath.Separator, err)
		}
		files[name] = data
	}
	return files, nil
}

// OpenArchive reads an npm tarball, a wheel or an sdist.
func OpenArchive(ctx context.Context, file string) (*Local, error) {
	data, source, err := worker.ReadFile(ctx, file)
	if err != nil {
		return nil, err
	}
	files := registry.Manifests{}
	_, err = archive.Walk(data, func(entry archive.Entry) error {
		name := packedManifest(entry.Path)
		if name == "" {
			return nil
		}
		if entry.Size > maxManifest {
			return fmt.Errorf("%s: larger than the limit of %d MiB", entry.Path, maxManifest>>20)
		}
		r, err := entry.Open()
		if err != nil {
			return err
		}
		defer func() { _ = r.Close() }()
		text, err := io.ReadAll(r)
		if err == nil {
			files[name], err = textfile.Normalize(entry.Path, text)
		}
		return err
	})
	if files[registry.PythonMetadata] != nil {
		delete(files, packageJSON) // a Python package may carry a web page's
	}
	switch {
	case err != nil:
		return nil, fmt.Errorf("%s: %w", file, err)
	case len(files) == 0:
		return nil, fmt.Errorf("%s: not an npm tarball, a wheel or an sdist, since it has no package.json, METADATA or PKG-INFO; scan reads its tools", file)
	}
	return &Local{Path: file, Manifests: []registry.Manifests{files}, Source: source}, nil
}

const packageJSON = "package.json"

// packedManifest returns the name of the manifest that a file of an archive is, if it is one.
func packedManifest(file string) string {
	switch folder, name := path.Split(file); {
	case strings.Count(folder, "/") != 1:
	case name == packageJSON, name == registry.PythonMetadata:
		return name
	case name == "METADATA" && strings.HasSuffix(folder, ".dist-info/"):
		return registry.PythonMetadata
	}
	return ""
}
