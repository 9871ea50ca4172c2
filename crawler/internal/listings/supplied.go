package listings

import (
	"fmt"
	"path/filepath"

	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/analysis/toollist"
	"github.com/mcpassay/mcpassay/internal/facts"
)

const (
	maxToolsBytes = 4 << 20
	maxTools      = 2000
	// suppliedOrigin stands in for the file's name, since records are public.
	suppliedOrigin = "operator"
)

// readTools reads the tool list that a TOML listing in a folder names.
func readTools(folder, name string) ([]evidence.Tool, error) {
	path := filepath.FromSlash(name)
	if !filepath.IsAbs(path) {
		path = filepath.Join(folder, path)
	}
	tools, err := toollist.ReadFile(path, maxToolsBytes)
	switch {
	case err != nil:
		return nil, fmt.Errorf("tools: %w", err)
	case len(tools) == 0:
		return nil, fmt.Errorf("tools: %s: the list is empty", path)
	case len(tools) > maxTools:
		return nil, fmt.Errorf("tools: %s: over %d tools", path, maxTools)
	}
	return tools, nil
}

// ToolLists returns the list that the operator supplied, if there is one, as the checks take it.
func (s *Server) ToolLists() []facts.ToolList {
	if s.Tools == nil {
		return nil
	}
	return []facts.ToolList{{Tools: s.Tools, ToolList: evidence.ToolList{Origin: suppliedOrigin, Supplied: true}}}
}
