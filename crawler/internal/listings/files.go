package listings

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/textfile"
)

const (
	maxLinesBytes = 256 << 20
	maxJSONBytes  = 32 << 20
)

func (s *source) readFile(path string) error {
	switch strings.ToLower(filepath.Ext(path)) {
	case ".toml":
		return s.readTOML(path)
	case ".jsonl", ".ndjson":
		return s.readLines(path)
	case ".json", ".jsonc":
		return s.readJSON(path)
	}
	return fmt.Errorf("%s: a listing file must end in .toml, .json or .jsonl", path)
}

func (s *source) readLines(path string) error {
	data, err := textfile.Read(path, maxLinesBytes)
	if err != nil {
		return err
	}
	number := 0
	for line := range bytes.Lines(data) {
		number++
		if line = bytes.TrimSpace(bytes.TrimLeft(line, "\ufeff")); len(line) == 0 || line[0] == '#' || bytes.HasPrefix(line, []byte("//")) {
			continue
		}
		r, err := decodeRow(line, evidence.SourceFile)
		s.add(fmt.Sprintf("%s:%d", path, number), r, err)
	}
	return nil
}

// ReadJSONFile returns a JSON file without the comments and trailing commas that people leave in it.
func ReadJSONFile(path string) ([]byte, error) {
	data, err := textfile.Read(path, maxJSONBytes)
	if err != nil {
		return nil, err
	}
	return textfile.StandardJSON(path, data)
}

// readJSON reads a server.json, an array of them or of rows, or a saved registry page.
func (s *source) readJSON(path string) error {
	data, err := ReadJSONFile(path)
	if err != nil {
		return err
	}
	var rows []json.RawMessage
	var page registryPage
	switch {
	case json.Unmarshal(data, &rows) == nil:
	case json.Unmarshal(data, &page) == nil && page.Servers != nil:
		rows = *page.Servers
	default:
		r, err := decodeRow(data, evidence.SourceFile)
		s.add(path, r, err)
	}
	for i, data := range rows {
		r, err := decodeRow(data, evidence.SourceFile)
		s.add(fmt.Sprintf("%s: entry %d", path, i+1), r, err)
	}
	return nil
}

type tomlListings struct {
	Server []struct {
		Name, Title, Description, Version, Website, Repository, Subfolder string

		Deprecated bool
		Packages   []struct {
			Registry, Name, Version, SHA256 string

			BaseURL string `toml:"base_url"`
		}
		Remotes []evidence.Remote
	}
}

func (s *source) readTOML(path string) error {
	var listed tomlListings
	file, err := textfile.DecodeTOML(path, &listed)
	if err != nil {
		return err
	}
	for i, t := range listed.Server {
		server := Server{t.Name, evidence.Listing{
			Title: t.Title, Description: t.Description, Version: t.Version, Website: t.Website, Repository: t.Repository,
			Subfolder: t.Subfolder, Deprecated: t.Deprecated, Remotes: t.Remotes, Source: evidence.SourceFile,
		}}
		var fault string
		for _, p := range t.Packages {
			pinned := p.Version != "" && !strings.EqualFold(p.Version, "latest")
			server.Listing.Packages = append(server.Listing.Packages,
				evidence.Package{Registry: p.Registry, Name: p.Name, Version: p.Version, Pinned: pinned, BaseURL: p.BaseURL, SHA256: p.SHA256})
			if p.Registry == "" || p.Name == "" {
				fault = `each package needs a "registry" and a "name"`
			}
		}
		for _, remote := range t.Remotes {
			if remote.URL == "" {
				fault = `each remote needs a "url"`
			}
		}
		if err := server.tidy(); err != nil {
			fault = cmp.Or(fault, err.Error())
		}
		if _, twice := s.rows[server.Name]; twice {
			fault = server.Name + " is listed twice"
		}
		if fault != "" {
			s.refuse(server.Name, file.Errorf("server", i, "%s", fault))
		} else {
			s.rows[server.Name] = row{Server: server}
		}
	}
	return nil
}
