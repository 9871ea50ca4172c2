package listings

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/ecosystem"
	"github.com/mcpassay/mcpassay/internal/files/textfile"
)

var (
	// otherKinds are those that the official registry admits.
	otherKinds = []string{evidence.MCPB, "oci", "nuget", "cargo"}
	oneVersion = regexp.MustCompile(`^\d+(\.\d+)*([-+.!]?[A-WYZa-wyz0-9][\w.+-]*)?$`)
	webAddress = regexp.MustCompile(`(?i)^(https?://|\{)`)
)

type tomlServer struct {
	Name, Title, Description, Version, Website, Repository, Subfolder string

	Deprecated bool
	Packages   []struct {
		Registry, Name, Version, SHA256 string

		BaseURL string `toml:"base_url"`
	}
	Remotes []evidence.Remote
}

func kinds() []string {
	var all []string
	for _, e := range ecosystem.All() {
		all = append(all, e.Kind)
	}
	return append(all, slices.DeleteFunc(slices.Clone(otherKinds), func(kind string) bool { return ecosystem.Of(kind) != nil })...)
}

func (s *source) readTOML(path string) error {
	var listed struct{ Server []tomlServer }
	file, err := textfile.DecodeTOML(path, &listed)
	if err != nil {
		return err
	}
	for i, t := range listed.Server {
		server, err := t.server()
		if _, twice := s.rows[server.Name]; twice {
			err = fmt.Errorf("%s is listed twice", server.Name)
		}
		if err != nil {
			s.refuse(server.Name, file.Errorf("server", i, "%v", err))
		} else {
			s.rows[server.Name] = row{Server: server}
		}
	}
	return nil
}

// server is stricter than a registry's rows are read, because the operator can mend a slip before it is published as a result.
func (t *tomlServer) server() (Server, error) {
	s := Server{strings.TrimSpace(t.Name), evidence.Listing{
		Title: t.Title, Description: t.Description, Version: t.Version, Website: t.Website, Repository: t.Repository,
		Subfolder: t.Subfolder, Deprecated: t.Deprecated, Remotes: t.Remotes, Source: evidence.SourceFile, Operator: true,
	}}
	for _, given := range t.Packages {
		p := evidence.Package{
			Registry: strings.ToLower(strings.TrimSpace(given.Registry)), Name: strings.TrimSpace(given.Name),
			Version: strings.TrimSpace(given.Version), BaseURL: given.BaseURL, SHA256: given.SHA256,
		}
		checked := ecosystem.Of(p.Registry) != nil
		if p.Pinned = checked && p.Version != "" && !strings.EqualFold(p.Version, "latest"); p.Pinned {
			p.Version = strings.TrimPrefix(p.Version, "v")
		}
		switch {
		case !slices.Contains(kinds(), p.Registry):
			return s, fmt.Errorf(`each package needs a "registry": one of %s`, strings.Join(kinds(), ", "))
		case p.Name == "" || checked && !ecosystem.Valid(p.Registry, p.Name):
			return s, fmt.Errorf("%q is not a package name that %s allows", p.Name, p.Registry)
		case p.Pinned && !oneVersion.MatchString(p.Version):
			return s, fmt.Errorf("%q is not an exact version of %s; leave it out for the latest", given.Version, p.Name)
		}
		s.Listing.Packages = append(s.Listing.Packages, p)
	}
	for _, remote := range t.Remotes {
		if !webAddress.MatchString(strings.TrimSpace(remote.URL)) {
			return s, errors.New(`each remote needs a "url" that begins with https://`)
		}
	}
	return s, s.tidy()
}
