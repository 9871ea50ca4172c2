package project

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/mcpassay/mcpassay/internal/files/textfile"
	"github.com/mcpassay/mcpassay/internal/repourl"
)

var originURL = regexp.MustCompile(`(?m)^\s*\[remote "origin"\][^\[]*?^\s*(?i:url)\s*=\s*"?([^"\s]+)`)

// Origin returns the web address of the repository that a folder was cloned from, or "". It reads git's
// files, since a stranger's checkout can make git itself run a program.
func Origin(dir string) string {
	text := func(parts ...string) string {
		data, _ := textfile.Read(filepath.Join(parts...), maxManifest)
		return strings.TrimSpace(string(data))
	}
	from := func(base, path string) string {
		if filepath.IsAbs(path) {
			return path
		}
		return filepath.Join(base, path)
	}
	dir, _ = filepath.Abs(dir)
	for ; ; dir = filepath.Dir(dir) {
		git := filepath.Join(dir, ".git")
		if _, err := os.Stat(git); err != nil {
			if dir == filepath.Dir(dir) {
				return ""
			}
			continue
		}
		// In a worktree or a submodule it is a file that names the folder.
		if elsewhere, ok := strings.CutPrefix(text(git), "gitdir: "); ok {
			git = from(dir, elsewhere)
		}
		if m := originURL.FindStringSubmatch(text(from(git, text(git, "commondir")), "config")); m != nil {
			if repo, ok := repourl.Parse(m[1]); ok && strings.Contains(m[1], ":") {
				return repo.URL()
			}
		}
		return ""
	}
}
