// Package toolsource reads an MCP server's tools from its source, without running it.
package toolsource

import (
	"io/fs"
	"path"
	"strings"

	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/archive"
)

// Version is raised when extraction changes, so that archives are read again.
const Version = 1

// Contents is what a package tells a model.
type Contents struct {
	Tools        []evidence.Tool
	Instructions string
	Readme       string
	ReadmePath   string
	// Cut is set when a source file or the tool list passed a cap and was left out.
	Cut bool
}

// Read reads an npm tarball, an sdist, a wheel or an MCPB bundle.
func Read(data []byte) (Contents, error) {
	var c Contents
	err := archive.Walk(data, func(e archive.Entry) error {
		if strings.Count(e.Path, "/") > 1 || !strings.EqualFold(path.Base(e.Path), "README.md") || e.Size > 1<<20 {
			return nil
		}
		text, err := e.Read()
		c.Readme, c.ReadmePath = string(text), path.Base(e.Path)
		return err
	})
	return c, err
}

// ReadFS reads a project folder.
func ReadFS(fsys fs.FS) (Contents, error) {
	if text, err := fs.ReadFile(fsys, "README.md"); err == nil {
		return Contents{Readme: string(text), ReadmePath: "README.md"}, nil
	}
	return Contents{}, nil
}
