// Package scan runs the tool-safety checks on one file, offline.
package scan

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"github.com/mcpassay/mcpassay/checks"
	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/analysis/archive"
	"github.com/mcpassay/mcpassay/internal/analysis/injection"
	"github.com/mcpassay/mcpassay/internal/analysis/toollist"
	"github.com/mcpassay/mcpassay/internal/analysis/worker"
	"github.com/mcpassay/mcpassay/internal/facts"
	"github.com/mcpassay/mcpassay/internal/files/textfile"
)

const maxText = 32 << 20

// Result is what one file gave.
type Result struct {
	File   string           `json:"file"`
	Tools  []evidence.Tool  `json:"tools"`
	Checks []evidence.Check `json:"checks"`
}

// File scans a tool list, a README or a package archive, told apart by the file's name. Errors name the file.
func File(path string, now time.Time) (Result, error) {
	var server facts.Server
	var err error
	switch name := strings.ToLower(filepath.Base(path)); filepath.Ext(name) {
	case ".json", ".jsonc":
		server, err = fromToolList(path)
	case ".tgz", ".gz", ".whl", ".mcpb", ".dxt", ".zip":
		server, err = fromArchive(path)
	case ".md", ".markdown", ".mdx", ".txt", ".rst":
		server, err = fromReadme(path)
	default:
		if name != "readme" {
			return Result{}, fmt.Errorf("%s: not a kind of file that scan reads: give a .json tool list, a .md README, or a .tgz, .tar.gz, .whl or .mcpb archive", path)
		}
		server, err = fromReadme(path)
	}
	if err != nil {
		return Result{}, err
	}

	result := Result{File: path, Tools: []evidence.Tool{}}
	for _, list := range server.ToolLists {
		result.Tools = append(result.Tools, list.Tools...)
	}
	all := checks.Run(&server, now).Checks
	for i, definition := range checks.Definitions() {
		if definition.Group == "tool_safety" {
			result.Checks = append(result.Checks, all[i])
		}
	}
	return result, nil
}

func fromToolList(path string) (facts.Server, error) {
	tools, err := toollist.ReadFile(path, maxText)
	return facts.Server{ToolLists: []facts.ToolList{{Tools: tools}}}, err
}

func fromReadme(path string) (facts.Server, error) {
	data, err := textfile.Read(path, maxText)
	return facts.Server{Local: injection.ReadmeFile(filepath.Base(path), string(data), false)}, err
}

func fromArchive(path string) (facts.Server, error) {
	data, err := textfile.ReadBytes(path, archive.MaxCompressed)
	if err != nil {
		return facts.Server{}, err
	}
	pool := worker.NewPool()
	defer pool.Close()
	contents, err := pool.Read(context.Background(), data)
	switch {
	case errors.Is(err, archive.ErrTooLarge), errors.Is(err, worker.ErrUnavailable):
		return facts.Server{}, fmt.Errorf("%s: %w", path, err)
	case err != nil:
		return facts.Server{}, fmt.Errorf("%s: not a readable package archive: %w", path, err)
	case contents.Fault != "":
		return facts.Server{}, fmt.Errorf("%s: its source could not be read to the end: %s", path, contents.Fault)
	}
	list := facts.ToolList{Tools: contents.Tools, ToolList: evidence.ToolList{FromSource: true, Cut: contents.Cut, Instructions: contents.Instructions}}
	return facts.Server{ToolLists: []facts.ToolList{list}, Local: injection.ReadmeFile(contents.ReadmePath, contents.Readme, false)}, nil
}
