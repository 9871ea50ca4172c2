package toolsource

import (
	"bytes"
	"encoding/json"
	"slices"

	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/files/textfile"
)

const manifestName = "manifest.json"

// A declaration is what an MCPB manifest says.
type declaration struct {
	tools []evidence.Tool
	// index gives each name's place in tools.
	index        map[string]int
	instructions string
}

type manifestFile struct {
	Server json.RawMessage   `json:"server"`
	Tools  []json.RawMessage `json:"tools"`
	Meta   struct {
		Windows struct {
			Responses struct {
				Initialize struct {
					Instructions string `json:"instructions"`
				} `json:"initialize"`
				List struct {
					Tools []json.RawMessage `json:"tools"`
				} `json:"tools/list"`
			} `json:"static_responses"`
		} `json:"com.microsoft.windows"`
	} `json:"_meta"`
}

// manifest reads a bundle's manifest. Elsewhere a file of that name counts only if it is one, by having a server.
func (p *project) manifest() (declaration, error) {
	data := p.files[manifestName].Text
	if data == nil {
		return declaration{}, nil
	}
	var file manifestFile
	if err := json.Unmarshal(data, &file); err != nil && p.bundle && !json.Valid(data) {
		return declaration{}, textfile.JSONError(manifestName, data, err)
	}
	if !p.bundle && file.Server == nil {
		return declaration{}, nil
	}
	responses := file.Meta.Windows.Responses
	d := declaration{index: map[string]int{}, instructions: responses.Initialize.Instructions}
	d.add(data, responses.List.Tools, true)
	d.add(data, file.Tools, false)
	return d, nil
}

// add takes the well-formed entries with new names. Only a recorded reply can show that a tool has no annotations.
func (d *declaration) add(file []byte, entries []json.RawMessage, recorded bool) {
	line := 1
	for _, entry := range entries[:min(len(entries), maxTools+1)] {
		var tool evidence.Tool
		err := json.Unmarshal(entry, &tool)
		if _, repeated := d.index[tool.Name]; err != nil || tool.Name == "" || repeated {
			continue
		}
		offset := max(bytes.Index(file, entry), 0)
		line, file = line+bytes.Count(file[:offset], []byte("\n")), file[offset:]
		tool.Origin, tool.File, tool.Line = "", manifestName, line
		tool.AnnotationsUnresolved = !recorded && tool.Annotations == nil
		d.index[tool.Name] = len(d.tools)
		d.tools = append(d.tools, tool)
	}
}

// combine adds the declared tools to those read from code. The code's text is what the model gets, so it wins.
func (d *declaration) combine(found []evidence.Tool) []evidence.Tool {
	tools := slices.Clone(d.tools)
	for _, tool := range found {
		if i, declared := d.index[tool.Name]; !declared {
			tools = append(tools, tool)
		} else if tool.Description != "" && tool.Description != "…" {
			tools[i] = tool
		}
	}
	return tools
}
