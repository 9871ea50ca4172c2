package cargo

import (
	"cmp"
	"maps"
	"slices"

	"github.com/BurntSushi/toml"

	"github.com/mcpassay/mcpassay/crawler/internal/registry"
	"github.com/mcpassay/mcpassay/internal/facts"
)

// Preview reads a Cargo.toml, unless that takes its repository from a workspace's.
func (c *Client) Preview(files registry.Manifests) *registry.Preview {
	var file struct {
		Package struct {
			manifest
			Version text
		}
		Dependencies map[string]wanted
	}
	keys, err := toml.Decode(string(files[cargoToml]), &file)
	m := file.Package
	if err != nil || m.Repository == "" && keys.IsDefined("package", "repository") {
		return nil
	}
	p := &registry.Preview{Info: registry.Info{
		Release: facts.Release{Version: string(m.Version), License: expression(string(m.License))},
		Name:    string(m.Name), Description: string(m.Description), Repository: string(m.Repository),
	}}
	for _, name := range slices.Sorted(maps.Keys(file.Dependencies)) {
		if d := file.Dependencies[name]; !d.optional {
			p.Dependencies = append(p.Dependencies, registry.Requirement{Name: cmp.Or(d.renamed, name), Range: d.version})
		}
	}
	return p
}

// wanted is a dependency, written as its version or as a table.
type wanted struct {
	version, renamed string
	optional         bool
}

// UnmarshalTOML never fails.
func (w *wanted) UnmarshalTOML(value any) error {
	if table, ok := value.(map[string]any); ok {
		w.renamed, _ = table["package"].(string)
		w.optional, _ = table["optional"].(bool)
		value = table["version"]
	}
	// In a manifest a bare version is a range.
	if w.version, _ = value.(string); w.version != "" && w.version[0] >= '0' && w.version[0] <= '9' {
		w.version = "^" + w.version
	}
	return nil
}
