package audit

import (
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"

	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/subject"
	"github.com/mcpassay/mcpassay/internal/subject/launch"
)

// WriteListings writes the servers that the site does not know as an operator's listings in TOML, for a directory of one's own.
// Left out are those that are not public, and addresses that are on this machine or may hold a key.
func (r Report) WriteListings(w io.Writer) error {
	type listedPackage struct {
		Registry string `toml:"registry"`
		Name     string `toml:"name"`
		Version  string `toml:"version,omitempty"`
	}
	type listing struct {
		Name       string              `toml:"name"`
		Repository string              `toml:"repository,omitempty"`
		Packages   []listedPackage     `toml:"packages,omitempty"`
		Remotes    []map[string]string `toml:"remotes,omitempty"`
	}
	var file struct {
		Server []listing `toml:"server"`
	}
	for _, s := range r.Servers {
		if s.Verdict != evidence.VerdictUnknown && !s.Live || s.id == nil {
			continue
		}
		id := s.id()
		if liveTarget(id) == "" || subject.IsLoopback(id.Address.Host) {
			continue
		}
		var l listing
		switch id.Kind {
		case launch.Remote:
			l.Remotes = []map[string]string{{"url": liveTarget(id)}}
		case launch.Git:
			l.Repository = liveTarget(id)
		case launch.OCI:
			l.Packages = []listedPackage{{Registry: id.Kind, Name: strings.TrimPrefix(liveTarget(id), id.Kind+":")}}
		default:
			if !id.Pinned {
				id.Version = ""
			}
			l.Packages = []listedPackage{{id.Kind, id.Name, id.Version}}
		}
		l.Name = "in-use/" + strings.Trim(notInName.ReplaceAllString(strings.ToLower(liveTarget(id)), "-"), "-")
		if !slices.ContainsFunc(file.Server, func(other listing) bool { return other.Name == l.Name }) {
			file.Server = append(file.Server, l)
		}
	}
	slices.SortFunc(file.Server, func(a, b listing) int { return strings.Compare(a.Name, b.Name) })
	encoder := toml.NewEncoder(w)
	encoder.Indent = ""
	return encoder.Encode(file)
}

var notInName = regexp.MustCompile(`^https?:|[^a-z0-9._]+`)
