package npm

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/mcpassay/mcpassay/crawler/internal/manifest"
	"github.com/mcpassay/mcpassay/crawler/internal/registry"
	"github.com/mcpassay/mcpassay/internal/files/textfile"
)

// Preview reads a package.json, which the registry's document of a version copies.
func (c *Client) Preview(files registry.Manifests) *registry.Preview {
	var doc struct {
		versionDocument
		Private              manifest.Flag
		PeerDependenciesMeta json.RawMessage
	}
	data, err := textfile.StandardJSON(packageJSON, files[packageJSON])
	if err != nil || json.Unmarshal(data, &doc) != nil {
		return nil
	}
	doc.Maintainers, doc.Dist = nil, dist{} // the registry writes these itself
	p := &registry.Preview{Info: c.info(string(doc.Name), &doc.versionDocument), Private: bool(doc.Private)}

	var peers map[string]struct{ Optional manifest.Flag }
	_ = json.Unmarshal(doc.PeerDependenciesMeta, &peers) // another type makes none optional
	declared := manifest.Texts{}
	maps.Copy(declared, doc.PeerDependencies)
	maps.DeleteFunc(declared, func(name string, _ manifest.Text) bool { return bool(peers[name].Optional) })
	maps.Copy(declared, doc.Dependencies)
	maps.Copy(declared, doc.OptionalDependencies)
	for _, name := range slices.Sorted(maps.Keys(declared)) {
		p.Dependencies = append(p.Dependencies, requirement(name, string(declared[name])))
	}
	return p
}

func requirement(name, asked string) registry.Requirement {
	switch protocol, rest, _ := strings.Cut(asked, ":"); {
	case protocol == "npm" && rest != "":
		if at := strings.LastIndex(rest, "@"); at > 0 {
			return registry.Requirement{Name: rest[:at], Range: rest[at+1:]}
		}
		return registry.Requirement{Name: rest}
	case protocol == "workspace", protocol == "catalog": // publishing puts a version in their place
		return registry.Requirement{Name: name}
	case strings.ContainsAny(asked, ":/"):
		return registry.Requirement{Name: name, Foreign: true}
	}
	return registry.Requirement{Name: name, Range: asked}
}
