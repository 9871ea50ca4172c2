// Package sim serves a made-up world through the protocols of every service that mcpassay asks, on
// loopback. The tests, the demo and the benchmarks share it.
package sim

import (
	"encoding/json"
	"strings"
	"time"

	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/sim/mcpsim"
	"github.com/mcpassay/mcpassay/internal/sim/sigsim"
)

// World is what the services know.
type World struct {
	Servers []*Server
	// Rows are served by the registry as they are, after the servers.
	Rows []json.RawMessage
	// Repos, Packages and Images are those that belong to no server.
	Repos      []*Repo
	Packages   []*Package
	Images     []*Image
	Advisories []*Advisory
	// Accounts are keyed by login, in lower case.
	Accounts map[string]Account
	// Endpoints and Files are keyed by URL. A server's own endpoint needs no entry.
	Endpoints map[string]*mcpsim.Endpoint
	Files     map[string]string

	ImageHabits ImageHabits
}

// Server is a listing with the things behind it. Each of those may be nil.
type Server struct {
	Name    string
	Listing evidence.Listing
	// Published is the registry's date of the listing.
	Published time.Time
	// Deleted is the registry's status, and Unlisted leaves the row out altogether.
	Deleted, Unlisted bool

	Repo    *Repo
	Package *Package
	Image   *Image
	// Endpoint answers at each of the listing's remotes.
	Endpoint *mcpsim.Endpoint
}

// Package is a package on a registry.
type Package struct {
	Registry, Name string
	Owners         []string
	// NoReleaseList leaves the deprecated "releases" out of PyPI's document.
	NoReleaseList bool
	// Releases are oldest first. With none, the package has been unpublished.
	Releases []*Release
}

// Latest is the newest release.
func (p *Package) Latest() *Release { return p.Releases[len(p.Releases)-1] }

// Publish adds a release that is like the latest, and returns it.
func (p *Package) Publish(version string, at time.Time) *Release {
	release := *p.Latest()
	release.Version, release.Published = version, at
	p.Releases = append(p.Releases, &release)
	return &release
}

// Release is one version of a package.
type Release struct {
	Version, Description, Repository, License, Readme string

	Published time.Time
	// Server is the name that the package gives as its own.
	Server     string
	Deprecated bool
	// Scripts are npm's, by name.
	Scripts map[string]string
	// Links are PyPI's project URLs by label, in place of one for Repository.
	Links map[string]string
	// Library is set for an npm release that installs no command.
	Library bool
	// Tools are written into the archive as source code, unless Archive is set.
	Tools   []evidence.Tool
	Archive []byte
	// Build is what the attestation says; nil for none.
	Build *sigsim.Build
	// Dependencies are chains of "name@version", each from a direct dependency down.
	Dependencies [][]string
	// Requirements give what is asked of a dependency, by its name, where that is not its exact version.
	Requirements map[string]string
	// Unresolved adds a dependency that deps.dev cannot resolve.
	Unresolved bool
	// NoGraph and NoArchive make deps.dev and the archive's address answer 404.
	NoGraph, NoArchive bool
}

// Advisory is an OSV record.
type Advisory struct {
	ID      string
	Aliases []string
	// Label is GitHub's severity, and Vector a CVSS vector; either may be empty.
	Label, Vector string
	Package       string
	// Versions are the affected ones. With Fixed, the record gives a range from the first of them instead.
	Versions []string
	Fixed    string
	// Failures is how often the record answers 500 before it is served.
	Failures  int32
	Withdrawn bool
}

// Tool returns a tool with no annotations.
func Tool(name, description string) evidence.Tool {
	return evidence.Tool{Name: name, Description: description, InputSchema: json.RawMessage(`{"type":"object"}`)}
}

// Destructive returns a tool that declares itself destructive.
func Destructive(name, description string) evidence.Tool {
	tool := Tool(name, description)
	tool.Annotations = &evidence.Annotations{DestructiveHint: new(true)}
	return tool
}

// Sound returns a server that passes all eleven checks at the given time, for the caller to alter. Its
// name is like "example.acme/notes"; registry is npm or pypi. GitHub allows no underscore in an
// ordinary account's name, so its repository is nobody's.
func Sound(name, registry string, now time.Time) *Server {
	namespace, short, _ := strings.Cut(name, "/")
	owner := namespace[strings.LastIndex(namespace, ".")+1:]
	readme := "# " + short + "\n\nAn MCP server. Add it to your client's configuration and restart the client.\n"
	repo := &Repo{
		Path: owner + "_example/" + short, License: "MIT", Stars: 40, Scorecard: 7.8,
		Committed: now.AddDate(0, 0, -9), Files: map[string]string{"README.md": readme},
	}
	tools := []evidence.Tool{Tool("search_items", "Searches the items by keyword."), Destructive("delete_item", "Deletes one item for good.")}
	pkg := &Package{Registry: registry, Name: "@" + owner + "-example/" + short, Owners: []string{owner}, Releases: []*Release{{
		Version: "1.0.0", Published: now.AddDate(0, 0, -30), Repository: repo.URL(), License: "MIT", Readme: readme, Server: name,
		Tools: tools, Build: repo.Build(), Dependencies: [][]string{{"example-http@2.1.0", "example-parser@1.4.2"}, {"example-schema@3.0.1"}},
	}}}
	if registry == evidence.PyPI {
		pkg.Name = owner + "-example-" + short
	}
	pkg.compile(owner, short)
	return &Server{
		Name: name, Repo: repo, Package: pkg, Endpoint: &mcpsim.Endpoint{Tools: tools},
		Listing: evidence.Listing{
			Description: "A fictional server.", Version: "1.0.0", Repository: repo.URL(),
			Packages: []evidence.Package{{Registry: registry, Name: pkg.Name, Version: "1.0.0"}},
			Remotes:  []evidence.Remote{{Type: "streamable-http", URL: "https://mcp." + owner + ".example/" + short}},
		},
	}
}

// Local takes the server's endpoint away, and returns the server.
func (s *Server) Local() *Server {
	s.Listing.Remotes, s.Endpoint = nil, nil
	return s
}

// Hosted takes the server's package away, and returns the server.
func (s *Server) Hosted() *Server {
	s.Listing.Packages, s.Package = nil, nil
	return s
}
