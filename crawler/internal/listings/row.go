package listings

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"deps.dev/util/semver"

	"github.com/mcpassay/mcpassay/crawler/internal/manifest"
	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/files/textfile"
	"github.com/mcpassay/mcpassay/internal/output/safetext"
	"github.com/mcpassay/mcpassay/internal/repourl"
)

const (
	maxRowBytes = 1 << 20
	maxName     = 400
	maxAddress  = 2048
	maxEntries  = 100 // packages, and remotes, of one listing
	maxText     = 1000
)

// password matches the user name and password in a web address, unless they are placeholders.
var password = regexp.MustCompile(`(?i)^((?:git\+)?https?://)[^/?#{}]*@`)

// row is one version of a listing.
type row struct {
	Server
	latest, deleted bool
}

// serverJSON is the part of server.json that is used. The registry's own types are not, because they
// refuse a whole row over a field that we ignore, and lack the snake_case names of the first schema.
type serverJSON struct {
	Name                        string
	Title, Description, Version manifest.Text
	WebsiteURL                  manifest.Text
	OldWebsiteURL               manifest.Text `json:"website_url"`
	Status                      manifest.Text
	Repository                  repositoryJSON
	Packages                    []packageJSON
	Remotes                     []remoteJSON
}

type packageJSON struct {
	packageSetupJSON
	RegistryType, RegistryBaseURL, FileSHA256, Identifier string

	Version    manifest.Text
	OldType    string `json:"registry_type"`
	OldBaseURL string `json:"registry_base_url"`
	OldSHA256  string `json:"file_sha256"`
}

// repositoryJSON is an object, or the bare address that people also write.
type repositoryJSON struct{ URL, Subfolder string }

func (r *repositoryJSON) UnmarshalJSON(data []byte) error {
	if json.Unmarshal(data, &r.URL) == nil {
		return nil
	}
	type object repositoryJSON
	return json.Unmarshal(data, (*object)(r))
}

// rowJSON is a registry row, or a bare server.json.
type rowJSON struct {
	serverJSON
	Server *serverJSON
	Meta   struct {
		Official struct {
			Status, StatusMessage, PublishedAt manifest.Text
			IsLatest                           manifest.Flag
		} `json:"io.modelcontextprotocol.registry/official"`
	} `json:"_meta"`
}

// decodeRow decodes one row. After an error the row still has its name, if that could be read.
func decodeRow(data []byte, from evidence.ListingSource) (row, error) {
	if len(data) > maxRowBytes {
		return row{}, fmt.Errorf("the listing is over %d MiB", maxRowBytes>>20)
	}
	var decoded rowJSON
	err := json.Unmarshal(data, &decoded)
	s, meta := cmp.Or(decoded.Server, &decoded.serverJSON), decoded.Meta.Official
	status := strings.ToLower(string(cmp.Or(meta.Status, s.Status)))
	r := row{latest: bool(meta.IsLatest), deleted: status == "deleted", Server: Server{Name: s.Name, Listing: evidence.Listing{
		Title: string(s.Title), Description: string(s.Description), Version: string(s.Version),
		Website: string(cmp.Or(s.WebsiteURL, s.OldWebsiteURL)), Repository: s.Repository.URL, Subfolder: s.Repository.Subfolder,
		Deprecated: status == "deprecated", StatusMessage: string(meta.StatusMessage), Source: from,
	}}}
	if err != nil {
		return r, errors.New(textfile.JSONCause(err))
	}
	if published, err := time.Parse(time.RFC3339, string(meta.PublishedAt)); err == nil && published.UTC().Year() < 10000 && published.UTC().Year() > 0 {
		r.Listing.Published = published.UTC()
	}
	for _, p := range s.Packages {
		r.Listing.Packages = append(r.Listing.Packages, evidence.Package{
			Registry: cmp.Or(p.RegistryType, p.OldType), Name: p.Identifier, Version: string(p.Version),
			BaseURL: cmp.Or(p.RegistryBaseURL, p.OldBaseURL), SHA256: cmp.Or(p.FileSHA256, p.OldSHA256),
		})
		r.Listing.Setups = append(r.Listing.Setups, p.setup())
	}
	for _, remote := range s.Remotes {
		r.Listing.Remotes = append(r.Listing.Remotes, evidence.Remote{Type: remote.Type, URL: remote.URL})
		r.Listing.Setups = append(r.Listing.Setups, remote.setup())
	}
	return r, nil
}

// ParseServerJSON reads one server.json. Its packages are checked at their latest release.
func ParseServerJSON(data []byte) (Server, error) {
	r, err := decodeRow(data, evidence.SourceFile)
	if err == nil {
		err = r.tidy()
	}
	return r.Server, err
}

// supersedes reports whether r is newer than a row of the same name that came before it.
// A dump made over time can have a stale isLatest, which a higher live version overrules.
func (r *row) supersedes(old row) bool {
	if r.latest || !old.latest && !r.deleted {
		return true
	}
	return semver.DefaultSystem.Compare(r.Listing.Version, old.Listing.Version) > 0 && !r.deleted ||
		r.Listing.Version == old.Listing.Version && !old.latest
}

// tidy refuses what cannot be a listing, and puts the rest in one form. It is given a setup for each package and then each remote.
func (s *Server) tidy() error {
	l := &s.Listing
	s.Name = strings.TrimSpace(s.Name)
	switch {
	case s.Name == "":
		return errors.New(`"name" is missing`)
	case len(s.Name) > maxName:
		return fmt.Errorf(`"name" is over %d bytes`, maxName)
	case len(l.Packages) > maxEntries || len(l.Remotes) > maxEntries:
		return fmt.Errorf("%s has over %d packages or remotes", s.Name, maxEntries)
	}
	for _, text := range []*string{&l.Title, &l.Description, &l.Version, &l.StatusMessage, &l.Subfolder} {
		*text = safetext.Cap(*text, maxText)
	}
	l.Subfolder = repourl.CleanFolder(l.Subfolder)
	addresses := []*string{&l.Website, &l.Repository}
	for i := range l.Packages {
		p := &l.Packages[i]
		p.Registry = strings.ToLower(strings.TrimSpace(p.Registry))
		addresses = append(addresses, &p.Registry, &p.Name, &p.Version, &p.BaseURL, &p.SHA256)
	}
	for i := range l.Remotes {
		remote := &l.Remotes[i]
		remote.Type = cmp.Or(strings.ToLower(strings.TrimSpace(remote.Type)), "streamable-http")
		addresses = append(addresses, &remote.Type, &remote.URL)
	}
	for _, address := range addresses {
		if len(*address) > maxAddress {
			return fmt.Errorf("%s has an address or identifier of over %d bytes", s.Name, maxAddress)
		}
		*address = WithoutPassword(strings.TrimSpace(*address))
	}
	for i := range l.Setups {
		if setup := &l.Setups[i]; i >= len(l.Packages) {
			setup.Origin, setup.Transport = l.Remotes[i-len(l.Packages)].URL, l.Remotes[i-len(l.Packages)].Type
		} else if p := l.Packages[i]; p.Name != "" {
			setup.Origin = p.Registry + ":" + p.Name
		}
	}
	l.Setups = slices.DeleteFunc(l.Setups, func(s evidence.Setup) bool { return s.Origin == "" })
	tidySetups(l)
	l.Packages = slices.DeleteFunc(l.Packages, func(p evidence.Package) bool { return p.Name == "" })
	l.Remotes = slices.DeleteFunc(l.Remotes, func(r evidence.Remote) bool { return r.URL == "" })
	return nil
}

// WithoutPassword removes the user name and password from a web address, since records are public.
func WithoutPassword(address string) string { return password.ReplaceAllString(address, "$1") }
