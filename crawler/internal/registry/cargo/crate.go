package cargo

import (
	"archive/tar"
	"bytes"
	"cmp"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"

	"github.com/mcpassay/mcpassay/crawler/internal/registry"
	"github.com/mcpassay/mcpassay/internal/files/textfile"
	"github.com/mcpassay/mcpassay/internal/repourl"
)

const (
	cargoToml = "Cargo.toml"
	vcsInfo   = ".cargo_vcs_info.json"
	// maxExpanded is how far into a crate a file is looked for. Cargo sorts them, so those that we want come early.
	maxExpanded = 16 << 20
)

var errUnreadable = errors.New("the crate shows no manifest that can be read")

// contents is what a crate says of itself.
type contents struct {
	license, repository, folder, mention string

	readme registry.Readme
}

// text is a manifest's string, and empty for another value, such as {workspace = true} or false.
type text string

// UnmarshalTOML never fails.
func (t *text) UnmarshalTOML(value any) error {
	s, _ := value.(string)
	*t = text(strings.TrimSpace(s))
	return nil
}

type manifest struct {
	Name, Description, Repository, Homepage, License, Readme text

	LicenseFile text `toml:"license-file"`
}

// parseManifest returns the [package] table, which a workspace's root may lack.
func parseManifest(data []byte) (manifest, error) {
	if err := textfile.CheckTOML(cargoToml, data); err != nil {
		return manifest{}, err
	}
	var file struct{ Package manifest }
	if _, err := toml.Decode(string(data), &file); err != nil {
		return manifest{}, fmt.Errorf("%s: %w", cargoToml, err)
	}
	return file.Package, nil
}

func parseProject(data []byte) (registry.Project, error) {
	m, err := parseManifest(data)
	return registry.Project{Name: string(m.Name), Description: string(m.Description), Repository: string(m.Repository)}, err
}

// expression mends the old way of writing a choice of licences, MIT/Apache-2.0.
func expression(license string) string {
	return strings.Join(strings.Fields(strings.ReplaceAll(license, "/", " OR ")), " ")
}

func unpack(crate []byte) (contents, error) {
	files, _ := extract(crate, cargoToml, vcsInfo)
	m, err := parseManifest(files[cargoToml])
	if err != nil || m.Name == "" || len(files[cargoToml]) > registry.MaxReadme {
		return contents{}, errUnreadable
	}
	var vcs struct {
		Path string `json:"path_in_vcs"`
	}
	_ = json.Unmarshal(files[vcsInfo], &vcs) // a crate need not have it
	read := contents{license: expression(string(m.License)), repository: string(m.Repository), folder: repourl.CleanFolder(vcs.Path)}
	if read.license == "" && m.LicenseFile != "" {
		read.license = "SEE LICENSE IN " + string(m.LicenseFile)
	}
	if home, _ := repourl.Parse(string(m.Homepage)); home.OnGitHub() {
		read.mention = string(m.Homepage)
	}

	name := path.Clean(cmp.Or(string(m.Readme), "README.md"))
	if strings.HasPrefix(name, "../") {
		name = path.Base(name) // Cargo packs a README from outside the crate at its root
	}
	if files, err = extract(crate, name); err != nil || files[name] != nil {
		read.readme = registry.ReadmeOf(name[:min(len(name), 200)], files[name])
		read.readme.Cut = read.readme.Cut || err != nil
	}
	return read, nil
}

// extract reads up to the wanted file, and takes any of the others that it passes. Each is cut one byte past
// [registry.MaxReadme]. An error means that the crate could not be read to that file or to its end.
func extract(crate []byte, wanted string, others ...string) (map[string][]byte, error) {
	gz, err := gzip.NewReader(bytes.NewReader(crate))
	if err != nil {
		return nil, err
	}
	stream := &io.LimitedReader{R: gz, N: maxExpanded}
	files, r := map[string][]byte{}, tar.NewReader(stream)
	for files[wanted] == nil {
		h, err := r.Next()
		switch {
		case stream.N == 0:
			return files, errUnreadable
		case errors.Is(err, io.EOF):
			return files, nil
		case err != nil:
			return files, err
		}
		_, name, _ := strings.Cut(h.Name, "/") // a crate has one top folder
		if h.Typeflag == tar.TypeReg && (name == wanted || slices.Contains(others, name)) {
			if files[name], err = io.ReadAll(io.LimitReader(r, registry.MaxReadme+1)); err != nil {
				return files, err
			}
		}
	}
	return files, nil
}
