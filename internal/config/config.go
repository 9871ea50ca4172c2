// Package config reads mcpassay.toml.
package config

import (
	"errors"
	"io/fs"
	"path/filepath"

	"github.com/modelcontextprotocol/registry/pkg/model"

	"github.com/mcpassay/mcpassay/internal/ecosystem"
	"github.com/mcpassay/mcpassay/internal/files/textfile"
)

const (
	// DefaultFile is read when no file is named.
	DefaultFile = "mcpassay.toml"
	// OfficialRegistry is the one registry that proves who owns a namespace.
	OfficialRegistry = "https://registry.modelcontextprotocol.io"
)

// Config is the operator's configuration.
type Config struct {
	Site     Site     `toml:"site"`
	Listings Listings `toml:"listings"`
	Upstream Upstream `toml:"upstream"`
	// Dir is the folder of the file. Paths in the file are relative to it.
	Dir string `toml:"-"`
}

// Site describes the published site.
type Site struct {
	Title string `toml:"title"`
	// BaseURL always ends in a slash.
	BaseURL string `toml:"base_url"`
	// Contact is a mailto: or web address.
	Contact string `toml:"contact"`
	// Languages are those rendered; the first is served at the root.
	Languages []string `toml:"languages"`
	// Repository is the GitHub address whose issue forms take reports.
	Repository string `toml:"repository"`
	// ResponseHours is the time within which the operator promises to answer a report.
	ResponseHours int `toml:"response_hours"`
	// MaxServers limits how many servers get a full page rather than a brief one; 0 is no limit.
	MaxServers int `toml:"max_servers"`
	// Host is one of Hosts, and decides the limits that the site is built to fit, and must before it is published.
	Host string `toml:"host"`
}

// Listings names the sources of servers.
type Listings struct {
	Registries []string `toml:"registries"`
	Files      []string `toml:"files"`
	Pages      []string `toml:"pages"`
	// Packages are listed by themselves, as "npm:NAME". Popular adds the most downloaded ones that are MCP servers.
	Packages []string `toml:"packages"`
	Popular  bool     `toml:"popular"`
	// Official is the registry whose namespaces are taken as proof of ownership.
	Official string `toml:"official"`
}

// Upstream holds the outside services' base URLs, without a trailing slash, and how they are used.
type Upstream struct {
	GitHub string `toml:"github"`
	NPM    string `toml:"npm"`
	PyPI   string `toml:"pypi"`
	// NuGet is the address of a service index.
	NuGet     string `toml:"nuget"`
	Crates    string `toml:"crates"`
	DepsDev   string `toml:"depsdev"`
	OSV       string `toml:"osv"`
	Scorecard string `toml:"scorecard"`
	// SigstoreRoot is a trusted_root.json to use instead of fetching one through TUF.
	SigstoreRoot string `toml:"sigstore_root"`
	AllowPrivate bool   `toml:"allow_private"`
	// RequestsPerSecond, when not 0, replaces the default pace of every service and endpoint domain.
	RequestsPerSecond float64 `toml:"requests_per_second"`
}

// Default returns the built-in configuration.
func Default() Config {
	return Config{
		Dir:      ".",
		Site:     Site{Title: "MCP server checks", BaseURL: "https://example.com/", Languages: []string{"en", "ja"}, ResponseHours: 72, Host: "github-pages"},
		Listings: Listings{Registries: []string{OfficialRegistry}, Official: OfficialRegistry},
		Upstream: Upstream{
			GitHub:    "https://api.github.com",
			NPM:       ecosystem.NPM.Registry,
			PyPI:      ecosystem.PyPI.Registry,
			NuGet:     model.RegistryURLNuGet,
			Crates:    model.RegistryURLCrates,
			DepsDev:   "https://api.deps.dev",
			OSV:       "https://api.osv.dev",
			Scorecard: "https://api.scorecard.dev",
		},
	}
}

// Load reads the named file over the defaults. With no name it reads DefaultFile if there is one.
// MCPASSAY_BASE_URL and MCPASSAY_REPOSITORY, when not empty, override the file.
func Load(path string) (Config, error) {
	optional := path == ""
	if optional {
		path = DefaultFile
	}
	c := Default()
	file, err := textfile.DecodeTOML(path, &c)
	if optional && errors.Is(err, fs.ErrNotExist) {
		return c.withEnvironment()
	}
	if err != nil {
		return Config{}, err
	}
	c.Dir = filepath.Dir(path)
	if err := c.tidy(file); err != nil {
		return Config{}, err
	}
	return c.withEnvironment()
}
