package listings

import (
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/ecosystem"
	"github.com/mcpassay/mcpassay/internal/files/textfile"
)

var (
	oneVersion = regexp.MustCompile(`^\d+(\.\d+)*([-+.!]?[A-WYZa-wyz0-9][\w.+-]*)?$`)
	webAddress = regexp.MustCompile(`(?i)^(https?://|\{)`)
)

type tomlServer struct {
	Name, Title, Description, Version, Website, Repository, Subfolder, Tools string

	Deprecated bool
	Packages   []struct {
		Registry, Name, Version, SHA256, Runtime string
		Environment, Arguments                   []tomlInput

		BaseURL          string      `toml:"base_url"`
		RuntimeArguments []tomlInput `toml:"runtime_arguments"`
	}
	Remotes []struct {
		evidence.Remote
		Headers, Variables []tomlInput
	}
}

type tomlInput struct {
	Name, Description, Format, Value, Default string
	Required, Secret, Repeated                bool
	Choices                                   []string
}

// tomlInputs takes an argument for positional unless its name is a flag.
func tomlInputs(given []tomlInput, arguments bool) []evidence.Input {
	var all []evidence.Input
	for _, g := range given {
		name := strings.TrimSpace(g.Name)
		all = append(all, evidence.Input{
			Name: name, Positional: arguments && !strings.HasPrefix(name, "-"), Description: g.Description, Format: g.Format,
			Value: g.Value, Default: g.Default, Choices: g.Choices, Required: g.Required, Secret: g.Secret, Repeated: g.Repeated,
		})
	}
	return all
}

func kinds() []string {
	var all []string
	for _, e := range ecosystem.All() {
		all = append(all, e.Kind)
	}
	return append(all, evidence.MCPB, ecosystem.OCI)
}

func (s *source) readTOML(path string) error {
	var listed struct{ Server []tomlServer }
	file, err := textfile.DecodeTOML(path, &listed)
	if err != nil {
		return err
	}
	for i, t := range listed.Server {
		server, err := t.server()
		if name := strings.TrimSpace(t.Tools); err == nil && name != "" {
			server.Tools, err = readTools(filepath.Dir(path), name)
		}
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
	s := Server{Name: strings.TrimSpace(t.Name), Listing: evidence.Listing{
		Title: t.Title, Description: t.Description, Version: t.Version, Website: t.Website, Repository: t.Repository,
		Subfolder: t.Subfolder, Deprecated: t.Deprecated, Source: evidence.SourceFile, Operator: true,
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
		s.Listing.Setups = append(s.Listing.Setups, evidence.Setup{
			Runtime: given.Runtime, Environment: tomlInputs(given.Environment, false),
			RuntimeArguments: tomlInputs(given.RuntimeArguments, true), Arguments: tomlInputs(given.Arguments, true),
		})
	}
	for _, remote := range t.Remotes {
		if !webAddress.MatchString(strings.TrimSpace(remote.URL)) {
			return s, errors.New(`each remote needs a "url" that begins with https://`)
		}
		s.Listing.Remotes = append(s.Listing.Remotes, remote.Remote)
		s.Listing.Setups = append(s.Listing.Setups, evidence.Setup{Headers: tomlInputs(remote.Headers, false), Variables: tomlInputs(remote.Variables, false)})
	}
	for _, setup := range s.Listing.Setups {
		if slices.ContainsFunc(slices.Concat(setup.Environment, setup.Headers, setup.Variables), func(in evidence.Input) bool { return in.Name == "" }) {
			return s, errors.New(`each environment variable, header and variable needs a "name"`)
		}
	}
	return s, s.tidy()
}
