package npm

import (
	"encoding/json"
	"fmt"

	"github.com/mcpassay/mcpassay/crawler/internal/manifest"
	"github.com/mcpassay/mcpassay/crawler/internal/provenance"
	"github.com/mcpassay/mcpassay/crawler/internal/registry"
	"github.com/mcpassay/mcpassay/internal/config"
	"github.com/mcpassay/mcpassay/internal/ecosystem"
	"github.com/mcpassay/mcpassay/internal/files/textfile"
	"github.com/mcpassay/mcpassay/internal/repourl"
	"github.com/mcpassay/mcpassay/internal/web"
)

const packageJSON = "package.json"

// Driver reads npm.
var Driver = registry.Driver{
	Ecosystem: ecosystem.NPM, Manifest: packageJSON, ParseManifest: parsePackageJSON,
	Open: func(layer *web.Layer, upstream config.Upstream, verifier *provenance.Verifier) registry.Registry {
		return New(layer, upstream.NPM, verifier)
	},
}

func parsePackageJSON(data []byte) (registry.Project, error) {
	data, err := textfile.StandardJSON(packageJSON, data)
	if err != nil {
		return registry.Project{}, err
	}
	var p manifest.PackageJSON
	if err := json.Unmarshal(data, &p); err != nil {
		return registry.Project{}, fmt.Errorf("%s: %s", packageJSON, textfile.JSONCause(err))
	}
	return registry.Project{
		Name: string(p.Name), Description: string(p.Description), Server: string(p.MCPName),
		Repository: p.RepositoryURL(), Folder: repourl.CleanFolder(string(p.Repository.Directory)),
	}, nil
}
