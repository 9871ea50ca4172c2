// Package scan runs the tool-safety checks on a file or a folder, offline.
package scan

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/mcpassay/mcpassay/checks"
	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/analysis/injection"
	"github.com/mcpassay/mcpassay/internal/analysis/toollist"
	"github.com/mcpassay/mcpassay/internal/analysis/toolsource"
	"github.com/mcpassay/mcpassay/internal/analysis/worker"
	"github.com/mcpassay/mcpassay/internal/analysis/workspace"
	"github.com/mcpassay/mcpassay/internal/facts"
	"github.com/mcpassay/mcpassay/internal/files/textfile"
)

const maxText = 32 << 20

// Result is what one file or folder gave.
type Result struct {
	File   string           `json:"file"`
	Tools  []evidence.Tool  `json:"tools"`
	Checks []evidence.Check `json:"checks"`
}

// Path scans a file, or a project's folder. A folder that holds several servers gives a result for each. Errors name the path.
func Path(ctx context.Context, path string, now time.Time) ([]Result, error) {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return folder(path, now)
	}
	server, err := file(ctx, path)
	if err != nil {
		return nil, err
	}
	return []Result{judge(path, server, now)}, nil
}

func folder(dir string, now time.Time) (results []Result, err error) {
	fsys := os.DirFS(dir)
	var own toolsource.Contents
	members, err := workspace.Members(fsys)
	if err == nil {
		own, err = workspace.ReadWithout(fsys, members)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", dir, err)
	}
	if len(own.Tools) > 0 || own.Readme+own.Instructions != "" || own.Cut {
		results = append(results, judge(dir, fromSource(own), now))
	}
	for _, member := range members {
		results = append(results, judge(filepath.Join(dir, member.Folder), fromSource(member.Contents), now))
	}
	if len(results) == 0 {
		return nil, fmt.Errorf("%s: the folder has no README, and no JavaScript, TypeScript or Python in which a tool could be read", dir)
	}
	return results, nil
}

// file tells a tool list, a README and a package archive apart by the file's name.
func file(ctx context.Context, path string) (facts.Server, error) {
	switch name := strings.ToLower(filepath.Base(path)); filepath.Ext(name) {
	case ".json", ".jsonc":
		return fromToolList(path)
	case ".tgz", ".gz", ".whl", ".mcpb", ".dxt", ".zip":
		_, contents, err := worker.ReadFile(ctx, path)
		return fromSource(contents), err
	case ".md", ".markdown", ".mdx", ".txt", ".rst":
		return fromReadme(path)
	default:
		if _, err := os.Stat(path); name == "readme" || err != nil {
			return fromReadme(path)
		}
	}
	return facts.Server{}, fmt.Errorf("%s: not a kind of file that scan reads: give a .json tool list, a .md README, a .tgz, .tar.gz, .whl or .mcpb archive, or the project's folder", path)
}

func judge(path string, server facts.Server, now time.Time) Result {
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
	return result
}

func fromToolList(path string) (facts.Server, error) {
	tools, instructions, err := toollist.ReadWithInstructions(path, maxText)
	return facts.Server{ToolLists: []facts.ToolList{{Tools: tools, ToolList: evidence.ToolList{Instructions: instructions}}}}, err
}

func fromReadme(path string) (facts.Server, error) {
	data, err := textfile.Read(path, maxText)
	return facts.Server{Local: injection.ReadmeFile(filepath.Base(path), string(data), false)}, err
}

func fromSource(contents toolsource.Contents) facts.Server {
	list := facts.ToolList{Tools: contents.Tools, ToolList: evidence.ToolList{FromSource: true, Cut: contents.Cut, Instructions: contents.Instructions}}
	return facts.Server{ToolLists: []facts.ToolList{list}, Local: injection.ReadmeFile(contents.ReadmePath, contents.Readme, false)}
}
