// Package toolsource reads an MCP server's tools from its source, without running it.
package toolsource

import (
	"io/fs"
	"sync"

	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/analysis/toolsource/eval"
)

// Version is raised when extraction changes, so that archives are read again.
const Version = 1

const (
	maxTools    = 2000
	maxToolText = 8 << 20
)

// Contents is what a package tells a model.
type Contents struct {
	Tools        []evidence.Tool
	Instructions string
	Readme       string
	ReadmePath   string
	// Cut is set when a source file or the tool list passed a cap and was left out.
	Cut bool
}

// reading lets one package be read at a time, so that the bound on memory holds however many callers there are.
var reading sync.Mutex

// Read reads an npm tarball, an sdist, a wheel or an MCPB bundle, in memory.
// An error is either archive.ErrTooLarge or a malformed archive.
func Read(data []byte) (Contents, error) {
	reading.Lock()
	defer reading.Unlock()
	p, err := unpack(data)
	if err != nil {
		return Contents{}, err
	}
	return p.contents()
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
	declared, err := p.manifest()
	if err != nil {
		return Contents{}, err
	}
	found := p.evaluate()
	c.Tools, c.Instructions = declared.combine(found.Tools), found.Instructions
	if declared.instructions != "" {
		c.Instructions = declared.instructions
	}
	c.Cut = p.cut || found.Cut
	size := 0
	for i, tool := range c.Tools {
		size += len(tool.Name) + len(tool.Title) + len(tool.Description) + len(tool.InputSchema) + len(tool.OutputSchema)
		if tool.Annotations != nil {
			size += len(tool.Annotations.Title)
		}
		if i == maxTools || size > maxToolText {
			c.Tools, c.Cut = c.Tools[:i], true
			break
		}
	}
	return c, nil
}

// evaluate turns a fault in a parser or the evaluator into a list cut short: it is ours, and must not end a crawl.
func (p *project) evaluate() (found eval.Result) {
	defer func() {
		if recover() != nil {
			found = eval.Result{Cut: true}
		}
	}()
	return eval.Run(p.files, aside)
}
