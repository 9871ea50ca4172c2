// Package toolsource reads an MCP server's tools from its source, without running it.
package toolsource

import (
	"io/fs"
	"slices"

	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/analysis/toolsource/eval"
)

// Version is raised when extraction changes, so that archives are read again.
const Version = 4

// Contents is what a package tells a model.
type Contents struct {
	Tools        []evidence.Tool
	Instructions string
	Readme       string
	ReadmePath   string
	// Documented are the names that the README lists as tools.
	Documented []string
	// Cut is set when a source file or the tool list passed a cap and was left out.
	Cut bool
	// Fault is the cause when reading failed in a way that is our mistake. Cut is then set.
	Fault string
	// Holds says of each sought text whether a file holds it, or may, because something could not be searched.
	Holds []bool
	// Locked is what a root npm-shrinkwrap.json locks, sorted. LockedCut is set when it could not be read whole.
	Locked    []Locked
	LockedCut bool
	// Bundled names the packages in its own node_modules, up to [MaxLocked].
	Bundled []string
}

// Read reads an npm tarball, an sdist, a wheel or an MCPB bundle, in memory.
// A sought text is the quote of a passage. An error is either archive.ErrTooLarge or a malformed archive,
// and comes with [Unread]. A stranger's archive is for a worker.Pool, which adds hard limits.
func Read(data []byte, sought ...string) (Contents, error) {
	p, lock, err := unpack(data)
	if err != nil {
		return Unread(sought), err
	}
	c, err := p.contents()
	if err != nil {
		return Unread(sought), err
	}
	c.Locked, c.LockedCut, c.Bundled = lock.packages, lock.cut, p.bundled
	c.Holds = searchArchive(data, sought)
	return c, nil
}

// Unread returns the contents of an archive that could not be read: it may hold any text, and lock any package.
func Unread(sought []string) Contents {
	return Contents{Cut: true, Holds: slices.Repeat([]bool{true}, len(sought)), LockedCut: true}
}

// ReadFS reads a project's folder, TypeScript included. Built output counts only if the sources hold no tool.
func ReadFS(fsys fs.FS) (Contents, error) {
	p, err := gather(fsys, false)
	if err != nil {
		return Contents{}, err
	}
	c, err := p.contents()
	if err != nil || len(c.Tools) > 0 {
		return c, err
	}
	if p, err = gather(fsys, true); err != nil {
		return Contents{}, err
	}
	return p.contents()
}

func (p *project) contents() (Contents, error) {
	var c Contents
	c.ReadmePath, c.Readme = p.readme()
	c.Documented = documented(c.Readme)
	declared, err := p.manifest()
	if err != nil {
		return Contents{}, err
	}
	found := eval.Run(p.files)
	c.Tools, c.Instructions = declared.combine(found.Tools), found.Instructions
	if declared.instructions != "" {
		c.Instructions = declared.instructions
	}
	c.Cut, c.Fault = p.cut || found.Cut, found.Fault
	c.limit()
	return c, nil
}
