// Package source describes a package's files: their language, their role, and which of them an import means.
package source

import (
	"bytes"
	"path"
	"slices"
	"strings"
)

// A Role says how far a file speaks for the server.
type Role uint8

const (
	// Own files are read whether or not anything is seen to import them.
	Own Role = iota
	// Borrowing files are own files that import borrowed ones, and so may serve tools without naming any.
	Borrowing
	// Aside files, such as tests, are read only if another imports them.
	Aside
	// Borrowed files are other people's, imported by the entry point. Only what they are seen to register counts.
	Borrowed
)

// A File is UTF-8 text whose lines end in LF.
type File struct {
	Text []byte
	Role Role
}

var scriptEndings = []string{".js", ".mjs", ".cjs", ".jsx", ".ts", ".mts", ".cts", ".tsx"}

// IsScript reports whether a path names JavaScript or TypeScript.
func IsScript(name string) bool { return slices.Contains(scriptEndings, path.Ext(name)) }

// IsTypeScript reports whether a path names TypeScript, which only trusted files may be.
func IsTypeScript(name string) bool { return IsScript(name) && strings.Contains(path.Ext(name), "t") }

// IsPython reports whether a file is Python, by its name or else its #! line.
func IsPython(name string, text []byte) bool {
	return path.Ext(name) == ".py" || !IsScript(name) && runBy(text, "python", "uv run")
}

// IsShell reports whether a file's #! line names neither a JavaScript engine nor Python.
func IsShell(name string, text []byte) bool {
	return !IsScript(name) && !IsPython(name, text) && runBy(text, "#!") && !runBy(text, "node", "bun", "deno")
}

func runBy(text []byte, programs ...string) bool {
	const longest = 256
	line, _, _ := bytes.Cut(text[:min(len(text), longest)], []byte("\n"))
	return bytes.HasPrefix(line, []byte("#!")) &&
		slices.ContainsFunc(programs, func(program string) bool { return bytes.Contains(line, []byte(program)) })
}
