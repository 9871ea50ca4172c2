package clients

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"
)

var (
	projectFiles = []string{
		".mcp.json", ".cursor/mcp.json", ".vscode/mcp.json", ".vscode/settings.json", ".codex/config.toml",
		".gemini/settings.json", ".zed/settings.json", "opencode.json", "opencode.jsonc",
	}
	homeFiles = []string{
		".claude.json", ".cursor/mcp.json", ".copilot/mcp-config.json", ".codeium/windsurf/mcp_config.json",
		".codex/config.toml", ".gemini/settings.json", ".config/zed/settings.json",
		".config/opencode/opencode.json", ".config/opencode/opencode.jsonc",
	}
	// platformFiles are below ~/Library/Application Support, %APPDATA% or $XDG_CONFIG_HOME.
	platformFiles = []string{
		"Claude/claude_desktop_config.json", "Code/User/mcp.json", "Code/User/settings.json",
		"Code - Insiders/User/mcp.json", "Code - Insiders/User/settings.json", "zed/settings.json",
	}
)

// Installed returns the configs of the project in the working directory and of the user.
func Installed() []string {
	found := InProject(".")
	if dir, err := os.UserHomeDir(); err == nil {
		found = append(found, present(dir, homeFiles)...)
	}
	if dir, err := os.UserConfigDir(); err == nil {
		found = append(found, present(dir, platformFiles)...)
	}
	if dir := os.Getenv("CODEX_HOME"); dir != "" {
		found = append(found, present(dir, []string{"config.toml"})...)
	}
	if dir := os.Getenv("CLAUDE_CONFIG_DIR"); dir != "" {
		found = append(found, present(dir, []string{".claude.json"})...)
	}
	return found
}

// InProject returns the configs of the project in dir.
func InProject(dir string) []string { return present(dir, projectFiles) }

// present keeps a file that we may not look at, so that reading it reports the cause.
func present(dir string, names []string) []string {
	var found []string
	for _, name := range names {
		path := filepath.Join(dir, filepath.FromSlash(name))
		if _, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, syscall.ENOTDIR) {
			found = append(found, path)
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
