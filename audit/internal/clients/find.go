package clients

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
)

// maxFolders bounds the search of one project.
const maxFolders = 100_000

// dependencies are the folders that hold other people's code, or a tool's own data.
var dependencies = strings.Fields(`node_modules bower_components .pnpm-store .yarn vendor .venv venv site-packages __pycache__ .tox
	Pods .gradle .terraform .cache .git .hg .svn`)

// Installed returns the configs of the project in the working directory and of the user.
func Installed() []string {
	var found []string
	// The home folder, and those above it, are no project.
	home, _ := os.UserHomeDir()
	here, _ := os.Getwd()
	if below, err := filepath.Rel(here, home); err == nil && filepath.IsLocal(below) {
		found, _ = inFolder(".")
	} else {
		found = InProject(".")
	}
	for _, pattern := range userFiles {
		start, rest, _ := strings.Cut(pattern, "/")
		found = append(found, present(userFolder(start), rest)...)
		if rest, ok := strings.CutPrefix(pattern, "~/.config/"); ok {
			found = append(found, present(os.Getenv("XDG_CONFIG_HOME"), rest)...)
		}
	}
	return found
}

// userFolder returns "" for a folder that this machine lacks.
func userFolder(name string) (dir string) {
	switch name {
	case "~":
		dir, _ = os.UserHomeDir()
	case "CONFIG":
		dir, _ = os.UserConfigDir()
	default:
		dir = os.Getenv(name[1:])
	}
	return dir
}

// InProject returns the configs in dir and below it, nearest first. Past the limit it ends with the first
// folder that was not searched, which [Read] reports.
func InProject(dir string) []string { return search(dir, maxFolders) }

func search(dir string, limit int) []string {
	var found []string
	seen := map[string]bool{}
	for queue := []string{dir}; len(queue) > 0; limit-- {
		if limit == 0 {
			return append(found, queue[0])
		}
		files, folders := inFolder(queue[0])
		queue = append(queue[1:], folders...)
		for _, file := range files {
			if !seen[file] {
				found, seen[file] = append(found, file), true
			}
		}
	}
	return found
}

// inFolder returns the configs of a project whose root is dir, and the folders to search next, which are no links.
func inFolder(dir string) (files, folders []string) {
	entries, _ := os.ReadDir(dir) // what the user cannot read, no client of theirs can
	for _, entry := range entries {
		if entry.IsDir() && !slices.Contains(dependencies, entry.Name()) {
			folders = append(folders, filepath.Join(dir, entry.Name()))
		}
	}
	for _, pattern := range projectFiles {
		first, _, _ := strings.Cut(pattern, "/")
		if slices.ContainsFunc(entries, func(entry fs.DirEntry) bool {
			matches, _ := path.Match(first, strings.ToLower(entry.Name()))
			return matches
		}) {
			files = append(files, present(dir, pattern)...)
		}
	}
	return files, folders
}

// present keeps a file that we may not look at, so that reading it reports the cause.
func present(dir, pattern string) []string {
	if dir == "" {
		return nil
	}
	names := []string{pattern}
	if strings.Contains(pattern, "*") {
		names, _ = fs.Glob(os.DirFS(dir), pattern)
	}
	var found []string
	for _, name := range names {
		file := filepath.Join(dir, filepath.FromSlash(name))
		info, err := os.Stat(file)
		if err == nil && info.Mode().IsRegular() || err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, syscall.ENOTDIR) {
			found = append(found, file)
		}
	}
	return found
}

// Distinct drops the paths that lead to the same file as an earlier one.
func Distinct(paths []string) []string {
	var seen []fs.FileInfo
	return slices.DeleteFunc(slices.Clone(paths), func(path string) bool {
		info, err := os.Stat(path)
		if err != nil {
			return false
		}
		again := slices.ContainsFunc(seen, func(other fs.FileInfo) bool { return os.SameFile(info, other) })
		seen = append(seen, info)
		return again
	})
}
